//! Limits on the queries that anyone can cause before Bawwab knows whose request it is.
//!
//! Only a few of each kind run at once, so that a flood of them cannot delay the query with which
//! an instance confirms its snapshots.

use std::time::Duration;

use bawwab_model::Code;
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::timeout,
};

use crate::result::Result;

const AT_ONCE: usize = 4;
const PATIENCE: Duration = Duration::from_secs(5);

/// One limiter for each kind of lookup.
#[derive(Default)]
pub struct Lookups {
    /// Limits the lookups of console sessions.
    pub sessions: LookupLimiter,
    pub(crate) keys: LookupLimiter,
    /// Limits the lookups of agents' tokens that are not remembered.
    pub(crate) tokens: LookupLimiter,
    pub(crate) probes: LookupLimiter,
}

/// Lets a few lookups of one kind run at once, and makes the rest wait.
pub struct LookupLimiter {
    free: Semaphore,
    patience: Duration,
}

impl Default for LookupLimiter {
    fn default() -> Self {
        Self { free: Semaphore::new(AT_ONCE), patience: PATIENCE }
    }
}

impl LookupLimiter {
    /// Waits for a permit to run one lookup. Refuses as `BUSY` if none comes in time.
    pub async fn take(&self) -> Result<SemaphorePermit<'_>> {
        let turn = timeout(self.patience, self.free.acquire()).await;
        turn.ok().and_then(|turn| turn.ok()).ok_or_else(|| {
            Code::Busy.because(
                "Bawwab is at its capacity for checking who is calling. Nothing was done, so try again shortly.",
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_lookup_that_gets_no_turn_in_time_is_busy() {
        let turns = LookupLimiter { patience: Duration::ZERO, ..LookupLimiter::default() };
        let mut taken = Vec::new();
        for _ in 0..AT_ONCE {
            taken.push(turns.take().await.unwrap());
        }
        assert_eq!(turns.take().await.unwrap_err().code, Code::Busy);
        drop(taken.pop());
        assert!(turns.take().await.is_ok());
    }
}
