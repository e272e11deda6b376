//! The one source of the time.

use std::sync::{
    Arc,
    atomic::{AtomicI64, Ordering},
};

use chrono::{DateTime, SubsecRound, TimeDelta, Utc};

/// The wall clock, which tests can move forward. Its clones move together.
#[derive(Debug, Clone, Default)]
pub struct Clock {
    seconds_ahead: Arc<AtomicI64>,
}

impl Clock {
    /// Returns the time to the microsecond, so that a time reads back from the store as it was
    /// written.
    #[expect(clippy::disallowed_methods, reason = "this is the clock")]
    pub fn now(&self) -> DateTime<Utc> {
        Utc::now().trunc_subsecs(6) + TimeDelta::seconds(self.seconds_ahead.load(Ordering::Relaxed))
    }

    /// Moves the clock forward, so that a test reaches a deadline without waiting for it.
    pub fn advance(&self, by: TimeDelta) {
        self.seconds_ahead.fetch_add(by.num_seconds(), Ordering::Relaxed);
    }
}
