//! What anyone can make Bawwab ask its database, before it knows whose request it is. Each kind
//! takes turns, so that a flood of it stays out of the queue in which a node confirms its snapshots.

use std::time::Duration;

use bawwab_model::Code;
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::timeout,
};

use crate::result::Result;

const AT_ONCE: usize = 4;
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Lookups {
    pub sessions: LookupLimiter,
    pub(crate) keys: LookupLimiter,
    /// Only those that are not remembered.
    pub(crate) tokens: LookupLimiter,
    pub(crate) probes: LookupLimiter,
}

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
