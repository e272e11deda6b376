//! Signing a connection in with OAuth: by an admin's consent, or as a client of its own.

use std::sync::Arc;

use bawwab_connectors::{Egress, Tokens};
use bawwab_model::{
    Address, ClientCredentials, Connection, ConnectionId, ConnectionReport, Connector, Flaw,
    NewOauthSignIn, OAUTH_CALLBACK, OauthCallback, OauthOutcome, OauthSignIn,
};
use bawwab_store::{Change, Filter, OauthClient, OauthSession, Sealed};
use serde_json::json;

use super::{
    connections::get_connection,
    oauth_attempt::{self, NewAttempt, add_scopes, is_for, no_token, provider_of, stale},
    secrets::{end_sign_in, enter_secret, take_secret},
};
use crate::{
    config::{ConfigService, references::own_secret},
    identity::Admin,
    result::Result,
    upstream::{Upstream, schedule::Freshness},
};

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
    if new.client_secret.is_some() && new.client_id.is_none() {
        return Err(Flaw::Required.at("client_id").into());
    }
    let provider = provider_of(config, egress, admin, &owner.connector).await?;
    let last =
        snapshot.sign_ins.get(&id).map(|it| &it.session).filter(|it| provider.knows(&it.client));
    let mut scopes = provider.scopes(new.scopes.as_deref());
    if let Some(last) = last.filter(|it| !it.missing_scopes.is_empty()) {
        add_scopes(&mut scopes, last.client.scopes.iter().chain(&last.missing_scopes));
    }

    // The client is the one that was typed, the one that was typed last time, or a new one.
    let back = public_url.link(OAUTH_CALLBACK);
    let vault = |client: &OauthClient| config.store.vault(admin.tenant, id, client);
    let (client_secret, client) = match (&new.client_id, last.filter(|it| !it.client.is_dynamic)) {
        (Some(typed), _) => {
            let client = provider.client(typed, new.client_secret.is_some(), &back);
            (vault(&client).seal(new.client_secret.as_ref())?, client)
        }
        (None, Some(OauthSession { client, client_secret, .. })) => {
            (client_secret.clone(), provider.client(&client.id, client_secret.is_some(), &back))
        }
        (None, None) => {
            let (client, secret) = egress.become_client(&provider, public_url, &scopes).await?;
            (vault(&client).seal(secret.as_ref())?, client)
        }
    };

    let mut change = config.change(admin).await?;
    change.get::<Connection>(&id).await?;
    let details = json!({"issuer": client.issuer, "scopes": scopes});
    let client = OauthClient { scopes, ..client };
    let attempt = NewAttempt {
        connection_id: id,
        is_personal: false,
        client,
        client_secret,
        return_to: new.return_to,
    };
    let begun = oauth_attempt::begin(&config.store, &mut change, admin, &provider, attempt).await?;
    change.audit("connection.begin_sign_in", &id, None, Some(details)).await?;
    change.commit().await?;
    Ok(begun)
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
    let attempt = oauth_attempt::take(config, admin, &callback.state, false).await?;
    let completing = async {
        let tokens =
            oauth_attempt::redeem(&config.store, egress, admin, &attempt, callback).await?;
        let client = (attempt.client.clone(), attempt.client_secret.clone());
        store_sign_in(config, upstream, admin, attempt.connection_id, client, &tokens).await
    };
    let (problem, connection_id) = (completing.await.err(), attempt.connection_id);
    if problem.is_none() {
        upstream.inspect(admin.tenant, connection_id, Freshness::BegunNow).await?;
    }
    Ok(OauthOutcome { connection_id, return_to: attempt.return_to, problem })
}

/// Signs a connection in with a client's id and secret, which also renew its token.
pub async fn sign_in_as_client(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    egress: &Egress,
    admin: &Admin,
    id: ConnectionId,
    given: ClientCredentials,
) -> Result<ConnectionReport> {
    let snapshot = config.latest_snapshot(admin.tenant).await?;
    let provider =
        provider_of(config, egress, admin, &snapshot.connection(id)?.0.connector).await?;
    let scopes = provider.scopes(given.scopes.as_deref());
    let client =
        OauthClient { scopes, acts_as_itself: true, ..provider.client(&given.client_id, true, "") };
    let vault = config.store.vault(admin.tenant, id, &client);
    let secret = vault.seal(Some(&given.client_secret))?;
    let tokens = egress
        .token_for_client(&client, vault.credential(secret.as_ref()))
        .await
        .map_err(no_token)?;
    store_sign_in(config, upstream, admin, id, (client, secret), &tokens).await?;
    upstream.inspect(admin.tenant, id, Freshness::BegunNow).await?;
    get_connection(config, upstream, admin, id).await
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

async fn store_sign_in(
    config: &Arc<ConfigService>,
    upstream: &Upstream,
    admin: &Admin,
    id: ConnectionId,
    (client, client_secret): (OauthClient, Option<Sealed>),
    tokens: &Tokens,
) -> Result<()> {
    let mut change = config.change(admin).await?;
    enter_access_token(&mut change, id, &client, tokens).await?;
    let details = json!({"issuer": client.issuer, "client_id": client.id});
    let session = OauthSession {
        id,
        client,
        client_secret,
        refresh_token: None,
        issued_at: change.now,
        refresh_at: None,
        busy_until: None,
        fault: None,
        error: None,
        missing_scopes: Vec::new(),
    };
    change.put(&upstream.with_tokens(admin.tenant, session, tokens)?).await?;
    change.audit("connection.sign_in", &id, None, Some(details)).await?;
    config.apply(change).await.map(drop)
}

/// Stores the access token in the connection's own secret, so that a shared one is never
/// overwritten.
async fn enter_access_token(
    change: &mut Change,
    id: ConnectionId,
    client: &OauthClient,
    tokens: &Tokens,
) -> Result<()> {
    let mut connection: Connection = change.get(&id).await?;
    let connector: Connector = change.get(&connection.connector_id).await?;
    if !is_for(client, &connector) {
        return Err(stale());
    }
    let name = own_secret(connection.id)?;
    if connection.secret.as_ref() != Some(&name) {
        take_secret(change, connection.secret.insert(name.clone()), &connector).await?;
        change.update(&mut connection).await?;
    }
    enter_secret(change, &name, &tokens.access).await?;
    // Refuses if another connector has borrowed that secret, and keeps it bound elsewhere.
    take_secret(change, &name, &connector).await
}
