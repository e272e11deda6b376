//! Signing a connection in with OAuth: sending the admin to the provider, and taking the callback.

use std::sync::Arc;

use bawwab_connectors::{Egress, Provider};
use bawwab_model::{
    Address, AuthKind, Code, Connection, ConnectionId, Connector, Flaw, NewOauthSignIn,
    OAUTH_CALLBACK, OauthCallback, OauthOutcome, OauthSignIn, Problem, SecretValue, TenantId,
};
use bawwab_policy::embedded;
use bawwab_store::{
    Change, EmbeddedCredentials, Filter, OauthAttempt, OauthClient, OauthSession, Sealed,
};
use chrono::TimeDelta;
use serde_json::json;

use super::secrets::{end_sign_in, enter_secret, take_secret};
use crate::{
    config::{ConfigService, references::own_secret},
    identity::Admin,
    result::Result,
    upstream::{Upstream, schedule::Freshness},
};

const TIME_TO_CONSENT: TimeDelta = TimeDelta::minutes(10);

/// Begins a connection's OAuth sign-in, and returns the provider's URL to visit. The connection
/// stays as it is until the callback.
pub async fn begin_oauth(
    config: &Arc<ConfigService>,
    egress: &Egress,
    public_url: &Address,
    admin: &Admin,
    id: ConnectionId,
    new: NewOauthSignIn,
) -> Result<OauthSignIn> {
    let snapshot = config.latest_snapshot(admin.tenant).await?;
    let (owner, _) = snapshot.connection(id)?;
    let server = oauth_server(&owner.connector).ok_or_else(|| {
        Code::OauthUnsupported.because("Signing in needs a connector whose auth is `oauth`.")
    })?;
    if new.client_secret.is_some() && new.client_id.is_none() {
        return Err(Flaw::Required.at("client_id").into());
    }
    let sealed = config.read(admin).find::<EmbeddedCredentials>(&owner.connector.id).await?;
    let opened =
        sealed.map(|it| config.store.embedded(admin.tenant, &it).open_embedded()).transpose()?;
    let typed = embedded::put_back(&owner.connector.system, &opened.unwrap_or_default());
    let provider = egress.discover(server, &typed).await?;
    let scopes = provider.scopes(new.scopes.as_deref());
    let (client, client_secret) =
        oauth_client(config, egress, public_url, admin.tenant, id, &provider, &new).await?;
    let state = config.store.new_oauth_state()?;
    let verifier = config.store.pkce_verifier(&state);
    let authorization_url = provider.authorization_url(&client, &scopes, &state, &verifier)?;

    let mut change = config.change(admin).await?;
    change.get::<Connection>(&id).await?;
    let details = json!({"issuer": client.issuer, "scopes": scopes});
    let attempt = OauthAttempt {
        id: config.store.oauth_attempt_id(&state),
        connection_id: id,
        user_id: admin.user.id,
        client,
        client_secret,
        return_to: new.return_to,
        expires_at: change.now + TIME_TO_CONSENT,
    };
    change.put(&attempt).await?;
    change.audit("connection.begin_sign_in", &id, None, Some(details)).await?;
    change.commit().await?;
    Ok(OauthSignIn { authorization_url, scopes, expires_at: attempt.expires_at })
}

/// Takes the provider's callback, and stores the connection's tokens. It uses up the `state`,
/// whatever the provider said.
pub async fn finish_oauth(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    egress: &Egress,
    admin: &Admin,
    callback: OauthCallback,
) -> Result<OauthOutcome> {
    let mut change = config.change(admin).await?;
    let theirs = Filter::by("id", &config.store.oauth_attempt_id(&callback.state))
        .and("user_id", &admin.user.id)
        .at_least("expires_at", &change.now);
    let attempt = change.first::<OauthAttempt>(theirs.clone()).await?.ok_or_else(stale)?;
    change.forget::<OauthAttempt>(theirs).await?;
    change.commit().await?;

    let problem = complete_sign_in(config, upstream, egress, admin, &attempt, callback).await.err();
    let OauthAttempt { connection_id, return_to, .. } = attempt;
    if problem.is_none() {
        upstream.inspect(admin.tenant, connection_id, Freshness::BegunNow).await?;
    }
    Ok(OauthOutcome { connection_id, return_to, problem })
}

