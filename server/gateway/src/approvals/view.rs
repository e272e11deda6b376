//! Held calls as people see them.

use bawwab_model::{
    Agent, Approval, ApprovalFilter, ApprovalId, ApprovalStatus, Code, Page, Paging, Revealed,
};
use bawwab_policy::{
    approval::{approvals_needed, is_approver, needed_after, waits_for},
    is_redacted,
};
use bawwab_store::{Filter, Reader, ShownValues, StoredApproval};

use super::{
    Approvals,
    rights::{Viewer, check_may_cancel, check_may_decide, risk_tier},
    transition::audit,
};
use crate::{identity::Person, result::Result};

impl Approvals {
    /// Lists held calls: the pending ones in this person's queue order, and otherwise newest first.
    pub async fn list(
        &self,
        person: &Person,
        asked: ApprovalFilter,
        paging: &Paging,
    ) -> Result<Page<Approval>> {
        let filter = Filter::all().maybe("status", asked.status).maybe("agent_id", asked.agent_id);
        let page = match (asked.status, asked.history) {
            (Some(ApprovalStatus::Pending), false) => {
                self.queue_of(person, asked.agent_id, paging).await?
            }
            (_, true) => {
                self.config.read(person).page(filter.in_history().newest_first(), paging).await?
            }
            (_, false) => self.config.read(person).page(filter.newest_first(), paging).await?,
        };
        let snapshot = self.config.snapshot(person.tenant).await?;
        let mut reader = self.config.read(person);
        let viewer = Viewer::of(person, &mut reader).await?;
        let ids: Vec<ApprovalId> = page.data.iter().map(|it| it.id).collect();
        let mut values = reader.listed_values(&ids).await?;
        page.try_map(|stored| {
            let values = values.remove(&stored.id).unwrap_or_default();
            shown(&reader, viewer, snapshot.config.agent(stored.agent_id), stored, values)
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
        if !sees_arguments(person, agent.as_ref(), &approval) {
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
        shown(&reader, viewer, snapshot.config.agent(stored.agent_id), stored, values)
    }
}

fn sees_arguments(person: &Person, agent: Option<&Agent>, approval: &StoredApproval) -> bool {
    person.oversees(agent) || is_approver(&person.roles, &approval.requirements)
}

fn shown(
    reader: &Reader,
    viewer: Viewer<'_>,
    agent: Option<&Agent>,
    stored: StoredApproval,
    values: ShownValues,
) -> Result<Approval> {
    let person = viewer.person;
    let may_see = sees_arguments(person, agent, &stored);
    let StoredApproval { requirements, decisions, .. } = &stored;
    let can_decide = check_may_decide(viewer, &stored).is_ok()
        && waits_for(person.user.id, &person.roles, requirements, decisions);
    let (reason, detail) = (stored.reason(reader)?, stored.detail(reader)?);
    Ok(Approval {
        can_decide,
        completes_quorum: can_decide && needed_after(&person.roles, requirements, decisions) == 0,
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
        result: values.result.filter(|_| may_see),
        detail: detail.filter(|_| may_see),
        id: stored.id,
        call_id: stored.call_id,
        status: stored.status,
        agent_id: stored.agent_id,
        agent_name: stored.agent_name,
        requested_by: stored.requested_by,
        paused: stored.paused_at.is_some() && stored.status.is_live(),
        may_have_run: stored.may_have_run,
        project_id: stored.project_id,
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
