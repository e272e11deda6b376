//! Which connections are being inspected, and which have failed lately.

use std::{collections::HashMap, sync::Arc, time::Instant};

use bawwab_model::ConnectionId;
use chrono::{DateTime, TimeDelta, Utc};
use parking_lot::Mutex;
use tokio::sync::Semaphore;

/// By all rounds together.
const MOST_SWEPT: usize = 32;
/// So many checks may fail in a row before the door backs off, so that a blip refuses no later call.
const FREE_FAILURES: u32 = 2;
const BACK_OFF: TimeDelta = TimeDelta::seconds(10);

pub(crate) struct InspectionSchedule {
    /// One check at a time per connection. Each holds when its last began and ended.
    pub(super) turns: Mutex<HashMap<ConnectionId, Arc<tokio::sync::Mutex<Option<Span>>>>>,
    /// How many of a connection's checks have failed in a row, and when the last did.
    pub(super) failures: Mutex<HashMap<ConnectionId, (u32, DateTime<Utc>)>>,
    pub(super) sweeps: Semaphore,
}

impl Default for InspectionSchedule {
    fn default() -> Self {
        let sweeps = Semaphore::new(MOST_SWEPT);
        Self { turns: Mutex::default(), failures: Mutex::default(), sweeps }
    }
}

pub(super) struct Span {
    pub(super) began: Instant,
    pub(super) ended: Instant,
}

/// Which of someone else's checks will do in place of one's own.
#[derive(Clone, Copy)]
pub(crate) enum Freshness {
    /// One that was already under way.
    EndedNow,
    /// Only one that began after we asked, and so has seen whatever made us ask.
    BegunNow,
}

impl InspectionSchedule {
    pub fn forget_idle(&self, now: DateTime<Utc>) {
        self.turns.lock().retain(|_, turn| Arc::strong_count(turn) > 1);
        self.failures.lock().retain(|_, (_, at)| now < *at + BACK_OFF);
    }

    /// Whether agents must leave a failing server alone for now. People and the sweep need not.
    pub fn is_backing_off(&self, id: ConnectionId, now: DateTime<Utc>) -> bool {
        let failures = self.failures.lock().get(&id).copied();
        failures.is_some_and(|(in_a_row, at)| in_a_row > FREE_FAILURES && now < at + BACK_OFF)
    }

    pub fn count(&self, id: ConnectionId, failed: bool, now: DateTime<Utc>) {
        let mut failures = self.failures.lock();
        let earlier = failures.remove(&id).map_or(0, |(in_a_row, _)| in_a_row);
        if failed {
            failures.insert(id, (earlier + 1, now));
        }
    }
}
