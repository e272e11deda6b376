//! What every change of a held call's status stores: the row, a step and an audit entry.

use bawwab_model::{
    ApprovalStatus, Comment, Decision, Problem, Run, Step, StepType, TenantId, traceparent,
};
use bawwab_policy::approval::due_at;
use bawwab_store::{Change, StoredApproval};
use chrono::{DateTime, Utc};
use serde_json::json;
use tracing::field;

use super::Approvals;
use crate::result::Result;

impl Approvals {
    /// Stores the approval and commits. Its audit row wakes whoever waits for it, on any instance.
    pub(super) async fn save(&self, mut change: Change, approval: &StoredApproval) -> Result<()> {
        let (tenant, has_ended) = (change.tenant(), !approval.status.is_live());
        change.put_approval(approval).await?;
        if has_ended {
            change.signal().await?;
        }
        change.commit().await?;
        if has_ended {
            self.note_ended(tenant, approval);
        }
        Ok(())
    }

    /// Counts and logs a held call that has ended.
    pub(super) fn note_ended(&self, tenant: TenantId, approval: &StoredApproval) {
        self.runtime.metrics.count_ended(approval.status);
        tracing::debug!(
            %tenant,
            agent = %approval.agent_id,
            run = %approval.run_id,
            tool = %approval.tool,
            approval = %approval.id,
            status = %approval.status,
            code = approval.code.map(field::display),
            trace_id = approval.trace.as_ref().map(|trace| field::display(trace.id())),
            "held call ended"
        );
    }
}

/// Makes a call approved if it has all its approvals, and otherwise gives it its next deadline.
pub(super) fn count_approvals(approval: &mut StoredApproval, now: DateTime<Utc>) {
    (approval.status, approval.due_at) = match due_at(&approval.requirements, &approval.decisions) {
        Some(due_at) => (ApprovalStatus::Pending, due_at),
        None => (ApprovalStatus::Approved, now),
    };
}

/// Ends a held call that has no result.
pub(super) fn end(
    approval: &mut StoredApproval,
    change: &Change,
    status: ApprovalStatus,
    why: Problem,
) -> Result<()> {
    approval.status = status;
    approval.finished_at = Some(change.now);
    let caution = match approval.may_have_run {
        true => {
            " That is so only since a backup was restored. It may have run before, so check before you ask again."
        }
        false => "",
    };
    approval.code = Some(why.code);
    Ok(approval.set_detail(change, Some(&(why.detail + caution)))?)
}

/// Makes a step about a held call, on that call's run.
pub(super) fn step_of(approval: &StoredApproval, change: &Change, kind: StepType) -> Result<Step> {
    Ok(Step {
        call_id: Some(approval.call_id),
        approval_id: Some(approval.id),
        connection_id: Some(approval.connection_id),
        code: approval.code,
        detail: approval.detail(change)?,
        traceparent: traceparent(approval.trace.as_ref()),
        ..Step::new(approval.run_id, kind, &approval.tool, change.now)
    })
}

/// Adds a step to its run, as part of `change`.
pub(super) async fn record(change: &mut Change, step: Step) -> Result<()> {
    let run: Run = change.get(&step.run_id).await?;
    Ok(change.record_step(&run, step).await?)
}

/// Audits an action on a held call. It leaves out the arguments and the result, since every member
/// reads the audit log.
pub(super) async fn audit(
    change: &mut Change,
    action: &str,
    approval: &StoredApproval,
) -> Result<()> {
    let StoredApproval { id, status, agent_id, tool, .. } = approval;
    let shown = |it: &Decision| {
        let Decision { email, decision, own_call, standing_approval_id, .. } = it;
        json!({"email": email, "decision": decision, "own_call": own_call, "standing_approval_id": standing_approval_id})
    };
    let after = json!({
        "status": status,
        "agent_id": agent_id,
        "requested_by": approval.requested_by,
        "tool": tool,
        "call_id": approval.call_id,
        "decisions": approval.decisions.iter().map(shown).collect::<Vec<_>>(),
    });
    Ok(change.audit(action, id, None, Some(after)).await?)
}

/// Quotes a person's comment, to follow a sentence.
pub(super) fn quoted(comment: Option<&Comment>) -> String {
    comment.map(|comment| format!(" Their comment: \"{comment}\".")).unwrap_or_default()
}
