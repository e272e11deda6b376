//! The calls per minute of each agent, or of each of its people, on this instance.

use std::collections::{HashMap, VecDeque};

use bawwab_model::{Agent, Quota, UserId};
use bawwab_store::Clock;
use chrono::{DateTime, TimeDelta, Utc};
use parking_lot::Mutex;

const WINDOW: TimeDelta = TimeDelta::minutes(1);

/// The times of each agent's recent calls, oldest first. A token bucket would be smaller, but it
/// refills while it is spent, and so admits nearly twice its limit in one minute.
#[derive(Default)]
pub(crate) struct Rates(Mutex<HashMap<Quota, VecDeque<DateTime<Utc>>>>);

impl Rates {
    /// Counts one call if the agent is within its limit, and returns whether it was.
    pub fn admit(&self, agent: &Agent, person: Option<UserId>, clock: &Clock) -> bool {
        let Some(limit) = agent.calls_per_minute else { return true };
        let mut agents = self.0.lock();
        let (admitted, now) = (agents.entry((agent.id, person)).or_default(), clock.now());
        while admitted.front().is_some_and(|at| *at + WINDOW <= now) {
            admitted.pop_front();
        }
        let has_room = admitted.len() < limit.get() as usize;
        if has_room {
            admitted.push_back(now);
        }
        has_room
    }

    /// Forgets those who have not called for a minute.
    pub fn forget_idle(&self, now: DateTime<Utc>) {
        self.0.lock().retain(|_, admitted| admitted.back().is_some_and(|at| now < *at + WINDOW));
    }
}
