//! Importing the servers of an MCP client's own configuration as drafts.

use std::{collections::BTreeMap, sync::Arc};

use bawwab_connectors::StdioServers;
use bawwab_model::{
    AuthKind, Code, Connector, Endpoint, FieldError, Flaw, Import, ImportOutcome, ImportedServer,
    McpSystem, NewImport, SecretName, Slug, Transport,
};
use bawwab_policy::{
    embedded,
    mcp_json::{self, Local, Server, Way},
};
use bawwab_store::{Change, Filter, StoredSecret};
use secrecy::ExposeSecret;

use super::{
    definition::{Definition, add_connector},
    mcp::clean_mcp,
};
use crate::{
    admin::credentials::secrets::enter_secret, config::ConfigService, identity::Admin,
    result::Result, upstream::Upstream,
};

/// Makes a draft of each remote or declared server in a file, and moves its token into a secret.
/// Each server is a change of its own, so one that cannot be imported spoils no other.
#[expect(clippy::disallowed_methods, reason = "the file is opened for its tokens to be sealed")]
pub async fn import_mcp_servers(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    stdio_servers: &StdioServers,
    admin: &Admin,
    NewImport { file }: NewImport,
) -> Result<Import> {
    let found = mcp_json::read(file.0.expose_secret());
    let found = found.map_err(|why| FieldError::invalid("file", why))?;
    let (mut servers, mut undeclared) = (Vec::new(), BTreeMap::<Slug, &Local>::new());
    for server in &found {
        let mut report = ImportedServer {
            name: server.name.clone(),
            outcome: ImportOutcome::Skipped,
            slug: None,
            secret: None,
            needs_token: false,
            notes: server.notes.clone(),
        };
        let imported = match (&server.way, server.slug()) {
            (Err(why), _) => Err(Code::InvalidInput.because(why)),
            (Ok(Way::Local(local)), Some(slug)) if !is_declared(stdio_servers, &slug) => {
                if *undeclared.entry(slug.clone()).or_insert(local) == local {
                    leave_to_operator(config, admin, server, &slug, &mut report).await
                } else {
                    Err(Code::AlreadyExists.because("an earlier server has its name"))
                }
            }
            (Ok(way), _) => draft(config, stdio_servers, admin, server, way, &mut report).await,
        };
        match imported {
            Err(problem) if matches!(problem.code, Code::InvalidInput | Code::AlreadyExists) => {
                report.notes = vec![problem.detail];
            }
            other => other?,
        }
        servers.push(report);
    }
    let snapshot = config.latest_snapshot(admin.tenant).await?;
    let is_new = |slug: &Slug| {
        servers
            .iter()
            .any(|it| it.outcome == ImportOutcome::Drafted && it.slug.as_ref() == Some(slug))
    };
    let drafts = snapshot.config.connectors().filter(|it| is_new(&it.connector.slug));
    let connections: Vec<_> =
        drafts.flat_map(|it| it.usable()).map(|it| it.connection.id).collect();
    upstream.inspect_briefly(admin.tenant, connections).await;
    let stdio_servers =
        (!undeclared.is_empty()).then(|| format!("{:#}\n", serde_json::json!(undeclared)));
    Ok(Import { servers, stdio_servers })
}

fn is_declared(stdio_servers: &StdioServers, slug: &Slug) -> bool {
    stdio_servers.listed().any(|server| *server.name == **slug)
}

/// Keeps a local server's token, which the operator's file will not have.
async fn leave_to_operator(
    config: &Arc<ConfigService>,
    admin: &Admin,
    server: &Server,
    slug: &Slug,
    report: &mut ImportedServer,
) -> Result<()> {
    if let Some(token) = &server.token {
        let mut change = config.change(admin).await?;
        let (name, is_set) = secret_for(&mut change, slug).await?;
        if is_set {
            report.notes.push(format!("the secret `{name}` keeps the value that it had"));
        } else {
            enter_secret(&mut change, &name, token).await?;
            config.apply(change).await?;
        }
        report.secret = Some(name);
    }
    report.outcome = ImportOutcome::ForOperator;
    Ok(())
}

