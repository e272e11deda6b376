//! Grants: the rules that allow or deny tools.

use std::{collections::HashSet, sync::Arc};

use bawwab_model::{
    Agent, AgentId, Code, Connection, Connector, Effect, FieldError, Grant, GrantFilter, GrantId,
    GrantPatch, GrantReport, NamedAgent, Narrowing, NewGrant, NodeId, OrgNode, Page, Paging,
    Pattern, User,
};
use bawwab_policy::{Config, mistakes::Mistakes};
use bawwab_store::{Change, Filter, Reader};

use crate::{
    admin::edit::set,
    config::{ConfigService, references::referred},
    identity::{Admin, Person},
    result::Result,
};

const MOST_ESCAPING: usize = 100;
const MOST_NARROWED_TO: usize = 100;

/// Lists grants, optionally those on one agent or org unit.
pub async fn list_grants(
    config: &Arc<ConfigService>,
    person: &Person,
    on: GrantFilter,
    paging: &Paging,
) -> Result<Page<GrantReport>> {
    let filter = Filter::all()
        .maybe("agent_id", on.agent_id)
        .maybe("node_id", on.node_id)
        .maybe("effect", on.effect);
    let page: Page<Grant> = config.read(person).page(filter, paging).await?;
    Ok(Page { data: reports(config, person, page.data).await?, next_cursor: page.next_cursor })
}

/// Returns a grant. For a deny, it also names the agents that escape it.
pub async fn get_grant(
    config: &Arc<ConfigService>,
    person: &Person,
    id: GrantId,
) -> Result<GrantReport> {
    report(config, person, config.read(person).get(&id).await?).await
}

/// Creates an allow or a deny on an agent, an org unit or the tenant, unless it is there already.
pub async fn create_grant(
    config: &Arc<ConfigService>,
    admin: &Admin,
    new: NewGrant,
) -> Result<GrantReport> {
    let mut change = config.change(admin).await?;
    let grant = add_grant(config, &mut change, new).await?;
    config.apply(change).await?;
    report(config, admin, grant).await
}

/// Changes a grant. Making it a deny drops the settings that only an allow has.
pub async fn update_grant(
    config: &Arc<ConfigService>,
    admin: &Admin,
    id: GrantId,
    patch: GrantPatch,
) -> Result<GrantReport> {
    let mut change = config.change(admin).await?;
    let grant = patch_grant(config, &mut change, id, patch).await?;
    config.apply(change).await?;
    report(config, admin, grant).await
}

/// Replaces an allow with one for each of some of its tools, in one change.
pub async fn narrow_grant(
    config: &Arc<ConfigService>,
    admin: &Admin,
    id: GrantId,
    narrowing: Narrowing,
) -> Result<Page<GrantReport>> {
    let mut change = config.change(admin).await?;
    let grants = split_grant(config, &mut change, id, narrowing).await?;
    config.apply(change).await?;
    Ok(Page { data: reports(config, admin, grants).await?, next_cursor: None })
}

/// Deletes a grant and any copies of it, with effect from the next call.
pub async fn delete_grant(config: &Arc<ConfigService>, admin: &Admin, id: GrantId) -> Result<()> {
    let mut change = config.change(admin).await?;
    remove_grant(&mut change, id).await?;
    config.apply(change).await.map(drop)
}

/// Deletes a grant as part of a change. A store may have copies of it, which would keep its effect.
pub(crate) async fn remove_grant(change: &mut Change, id: GrantId) -> Result<()> {
    let grant: Grant = change.get(&id).await?;
    let copies = twins_of(&grant).and("yields_to_denies", &grant.yields_to_denies);
    Ok(change.delete_all::<Grant>(copies).await?)
}

