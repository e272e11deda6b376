//! Which connections are being inspected, and which have failed lately.

use std::{collections::HashMap, sync::Arc, time::Instant};

use bawwab_model::ConnectionId;
use chrono::{DateTime, TimeDelta, Utc};
use parking_lot::Mutex;
use tokio::sync::Semaphore;

/// How many connections all rounds together may inspect at once.
const MOST_SWEPT: usize = 32;
/// This many inspections may fail in a row before the door backs off, so that a brief outage
/// refuses no later call.
const FREE_FAILURES: u32 = 2;
const BACK_OFF: TimeDelta = TimeDelta::seconds(10);

/// The inspections that are running on this instance, and those that have failed lately.
pub(crate) struct InspectionSchedule {
    /// A lock for each connection, so that one inspection runs at a time. It guards the times at
    /// which the last one began and ended.
    pub(super) turns: Mutex<HashMap<ConnectionId, Arc<tokio::sync::Mutex<Option<Span>>>>>,
    /// How many of a connection's inspections have failed in a row, and when the last did.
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

/// Says which inspection by someone else can stand in for one's own.
#[derive(Clone, Copy)]
pub(crate) enum Freshness {
    /// Any that ended after we asked, even if it was already under way.
    EndedNow,
    /// Only one that began after we asked, and so has seen whatever made us ask.
    BegunNow,
}

impl InspectionSchedule {
    /// Drops the locks that nobody uses, and the failures that no longer matter.
    pub fn forget_idle(&self, now: DateTime<Utc>) {
        self.turns.lock().retain(|_, turn| Arc::strong_count(turn) > 1);
        self.failures.lock().retain(|_, (_, at)| now < *at + BACK_OFF);
    }

    /// Whether agents must leave a failing server alone for now. People and the sweep need not.
    pub fn is_backing_off(&self, id: ConnectionId, now: DateTime<Utc>) -> bool {
        let failures = self.failures.lock().get(&id).copied();
        failures.is_some_and(|(in_a_row, at)| in_a_row > FREE_FAILURES && now < at + BACK_OFF)
    }

    /// Notes whether an inspection failed. A success ends the series of failures.
    pub fn count(&self, id: ConnectionId, failed: bool, now: DateTime<Utc>) {
        let mut failures = self.failures.lock();
        let earlier = failures.remove(&id).map_or(0, |(in_a_row, _)| in_a_row);
        if failed {
            failures.insert(id, (earlier + 1, now));
        }
    }
}
