//! Single sign-on, as a tenant's admin sets it up.

use std::sync::Arc;

use bawwab_connectors::Egress;
use bawwab_model::{
    Address, ApiKey, Code, FieldError, Flaw, Name, SIGN_ON_CALLBACK, SecretName, SetSignOn, SignOn,
    SignOnReport, User,
};
use bawwab_store::{
    Change, Filter, Login, ProviderAccount, ProviderSession, StoredSecret, StoredSession,
};

use super::{leaving::end_personal_access, scim_groups::follow_mapping};
use crate::{
    admin::credentials::secrets::{enter_secret, refuse_if_taken},
    approvals::Approvals,
    config::ConfigService,
    identity::{Admin, Person},
    result::Result,
};

/// Returns the tenant's single sign-on settings, and the redirect URI to give the provider.
pub async fn get_sign_on(
    config: &Arc<ConfigService>,
    public_url: &Address,
    person: &Person,
) -> Result<SignOnReport> {
    let sign_on = config.read(person).find::<SignOn>(&person.tenant).await?;
    Ok(SignOnReport { redirect_uri: sign_on_callback(public_url), sign_on })
}

/// Sets up or changes single sign-on, after reading the provider's discovery document.
pub async fn set_sign_on(
    config: &Arc<ConfigService>,
    approvals: &Arc<Approvals>,
    egress: &Egress,
    public_url: &Address,
    admin: &Admin,
    new: SetSignOn,
) -> Result<SignOnReport> {
    let provider = egress.discover_openid(new.issuer.as_str()).await;
    let provider = provider.map_err(|problem| {
        let why = problem.detail.trim_end_matches('.');
        FieldError::invalid("issuer", format!("leads to no usable provider. {why}"))
    })?;

    let mut change = config.change(admin).await?;
    let before = change.find::<SignOn>(&admin.tenant).await?;
    let secret = admin.tenant.to_string().parse::<SecretName>();
    let usual_claim = SignOn::GROUPS_CLAIM.parse::<Name>().map_err(|it| it.at("groups_claim"))?;
    let mut sign_on = SignOn {
        id: admin.tenant,
        issuer: provider.issuer().to_owned(),
        client_id: new.client_id,
        secret: secret.map_err(|flaw| flaw.at("client_secret"))?,
        token_origin: provider.token_origin(),
        scopes: scopes(new.scopes, provider.offline_scope()).map_err(|flaw| flaw.at("scopes"))?,
        groups_claim: new.groups_claim.unwrap_or(usual_claim),
        group_roles: new.group_roles,
        domains: new.domains,
        passwords: new.passwords.unwrap_or(before.as_ref().is_none_or(|it| it.passwords)),
        version: 1,
    };
    if !sign_on.passwords {
        check_an_admin_has_signed_on(&mut change, &sign_on).await?;
    }
    match &before {
        Some(_) => change.update(&mut sign_on).await?,
        None => change.create(&sign_on).await?,
    }
    match (&new.client_secret, &before) {
        (Some(value), _) => {
            enter_secret(&mut change, &sign_on.secret, value).await?;
        }
        (None, None) => return Err(Flaw::Required.at("client_secret").into()),
        (None, Some(_)) => {}
    }
    let secret: StoredSecret = change.one(Filter::by("name", &sign_on.secret)).await?;
    if !secret.may_go_to(&sign_on.token_origin) {
        let detail = format!("must be entered again to go to {}", sign_on.token_origin);
        return Err(FieldError { detail, ..Flaw::Required.at("client_secret") }.into());
    }
    let is_new_issuer = match &before {
        Some(before) => before.issuer != sign_on.issuer,
        None => {
            change.count::<ProviderAccount>(Filter::all().not("issuer", &sign_on.issuer)).await? > 0
        }
    };
    if is_new_issuer {
        // Whoever runs either provider can sign on as anyone, and may have done so.
        for user in change.all::<User>(Filter::all()).await? {
            end_personal_access(approvals, &mut change, user.id).await?;
        }
        forget_provider(approvals, &mut change, admin).await?;
        change.forget::<StoredSession>(Filter::all().not("user_id", &admin.user.id)).await?;
    }
    follow_mapping(approvals, &mut change, before.as_ref(), &sign_on).await?;
    config.apply(change).await?;
    Ok(SignOnReport { redirect_uri: sign_on_callback(public_url), sign_on: Some(sign_on) })
}

/// Removes single sign-on. Passwords work again, and users keep the roles that they have.
pub async fn delete_sign_on(
    config: &Arc<ConfigService>,
    approvals: &Arc<Approvals>,
    admin: &Admin,
) -> Result<()> {
    let mut change = config.change(admin).await?;
    let sign_on: SignOn = change.get(&admin.tenant).await?;
    refuse_if_taken(&mut change, &sign_on.secret).await?;
    change.delete(&sign_on).await?;
    change.delete_all::<StoredSecret>(Filter::by("name", &sign_on.secret)).await?;
    forget_provider(approvals, &mut change, admin).await?;
    config.apply(change).await.map(drop)
}

/// Stops asking a provider about its people, none of whom can sign on there any more. What was
/// waiting for its word ends, or someone whom it dropped would have it back.
async fn forget_provider(approvals: &Approvals, change: &mut Change, admin: &Admin) -> Result<()> {
    for user in change.all::<User>(Filter::by("needs_sign_on", &true)).await? {
        end_personal_access(approvals, change, user.id).await?;
        if user.was_refused && user.id != admin.user.id {
            change.delete_all::<ApiKey>(Filter::by("owner_id", &user.id)).await?;
            change.forget::<Login>(Filter::by("id", &user.id)).await?;
        }
        change.update(&mut User { needs_sign_on: false, was_refused: false, ..user }).await?;
    }
    Ok(change.forget::<ProviderSession>(Filter::all()).await?)
}

/// Returns the URL to which the provider sends people back.
pub(crate) fn sign_on_callback(public_url: &Address) -> String {
    public_url.link(SIGN_ON_CALLBACK)
}

fn scopes(typed: Vec<Name>, offline: Option<&'static str>) -> Result<Vec<Name>, Flaw> {
    let [openid, ..] = SignOn::SCOPES;
    if typed.is_empty() {
        return SignOn::SCOPES.into_iter().chain(offline).map(str::parse::<Name>).collect();
    }
    let others = typed.into_iter().filter(|scope| &**scope != openid);
    Ok([openid.parse::<Name>()?].into_iter().chain(others).collect())
}

/// Refuses to turn passwords off before an admin has signed on, or a mistake in the settings would
/// lock everyone out.
async fn check_an_admin_has_signed_on(change: &mut Change, sign_on: &SignOn) -> Result<()> {
    let users: Vec<User> = change.all(Filter::all()).await?;
    let accounts: Vec<ProviderAccount> = change.all(Filter::by("issuer", &sign_on.issuer)).await?;
    let mut admins = users.iter().filter(|user| user.is_admin());
    match admins.any(|admin| accounts.iter().any(|account| account.id == admin.id)) {
        true => Ok(()),
        false => Err(Code::SignOnUntried
            .because("Passwords stay on until an admin has signed on at this provider.")),
    }
}
