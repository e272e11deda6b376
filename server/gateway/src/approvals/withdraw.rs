//! Withdrawing the approvals of a user who has lost a role or their access. Until its call starts,
//! an approval counts only while whoever gave it could still give it.

use bawwab_model::{ApprovalStatus, Decision, OpenRequirement, Roles, Step, StepType, UserId};
use bawwab_policy::approval::{counts_for, due_at};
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
        for mut approval in change.unstarted_approvals().await? {
            let given = std::mem::take(&mut approval.decisions);
            for decision in &given {
                let kept = standing(decision, &approval.requirements, user, left);
                approval.decisions.extend(kept);
            }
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
fn standing(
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
    let counts_as_before = requirements.iter().all(|open| {
        counts_for(&roles, open, requirements) == counts_for(&decision.roles, open, requirements)
    });
    counts_as_before.then(|| Decision { roles, ..decision.clone() })
}
