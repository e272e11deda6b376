//! A person's own accounts at the connectors that take them.

use std::sync::Arc;

use bawwab_connectors::Egress;
use bawwab_model::{
    AccountReport, AccountStatus, Address, Code, Connection, Connector, Flaw, OAUTH_CALLBACK,
    OauthCallback, OauthOutcome, OauthSignIn, Page, Paging, SetAccount, Slug,
};
use bawwab_policy::ConnectorState;
use bawwab_store::{Filter, OauthAttempt, OauthClient, Reader, StoredAccount};

use super::agents::usable_agents;
use crate::{
    admin::credentials::{
        entered::credential_for,
        oauth_attempt::{self, NewAttempt, add_scopes, is_for, provider_of, stale},
        origins::connection_origins,
    },
    config::{ConfigService, snapshot::Snapshot},
    identity::InPerson,
    result::Result,
    upstream::Upstream,
};

/// Lists the personal connectors that a person can use or has an account at, by slug.
pub async fn list_accounts(
    config: &Arc<ConfigService>,
    me: &InPerson,
    paging: &Paging,
) -> Result<Page<AccountReport>> {
    let (agents, snapshot) =
        (usable_agents(config, me).await?, config.latest_snapshot(me.tenant).await?);
    let accounts: Vec<StoredAccount> =
        config.read(me).all(Filter::by("user_id", &me.user.id)).await?;
    let is_needed = |slug: &Slug| {
        agents.iter().flat_map(|it| &it.connectors).any(|it| it.personal && it.slug == *slug)
    };
    let mut reports = Vec::new();
    for ConnectorState { connector, .. } in snapshot.config.connectors().map(Arc::as_ref) {
        let account = accounts.iter().find(|it| it.connector_id == connector.id);
        if (account.is_some() || is_needed(&connector.slug))
            && paging.cursor.as_deref() < Some(&*connector.slug)
        {
            reports.push(report(connector, account));
        }
    }
    reports.sort_by(|one, other| str::cmp(&one.slug, &other.slug));
    Ok(Page::cut(reports, paging, |last| last.slug.to_string()))
}

/// Returns where a person's account at a connector stands.
pub async fn get_account(
    config: &Arc<ConfigService>,
    me: &InPerson,
    slug: &Slug,
) -> Result<AccountReport> {
    let mut reader = config.read(me);
    let connector = personal_connector(&mut reader, slug).await?;
    Ok(report(&connector, reader.first(own(me, &connector)).await?.as_ref()))
}

/// Connects a person's account with a pasted credential, in place of any that they had.
pub async fn set_account(
    config: &Arc<ConfigService>,
    me: &InPerson,
    slug: &Slug,
    given: SetAccount,
) -> Result<AccountReport> {
    let mut change = config.change(me).await?;
    let connector = personal_connector(&mut change, slug).await?;
    let value = credential_for(&connector, Some(given.credentials), None)?
        .ok_or(Flaw::Required.at("credentials"))?;
    let account = StoredAccount::new(
        &change,
        me.user.id,
        connector.id,
        connector.system.account_destination(),
        &value,
    )?;
    change.connect_account(&account).await?;
    change.commit().await?;
    Ok(report(&connector, Some(&account)))
}

/// Removes a person's account, and has its grant revoked at the provider.
pub async fn remove_account(config: &Arc<ConfigService>, me: &InPerson, slug: &Slug) -> Result<()> {
    let mut change = config.change(me).await?;
    let connector: Connector = change.one(Filter::by("slug", slug)).await?;
    change.one::<StoredAccount>(own(me, &connector)).await?;
    change.remove_accounts(own(me, &connector)).await?;
    Ok(change.commit().await?)
}

