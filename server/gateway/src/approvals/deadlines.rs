//! What time does to held calls. It escalates, expires and gives up; it never approves.

use std::sync::Arc;

use bawwab_model::{Actor, ApprovalId, ApprovalStatus, Code, StepType, TenantId};
use bawwab_policy::approval::{self, Lapse};
use bawwab_store::{Change, Filter, GRACE, LEASE, StoredApproval};
use chrono::{DateTime, TimeDelta, Utc};
use futures::future::join_all;

use super::{
    Approvals,
    transition::{audit, end, record, step_of},
};
use crate::{outbox::notice::Notice, result::Result};

impl Approvals {
    /// Renews the leases of running calls, applies deadlines, and starts the approved calls that
    /// nobody has started.
    pub(crate) async fn do_due_work(self: &Arc<Self>) -> Result<()> {
        use ApprovalStatus::*;
        let due = async |status: ApprovalStatus, late_by: TimeDelta| {
            let filter =
                Filter::by("status", &status).at_most("due_at", &(self.store.now() - late_by));
            let filter = filter.and("paused_at", &None::<DateTime<Utc>>);
            let found = self.store.locate::<StoredApproval>(filter.limit(500)).await?;
            Result::<Vec<_>>::Ok(found.into_iter().map(|(tenant, it)| (tenant, it.id)).collect())
        };
        // One call that fails must not delay those behind it.
        let mut done: Vec<Result<()>> = Vec::new();
        for (tenant, id) in due(Running, TimeDelta::zero()).await? {
            done.push(self.renew_or_give_up(tenant, id).await);
        }
        // Behind a backlog, rounds would pile up on the same calls until none renewed a lease.
        if let Ok(_only_round) = self.applying_deadlines.try_lock() {
            for (tenant, id) in due(Pending, TimeDelta::zero()).await? {
                done.push(self.apply_deadlines(tenant, id).await);
            }
        }
        // The instance that took the decision has had its time to start these.
        let left = due(Approved, LEASE).await?;
        let left = left.into_iter().map(|(tenant, id)| self.execute(tenant, id));
        let started = join_all(left.collect::<Vec<_>>()).await;
        done.into_iter().chain(started).collect()
    }

    /// Escalates or expires a pending call whose deadline has passed.
    pub(super) async fn apply_deadlines(&self, tenant: TenantId, id: ApprovalId) -> Result<()> {
        let mut change = self.store.change(tenant, Actor::System).await?;
        let mut approval: StoredApproval = change.get(&id).await?;
        if approval.status != ApprovalStatus::Pending || approval.paused_at.is_some() {
            return Ok(());
        }
        match approval::lapse(&mut approval.requirements, &approval.decisions, change.now) {
            None => match approval::due_at(&approval.requirements, &approval.decisions) {
                Some(due_at) if due_at == approval.due_at => Ok(()),
                Some(due_at) => self.save(change, &StoredApproval { due_at, ..approval }).await,
                None => {
                    let why = "Its approvals were not enough when they were given. It does not run on them unseen, so it needs fresh decisions.";
                    self.ask_afresh(&mut change, &mut approval, why).await?;
                    self.save(change, &approval).await
                }
            },
            Some(Lapse::Escalated) => {
                approval.due_at = approval::due_at(&approval.requirements, &approval.decisions)
                    .unwrap_or(change.now);
                audit(&mut change, "approval.escalate", &approval).await?;
                self.outbox.announce(&mut change, Notice::escalated(&approval)).await?;
                self.save(change, &approval).await
            }
            Some(Lapse::Expired) => {
                let why = Code::ApprovalExpired
                    .because("Nobody approved this call in time, and it did not run.");
                end(&mut approval, &change, ApprovalStatus::Expired, why)?;
                self.close_undecided(change, "approval.expire", &approval).await
            }
        }
    }

    /// Records the end of a call that was cancelled or has expired, and commits.
    pub(super) async fn close_undecided(
        &self,
        mut change: Change,
        action: &str,
        approval: &StoredApproval,
    ) -> Result<()> {
        self.record_undecided(&mut change, action, approval).await?;
        self.save(change, approval).await
    }

    /// Records, audits and announces the end of a call that was cancelled or has expired.
    pub(super) async fn record_undecided(
        &self,
        change: &mut Change,
        action: &str,
        approval: &StoredApproval,
    ) -> Result<()> {
        let step = step_of(approval, change, StepType::ApprovalDecided)?;
        record(change, step).await?;
        audit(change, action, approval).await?;
        self.outbox.announce(change, Notice::decided(approval)).await
    }

    /// Renews the lease of a call that is running on this instance. One whose lease has run out
    /// ends with its outcome unknown.
    async fn renew_or_give_up(&self, tenant: TenantId, id: ApprovalId) -> Result<()> {
        let mut change = self.store.change(tenant, Actor::System).await?;
        let mut approval: StoredApproval = change.get(&id).await?;
        if approval.status != ApprovalStatus::Running {
            return Ok(());
        } else if self.running.lock().contains(&id) {
            approval.due_at = change.now + LEASE;
        } else if approval.due_at + GRACE <= change.now {
            let why = "Bawwab stopped while this call was running. It may have run, and nothing will retry it. Check what happened before you repeat it.";
            end(
                &mut approval,
                &change,
                ApprovalStatus::OutcomeUnknown,
                Code::OutcomeUnknown.because(why),
            )?;
            // The row of a call that was sent stands for this step.
            if !change.was_sent(approval.call_id).await? {
                let step = step_of(&approval, &change, StepType::ToolResult)?;
                record(&mut change, step).await?;
            }
            audit(&mut change, "approval.finish", &approval).await?;
        }
        self.save(change, &approval).await
    }
}
