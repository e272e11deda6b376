//! Connectors: defining a system, changing its definition, and deleting it.

use std::sync::Arc;

use bawwab_model::{
    AgentId, AgentUse, AuthKind, Code, ConcurrentCalls, Connection, Connector, ConnectorFilter,
    ConnectorId, ConnectorKind, ConnectorReport, ConnectorStatus, Credentials, FieldError, Flaw,
    Name, Page, Paging, SecretName, Slug, Stop, System, TimeoutSeconds, Tool,
};
use bawwab_policy::{LastInspection, catalog, review, uses};
use bawwab_store::{Change, Filter, foreign_cursor};

use super::{embedded::take_embedded, mentions::first_of};
use crate::{
    admin::{
        credentials::{
            entered::drop_own_secret,
            http::check_auth_format,
            tenant_wide::{follow_connector, keep_credentials},
        },
        edit::{in_use, refuse_if_used_by},
    },
    config::{
        ConfigService,
        references::own_secret,
        snapshot::{Snapshot, no_such_connector},
    },
    identity::{Admin, Person},
    result::Result,
    upstream::Upstream,
};

/// What a connector of any kind is made from.
pub(super) struct Definition {
    pub slug: Option<Slug>,
    pub name: Option<Name>,
    pub system: System,
    pub default_secret: Option<SecretName>,
    /// The credentials for its tenant-wide connection.
    pub credentials: Option<Credentials>,
    pub timeout_seconds: TimeoutSeconds,
    pub max_concurrent_calls: ConcurrentCalls,
}

/// Lists the connectors of one kind, or with no `kind` those of every kind.
pub async fn list_connectors(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    person: &Person,
    kind: Option<ConnectorKind>,
    asked: ConnectorFilter,
    paging: &Paging,
) -> Result<Page<ConnectorReport>> {
    let mut reader = config.store.read_at_once(person.tenant).await?;
    let snapshot = config.snapshot_in(&mut reader).await?;
    let mut filter = kind.map_or_else(Filter::all, Filter::of_kind).maybe("slug", asked.slug);
    if let Some(agent) = asked.agent_id {
        filter = filter.among(&uses::connectors(&snapshot.config, agent));
    }
    let page = reader.page::<Connector>(filter, paging).await?;
    page.try_map(|connector| connector_report(upstream, &snapshot, connector.id))
}

/// Returns a connector of any kind, with its health.
pub async fn get_connector(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    person: &Person,
    id: ConnectorId,
) -> Result<ConnectorReport> {
    connector_report(upstream, &*config.latest_snapshot(person.tenant).await?, id)
}

/// Refuses as not found unless the connector is of this kind.
pub async fn expect_kind(
    config: &Arc<ConfigService>,
    person: &Person,
    id: ConnectorId,
    kind: ConnectorKind,
) -> Result<()> {
    let found = config.latest_snapshot(person.tenant).await?.connector(id)?.connector.system.kind();
    if found == kind { Ok(()) } else { Err(no_such_connector()) }
}

/// Lists the agents that use a connector, each with the tools that it uses.
pub async fn agents_using(
    config: &Arc<ConfigService>,
    person: &Person,
    id: ConnectorId,
    paging: &Paging,
) -> Result<Page<AgentUse>> {
    let snapshot = config.latest_snapshot(person.tenant).await?;
    let slug = &snapshot.connector(id)?.connector.slug;
    let past = paging.cursor.as_deref().map(str::parse::<AgentId>).transpose();
    let past = past.map_err(|_| foreign_cursor())?;

    let agents = snapshot.config.agents_in_reach_of(slug);
    let users = agents.into_iter().filter(|agent| past < Some(agent.id)).filter_map(|agent| {
        let tools = uses::tools(&snapshot.config, agent.id, slug);
        (!tools.is_empty()).then(|| {
            let restricted = uses::restricted(&snapshot.config, agent.id, id);
            AgentUse { agent_id: agent.id, name: agent.name.clone(), tools, restricted }
        })
    });
    let users: Vec<AgentUse> = users.take(paging.limit.get() as usize + 1).collect();
    Ok(Page::cut(users, paging, |user| user.agent_id.to_string()))
}

