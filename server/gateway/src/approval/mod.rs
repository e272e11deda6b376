//! Held calls, from being held to their outcome. Each change of one takes the tenant's turn and
//! reads its status again, so racing retries, decisions and timers cause one upstream call.

mod decide;
mod execute;
mod hold;
mod pause;
mod queue;
mod retry;
mod timer;
mod view;
mod wait;
mod withdraw;

use std::collections::HashSet;

use bawwab_model::{
    ApprovalId, ApprovalStatus, Decision, Problem, Run, Step, StepType, traceparent,
};
use bawwab_store::{Change, StoredApproval};
use parking_lot::Mutex;
use serde_json::json;

use crate::{Gateway, Result};

pub(crate) use self::retry::{REPLAY_WINDOW, Recurrence};
pub use self::wait::HeldCall;
/// The approved calls that this process is carrying out.
pub(crate) type InHand = Mutex<HashSet<ApprovalId>>;

impl Gateway {
    /// Stores the approval and commits. Its audit row wakes whoever waits for it, on any node.
    async fn save(&self, mut change: Change, approval: &StoredApproval) -> Result<()> {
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
}

/// Ends a held call that has no result.
fn end(approval: &mut StoredApproval, change: &Change, status: ApprovalStatus, why: Problem) {
    approval.status = status;
    approval.finished_at = Some(change.now);
    let caution = match approval.may_have_run {
        true => {
            " That is so only since a backup was restored. It may have run before, so check before you ask again."
        }
        false => "",
    };
    (approval.code, approval.detail) = (Some(why.code), Some(why.detail + caution));
}

fn step_of(approval: &StoredApproval, change: &Change, kind: StepType) -> Step {
    Step {
        approval_id: Some(approval.id),
        connection_id: Some(approval.connection_id),
        code: approval.code,
        detail: approval.detail.clone(),
        traceparent: traceparent(approval.trace.as_ref()),
        ..Step::new(approval.run_id, kind, &approval.tool, change.now)
    }
}

async fn record(change: &mut Change, step: Step) -> Result<()> {
    let run: Run = change.get(&step.run_id).await?;
    Ok(change.record(&run, step).await?)
}

/// Leaves out the arguments and the result, since every member reads the audit log.
async fn audit(change: &mut Change, action: &str, approval: &StoredApproval) -> Result<()> {
    let StoredApproval { id, status, agent_id, tool, .. } = approval;
    let shown = |it: &Decision| json!({"email": it.email, "decision": it.decision, "own_call": it.own_call});
    let after = json!({
        "status": status,
        "agent_id": agent_id,
        "requested_by": approval.requested_by,
        "tool": tool,
        "decisions": approval.decisions.iter().map(shown).collect::<Vec<_>>(),
    });
    Ok(change.audit(action, id, None, Some(after)).await?)
}
