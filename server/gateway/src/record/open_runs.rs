//! The runs that calls have joined lately.

use std::collections::{HashMap, HashSet};

use bawwab_model::{AccountId, ConnectionId, Run, RunId, TokenId};
use chrono::{DateTime, TimeDelta, Utc};
use parking_lot::Mutex;

pub(super) const IDLE: TimeDelta = TimeDelta::minutes(30);

/// Remembers what the store would say, so that only a run's first call has to ask it.
#[derive(Default)]
pub(crate) struct OpenRuns {
    /// By the token and the run that it named, if it named one.
    pub(super) joined: Mutex<HashMap<(TokenId, Option<RunId>), Run>>,
    /// The connections and accounts whose credential's use has been audited, by run.
    pub(super) audited: Mutex<HashSet<(RunId, ConnectionId, Option<AccountId>)>>,
}

impl OpenRuns {
    /// Drops the runs that have been idle for too long.
    pub fn forget_idle(&self, now: DateTime<Utc>) {
        let mut joined = self.joined.lock();
        joined.retain(|_, run| run.last_active_at + IDLE > now);
        let open: HashSet<RunId> = joined.values().map(|run| run.id).collect();
        self.audited.lock().retain(|(run, ..)| open.contains(run));
    }
}
