//! Listing the catalog, and installing a connector from it.

use std::sync::Arc;

use bawwab_connectors::StdioServers;
use bawwab_model::{
    AccountKind, AuthKind, CatalogEntry, CatalogInstall, Code, ConnectorReport, Endpoint, Flaw,
    GitSettings, NewMcpServer, Page, Paging, SecretName, Slug, Transport,
};
use bawwab_policy::catalog;

use super::mcp::create_mcp_server;
use crate::{
    config::ConfigService,
    identity::{Admin, Person},
    result::Result,
    upstream::Upstream,
};

/// Lists the catalog's entries, in the order of their keys.
pub fn list_catalog(_: &Person, paging: &Paging) -> Page<CatalogEntry> {
    let is_ahead = |entry: &&CatalogEntry| paging.cursor.as_deref() < Some(&*entry.key);
    let entries = catalog::entries().iter().filter(is_ahead).cloned().collect();
    Page::cut(entries, paging, |entry: &CatalogEntry| entry.key.to_string())
}

/// Creates a draft connector from a catalog entry. Nothing is asked of the server until the draft
/// has a credential.
pub async fn install_from_catalog(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    stdio_servers: &StdioServers,
    admin: &Admin,
    key: &Slug,
    asked: CatalogInstall,
) -> Result<ConnectorReport> {
    let unknown = || Code::NotFound.because(format!("The catalog has no entry `{key}`."));
    let entry = catalog::entry(key).ok_or_else(unknown)?.clone();
    let slug = asked.slug.unwrap_or(entry.key);
    let auth_kind = asked.auth_kind.unwrap_or(entry.auth_kind);
    // A second install must not take the first one's credentials unasked.
    let name_of = |usual: SecretName, ending: &str| match slug == *key {
        true => Ok(usual),
        false => format!("{slug}-{ending}").parse().map_err(|flaw: Flaw| flaw.at("slug")),
    };
    let usual_secret = name_of(entry.default_secret, "token")?;
    // A pasted token can serve git too, and a person's own account always does.
    let needs_git_secret = auth_kind == AuthKind::Oauth && asked.account == AccountKind::Shared;
    let secret = entry.git.secret.clone().filter(|_| needs_git_secret);
    let git =
        GitSettings { secret: secret.map(|it| name_of(it, "git-token")).transpose()?, ..entry.git };
    // Another host's credential must not go to this one's git remote.
    let is_elsewhere =
        asked.endpoint.as_ref().is_some_and(|it| it.origin() != entry.endpoint.origin());
    let new = NewMcpServer {
        slug: Some(slug),
        name: asked.name.or(Some(entry.name)),
        transport: Transport::Http,
        endpoint: Endpoint::Http(asked.endpoint.unwrap_or(entry.endpoint)),
        auth_kind,
        auth_header: asked.auth_header,
        auth_prefix: asked.auth_prefix,
        account: asked.account,
        headers: asked.headers.unwrap_or(entry.headers),
        default_secret: asked
            .default_secret
            .or((auth_kind != AuthKind::None).then_some(usual_secret)),
        scope: asked.scope.or(Some(entry.scope)),
        git: asked.git.or((!is_elsewhere).then_some(git)),
        catalog: Some(key.clone()),
        timeout_seconds: asked.timeout_seconds,
        max_concurrent_calls: asked.max_concurrent_calls,
    };
    create_mcp_server(config, upstream, stdio_servers, admin, new).await
}