/// Picks the OAuth client: the one that was typed, the one that was typed last time, or a new one.
async fn oauth_client(
    config: &Arc<ConfigService>,
    egress: &Egress,
    public_url: &Address,
    tenant: TenantId,
    id: ConnectionId,
    provider: &Provider,
    new: &NewOauthSignIn,
) -> Result<(OauthClient, Option<Sealed>)> {
    let back = public_url.link(OAUTH_CALLBACK);
    let last: Option<OauthSession> = config.store.read(tenant).find(&id).await?;
    let last = last.filter(|it| !it.client.is_dynamic && provider.knows(&it.client));
    let (client, secret) = match (&new.client_id, last) {
        (Some(typed), _) => {
            let secret = new.client_secret.clone();
            (provider.client(typed, secret.is_some(), &back), secret)
        }
        (None, Some(OauthSession { client, client_secret, .. })) => {
            let client = provider.client(&client.id, client_secret.is_some(), &back);
            return Ok((client, client_secret));
        }
        (None, None) => {
            egress.register(provider, &back, &provider.scopes(new.scopes.as_deref())).await?
        }
    };
    let sealed = config.store.vault(tenant, id, &client).seal(secret.as_ref())?;
    Ok((client, sealed))
}

async fn complete_sign_in(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    egress: &Egress,
    admin: &Admin,
    attempt: &OauthAttempt,
    callback: OauthCallback,
) -> Result<()> {
    let (id, client) = (attempt.connection_id, &attempt.client);
    let verifier = config.store.pkce_verifier(&callback.state);
    let code = code_in(callback, client)?;
    let secret =
        config.store.vault(admin.tenant, id, client).credential(attempt.client_secret.as_ref());
    let tokens = egress.redeem(client, secret, &code, &verifier).await;
    let tokens = tokens.map_err(|failure| {
        Code::OauthFailed.because(format!("The provider gave no token: {failure}."))
    })?;

    let mut change = config.change(admin).await?;
    enter_access_token(&mut change, attempt, &tokens.access).await?;
    let session = OauthSession {
        id,
        client: client.clone(),
        client_secret: attempt.client_secret.clone(),
        refresh_token: None,
        issued_at: change.now,
        refresh_at: None,
        busy_until: None,
        fault: None,
        error: None,
    };
    change.put(&upstream.with_tokens(admin.tenant, session, &tokens)?).await?;
    let details = json!({"issuer": client.issuer, "client_id": client.id});
    change.audit("connection.sign_in", &id, None, Some(details)).await?;
    config.apply(change).await.map(drop)
}

/// Ends the sign-ins that were made for another address, or another way of authenticating.
pub(super) async fn end_outdated_sign_ins(
    change: &mut Change,
    connector: &Connector,
) -> Result<()> {
    for connection in change.all::<Connection>(Filter::by("connector_id", &connector.id)).await? {
        let session: Option<OauthSession> = change.find(&connection.id).await?;
        if session.is_some_and(|session| !is_for(&session.client, connector)) {
            end_sign_in(change, connection.id).await?;
        }
    }
    Ok(())
}

/// Stores the access token in the connection's own secret, so that a shared one is never
/// overwritten.
async fn enter_access_token(
    change: &mut Change,
    attempt: &OauthAttempt,
    token: &SecretValue,
) -> Result<()> {
    let mut connection: Connection = change.get(&attempt.connection_id).await?;
    let connector: Connector = change.get(&connection.connector_id).await?;
    if !is_for(&attempt.client, &connector) {
        return Err(stale());
    }
    let name = own_secret(connection.id)?;
    if connection.secret.as_ref() != Some(&name) {
        take_secret(change, connection.secret.insert(name.clone()), &connector).await?;
        change.update(&mut connection).await?;
    }
    enter_secret(change, &name, token).await?;
    // Refuses if another connector has borrowed that secret, and keeps it bound elsewhere.
    take_secret(change, &name, &connector).await
}

/// Returns the authorization code in a callback, or the provider's refusal.
pub(crate) fn code_in(callback: OauthCallback, client: &OauthClient) -> Result<SecretValue> {
    // RFC 9207: one provider's code must never reach another's token endpoint.
    if callback.iss.map_or(client.names_itself, |iss| iss != client.issuer) {
        let why = format!("The answer's `iss` is not {:.200}.", client.issuer);
        return Err(Code::OauthFailed.because(why));
    }
    match (callback.error.as_deref(), callback.code) {
        (None, Some(code)) => Ok(code),
        (Some("access_denied"), _) => Err(Code::OauthDenied.because("Consent was not given.")),
        (error, _) => {
            let said = callback.error_description.as_deref().or(error).unwrap_or("no reason given");
            Err(Code::OauthFailed.because(format!("The provider gave no code: {said:.300}")))
        }
    }
}

/// Returns the connector's address, if its auth is `oauth`.
fn oauth_server(connector: &Connector) -> Option<&Address> {
    connector.system.address().filter(|_| connector.system.auth_kind() == AuthKind::Oauth)
}

fn is_for(client: &OauthClient, connector: &Connector) -> bool {
    oauth_server(connector) == Some(&client.server)
}

fn stale() -> Problem {
    Code::OauthStale.because(
        "This sign-in has been used, has expired, is someone else's, or was for an address that has changed. Begin again.",
    )
}
