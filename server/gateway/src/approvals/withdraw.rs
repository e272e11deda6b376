//! Withdrawing the approvals of a user who has lost a role or their access. Until its call starts,
//! an approval counts only while whoever gave it could still give it.

use bawwab_model::{
    ApprovalStatus, Decision, Giver, OpenRequirement, Roles, StandingApproval, StandingStatus,
    Step, StepType, UserId,
};
use bawwab_policy::approval::{Approver, due_at};
use bawwab_store::{Change, StoredApproval};

use super::{
    Approvals,
    transition::{audit, record, step_of},
};
use crate::{identity::can_lend, outbox::notice::Notice, result::Result};

impl Approvals {
    /// Withdraws the approvals that a user could no longer give. `left` is the roles that they
    /// still have, or `None` if their access has ended.
    pub(crate) async fn withdraw_approvals(
        &self,
        change: &mut Change,
        user: UserId,
        left: Option<&Roles>,
    ) -> Result<()> {
        for standing in change.active_standing_approvals().await? {
            let can_give = |giver: &Giver| {
                left.is_some_and(|left| giver.roles.0.iter().all(|it| can_lend(left, it)))
            };
            if standing.givers.iter().any(|giver| giver.id == user && !can_give(giver)) {
                self.withdraw_standing(change, &standing, StandingStatus::GiverLeft).await?;
            } else if standing.user_id == Some(user) && left.is_none() {
                self.withdraw_standing(change, &standing, StandingStatus::Revoked).await?;
            }
        }
        self.keep_decisions(change, |decision, requirements| {
            remainder(decision, requirements, user, left)
        })
        .await
    }

    /// Ends a standing approval, and withdraws it from the calls that have not started.
    pub(super) async fn withdraw_standing(
        &self,
        change: &mut Change,
        standing: &StandingApproval,
        status: StandingStatus,
    ) -> Result<()> {
        change.end_standing(standing, status).await?;
        let id = Some(standing.id);
        self.keep_decisions(change, |it, _| (it.standing_approval_id != id).then(|| it.clone()))
            .await
    }

    /// Takes from a call the decisions of the standing approvals that are no longer in force.
    pub(super) async fn withdraw_ended(
        &self,
        change: &mut Change,
        approval: &mut StoredApproval,
    ) -> Result<()> {
        let (given, now) = (approval.decisions.clone(), change.now);
        for id in given.iter().filter_map(|it| it.standing_approval_id) {
            if !change.find::<StandingApproval>(&id).await?.is_some_and(|it| it.is_in_force(now)) {
                approval.decisions.retain(|it| it.standing_approval_id != Some(id));
            }
        }
        if approval.decisions != given {
            self.wait_again(change, approval, &given).await?;
        }
        Ok(())
    }

    /// Replaces each decision on a call that has not started with what `keep` leaves of it.
    async fn keep_decisions(
        &self,
        change: &mut Change,
        keep: impl Fn(&Decision, &[OpenRequirement]) -> Option<Decision>,
    ) -> Result<()> {
        for mut approval in change.unstarted_approvals().await? {
            let given = std::mem::take(&mut approval.decisions);
            approval.decisions =
                given.iter().filter_map(|it| keep(it, &approval.requirements)).collect();
            if approval.decisions.len() < given.len() {
                self.wait_again(change, &mut approval, &given).await?;
            }
            if approval.decisions != given {
                change.put_approval(&approval).await?;
            }
        }
        Ok(())
    }

    /// Records the withdrawals, and makes the call pending if it now lacks approvals. The deadlines
    /// stay as they were.
    async fn wait_again(
        &self,
        change: &mut Change,
        approval: &mut StoredApproval,
        given: &[Decision],
    ) -> Result<()> {
        if let Some(due_at) = due_at(&approval.requirements, &approval.decisions) {
            (approval.status, approval.due_at) = (ApprovalStatus::Pending, due_at);
            self.outbox.announce(change, Notice::requested(approval)).await?;
        }
        for Decision { user_id, email, .. } in given {
            if !approval.decisions.iter().any(|kept| kept.user_id == *user_id) {
                let detail = Some(format!("The approval of {email} no longer counts."));
                let step = Step { detail, ..step_of(approval, change, StepType::ApprovalDecided)? };
                record(change, step).await?;
            }
        }
        audit(change, "approval.withdraw", approval).await
    }
}

/// Returns what remains of a decision. One that would count for less is removed, and can be made
/// again.
fn remainder(
    decision: &Decision,
    requirements: &[OpenRequirement],
    user: UserId,
    left: Option<&Roles>,
) -> Option<Decision> {
    if decision.relayed_by == Some(user) {
        return left?.is_admin().then(|| decision.clone());
    } else if decision.user_id != user {
        return Some(decision.clone());
    }
    let left = left?;
    let roles = Roles(decision.roles.0.iter().filter(|it| can_lend(left, it)).cloned().collect());
    let kept = Decision { roles, ..decision.clone() };
    let counts_as_before = requirements.iter().all(|open| {
        Approver::of(&kept).counts_for(open, requirements)
            == Approver::of(decision).counts_for(open, requirements)
    });
    counts_as_before.then_some(kept)
}
