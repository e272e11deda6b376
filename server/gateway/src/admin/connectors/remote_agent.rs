//! Defining a remote agent, and changing its definition.

use std::sync::Arc;

use bawwab_model::{
    A2aSystem, AuthKind, Connector, ConnectorId, ConnectorReport, FieldError, NewRemoteAgent,
    RemoteAgentPatch, System,
};

use super::definition::{Definition, create_connector, update_connector};
use crate::{
    admin::edit::set,
    config::{ConfigService, snapshot::no_such_connector},
    identity::Admin,
    result::Result,
    upstream::Upstream,
};

/// Creates a draft connector for a remote agent that speaks A2A.
pub async fn create_remote_agent(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    admin: &Admin,
    new: NewRemoteAgent,
) -> Result<ConnectorReport> {
    let NewRemoteAgent { card_url, auth_kind, auth_header, auth_prefix, .. } = new;
    let definition = Definition {
        slug: new.slug,
        name: new.name,
        system: checked(A2aSystem { card_url, auth_kind, auth_header, auth_prefix })?,
        default_secret: None,
        credentials: new.credentials,
        timeout_seconds: new.timeout_seconds,
        max_concurrent_calls: new.max_concurrent_calls,
    };
    create_connector(config, upstream, admin, definition).await
}

/// Changes a remote agent's connector. Its card's URL and way of signing in change only in `draft`.
pub async fn update_remote_agent(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    admin: &Admin,
    id: ConnectorId,
    patch: RemoteAgentPatch,
) -> Result<ConnectorReport> {
    let edit = |connector: &mut Connector| -> Result<()> {
        let mut agent = connector.system.a2a().ok_or_else(no_such_connector)?.clone();
        set(&mut agent.card_url, patch.card_url);
        set(&mut agent.auth_kind, patch.auth_kind);
        set(&mut agent.auth_header, patch.auth_header);
        set(&mut agent.auth_prefix, patch.auth_prefix);
        connector.system = checked(agent)?;
        set(&mut connector.name, patch.name);
        set(&mut connector.timeout_seconds, patch.timeout_seconds);
        set(&mut connector.max_concurrent_calls, patch.max_concurrent_calls);
        Ok(())
    };
    update_connector(config, upstream, admin, id, edit, patch.credentials).await
}

fn checked(agent: A2aSystem) -> Result<System, FieldError> {
    match agent.auth_kind {
        AuthKind::None | AuthKind::ApiKey | AuthKind::Bearer => Ok(System::A2a(agent)),
        _ => Err(FieldError::invalid("auth_kind", "must be `none`, `api_key` or `bearer`")),
    }
}
