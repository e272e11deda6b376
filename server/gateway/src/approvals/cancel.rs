//! Cancelling held calls.

use bawwab_model::{Agent, Approval, ApprovalId, ApprovalStatus, Cancellation, Code};
use bawwab_store::{Change, Filter, StoredApproval};

use super::{
    Approvals,
    rights::check_may_cancel,
    transition::{end, quoted},
};
use crate::{identity::Person, result::Result};

impl Approvals {
    /// Cancels a held call that has not started. An admin, the agent's supervisor or its person may.
    pub async fn cancel(
        &self,
        person: &Person,
        id: ApprovalId,
        asked: Cancellation,
    ) -> Result<Approval> {
        let mut change = self.config.change(person).await?;
        let mut approval: StoredApproval = change.get(&id).await?;
        let agent = change.find::<Agent>(&approval.agent_id).await?;
        check_may_cancel(person, agent.as_ref(), &approval)?;
        let why = format!(
            "A person cancelled this call, and it did not run.{}",
            quoted(asked.comment.as_ref())
        );
        end(
            &mut approval,
            &change,
            ApprovalStatus::Cancelled,
            Code::ApprovalCancelled.because(why),
        )?;
        change.comment = asked.comment.filter(|it| !it.is_empty());
        self.close_undecided(change, "approval.cancel", &approval).await?;
        self.view(person, approval).await
    }

    /// Cancels those of these calls that have not started. `cause` begins the sentence that says
    /// why.
    pub(crate) async fn cancel_calls(
        &self,
        change: &mut Change,
        calls: Filter,
        cause: &str,
    ) -> Result<()> {
        for mut approval in change.all::<StoredApproval>(calls.unstarted()).await? {
            let why =
                Code::ApprovalCancelled.because(format!("{cause}, and this call did not run."));
            end(&mut approval, change, ApprovalStatus::Cancelled, why)?;
            self.record_undecided(change, "approval.cancel", &approval).await?;
            change.put_approval(&approval).await?;
            self.note_ended(change.tenant(), &approval);
        }
        Ok(())
    }
}
