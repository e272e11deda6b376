//! Which user a person at the provider is.

use bawwab_connectors::Claims;
use bawwab_model::{Code, Problem, SignOn, User, UserId};
use bawwab_store::{Change, Filter, Login, ProviderAccount, ProvisionedUser, Reader};
use serde_json::json;

use crate::{admin::people::leaving::end_personal_access, approvals::Approvals, result::Result};

/// Finds the user with this subject, or else the one whom SCIM made under one of these ids.
pub(crate) async fn user_with_subject(
    reader: &mut Reader,
    sign_on: &SignOn,
    subject: &String,
    object_id: Option<&String>,
) -> Result<Option<User>> {
    let bound = Filter::by("issuer", &sign_on.issuer).and("subject", subject);
    if let Some(account) = reader.first::<ProviderAccount>(bound).await? {
        return Ok(Some(reader.get(&account.id).await?));
    }
    for id in object_id.into_iter().chain([subject]) {
        if let [only] = &reader.all::<ProvisionedUser>(Filter::by("external_id", id)).await?[..]
            && !is_linked(reader, sign_on, only.id).await?
        {
            return Ok(Some(reader.get(&only.id).await?));
        }
    }
    Ok(None)
}

/// Like [`user_with_subject`], and else the user whose email the provider vouches for.
pub(super) async fn known_user(
    reader: &mut Reader,
    sign_on: &SignOn,
    claims: &Claims,
) -> Result<Option<User>> {
    if let Some(user) =
        user_with_subject(reader, sign_on, &claims.subject, claims.object_id.as_ref()).await?
    {
        return Ok(Some(user));
    }
    // Entra verifies no email. Its sign-in name is enough for a user whom it made itself, and who
    // has never signed in.
    if let Some(name) = &claims.principal_name
        && let Some(made) = reader.first::<ProvisionedUser>(Filter::by("user_name", name)).await?
        && !is_linked(reader, sign_on, made.id).await?
        && reader.find::<Login>(&made.id).await?.is_none()
    {
        return Ok(Some(reader.get(&made.id).await?));
    }
    let Some(email) = &claims.email else { return Ok(None) };
    let Some(user) = reader.first::<User>(Filter::by("email", email)).await? else {
        return Ok(None);
    };
    if claims.is_verified != Some(true) {
        return Err(unverified());
    }
    // An address may pass to another person, who must not inherit the user.
    match is_linked(reader, sign_on, user.id).await? {
        false => Ok(Some(user)),
        true => {
            Err(Code::EmailTaken.because(format!("{email} is another account's at the provider.")))
        }
    }
}

/// Whether the user has an identity at the tenant's present provider.
pub(crate) async fn is_linked(reader: &mut Reader, sign_on: &SignOn, user: UserId) -> Result<bool> {
    Ok(reader
        .count::<ProviderAccount>(Filter::by("issuer", &sign_on.issuer).and("id", &user))
        .await?
        > 0)
}

/// Links a user to a subject on the provider's word, unless they are linked. An admin chooses the
/// provider, so whatever the user had set up for themselves ends.
pub(crate) async fn link_on_providers_word(
    approvals: &Approvals,
    change: &mut Change,
    sign_on: &SignOn,
    user: UserId,
    subject: &str,
) -> Result<()> {
    if !is_linked(change, sign_on, user).await? {
        end_personal_access(approvals, change, user).await?;
        link(change, sign_on, user, subject).await?;
    }
    Ok(())
}

/// Links a user to a subject, unless that is another user's.
pub(super) async fn link(
    change: &mut Change,
    sign_on: &SignOn,
    id: UserId,
    subject: &str,
) -> Result<()> {
    let account =
        ProviderAccount { id, issuer: sign_on.issuer.clone(), subject: subject.to_owned() };
    let same = Filter::by("issuer", &account.issuer).and("subject", &account.subject);
    if change.count::<ProviderAccount>(same.not("id", &id)).await? > 0 {
        return Err(Code::AlreadyExists.because("That identity at the provider is another user's."));
    }
    change.put(&account).await?;
    let details = json!({"issuer": account.issuer, "subject": subject});
    Ok(change.audit("user.link", &id, None, Some(details)).await?)
}

pub(super) fn unverified() -> Problem {
    Code::EmailUnverified.because(
        "The provider gave no email that it has verified. If you are a user already, sign in with your password, and link your identity on your own page.",
    )
}