/// Creates a draft connector of any kind, and commits it.
pub(super) async fn create_connector(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    admin: &Admin,
    new: Definition,
) -> Result<ConnectorReport> {
    let mut change = config.change(admin).await?;
    let connector = add_connector(config, &mut change, &new).await?;
    save_connector(config, upstream, admin, change, &connector, new.credentials).await
}

/// Adds a draft connector to a change, with the tenant-wide connection that its definition brings.
pub(super) async fn add_connector(
    config: &Arc<ConfigService>,
    change: &mut Change,
    new: &Definition,
) -> Result<Connector> {
    let snapshot = config.snapshot_in(change).await?;
    let (mut system, name) = (new.system.clone(), new.name.clone());
    let resealing = take_embedded(config, change, &mut system, None).await?;
    let slug = new
        .slug
        .clone()
        .or_else(|| review::slug_for(&system, |slug| snapshot.config.is_slug(slug)));
    let slug = slug.ok_or(Flaw::Required.at("slug"))?;
    if snapshot.config.is_slug(&slug) {
        return Err(Code::AlreadyExists.because(format!("The slug `{slug}` is taken.")));
    }
    let connector = Connector {
        id: ConnectorId::generate(),
        slug,
        name: name.or(system.label().parse().ok()).ok_or(Flaw::Required.at("name"))?,
        status: ConnectorStatus::Draft,
        system,
        default_secret: new.default_secret.clone(),
        timeout_seconds: new.timeout_seconds,
        max_concurrent_calls: new.max_concurrent_calls,
        submitted_by: None,
        created_at: change.now,
        version: 1,
    };
    check_credentials(&connector)?;
    change.create(&connector).await?;
    if let Some(resealing) = resealing {
        resealing.store(change, connector.id).await?;
    }
    follow_connector(change, &connector).await?;
    Ok(connector)
}

/// Edits a connector of any kind, and commits it. `credentials` rotate those of its tenant-wide
/// connection, in any status.
pub(super) async fn update_connector(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    admin: &Admin,
    id: ConnectorId,
    edit: impl FnOnce(&mut Connector) -> Result<()>,
    credentials: Option<Credentials>,
) -> Result<ConnectorReport> {
    let mut change = config.change(admin).await?;
    let connector = edit_connector(config, &mut change, id, edit).await?;
    save_connector(config, upstream, admin, change, &connector, credentials).await
}

/// Commits the change. If credentials come with it, the connector is inspected at once.
pub(super) async fn save_connector(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    admin: &Admin,
    mut change: Change,
    connector: &Connector,
    credentials: Option<Credentials>,
) -> Result<ConnectorReport> {
    let Some(credentials) = credentials else {
        return connector_report(upstream, &*config.apply(change).await?, connector.id);
    };
    keep_credentials(&mut change, connector, credentials).await?;
    config.apply(change).await?;
    upstream.inspect_connector(admin, connector.id).await?;
    get_connector(config, upstream, admin, connector.id).await
}

/// Deletes a connector with its connections, accounts and reviewed tools. It refuses while a rule, a project
/// or a stop names it.
pub async fn delete_connector(
    config: &Arc<ConfigService>,
    admin: &Admin,
    id: ConnectorId,
) -> Result<()> {
    let mut change = config.change(admin).await?;
    let connector: Connector = change.get(&id).await?;
    refuse_if_used_by::<Stop>(&mut change, Filter::by("connector_id", &id)).await?;
    let snapshot = config.snapshot_in(&mut change).await?;
    if let Some(rule) = first_of(&snapshot.config.mentions(snapshot.connector(id)?)) {
        return Err(in_use(&rule));
    }
    let connections = change.all::<Connection>(Filter::by("connector_id", &id)).await?;
    change.remove_accounts(Filter::by("connector_id", &id)).await?;
    for connection in &connections {
        change.revoke_sign_in_later(connection.id, &own_secret(connection.id)?).await?;
        change.delete(connection).await?;
    }
    change.delete(&connector).await?;
    // Last, since the connector's own git settings may have used them.
    for connection in &connections {
        drop_own_secret(&mut change, connection.id).await?;
    }
    config.apply(change).await.map(drop)
}