/// Checks a new grant, and adds it to a change.
pub(crate) async fn add_grant(
    config: &ConfigService,
    change: &mut Change,
    new: NewGrant,
) -> Result<Grant> {
    let grant = new.made_at(change.now);
    config.snapshot_in(change).await?.config.check_pattern(&grant.tool_pattern, "tool_pattern")?;
    check_subject(change, grant.agent_id, grant.node_id).await?;
    check_pin(change, &grant).await?;
    store_once(change, grant).await
}

/// Checks a grant's patch, and adds it to a change.
pub(crate) async fn patch_grant(
    config: &ConfigService,
    change: &mut Change,
    id: GrantId,
    patch: GrantPatch,
) -> Result<Grant> {
    let mut grant: Grant = change.get(&id).await?;
    if let Some(pattern) = &patch.tool_pattern {
        config.snapshot_in(change).await?.config.check_pattern(pattern, "tool_pattern")?;
    }
    if patch.effect == Some(Effect::Deny) {
        grant.connection_id = None;
    }
    set(&mut grant.tool_pattern, patch.tool_pattern);
    set(&mut grant.effect, patch.effect);
    set(&mut grant.source, patch.source);
    set(&mut grant.role, patch.role);
    set(&mut grant.connection_id, patch.connection_id);
    set(&mut grant.yields_to_denies, patch.yields_to_denies);
    grant.yields_to_denies &= grant.effect == Effect::Allow;
    check_pin(change, &grant).await?;
    if let Some(twin) = change.first::<Grant>(twins_of(&grant).not("id", &id)).await? {
        return Err(Code::AlreadyExists.because(format!("The grant {} says the same.", twin.id)));
    }
    change.update(&mut grant).await?;
    Ok(grant)
}

/// Checks a narrowing, and adds it to a change.
pub(crate) async fn split_grant(
    config: &ConfigService,
    change: &mut Change,
    id: GrantId,
    Narrowing { tools }: Narrowing,
) -> Result<Vec<Grant>> {
    let (wide, snapshot): (Grant, _) = (change.get(&id).await?, config.snapshot_in(change).await?);
    if wide.effect != Effect::Allow {
        return Err(Code::WrongStatus.because("Only an allow can be narrowed."));
    } else if !(1..=MOST_NARROWED_TO).contains(&tools.len()) {
        let why = format!("must have from 1 to {MOST_NARROWED_TO} tools");
        return Err(FieldError::invalid("tools", why).into());
    }
    let (matched, mut grants) = (snapshot.config.tools_matching(&wide), Vec::<Grant>::new());
    let contested = contested_tools(change, &snapshot.config, &wide).await?;
    remove_grant(change, id).await?;
    for (place, tool_pattern) in tools.into_iter().enumerate() {
        let invalid = |why| Err(FieldError::invalid(format!("tools[{place}]"), why).into());
        let name = tool_pattern.to_string();
        if !matched.contains(&name.as_str()) {
            return invalid(
                "must be the full name of a tool that exists, and that this grant matches",
            );
        } else if contested.contains(name.as_str()) {
            return invalid(
                "has a deny or a pinned connection on the same level, which an allow for it alone would beat",
            );
        } else if grants.iter().all(|it| it.tool_pattern != tool_pattern) {
            let (id, created_at) = (GrantId::generate(), change.now);
            let grant = Grant { id, tool_pattern, created_at, version: 1, ..wide.clone() };
            grants.push(store_once(change, grant).await?);
        }
    }
    Ok(grants)
}

/// Lists the tools that a deny or a pinned connection beside this grant matches. An allow for one
/// of them alone would beat that.
pub(crate) async fn contested_tools<'a>(
    reader: &mut Reader,
    config: &'a Config,
    grant: &Grant,
) -> Result<HashSet<&'a str>> {
    let same_level = Filter::by("agent_id", &grant.agent_id).and("node_id", &grant.node_id);
    let mut beside: Vec<Grant> = reader.all(same_level).await?;
    beside.retain(|it| {
        it.id != grant.id && (it.effect == Effect::Deny || it.connection_id.is_some())
    });
    Ok(beside.iter().flat_map(|it| config.tools_matching(it)).collect())
}

