email-waiting-subject = { $count ->
    [one] A request waits for you in { $tenant }
   *[other] { $count } requests wait for you in { $tenant }
}
email-waiting-call = { $agent } wants to run { $what }.
email-waiting-question = { $agent } needs a scope on { $what }.
email-waiting-more = The others are in the queue:
email-waiting-closing = Opening a link decides nothing. You decide on the page, once you have signed in.

email-invitation-subject = Your invitation to Bawwab at { $tenant }
email-invitation-opening = An admin of { $tenant } has invited you to Bawwab. Choose your password here:
email-invitation-closing = The link works once, within 7 days.

email-lost-password-subject = Choose a new password for Bawwab at { $tenant }
email-lost-password-opening = Someone has asked for a new password for your account at { $tenant }. Choose it here:
email-lost-password-closing = The link works once, within an hour. Using it signs out your clients and disconnects your accounts. If you did not ask for it, you need do nothing.