pub(super) fn connector_report(
    upstream: &Arc<Upstream>,
    snapshot: &Snapshot,
    id: ConnectorId,
) -> Result<ConnectorReport> {
    let state = snapshot.connector(id)?;
    let Connector {
        id,
        slug,
        name,
        status,
        system,
        default_secret,
        timeout_seconds,
        max_concurrent_calls,
        submitted_by,
        created_at,
        version,
    } = state.connector.clone();
    Ok(ConnectorReport {
        credentials_to_rotate: snapshot.exposed.get(&id).cloned().unwrap_or_default(),
        id,
        slug,
        name,
        status,
        system,
        default_secret,
        timeout_seconds,
        max_concurrent_calls,
        health: state.health(upstream.stale_before()),
        flags: review::flags(state),
        tool_count: state.tools.len(),
        held_for_review: if state.tools.is_empty() { 0 } else { state.drift().count() },
        reviewed_at: state.tools.iter().map(|tool| tool.reviewed_at).max(),
        submitted_by,
        created_at,
        version,
    })
}

/// Applies `edit` to a connector, as part of `change`. Its system changes only in `draft`, but a
/// credential in a header or an address can be replaced in any status.
pub(super) async fn edit_connector(
    config: &Arc<ConfigService>,
    change: &mut Change,
    id: ConnectorId,
    edit: impl FnOnce(&mut Connector) -> Result<()>,
) -> Result<Connector> {
    let before: Connector = change.get(&id).await?;
    let mut connector = before.clone();
    edit(&mut connector)?;
    let resealing = take_embedded(config, change, &mut connector.system, Some(&before)).await?;

    let is_rewired = (before.system.wiring(), &before.default_secret)
        != (connector.system.wiring(), &connector.default_secret);
    if is_rewired && before.status != ConnectorStatus::Draft {
        return Err(Code::WrongStatus.because(format!(
            "Where calls go, how they sign in and what they may reach change only in `draft`, and this connector is `{}`.",
            before.status
        )));
    }
    check_credentials(&connector)?;
    if let Some(resealing) = resealing {
        resealing.store(change, id).await?;
    }
    if connector != before {
        change.update(&mut connector).await?;
    }
    if is_rewired {
        renew_limits(change, &before, &connector).await?;
        for connection in change.all::<Connection>(Filter::by("connector_id", &id)).await? {
            change.forget::<LastInspection>(Filter::by("id", &connection.id)).await?;
        }
        follow_connector(change, &connector).await?;
    }
    Ok(connector)
}

fn check_credentials(connector: &Connector) -> Result<(), FieldError> {
    let system = &connector.system;
    let has_a_token = matches!(system.auth_kind(), AuthKind::Bearer | AuthKind::ApiKey);
    check_auth_format(system.auth_format(), has_a_token && system.address().is_some())?;
    if system.is_personal() && system.auth_kind() == AuthKind::None {
        return Err(FieldError::invalid(
            "account",
            "cannot be `personal` where the auth is `none`",
        ));
    } else if system.is_personal() && system.git_secret().is_some() {
        return Err(FieldError::invalid(
            "git.secret",
            "has no use, since git takes each person's own account",
        ));
    }
    match (connector.system.auth_kind(), &connector.default_secret) {
        (AuthKind::None, Some(_)) => {
            Err(FieldError::invalid("default_secret", "has no use with auth `none`"))
        }
        _ => Ok(()),
    }
}

/// Updates the tools' limits that are still the catalog's, so that they follow a change of the push
/// branches.
pub(crate) async fn renew_limits(
    change: &mut Change,
    before: &Connector,
    after: &Connector,
) -> Result<()> {
    for tool in change.all::<Tool>(Filter::by("connector_id", &after.id)).await? {
        let limits = catalog::limits(&after.system, &tool.definition);
        if tool.limits != limits && tool.limits == catalog::limits(&before.system, &tool.definition)
        {
            change.update_unversioned("tool.limit", &Tool { limits, ..tool }).await?;
        }
    }
    Ok(())
}
