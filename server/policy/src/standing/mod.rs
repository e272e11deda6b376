//! Standing approvals: which calls one covers, what they cost its budget, and what ends it.

mod cover;
mod ledger;
mod terms;

use bawwab_model::{
    Amount, Budget, Decision, JsonObject, Principal, Rule, StandingApproval, StandingStatus,
    UserId, Verdict,
};
use chrono::{DateTime, Utc};
use serde_json::Value;

use crate::{
    Config, Held,
    condition::{all_hold, folded, values_at},
};

pub use self::{
    cover::Cover,
    ledger::Ledger,
    terms::{Reach, Terms},
};

/// What one call costs a budget.
#[derive(Debug, Clone, PartialEq)]
pub struct Charge {
    pub amount: Amount,
    /// The call's value of the budget's `per`, written so that its spellings are alike.
    pub per: Option<String>,
}

impl Charge {
    /// Whether a budget has room for it. `spent` is that of all calls, and `spent_each` that of
    /// the calls with the same value of `per`.
    pub fn fits(&self, budget: &Budget, spent: &Amount, spent_each: &Amount) -> bool {
        spent + &self.amount <= budget.max
            && budget.max_each.as_ref().is_none_or(|max| spent_each + &self.amount <= *max)
    }
}

impl Config {
    /// Returns what a held call would cost a standing approval, or `None` if that does not cover
    /// it. `requester` is the call's person, or whoever typed it in the Playground.
    pub(crate) fn charge(
        &self,
        standing: &StandingApproval,
        principal: Principal,
        requester: Option<UserId>,
        held: &Held,
    ) -> Option<Charge> {
        let (tool, arguments) = (&held.call().permitted, &held.call().arguments);
        let needs_a_person =
            |rule: &Rule| matches!(rule, Rule::ForcedGate | Rule::Credential | Rule::Repeat);
        let is_covered = standing.tool == tool.full_name()
            && !tool.requirements().iter().any(|it| needs_a_person(&it.rule))
            && self.is_for(standing, principal)
            && requester.is_none_or(|user| !standing.is_given_by(user))
            && all_hold(&standing.when, arguments)?;
        let is_same_way = || {
            let destination = tool.destination();
            standing.destinations.iter().any(|it| it.digest == destination)
        };
        charge_to(&standing.budget, arguments).filter(|_| is_covered && is_same_way())
    }

    /// Whether a standing approval is for this principal's calls.
    pub fn is_for(&self, standing: &StandingApproval, principal: Principal) -> bool {
        let agent = self.agent(principal.agent_id);
        agent.is_some_and(|it| self.is_subject(standing.agent_id, standing.node_id, it))
            && standing.user_id.is_none_or(|user| principal.user_id == Some(user))
    }

    /// Says how the configuration has ended a standing approval, if it has.
    pub fn ending_of(&self, standing: &StandingApproval) -> Option<StandingStatus> {
        let is_orphaned = standing.agent_id.is_some_and(|id| self.agent(id).is_none())
            || standing.node_id.is_some_and(|id| !self.has_org_unit(id));
        if is_orphaned {
            return Some(StandingStatus::Revoked);
        }
        let listing = self.listing(&standing.tool);
        let reviewed = listing.and_then(|it| Some((&it.owner, &it.check_reviewed().ok()?.tool)));
        let Some((owner, tool)) = reviewed.filter(|(_, it)| it.fingerprint == standing.fingerprint)
        else {
            return Some(StandingStatus::ToolChanged);
        };
        let mut given_for = standing.destinations.iter();
        let has_moved = given_for
            .any(|it| terms::destination_of(owner, it.connection_id, tool).as_ref() != Some(it));
        // An org unit's agents come and go, and one that goes another way is just not covered.
        let is_rerouted = standing.agent_id.is_some()
            && self
                .reach_of(standing)
                .destinations
                .iter()
                .any(|it| !standing.destinations.contains(it));
        (has_moved || is_rerouted).then_some(StandingStatus::ConnectionChanged)
    }
}

/// Returns `earlier` with the approvals of those of a standing approval's givers who are not among
/// them.
fn with_decisions_of(
    standing: &StandingApproval,
    earlier: &[Decision],
    at: DateTime<Utc>,
) -> Vec<Decision> {
    let new =
        standing.givers.iter().filter(|giver| earlier.iter().all(|it| it.user_id != giver.id));
    let given = new.map(|giver| Decision {
        user_id: giver.id,
        email: giver.email.clone(),
        roles: giver.roles.clone(),
        relayed_by: None,
        own_call: false,
        by_requester: false,
        standing_approval_id: Some(standing.id),
        decision: Verdict::Approve,
        comment: None,
        at,
    });
    earlier.iter().cloned().chain(given).collect()
}

/// An amount below zero would refill the budget, and to some systems zero means everything.
fn charge_to(budget: &Budget, arguments: &JsonObject) -> Option<Charge> {
    let positive =
        |value: &Value| Amount::of(value).filter(|it| it.is_positive() && it.is_summable());
    let amount = match &budget.sum {
        Some(path) => values_at(path, arguments)?.into_iter().map(positive).sum::<Option<_>>()?,
        None => Amount::from(1),
    };
    let per = match &budget.per {
        Some(path) => match values_at(path, arguments)?.as_slice() {
            [Value::String(text)] => {
                Some(text.parse::<Amount>().map_or_else(|_| folded(text), |it| it.to_string()))
            }
            [number] => Some(Amount::of(number)?.to_string()),
            _ => return None,
        },
        None => None,
    };
    Some(Charge { amount, per })
}
