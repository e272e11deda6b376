//! The tenant-wide connection that a connector's own definition brings.

use bawwab_model::{AuthKind, Connection, ConnectionId, Connector, Credentials, NodeId};
use bawwab_store::{Change, Filter};

use super::{
    entered::{credential_for, drop_own_secret, remove_connection},
    oauth::end_outdated_sign_ins,
    secrets::{end_sign_in, enter_secret, take_git_secret, take_secret},
};
use crate::{config::references::own_secret, result::Result};

/// Gives a connector the tenant-wide connection that auth `none` or a `default_secret` brings.
pub(crate) async fn follow_connector(change: &mut Change, connector: &Connector) -> Result<()> {
    end_outdated_sign_ins(change, connector).await?;
    take_git_secret(change, &connector.system).await?;
    let secret = connector.default_secret.clone();
    let is_wanted = secret.is_some() || connector.system.auth_kind() == AuthKind::None;
    let automatic = Filter::by("connector_id", &connector.id).and("automatic", &true);
    let existing: Option<Connection> = change.first(automatic).await?;
    if let Some(name) = &secret
        && existing.as_ref().is_none_or(|existing| existing.secret != secret)
    {
        take_secret(change, name, connector).await?;
    }
    match existing {
        Some(existing) if !is_wanted => remove_connection(change, &existing).await?,
        Some(existing) if existing.secret != secret => {
            let id = existing.id;
            change.update(&mut Connection { secret, ..existing }).await?;
            end_sign_in(change, id).await?;
            drop_own_secret(change, id).await?;
        }
        None if is_wanted => {
            let connection = Connection {
                id: ConnectionId::generate(),
                connector_id: connector.id,
                label: None,
                node_id: None,
                enabled: true,
                secret,
                automatic: true,
                created_at: change.now,
                version: 1,
            };
            change.create(&connection).await?;
        }
        _ => {}
    }
    Ok(())
}

/// Enters the credentials of a connector's tenant-wide connection, which is made if there is none.
pub(crate) async fn keep_credentials(
    change: &mut Change,
    connector: &Connector,
    credentials: Credentials,
) -> Result<()> {
    let Some(value) = credential_for(connector, Some(credentials), None)? else { return Ok(()) };
    let shared = Filter::by("connector_id", &connector.id).and("node_id", &None::<NodeId>);
    let existing: Option<Connection> = change.first(shared).await?;
    if let Some(name) = existing.as_ref().and_then(|it| it.secret.as_ref()) {
        return enter_secret(change, name, &value).await.map(drop);
    }
    let id = existing.as_ref().map_or_else(ConnectionId::generate, |it| it.id);
    let name = own_secret(id)?;
    take_secret(change, &name, connector).await?;
    let secret = Some(name.clone());
    match existing {
        Some(existing) => change.update(&mut Connection { secret, ..existing }).await?,
        None => {
            let connection = Connection {
                id,
                connector_id: connector.id,
                label: None,
                node_id: None,
                enabled: true,
                secret,
                automatic: false,
                created_at: change.now,
                version: 1,
            };
            change.create(&connection).await?;
        }
    }
    enter_secret(change, &name, &value).await.map(drop)
}
