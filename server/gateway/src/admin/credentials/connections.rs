//! Connections: one credential for a connector.

use std::sync::Arc;

use bawwab_model::{
    AuthKind, Connection, ConnectionFilter, ConnectionId, ConnectionPatch, ConnectionReport,
    Connector, FieldError, Flaw, NewConnection, OrgNode, Page, Paging,
};
use bawwab_policy::LastInspection;
use bawwab_store::Filter;

use super::{
    entered::{credential_for, drop_own_secret, remove_connection},
    secrets::{end_sign_in, enter_secret, take_secret},
};
use crate::{
    admin::edit::set,
    config::{
        ConfigService,
        oauth::OauthState,
        references::{own_secret, referred},
        snapshot::Snapshot,
    },
    identity::{Admin, Person},
    result::Result,
    upstream::{Upstream, schedule::Freshness},
};

/// Lists connections with their health, optionally those of one connector.
pub async fn list_connections(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    person: &Person,
    of: ConnectionFilter,
    paging: &Paging,
) -> Result<Page<ConnectionReport>> {
    let mut reader = config.store.read_at_once(person.tenant).await?;
    let snapshot = config.snapshot_in(&mut reader).await?;
    let filter = Filter::all()
        .maybe("connector_id", of.connector_id)
        .maybe("connector_id", of.mcp_server_id);
    reader
        .page::<Connection>(filter, paging)
        .await?
        .try_map(|it| connection_report(upstream, &snapshot, it.id))
}

/// Returns a connection with its health.
pub async fn get_connection(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    person: &Person,
    id: ConnectionId,
) -> Result<ConnectionReport> {
    connection_report(upstream, &*config.latest_snapshot(person.tenant).await?, id)
}

/// Creates a connection, and inspects it at once.
pub async fn create_connection(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    admin: &Admin,
    new: NewConnection,
) -> Result<ConnectionReport> {
    let mut change = config.change(admin).await?;
    let (field, id) = match (new.connector_id, new.mcp_server_id) {
        (Some(id), None) => ("connector_id", id),
        (None, Some(id)) => ("mcp_server_id", id),
        (None, None) => return Err(Flaw::Required.at("mcp_server_id").into()),
        (Some(_), Some(_)) => {
            let detail = "cannot be given with `connector_id`";
            return Err(FieldError::invalid("mcp_server_id", detail).into());
        }
    };
    let connector = change.find::<Connector>(&id).await?.ok_or(Flaw::NotFound.at(field))?;
    referred::<OrgNode>(&mut change, "node_id", new.node_id).await?;
    let mut connection = Connection {
        id: ConnectionId::generate(),
        connector_id: connector.id,
        label: new.label,
        node_id: new.node_id,
        enabled: new.enabled.unwrap_or(true),
        secret: None,
        automatic: false,
        created_at: change.now,
        version: 1,
    };
    let value = credential_for(&connector, new.credentials, new.secret.as_ref())?;
    if connector.system.auth_kind() != AuthKind::None {
        let name = new.secret.map_or_else(|| own_secret(connection.id), Ok)?;
        take_secret(&mut change, connection.secret.insert(name), &connector).await?;
    }
    change.create(&connection).await?;
    if let Some((name, value)) = connection.secret.as_ref().zip(value) {
        enter_secret(&mut change, name, &value).await?;
    }
    config.apply(change).await?;
    inspected_connection(config, upstream, admin, connection.id).await
}

/// Changes a connection. It is inspected at once if it gets another credential or is switched on.
pub async fn update_connection(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    admin: &Admin,
    id: ConnectionId,
    patch: ConnectionPatch,
) -> Result<ConnectionReport> {
    let mut change = config.change(admin).await?;
    let mut connection: Connection = change.get(&id).await?;
    let connector: Connector = change.get(&connection.connector_id).await?;
    referred::<OrgNode>(&mut change, "node_id", patch.node_id.flatten()).await?;
    set(&mut connection.label, patch.label);
    set(&mut connection.node_id, patch.node_id);
    set(&mut connection.enabled, patch.enabled);

    let value = credential_for(&connector, patch.credentials, patch.secret.as_ref())?;
    let needs_check = value.is_some() || patch.secret.is_some() || patch.enabled == Some(true);
    let lacks_one = value.is_some() && connection.secret.is_none();
    if let Some(name) = if lacks_one { Some(own_secret(id)?) } else { patch.secret } {
        take_secret(&mut change, connection.secret.insert(name), &connector).await?;
        change.forget::<LastInspection>(Filter::by("id", &id)).await?;
        end_sign_in(&mut change, id).await?;
    }
    change.update(&mut connection).await?;
    if let Some((name, value)) = connection.secret.as_ref().zip(value) {
        enter_secret(&mut change, name, &value).await?;
    }
    drop_own_secret(&mut change, id).await?;
    config.apply(change).await?;
    if needs_check {
        inspected_connection(config, upstream, admin, id).await
    } else {
        get_connection(config, upstream, admin, id).await
    }
}

/// Deletes a connection. A grant that pins it then refuses calls with `NO_CONNECTION`.
pub async fn delete_connection(
    config: &Arc<ConfigService>,
    admin: &Admin,
    id: ConnectionId,
) -> Result<()> {
    let mut change = config.change(admin).await?;
    let connection = change.get(&id).await?;
    remove_connection(&mut change, &connection).await?;
    config.apply(change).await.map(drop)
}

/// Inspects a connection now, and returns its health.
pub async fn test_connection(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    admin: &Admin,
    id: ConnectionId,
) -> Result<ConnectionReport> {
    let mut change = config.change(admin).await?;
    change.get::<Connection>(&id).await?;
    change.audit("connection.test", &id, None, None).await?;
    change.commit().await?;
    inspected_connection(config, upstream, admin, id).await
}

async fn inspected_connection(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    person: &Person,
    id: ConnectionId,
) -> Result<ConnectionReport> {
    upstream.inspect(person.tenant, id, Freshness::BegunNow).await?;
    get_connection(config, upstream, person, id).await
}

fn connection_report(
    upstream: &Arc<Upstream>,
    snapshot: &Snapshot,
    id: ConnectionId,
) -> Result<ConnectionReport> {
    let (owner, state) = snapshot.connection(id)?;
    Ok(ConnectionReport {
        connector_id: owner.connector.id,
        connection: state.connection.clone(),
        health: owner.health_of(state, upstream.stale_before()),
        tools_discovered: state.live_tools().map_or(0, <[_]>::len),
        oauth: snapshot.sign_ins.get(&id).map(OauthState::report),
    })
}
