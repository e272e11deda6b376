//! What stops and restores do to held calls: time stands still, and decisions may be asked again.

use bawwab_model::{ApprovalId, ApprovalStatus, Requirement, Step, StepType};
use bawwab_policy::{Config, approval};
use bawwab_store::{Change, StoredApproval};

use super::{
    Approvals,
    transition::{audit, record, step_of},
};
use crate::{outbox::notice::Notice, result::Result};

impl Approvals {
    /// Restarts the clocks of the calls that no stop covers any more. Returns the approved ones
    /// that are in `run`, which the caller must start. Other approved calls wait for fresh
    /// decisions.
    pub(crate) async fn unpause_approvals(
        &self,
        change: &mut Change,
        config: &Config,
        run: &[ApprovalId],
    ) -> Result<Vec<ApprovalId>> {
        let mut released = Vec::new();
        for mut approval in change.unstarted_approvals().await? {
            let is_stopped = config
                .stops_on(approval.principal(change.tenant()), &approval.tool)
                .next()
                .is_some();
            let Some(since) = approval.paused_at.take_if(|_| !is_stopped) else { continue };
            let pause = change.now - since;
            approval.requirements.iter_mut().for_each(|open| open.due_at += pause);
            match approval.status {
                ApprovalStatus::Pending => approval.due_at += pause,
                _ if run.contains(&approval.id) => {
                    approval.due_at = change.now;
                    released.push(approval.id);
                    audit(change, "approval.release", &approval).await?;
                }
                _ => {
                    let why =
                        "Whoever lifted the stop did not let it run, so it needs fresh decisions.";
                    self.ask_afresh(change, &mut approval, why).await?;
                }
            }
            change.put_approval(&approval).await?;
        }
        Ok(released)
    }

    /// Asks for fresh decisions on every call that has not started. Any of them may have been
    /// decided, and have run, since the backup was made.
    pub(crate) async fn reopen_after_restore(
        &self,
        change: &mut Change,
        config: &Config,
    ) -> Result<()> {
        for mut approval in change.unstarted_approvals().await? {
            let is_stopped = config
                .stops_on(approval.principal(change.tenant()), &approval.tool)
                .next()
                .is_some();
            (approval.may_have_run, approval.paused_at) = (true, is_stopped.then_some(change.now));
            let why =
                "A backup was restored. This call may have run since, so it needs fresh decisions.";
            self.ask_afresh(change, &mut approval, why).await?;
            change.put_approval(&approval).await?;
        }
        Ok(())
    }

    /// Discards a call's decisions, and makes it pending again with new deadlines.
    pub(super) async fn ask_afresh(
        &self,
        change: &mut Change,
        call: &mut StoredApproval,
        why: &str,
    ) -> Result<()> {
        let asked: Vec<Requirement> =
            call.requirements.drain(..).map(|open| open.requirement).collect();
        call.requirements = approval::open(&asked, change.now);
        call.decisions.clear();
        call.status = ApprovalStatus::Pending;
        call.due_at = approval::due_at(&call.requirements, &[]).unwrap_or(change.now);
        let step = step_of(call, change, StepType::ApprovalDecided)?;
        record(change, Step { detail: Some(why.to_owned()), ..step }).await?;
        audit(change, "approval.reopen", call).await?;
        self.outbox.announce(change, Notice::requested(call)).await
    }
}
