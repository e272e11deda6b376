//! Choosing the standing approvals that count towards a held call.

use bawwab_model::{Decision, OpenRequirement, Principal, StandingApproval, UserId};
use chrono::{DateTime, Utc};

use super::{Charge, with_decisions_of};
use crate::{Config, Held, approval::approvals_needed};

/// A held call, as standing approvals are offered to it one by one.
pub struct Cover<'a> {
    pub config: &'a Config,
    pub held: &'a Held,
    pub principal: Principal,
    /// The call's person, or whoever typed it in the Playground.
    pub requester: Option<UserId>,
    pub requirements: &'a [OpenRequirement],
    /// Those of the standing approvals that have been accepted so far.
    pub decisions: Vec<Decision>,
    pub now: DateTime<Utc>,
}

impl Cover<'_> {
    /// Returns the key by which to sort candidates. Those that are enough by themselves go first, so
    /// that no other is charged in vain.
    pub fn rank(&self, standing: &StandingApproval) -> usize {
        approvals_needed(self.requirements, &with_decisions_of(standing, &[], self.now))
    }

    /// Returns what the call would cost a standing approval, if that covers it and brings it closer.
    pub fn cost_to(&self, standing: &StandingApproval) -> Option<Charge> {
        let with = with_decisions_of(standing, &self.decisions, self.now);
        let is_closer = approvals_needed(self.requirements, &with) < self.needed();
        is_closer
            .then(|| self.config.charge(standing, self.principal, self.requester, self.held))?
    }

    /// Counts a standing approval, once its budget has been charged.
    pub fn accept(&mut self, standing: &StandingApproval) {
        self.decisions = with_decisions_of(standing, &self.decisions, self.now);
    }

    /// Returns how many people must still approve.
    pub fn needed(&self) -> usize {
        approvals_needed(self.requirements, &self.decisions)
    }
}
