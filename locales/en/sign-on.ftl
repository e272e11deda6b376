sign-on = Single sign-on
sign-on-enter = Use single sign-on
sign-on-note = Name your organisation, and sign in at its provider.
sign-on-leaving = This organisation has you sign in at { $provider }. Continue only if you know that address.

## Setting it up

admin-sign-on = Single sign-on
    .note = People sign in at your OpenID Connect provider, and their groups give them their roles.
sign-on-register = Redirect URI
sign-on-register-note = Register Bawwab at your provider as a web application with a client secret, and give it this address.
sign-on-provider = Provider
sign-on-issuer = Issuer
    .hint = Such as `https://login.example.com/realms/acme`. Bawwab checks it when you save.
sign-on-new-secret = New client secret
    .hint = Leave it empty to keep the one that is stored. Another provider needs it entered again.
sign-on-scopes = Scopes
    .hint = Separated by spaces, or blank for the usual ones. Some providers send groups only for the scope `groups`.
sign-on-claim = Groups claim
    .hint = In the ID token or in userinfo.
sign-on-groups = Groups and their roles
    .hint = One group on each line, such as `finance-team = approver, finance`. They replace a person's roles at each sign-on. Someone in none of them is refused, and loses their roles, password and API keys. Leave it blank if your provider sends no groups.
sign-on-passwords = Allow passwords too
    .hint = It can be turned off once an admin has signed on. An invitation still lets an admin in.
sign-on-delete = Turn off single sign-on
sign-on-delete-question = Turn off single sign-on? Its settings and client secret are deleted. Passwords work again, and someone who has none needs an invitation.
done-sign-on-deleted = Single sign-on is off.

## Refusals

SIGN_ON_NOT_OFFERED = No organisation of that name has single sign-on. Check the name, or use your password.
SIGN_ON_STALE = This sign-on is over, or was begun in another browser or tab. Begin it again.
SIGN_ON_DENIED = The provider did not let you in.
SIGN_ON_FAILED = The provider did not answer as it should, so you are not signed in. Try again, or tell an admin.
SIGN_ON_UNTRIED = Passwords stay on until an admin has signed on at this provider. Nothing was saved.
EMAIL_UNVERIFIED = The provider gave no verified email for you. Verify it there, or ask an admin.
EMAIL_TAKEN = A user with your email belongs to another account at the provider. Ask an admin.
NO_MAPPED_GROUP = You are in no group that may use Bawwab. Ask an admin.
USER_SUSPENDED = An admin has suspended your access.
PASSWORDS_OFF = Your organisation has turned passwords off. Use single sign-on.
sign-on-domains = Email domains
    .hint = One on each line. Anyone with a verified address in one may sign on, as a member.
