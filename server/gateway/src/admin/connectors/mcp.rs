//! MCP servers as connectors.

use std::sync::Arc;

use bawwab_connectors::{StdioServers, clean_headers};
use bawwab_model::{
    AuthKind, Connector, ConnectorId, ConnectorReport, Endpoint, FieldError, Flaw, McpServerPatch,
    McpSystem, NewMcpServer, System, Transport,
};

use super::{
    definition::{Definition, create_connector, update_connector},
    stdio::check_stdio,
};
use crate::{
    admin::edit::set,
    config::{ConfigService, snapshot::no_such_connector},
    identity::Admin,
    result::Result,
    upstream::Upstream,
};

/// Creates a draft connector for an MCP server.
pub async fn create_mcp_server(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    stdio_servers: &StdioServers,
    admin: &Admin,
    new: NewMcpServer,
) -> Result<ConnectorReport> {
    let NewMcpServer {
        transport,
        endpoint,
        auth_kind,
        auth_header,
        auth_prefix,
        account,
        headers,
        catalog,
        scope,
        git,
        ..
    } = new;
    let system = clean_mcp(
        stdio_servers,
        McpSystem {
            transport,
            endpoint,
            auth_kind,
            auth_header,
            auth_prefix,
            account,
            headers,
            catalog,
            scope,
            git,
        },
    )?;
    let definition = Definition {
        slug: new.slug,
        name: new.name,
        system,
        default_secret: new.default_secret,
        credentials: None,
        timeout_seconds: new.timeout_seconds,
        max_concurrent_calls: new.max_concurrent_calls,
    };
    create_connector(config, upstream, admin, definition).await
}

/// Changes an MCP server's connector. Its address and way of signing in change only in `draft`.
pub async fn update_mcp_server(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    stdio_servers: &StdioServers,
    admin: &Admin,
    id: ConnectorId,
    patch: McpServerPatch,
) -> Result<ConnectorReport> {
    let edit = |connector: &mut Connector| -> Result<()> {
        let mut mcp = connector.system.mcp().ok_or_else(no_such_connector)?.clone();
        set(&mut mcp.endpoint, patch.endpoint);
        set(&mut mcp.auth_kind, patch.auth_kind);
        set(&mut mcp.auth_header, patch.auth_header);
        set(&mut mcp.auth_prefix, patch.auth_prefix);
        set(&mut mcp.account, patch.account);
        set(&mut mcp.headers, patch.headers);
        set(&mut mcp.scope, patch.scope);
        set(&mut mcp.git, patch.git);
        // A connector whose stdio server is no longer declared can still be renamed.
        if connector.system.mcp() != Some(&mcp) {
            connector.system = clean_mcp(stdio_servers, mcp)?;
        }
        set(&mut connector.name, patch.name);
        set(&mut connector.default_secret, patch.default_secret);
        set(&mut connector.timeout_seconds, patch.timeout_seconds);
        set(&mut connector.max_concurrent_calls, patch.max_concurrent_calls);
        Ok(())
    };
    update_connector(config, upstream, admin, id, edit, None).await
}

pub(super) fn clean_mcp(
    stdio_servers: &StdioServers,
    mut mcp: McpSystem,
) -> Result<System, FieldError> {
    if mcp.auth_kind == AuthKind::Password {
        return Err(FieldError::invalid("auth_kind", "cannot be `password` for an MCP server"));
    }
    mcp.headers = clean_headers(mcp.headers)?;
    mcp.scope.iter().try_for_each(|scope| scope.check())?;
    match (mcp.transport, &mcp.endpoint) {
        (Transport::Http, Endpoint::Http(address)) if mcp.auth_kind == AuthKind::Url => {
            mcp.endpoint = Endpoint::Http(address.root());
        }
        (Transport::Http, Endpoint::Http(_)) => {}
        (Transport::Http, Endpoint::Stdio(_)) => return Err(Flaw::NotAnAddress.at("endpoint")),
        (Transport::Stdio, Endpoint::Stdio(name)) => check_stdio(stdio_servers, name, &mcp)?,
        (Transport::Stdio, Endpoint::Http(_)) => {
            return Err(FieldError::invalid("endpoint", "must be a declared server's name"));
        }
    }
    Ok(System::Mcp(mcp))
}
