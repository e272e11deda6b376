//! One set of rules, as it decides recorded calls from the oldest to the newest.

use std::collections::HashMap;

use bawwab_model::{Principal, Rule, Ruling, StandingApproval, StandingApprovalId};
use bawwab_policy::{
    Config, Held, PastCall, Replayed, approval,
    standing::{Cover, Ledger},
};
use bawwab_store::Change;
use chrono::{DateTime, Utc};

use crate::{approvals::cover::is_vouched_for, result::Result};

/// A configuration and its standing approvals. Their budgets start empty.
pub(super) struct World {
    pub config: Config,
    /// By their tool.
    standing: HashMap<String, Vec<StandingApproval>>,
    ledgers: HashMap<StandingApprovalId, Ledger>,
}

/// What the door makes of a call, and by which rule.
pub(super) type Decided = (Ruling, Option<Rule>);

impl World {
    /// Leaves out stops and pauses, which would hide what the rules do until they are lifted.
    pub async fn read(change: &mut Change, config: &Config) -> Result<Self> {
        let mut world =
            Self { config: config.clone(), standing: HashMap::new(), ledgers: HashMap::new() };
        world.config.lift_stops_and_pauses();
        for standing in change.active_standing_approvals().await? {
            if standing.is_in_force(change.now)
                && config.ending_of(&standing).is_none()
                && is_vouched_for(change, &standing).await?
            {
                world.standing.entry(standing.tool.clone()).or_default().push(standing);
            }
        }
        Ok(world)
    }

    /// Lists the standing approvals for a tool's calls.
    pub fn standing_for(&self, tool: &str) -> &[StandingApproval] {
        self.standing.get(tool).map_or(&[], Vec::as_slice)
    }

    /// Finishes deciding a call that started `at`, and charges any budget that covers it.
    pub fn decide(
        &mut self,
        replayed: Replayed,
        principal: Principal,
        tool: &str,
        call: PastCall<'_>,
        at: DateTime<Utc>,
    ) -> Decided {
        let standing = self.standing_for(tool);
        match replayed {
            Replayed::Allowed => (Ruling::Allowed, None),
            Replayed::Refused(rule) => (Ruling::Refused, rule),
            Replayed::Unknown { waits: Some(rule) } if standing.is_empty() => {
                (Ruling::Held, Some(rule))
            }
            Replayed::Unknown { .. } => (Ruling::Undecidable, None),
            Replayed::Held(held) if standing.is_empty() => (Ruling::Held, held.rule().cloned()),
            Replayed::Held(held) => self.cover(&held, principal, call, at),
        }
    }

    fn cover(
        &mut self,
        held: &Held,
        principal: Principal,
        call: PastCall<'_>,
        now: DateTime<Utc>,
    ) -> Decided {
        let tool = &held.call().permitted;
        let requirements = &approval::open(tool.requirements(), now);
        let (config, requester) = (&self.config, principal.user_id);
        let mut cover =
            Cover { config, held, principal, requester, requirements, decisions: Vec::new(), now };
        let all = self.standing.get(tool.full_name()).into_iter().flatten();
        let (unclear, mut candidates): (Vec<&StandingApproval>, Vec<_>) =
            all.partition(|it| call.hides_from(it));
        candidates.sort_by_cached_key(|it| cover.rank(it));
        for standing in candidates {
            let ledger = self.ledgers.entry(standing.id).or_default();
            if cover
                .cost_to(standing)
                .is_some_and(|cost| ledger.charge(&standing.budget, cost, now))
            {
                cover.accept(standing);
            }
        }
        match cover.decisions.first().and_then(|it| it.standing_approval_id) {
            Some(id) if cover.needed() == 0 => {
                (Ruling::Allowed, Some(Rule::StandingApproval { id }))
            }
            _ if unclear.iter().any(|it| config.is_for(it, principal)) => {
                (Ruling::Undecidable, None)
            }
            _ => (Ruling::Held, held.rule().cloned()),
        }
    }
}
