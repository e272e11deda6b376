//! The steps that every OAuth sign-in has, be it a connection's or a personal account's.

use bawwab_connectors::{Egress, Provider, Tokens};
use bawwab_model::{
    Address, AuthKind, Code, ConnectionId, Connector, OauthCallback, OauthSignIn, PERSONAL_STATE,
    Problem, SecretValue,
};
use bawwab_policy::embedded;
use bawwab_store::{Change, EmbeddedCredentials, Filter, OauthAttempt, OauthClient, Sealed, Store};
use chrono::TimeDelta;

use crate::{config::ConfigService, identity::Person, result::Result};

const TIME_TO_CONSENT: TimeDelta = TimeDelta::minutes(10);

/// What a sign-in begins with.
pub(crate) struct NewAttempt {
    pub connection_id: ConnectionId,
    pub is_personal: bool,
    pub client: OauthClient,
    /// Sealed for the connection.
    pub client_secret: Option<Sealed>,
    pub return_to: Option<String>,
}

/// Finds a connector's provider, or refuses if its auth is not `oauth`.
pub(crate) async fn provider_of(
    config: &ConfigService,
    egress: &Egress,
    person: &Person,
    connector: &Connector,
) -> Result<Provider> {
    let server = oauth_server(connector).ok_or_else(|| {
        Code::OauthUnsupported.because("Signing in needs a connector whose auth is `oauth`.")
    })?;
    let sealed = config.read(person).find::<EmbeddedCredentials>(&connector.id).await?;
    let opened =
        sealed.map(|it| config.store.embedded(person.tenant, &it).open_embedded()).transpose()?;
    egress
        .discover(server, &embedded::put_back(&connector.system, &opened.unwrap_or_default()))
        .await
}

/// Stores an attempt, and returns the provider's URL to visit.
pub(crate) async fn begin(
    store: &Store,
    change: &mut Change,
    person: &Person,
    provider: &Provider,
    new: NewAttempt,
) -> Result<OauthSignIn> {
    let NewAttempt { connection_id, is_personal, client, client_secret, return_to } = new;
    let state = [if is_personal { PERSONAL_STATE } else { "" }, &store.new_oauth_state()?].concat();
    let authorization_url =
        provider.authorization_url(&client, &state, &store.pkce_verifier(&state))?;
    let (id, user_id) = (store.oauth_attempt_id(&state), person.user.id);
    let (scopes, expires_at) = (client.scopes.clone(), change.now + TIME_TO_CONSENT);
    change
        .put(&OauthAttempt {
            id,
            connection_id,
            user_id,
            is_personal,
            client,
            client_secret,
            return_to,
            expires_at,
        })
        .await?;
    Ok(OauthSignIn { authorization_url, scopes, expires_at })
}

/// Uses up the attempt that a callback's `state` names, if this person began it.
pub(crate) async fn take(
    config: &ConfigService,
    person: &Person,
    state: &str,
    is_personal: bool,
) -> Result<OauthAttempt> {
    let mut change = config.change(person).await?;
    let theirs = Filter::by("id", &config.store.oauth_attempt_id(state))
        .and("user_id", &person.user.id)
        .and("is_personal", &is_personal)
        .at_least("expires_at", &change.now);
    let attempt = change.first::<OauthAttempt>(theirs.clone()).await?.ok_or_else(stale)?;
    change.forget::<OauthAttempt>(theirs).await?;
    change.commit().await?;
    Ok(attempt)
}

/// Exchanges a callback's code for tokens.
pub(crate) async fn redeem(
    store: &Store,
    egress: &Egress,
    person: &Person,
    attempt: &OauthAttempt,
    callback: OauthCallback,
) -> Result<Tokens> {
    let (client, verifier) = (&attempt.client, store.pkce_verifier(&callback.state));
    let code = code_in(callback, client)?;
    let secret = store
        .vault(person.tenant, attempt.connection_id, client)
        .credential(attempt.client_secret.as_ref());
    egress.redeem(client, secret, &code, &verifier).await.map_err(no_token)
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

/// Adds the scopes that are not among `scopes` yet.
pub(crate) fn add_scopes<'a>(scopes: &mut Vec<String>, more: impl IntoIterator<Item = &'a String>) {
    for scope in more {
        if !scopes.contains(scope) {
            scopes.push(scope.clone());
        }
    }
}

/// Whether a client was made for the address that the connector has now.
pub(crate) fn is_for(client: &OauthClient, connector: &Connector) -> bool {
    oauth_server(connector) == Some(&client.server)
}

pub(crate) fn stale() -> Problem {
    Code::OauthStale.because(
        "This sign-in has been used, has expired, is someone else's, or was for an address that has changed. Begin again.",
    )
}

pub(super) fn no_token(failure: impl ToString) -> Problem {
    Code::OauthFailed.because(format!("The provider gave no token: {}.", failure.to_string()))
}

/// Returns the connector's address, if its auth is `oauth`.
fn oauth_server(connector: &Connector) -> Option<&Address> {
    connector.system.address().filter(|_| connector.system.auth_kind() == AuthKind::Oauth)
}
