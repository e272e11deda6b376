//! The held calls that people have decided lately.

use bawwab_model::{AgentId, ApprovalId, CallId, Decision, Verdict};
use chrono::{DateTime, Utc};

use crate::{Filter, Reader, Result, mapping::table::table};

/// A held call that has ended, with its decisions.
pub struct DecidedCall {
    id: ApprovalId,
    pub call_id: CallId,
    pub agent_id: AgentId,
    pub tool: String,
    decisions: Vec<Decision>,
    pub created_at: DateTime<Utc>,
}

table! {
    DecidedCall, "approvals", "approval",
    id: ApprovalId, call_id, agent_id, tool, decisions, created_at
}

impl DecidedCall {
    /// Returns the last word of the people who looked at the call itself, if any did. It leaves out
    /// a confirmation by the call's own person, for which no standing approval can stand.
    pub fn verdict(&self) -> Option<Verdict> {
        let counts = |it: &&Decision| {
            it.standing_approval_id.is_none()
                && (!it.by_requester || it.decision == Verdict::Reject)
        };
        self.decisions.iter().rfind(counts).map(|it| it.decision)
    }
}

impl Reader {
    /// Reads the held calls that have ended since a time, the latest first.
    pub async fn decided_calls(
        &mut self,
        since: DateTime<Utc>,
        most: u32,
    ) -> Result<Vec<DecidedCall>> {
        self.all(
            Filter::all()
                .at_least("finished_at", &since)
                .ordered_by("finished_at DESC")
                .limit(most),
        )
        .await
    }
}
