//! Held calls as people see them.

use std::slice;

use bawwab_model::{
    Agent, Approval, ApprovalFilter, ApprovalId, ApprovalStatus, Code, Obstacle, Page, Paging,
    Revealed, Roles, trim,
};
use bawwab_policy::{
    Config,
    approval::{approvals_needed, is_approver},
    is_redacted,
};
use bawwab_store::{Filter, QueueGroup, Reader, ShownValues, StoredApproval};

use super::{
    Approvals,
    obstacle::{needs_own_decision, obstacles},
    rights::{Viewer, check_may_cancel, risk_tier},
    transition::audit,
};
use crate::{identity::Person, record::view::visible_to, result::Result};

impl Approvals {
    /// Lists held calls: the pending ones in this person's queue order, and otherwise newest first.
    /// What a personal account returned is listed only for its owner.
    pub async fn list(
        &self,
        person: &Person,
        asked: ApprovalFilter,
        paging: &Paging,
    ) -> Result<Page<Approval>> {
        let snapshot = self.config.snapshot(person.tenant).await?;
        // Which calls an approver sees, only each call's requirements can tell.
        let approves =
            may_approve(&mut self.config.read(person), &snapshot.config, &person.roles).await?;
        let filter = if approves { Filter::all() } else { visible_to(person) };
        let filter = filter
            .maybe("status", asked.status)
            .maybe("agent_id", asked.agent_id)
            .maybe("user_id", asked.user_id)
            .maybe("tool", asked.tool.as_deref().map(|it| trim(it).to_owned()))
            .at_risk(asked.risk_tier);
        let mut page = match (asked.status, asked.history) {
            (Some(ApprovalStatus::Pending), false) => self.queue_of(person, filter, paging).await?,
            (_, true) => {
                self.config.read(person).page(filter.in_history().newest_first(), paging).await?
            }
            (_, false) => self.config.read(person).page(filter.newest_first(), paging).await?,
        };
        page.data.retain(|it| is_visible(person, snapshot.config.agent(it.agent_id), it));
        let mut reader = self.config.read(person);
        let viewer = Viewer::of(person, &mut reader).await?;
        let ids: Vec<ApprovalId> = page.data.iter().map(|it| it.id).collect();
        let mut values = reader.listed_values(&ids).await?;
        let obstacles = obstacles(&mut reader, &snapshot.config, &page.data).await?;
        page.try_map(|stored| {
            let values = values.remove(&stored.id).unwrap_or_default();
            let (agent, is_owner) =
                (snapshot.config.agent(stored.agent_id), person.is(stored.user_id));
            let obstacle = obstacles.get(&stored.id).copied();
            shown(&reader, viewer, agent, stored, values, is_owner, obstacle)
        })
    }

    /// Returns a held call as this person may see it.
    pub async fn get(&self, person: &Person, id: ApprovalId) -> Result<Approval> {
        self.view(person, self.config.read(person).get(&id).await?).await
    }

    /// Returns a held call's exact arguments, once the request for them is in the audit log.
    pub async fn reveal(&self, person: &Person, id: ApprovalId) -> Result<Revealed> {
        let mut change = self.config.change(person).await?;
        let approval: StoredApproval = change.get(&id).await?;
        let agent = change.find::<Agent>(&approval.agent_id).await?;
        if !has_a_part_in(person, agent.as_ref(), &approval) {
            let why = "Only an admin, the agent's supervisor or an approver of this call sees it.";
            return Err(Code::Forbidden.because(why));
        }
        let arguments =
            self.store.keyring.open_json(person.tenant, id, &change.exact_arguments(id).await?)?;
        audit(&mut change, "approval.reveal", &approval).await?;
        change.commit().await?;
        Ok(Revealed { arguments })
    }

    /// Shows a stored call as this person may see it. It also works on an instance that takes no
    /// calls, or a decision that was stored there would seem to have failed.
    pub(super) async fn view(&self, person: &Person, stored: StoredApproval) -> Result<Approval> {
        let snapshot = self.config.latest_snapshot(person.tenant).await?;
        let mut reader = self.config.read(person);
        let (viewer, values) =
            (Viewer::of(person, &mut reader).await?, reader.shown_values(stored.id).await?);
        let agent = snapshot.config.agent(stored.agent_id);
        if !is_visible(person, agent, &stored) {
            return Err(Code::NotFound.because("There is no such approval."));
        }
        let calls = stored.account_id.map(|_| stored.call_id).into_iter().collect();
        let sees_personal =
            self.record.may_read_personal(person, stored.user_id, stored.run_id, calls).await?;
        let obstacle = obstacles(&mut reader, &snapshot.config, slice::from_ref(&stored))
            .await?
            .remove(&stored.id);
        let is_corrected =
            stored.status == ApprovalStatus::Rejected && sees_arguments(person, agent, &stored);
        let correction = if is_corrected { reader.correction(stored.id).await? } else { None };
        let shown = shown(&reader, viewer, agent, stored, values, sees_personal, obstacle)?;
        Ok(Approval { suggested_arguments: correction.map(|it| it.redacted), ..shown })
    }
}

