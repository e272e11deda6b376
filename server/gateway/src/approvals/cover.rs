//! Counting standing approvals towards a call that is being held.

use bawwab_model::{StandingApproval, StandingStatus, User};
use bawwab_policy::{Config, Held, standing::Cover};
use bawwab_store::{Change, Filter, Reader, StoredApproval};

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
    let requirements = &approval.requirements;
    let mut cover =
        Cover { config, held, principal, requester, requirements, decisions: Vec::new(), now };

    let of_tool = Filter::by("status", &StandingStatus::Active).and("tool", &approval.tool);
    let mut candidates: Vec<StandingApproval> = change.all(of_tool).await?;
    candidates.retain(|it| it.is_in_force(now));
    candidates.sort_by_cached_key(|it| cover.rank(it));
    for standing in candidates {
        if let Some(charge) = cover.cost_to(&standing)
            && is_vouched_for(change, &standing).await?
        {
            match change.charge(&standing, approval.id, &charge).await? {
                true => cover.accept(&standing),
                false => approval.over_budget_of = Some(standing.id),
            }
        }
    }
    approval.decisions = cover.decisions;
    count_approvals(approval, now);
    Ok(())
}

/// A giver for whom the sign-on provider no longer vouches keeps their roles, and can decide nothing.
pub(crate) async fn is_vouched_for(
    reader: &mut Reader,
    standing: &StandingApproval,
) -> Result<bool> {
    let givers: Vec<_> = standing.givers.iter().map(|giver| giver.id).collect();
    let vouched_for =
        reader.count::<User>(Filter::with_ids(&givers).and("needs_sign_on", &false)).await?;
    Ok(vouched_for as usize == givers.len())
}