/// Begins a person's OAuth sign-in to a connector, and returns the provider's URL to visit. It uses
/// the client and the scopes of an admin's connection, if one is signed in.
pub async fn begin_account_oauth(
    config: &Arc<ConfigService>,
    egress: &Egress,
    public_url: &Address,
    me: &InPerson,
    slug: &Slug,
) -> Result<OauthSignIn> {
    let connector = personal_connector(&mut config.read(me), slug).await?;
    let provider = provider_of(config, egress, me, &connector).await?;
    let snapshot = config.latest_snapshot(me.tenant).await?;
    let sessions =
        connections(&snapshot, &connector)?.filter_map(|it| snapshot.sign_ins.get(&it.id));
    let lent = sessions
        .map(|it| &it.session)
        .find(|it| !it.client.acts_as_itself && provider.knows(&it.client));
    let (connection_id, mut client, client_secret) = match lent {
        Some(it) => (
            it.id,
            OauthClient { redirect_uri: public_url.link(OAUTH_CALLBACK), ..it.client.clone() },
            it.client_secret.clone(),
        ),
        None => {
            let id = connections(&snapshot, &connector)?.next().map(|it| it.id);
            let id = id.ok_or_else(|| {
                Code::NoConnection.because("An admin must connect this system first.")
            })?;
            let (client, secret) =
                egress.become_client(&provider, public_url, &provider.scopes(None)).await?;
            let secret = config.store.vault(me.tenant, id, &client).seal(secret.as_ref())?;
            (id, client, secret)
        }
    };
    if client.scopes.is_empty() {
        client.scopes = provider.scopes(None);
    }

    let mut change = config.change(me).await?;
    if let Some(earlier) = change.first::<StoredAccount>(own(me, &connector)).await? {
        add_scopes(
            &mut client.scopes,
            earlier.client.iter().flat_map(|it| &it.scopes).chain(&earlier.missing_scopes),
        );
    }
    // One at a time, so that nobody can fill the store with them.
    change
        .forget::<OauthAttempt>(
            Filter::by("user_id", &me.user.id)
                .and("connection_id", &connection_id)
                .and("is_personal", &true),
        )
        .await?;
    let return_to = Some(format!("/me/accounts/{slug}"));
    let attempt = NewAttempt { connection_id, is_personal: true, client, client_secret, return_to };
    let begun = oauth_attempt::begin(&config.store, &mut change, me, &provider, attempt).await?;
    change.commit().await?;
    Ok(begun)
}

/// Takes the provider's callback, and stores the account of the person who began.
pub async fn finish_account_oauth(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    egress: &Egress,
    me: &InPerson,
    callback: OauthCallback,
) -> Result<OauthOutcome> {
    let attempt = oauth_attempt::take(config, me, &callback.state, true).await?;
    let OauthAttempt { connection_id, client, client_secret, .. } = &attempt;
    let completing = async {
        let tokens = oauth_attempt::redeem(&config.store, egress, me, &attempt, callback).await?;
        let mut change = config.change(me).await?;
        let connection: Connection = change.get(connection_id).await?;
        let connector: Connector = change.get(&connection.connector_id).await?;
        if !is_for(client, &connector) {
            return Err(stale());
        }
        let destination = connector.system.account_destination();
        let mut account =
            StoredAccount::new(&change, me.user.id, connector.id, destination, &tokens.access)?;
        let secret = change.vault(connection_id, client).credential(client_secret.as_ref());
        account.client_secret = change.vault(account.id, client).seal_copy(secret)?;
        (account.client, account.status) = (Some(client.clone()), AccountStatus::Connected);
        upstream.put_tokens(&change, &mut account, client, &tokens)?;
        change.connect_account(&account).await?;
        Ok(change.commit().await?)
    };
    let problem = completing.await.err();
    Ok(OauthOutcome {
        connection_id: *connection_id,
        return_to: attempt.return_to.clone(),
        problem,
    })
}

async fn personal_connector(reader: &mut Reader, slug: &Slug) -> Result<Connector> {
    let connector: Connector = reader.one(Filter::by("slug", slug)).await?;
    match connector.system.is_personal() {
        true => Ok(connector),
        false => Err(Code::WrongStatus
            .because(format!("`{slug}` uses a shared account, and takes no personal one."))),
    }
}

fn connections<'a>(
    snapshot: &'a Snapshot,
    connector: &Connector,
) -> Result<impl Iterator<Item = &'a Connection> + use<'a>> {
    Ok(snapshot.connector(connector.id)?.connections.iter().map(|state| &state.connection))
}

fn own(me: &InPerson, connector: &Connector) -> Filter {
    Filter::by("user_id", &me.user.id).and("connector_id", &connector.id)
}

fn report(connector: &Connector, account: Option<&StoredAccount>) -> AccountReport {
    AccountReport {
        slug: connector.slug.clone(),
        name: connector.name.clone(),
        auth_kind: connector.system.auth_kind(),
        origins: connection_origins(&connector.system),
        status: match account {
            None => AccountStatus::Missing,
            Some(it) if it.destination != connector.system.account_destination() => {
                AccountStatus::Lapsed
            }
            Some(it) => it.status,
        },
        missing_scopes: account.map(|it| it.missing_scopes.clone()).unwrap_or_default(),
        connected_at: account.map(|it| it.created_at),
    }
}