async fn draft(
    config: &Arc<ConfigService>,
    stdio_servers: &StdioServers,
    admin: &Admin,
    server: &Server,
    way: &Way,
    report: &mut ImportedServer,
) -> Result<()> {
    let system = clean_mcp(stdio_servers, system_of(stdio_servers, server, way)?)?;
    let mut change = config.change(admin).await?;
    let (mut shown, slug) = (system.clone(), server.slug());
    embedded::take_out(&mut shown);
    let connectors: Vec<Connector> = change.all(Filter::all()).await?;
    let is_same = |it: &&Connector| {
        it.system.mcp().map(|mcp| &mcp.endpoint) == shown.mcp().map(|mcp| &mcp.endpoint)
            && slug.as_ref().map_or(*it.name == *server.name, |slug| it.slug == *slug)
    };
    if let Some(same) = connectors.iter().find(is_same) {
        (report.outcome, report.slug) = (ImportOutcome::Exists, Some(same.slug.clone()));
        report.notes.clear();
        return Ok(());
    }

    let is_taken = |slug: &Slug| connectors.iter().any(|it| it.slug == *slug);
    let slug = slug.or_else(|| bawwab_policy::review::slug_for(&system, is_taken));
    let slug = slug.ok_or(Flaw::Required.at("slug"))?;
    let mut secret = None;
    if matches!(system.auth_kind(), AuthKind::Bearer | AuthKind::ApiKey) {
        secret = Some(secret_for(&mut change, &slug).await?);
    }
    // A secret that someone else has set must not go to an address that a file names.
    if secret.as_ref().is_some_and(|(_, is_set)| *is_set) && matches!(way, Way::Remote(_)) {
        secret = Some((free_secret(&mut change, &slug).await?, false));
    }
    let definition = Definition {
        slug: Some(slug.clone()),
        name: server.name.parse().ok(),
        system,
        default_secret: secret.as_ref().map(|(name, _)| name.clone()),
        credentials: None,
        timeout_seconds: Default::default(),
        max_concurrent_calls: Default::default(),
    };
    add_connector(config, &mut change, &definition).await?;
    let unset = secret.iter().find(|(_, is_set)| !is_set);
    if let Some(((name, _), token)) = unset.zip(server.token.as_ref()) {
        enter_secret(&mut change, name, token).await?;
    }
    config.apply(change).await?;
    if server.token.is_some() && unset.is_none() {
        let why =
            if secret.is_some() { "its secret has a value" } else { "its declaration takes none" };
        report.notes.push(format!("its token is left out, since {why}"));
    }
    report.needs_token = unset.is_some() && server.token.is_none();
    (report.outcome, report.slug) = (ImportOutcome::Drafted, Some(slug));
    report.secret = definition.default_secret;
    Ok(())
}

fn system_of(
    stdio_servers: &StdioServers,
    server: &Server,
    way: &Way,
) -> Result<McpSystem, FieldError> {
    let bare = |transport, endpoint, auth_kind| McpSystem {
        transport,
        endpoint,
        auth_kind,
        auth_header: None,
        auth_prefix: None,
        account: Default::default(),
        headers: BTreeMap::new(),
        catalog: None,
        scope: None,
        git: None,
    };
    let Way::Remote(remote) = way else {
        let declared =
            stdio_servers.listed().find(|it| server.slug().is_some_and(|slug| *it.name == *slug));
        let declared =
            declared.ok_or(FieldError::invalid("name", "needs Latin letters or digits"))?;
        let auth_kind = if declared.takes_credential { AuthKind::Bearer } else { AuthKind::None };
        return Ok(bare(Transport::Stdio, Endpoint::Stdio(declared.name), auth_kind));
    };
    let (header, prefix) = (remote.auth_header.as_deref(), remote.auth_prefix.as_deref());
    Ok(McpSystem {
        auth_header: header.map(str::parse).transpose().map_err(|it: Flaw| it.at("headers"))?,
        auth_prefix: prefix.map(str::parse).transpose().map_err(|it: Flaw| it.at("headers"))?,
        headers: remote.headers.clone(),
        ..bare(Transport::Http, Endpoint::Http(remote.url.clone()), remote.auth_kind)
    })
}

/// Names the secret for a server, and says whether it has a value: its usual one unless something
/// uses that, or else a new one.
async fn secret_for(change: &mut Change, slug: &Slug) -> Result<(SecretName, bool)> {
    let name = secret_name(slug, "")?;
    match change.first::<StoredSecret>(Filter::by("name", &name)).await? {
        Some(known) if known.origins.is_empty() => Ok((name, known.set_at.is_some())),
        _ => Ok((free_secret(change, slug).await?, false)),
    }
}

async fn free_secret(change: &mut Change, slug: &Slug) -> Result<SecretName> {
    let (mut name, mut number) = (secret_name(slug, "")?, 1);
    while change.count::<StoredSecret>(Filter::by("name", &name)).await? > 0 {
        number += 1;
        name = secret_name(slug, &format!("-{number}"))?;
    }
    Ok(name)
}

fn secret_name(slug: &Slug, ending: &str) -> Result<SecretName, FieldError> {
    format!("{slug}-token{ending}").parse().map_err(|flaw: Flaw| flaw.at("name"))
}
