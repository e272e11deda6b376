//! The stdio servers that a connector can pick from.

use bawwab_connectors::StdioServers;
use bawwab_model::{AuthKind, FieldError, Flaw, McpSystem, Page, Paging, StdioName, StdioServer};

use crate::{identity::Person, result::Result};

/// Lists the stdio servers that the operator has declared.
pub fn list_stdio_servers(
    stdio_servers: &StdioServers,
    _: &Person,
    paging: &Paging,
) -> Page<StdioServer> {
    let is_past = |server: &StdioServer| paging.cursor.as_deref() < Some(&*server.name);
    let servers = stdio_servers.listed().filter(is_past);
    Page::cut(servers.collect(), paging, |server| server.name.to_string())
}

/// Refuses a stdio server that is not declared, or settings that it cannot use.
pub(super) fn check_stdio(
    stdio_servers: &StdioServers,
    name: &StdioName,
    mcp: &McpSystem,
) -> Result<(), FieldError> {
    let Some(server) = stdio_servers.listed().find(|it| it.name == *name) else {
        let detail = "is not declared in `--stdio-servers`".to_owned();
        return Err(FieldError { detail, ..Flaw::NotFound.at("endpoint") });
    };
    let (field, detail) = match mcp.auth_kind {
        _ if !mcp.headers.is_empty() => ("headers", "have no use with `stdio`"),
        AuthKind::Oauth | AuthKind::Url => {
            ("auth_kind", "must be `none`, `api_key` or `bearer` with `stdio`")
        }
        AuthKind::ApiKey | AuthKind::Bearer if !server.takes_credential => {
            ("auth_kind", "must be `none`, since this server has no `credential_env`")
        }
        _ => return Ok(()),
    };
    Err(FieldError::invalid(field, detail))
}
