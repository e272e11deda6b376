//! Counting standing approvals towards a call that is being held.

use bawwab_model::{StandingApproval, StandingStatus, User};
use bawwab_policy::{Config, Held, approval::approvals_needed, standing::with_decisions_of};
use bawwab_store::{Change, Filter, StoredApproval};

use super::transition::count_approvals;
use crate::result::Result;

/// Gives a new approval the decisions of the standing approvals that cover it, and charges their
/// budgets. It is approved if those are enough. One that brings the call no closer is not charged.
pub(super) async fn cover(
    change: &mut Change,
    config: &Config,
    held: &Held,
    approval: &mut StoredApproval,
) -> Result<()> {
    let (principal, now) = (approval.principal(change.tenant()), change.now);
    let requester = approval.requested_by.as_ref().map(|it| it.user_id);
    let of_tool = Filter::by("status", &StandingStatus::Active).and("tool", &approval.tool);
    let mut candidates: Vec<StandingApproval> = change.all(of_tool).await?;
    candidates.retain(|it| it.is_in_force(now));
    // Those that are enough by themselves go first, so that no other is charged in vain.
    candidates.sort_by_cached_key(|it| {
        approvals_needed(&approval.requirements, &with_decisions_of(it, &[], now))
    });

    for standing in candidates {
        let decisions = with_decisions_of(&standing, &approval.decisions, now);
        let needed = approvals_needed(&approval.requirements, &approval.decisions);
        if approvals_needed(&approval.requirements, &decisions) < needed
            && let Some(charge) = config.charge(&standing, principal, requester, held)
            && are_vouched_for(change, &standing).await?
        {
            match change.charge(&standing, approval.id, &charge).await? {
                true => approval.decisions = decisions,
                false => approval.over_budget_of = Some(standing.id),
            }
        }
    }
    count_approvals(approval, now);
    Ok(())
}

/// A giver for whom the sign-on provider no longer vouches keeps their roles, and can decide nothing.
async fn are_vouched_for(change: &mut Change, standing: &StandingApproval) -> Result<bool> {
    let givers: Vec<_> = standing.givers.iter().map(|giver| giver.id).collect();
    let vouched_for =
        change.count::<User>(Filter::with_ids(&givers).and("needs_sign_on", &false)).await?;
    Ok(vouched_for as usize == givers.len())
}