/// Whether a rule or a pending call makes them an approver.
async fn may_approve(reader: &mut Reader, config: &Config, roles: &Roles) -> Result<bool> {
    if config.makes_approver(roles) {
        return Ok(true);
    }
    let groups: Vec<QueueGroup> = reader.all(Filter::all()).await?;
    Ok(groups.iter().any(|group| is_approver(roles, &group.requirements)))
}

fn is_visible(person: &Person, agent: Option<&Agent>, approval: &StoredApproval) -> bool {
    approval.user_id.is_none_or(|user| user == person.user.id)
        || sees_arguments(person, agent, approval)
}

fn sees_arguments(person: &Person, agent: Option<&Agent>, approval: &StoredApproval) -> bool {
    person.reads_record() || has_a_part_in(person, agent, approval)
}

/// Only these people may reveal what was redacted, which is not part of the record.
fn has_a_part_in(person: &Person, agent: Option<&Agent>, approval: &StoredApproval) -> bool {
    person.is(approval.user_id)
        || person.oversees(agent)
        || is_approver(&person.roles, &approval.requirements)
}

fn shown(
    reader: &Reader,
    viewer: Viewer<'_>,
    agent: Option<&Agent>,
    stored: StoredApproval,
    values: ShownValues,
    sees_personal: bool,
    obstacle: Option<Obstacle>,
) -> Result<Approval> {
    let person = viewer.person;
    let may_see = sees_arguments(person, agent, &stored);
    let sees_result = may_see && (sees_personal || stored.account_id.is_none());
    let StoredApproval { requirements, decisions, .. } = &stored;
    let (can_decide, approver) =
        (viewer.is_awaited_by(&stored), viewer.approver(stored.requested_by.as_ref()));
    let (reason, detail) = (stored.reason(reader)?, stored.detail(reader)?);
    Ok(Approval {
        can_decide,
        completes_quorum: can_decide && approver.needed_after(requirements, decisions) == 0,
        needs_own_decision: obstacle.is_some()
            || needs_own_decision(&stored, values.arguments.as_ref()),
        obstacle,
        agent_was_told: stored.was_told,
        standing_approval_id: stored.standing_approval_id(),
        over_budget_of: stored.over_budget_of,
        suggested_arguments: None,
        approvals_required: approvals_needed(requirements, &[]),
        can_cancel: check_may_cancel(person, agent, &stored).is_ok(),
        redacted: may_see
            && (!stored.hidden.is_empty() || values.arguments.as_ref().is_some_and(is_redacted)),
        truncated: may_see && values.truncated,
        approvals_needed: approvals_needed(&stored.requirements, &stored.decisions),
        risk_tier: risk_tier(&stored.requirements),
        arguments: values.arguments.filter(|_| may_see),
        hidden: if may_see { stored.hidden } else { Vec::new() },
        reason: reason.filter(|_| may_see),
        result: values.result.filter(|_| sees_result),
        detail: detail.filter(|_| sees_result),
        id: stored.id,
        call_id: stored.call_id,
        status: stored.status,
        agent_id: stored.agent_id,
        agent_name: stored.agent_name,
        requested_by: stored.requested_by,
        paused: stored.paused_at.is_some() && stored.status.is_live(),
        may_have_run: stored.may_have_run,
        project_id: stored.project_id,
        user_id: stored.user_id,
        account_id: stored.account_id,
        run_id: stored.run_id,
        connector_name: stored.connector_name,
        connection_id: stored.connection_id,
        tool: stored.tool,
        read_only: stored.read_only,
        requirements: stored.requirements,
        decisions: stored.decisions,
        code: stored.code,
        earlier: stored.earlier,
        created_at: stored.created_at,
        due_at: stored.due_at,
        finished_at: stored.finished_at,
    })
}
