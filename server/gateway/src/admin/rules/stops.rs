//! Making and lifting stops. What they refuse is decided in `bawwab_policy`.

use std::sync::Arc;

use bawwab_model::{
    Agent, ApprovalId, ApprovalStatus, Connector, FieldError, Flaw, NewStop, Page, Paging, Stop,
    StopId, StopReport, StoppedCall, TenantId, User,
};
use bawwab_policy::Config;
use bawwab_store::StoredApproval;

use crate::{
    approvals::Approvals,
    config::{ConfigService, references::referred},
    identity::{Admin, Person},
    record::view::visible_to,
    result::Result,
};

/// Lists the stops, each with the approved calls that it alone keeps from running.
pub async fn list_stops(
    config: &Arc<ConfigService>,
    person: &Person,
    paging: &Paging,
) -> Result<Page<StopReport>> {
    let mut reader = config.store.read_at_once(person.tenant).await?;
    let snapshot = config.snapshot_in(&mut reader).await?;
    let approved = reader.all(visible_to(person).and("status", &ApprovalStatus::Approved)).await?;
    let page = reader.page(visible_to(person), paging).await?;
    Ok(page.map(|stop| report(person.tenant, stop, &approved, &snapshot.config)))
}

/// Returns a stop, with the approved calls that it alone keeps from running.
pub async fn get_stop(
    config: &Arc<ConfigService>,
    person: &Person,
    id: StopId,
) -> Result<StopReport> {
    let mut reader = config.store.read_at_once(person.tenant).await?;
    let snapshot = config.snapshot_in(&mut reader).await?;
    let approved = reader.all(visible_to(person).and("status", &ApprovalStatus::Approved)).await?;
    let stop = reader.one(visible_to(person).and("id", &id)).await?;
    Ok(report(person.tenant, stop, &approved, &snapshot.config))
}

/// Stops the calls of an agent, a person, a connector or the whole tenant, and pauses their held calls.
pub async fn create_stop(
    config: &Arc<ConfigService>,
    admin: &Admin,
    new: NewStop,
) -> Result<StopReport> {
    let NewStop { reason, agent_id, connector_id, user_id } = new;
    if reason.trim().is_empty() {
        return Err(Flaw::Required.at("reason").into());
    } else if agent_id.is_some() && connector_id.is_some() {
        return Err(FieldError::invalid("connector_id", "cannot be given with `agent_id`").into());
    }
    let mut change = config.change(admin).await?;
    referred::<Agent>(&mut change, "agent_id", agent_id).await?;
    referred::<Connector>(&mut change, "connector_id", connector_id).await?;
    referred::<User>(&mut change, "user_id", user_id).await?;
    let stop = Stop {
        id: StopId::generate(),
        agent_id,
        connector_id,
        user_id,
        reason,
        created_by: Some(admin.user.email.clone()),
        created_at: change.now,
    };
    change.create(&stop).await?;
    let snapshot = config.preview(&mut change).await?;
    change.pause_approvals(&stop, &snapshot.config).await?;
    config.apply_previewed(change, snapshot).await?;
    get_stop(config, admin, stop.id).await
}

/// Lifts a stop. Of the approved calls that it kept, those in `run` start, and the rest need fresh
/// decisions.
pub async fn lift_stop(
    config: &Arc<ConfigService>,
    approvals: &Arc<Approvals>,
    admin: &Admin,
    id: StopId,
    run: &[ApprovalId],
) -> Result<()> {
    let mut change = config.change(admin).await?;
    let stop: Stop = change.get(&id).await?;
    change.delete(&stop).await?;
    let snapshot = config.preview(&mut change).await?;
    let released = approvals.unpause_approvals(&mut change, &snapshot.config, run).await?;
    if let Some(unknown) = run.iter().find(|id| !released.contains(id)) {
        let why = format!("has {unknown}, which is not among the stop's `approved_calls`");
        return Err(FieldError::invalid("run", why).into());
    }
    config.apply_previewed(change, snapshot).await?;
    released.into_iter().for_each(|id| approvals.start_approved(admin.tenant, id));
    Ok(())
}

fn report(
    tenant: TenantId,
    stop: Stop,
    approved: &[StoredApproval],
    config: &Config,
) -> StopReport {
    let is_kept_by_it_alone = |call: &&StoredApproval| {
        config.stops_on(call.principal(tenant), &call.tool).map(|it| it.id).eq([stop.id])
    };
    let approved_calls = approved.iter().filter(is_kept_by_it_alone).map(|call| StoppedCall {
        id: call.id,
        agent_name: call.agent_name.clone(),
        tool: call.tool.clone(),
        created_at: call.created_at,
    });
    StopReport { approved_calls: approved_calls.collect(), stop }
}