/// Stores a grant, or returns the one that already does its work. An allow that overrides denies
/// replaces its twin that yields to them.
pub(crate) async fn store_once(change: &mut Change, grant: Grant) -> Result<Grant> {
    let twins: Vec<Grant> = change.all(twins_of(&grant)).await?;
    if let Some(same) = twins.iter().find(|it| grant.yields_to_denies || !it.yields_to_denies) {
        return Ok(same.clone());
    }
    change.delete_all::<Grant>(twins_of(&grant)).await?;
    change.create(&grant).await?;
    Ok(grant)
}

/// Selects the grants that differ from this one at most in whether they yield.
fn twins_of(grant: &Grant) -> Filter {
    Filter::by("agent_id", &grant.agent_id)
        .and("node_id", &grant.node_id)
        .and("tool_pattern", &grant.tool_pattern)
        .and("effect", &grant.effect)
        .and("source", &grant.source)
        .and("role", &grant.role)
        .and("connection_id", &grant.connection_id)
}

async fn report(config: &Arc<ConfigService>, person: &Person, grant: Grant) -> Result<GrantReport> {
    let report = reports(config, person, vec![grant]).await?.pop();
    report.ok_or_else(|| Code::Internal.because("The grant has no report."))
}

async fn reports(
    config: &Arc<ConfigService>,
    person: &Person,
    grants: Vec<Grant>,
) -> Result<Vec<GrantReport>> {
    let (snapshot, mut reader) =
        (config.latest_snapshot(person.tenant).await?, config.read(person));
    let uses = reader.last_uses(&Vec::from_iter(grants.iter().map(|grant| grant.id))).await?;
    let names_a_role = grants.iter().any(|grant| grant.role.is_some());
    let users: Vec<User> = if names_a_role { reader.all(Filter::all()).await? } else { Vec::new() };
    let reports = grants.into_iter().map(|grant| {
        let escaping = snapshot.config.escaping(&grant, MOST_ESCAPING).into_iter();
        let escaped_by =
            escaping.map(|it| NamedAgent { id: it.id, name: it.name.clone() }).collect();
        let last_used_at = uses.get(&grant.id).and_then(|tools| tools.values().max()).copied();
        let mut mistakes = Mistakes::new(&snapshot.config, &users);
        mistakes.pattern("tool_pattern", &grant.tool_pattern);
        mistakes.roles("role", &grant.role);
        GrantReport { grant, escaped_by, last_used_at, warnings: mistakes.found }
    });
    Ok(reports.collect())
}

/// Validates what a rule is on: an agent, an org unit or, with neither, the tenant.
pub(super) async fn check_subject(
    reader: &mut Reader,
    agent: Option<AgentId>,
    node: Option<NodeId>,
) -> Result<()> {
    if agent.is_some() && node.is_some() {
        return Err(FieldError::invalid("node_id", "cannot be given with `agent_id`").into());
    }
    referred::<Agent>(reader, "agent_id", agent).await?;
    referred::<OrgNode>(reader, "node_id", node).await.map(drop)
}

async fn check_pin(reader: &mut Reader, grant: &Grant) -> Result<()> {
    let Some(pinned) = referred::<Connection>(reader, "connection_id", grant.connection_id).await?
    else {
        return Ok(());
    };
    let head = grant.tool_pattern.head().map(str::to_owned);
    let detail = match reader.first::<Connector>(Filter::by("slug", &head)).await? {
        _ if grant.effect == Effect::Deny => "has no use on a deny".to_owned(),
        _ if grant.tool_pattern == Pattern::Any => {
            "serves one connector, and `*` reaches them all: use `<slug>.*`".to_owned()
        }
        Some(named) if named.id != pinned.connector_id => {
            format!("belongs to another connector than `{}`", named.slug)
        }
        _ => return Ok(()),
    };
    Err(FieldError::invalid("connection_id", detail).into())
}
