//! Standing approvals, as they are found and ended.

use bawwab_model::{StandingApproval, StandingStatus};

use crate::{Change, Filter, Reader, Result};

impl Reader {
    /// Lists the standing approvals that nothing has ended, though some may just have expired.
    pub async fn active_standing_approvals(&mut self) -> Result<Vec<StandingApproval>> {
        self.all(Filter::by("status", &StandingStatus::Active)).await
    }
}

impl Change {
    /// Ends a standing approval for good, and audits that.
    pub async fn end_standing(
        &mut self,
        standing: &StandingApproval,
        status: StandingStatus,
    ) -> Result<()> {
        let action = match status {
            StandingStatus::Revoked => "standing_approval.revoke",
            _ => "standing_approval.end",
        };
        let ended_at = Some(self.now.min(standing.expires_at));
        self.update_unversioned(action, &StandingApproval { status, ended_at, ..standing.clone() })
            .await?;
        self.forget_budget(standing.id).await
    }
}
