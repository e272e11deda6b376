//! Each agent's allowance: how much it can make one instance store in an hour without sending a
//! call. An agent for people has one for each of them.

use std::collections::HashMap;

use bawwab_model::{Code, Quota, Rule};
use chrono::{DateTime, TimeDelta, Utc};
use parking_lot::Mutex;

use crate::result::Result;

const WINDOW: TimeDelta = TimeDelta::hours(1);

/// The kinds of thing that an agent can have stored. Each has its own allowance.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::Display)]
pub(crate) enum Stored {
    #[strum(to_string = "refusals")]
    Refusal,
    #[strum(to_string = "notes")]
    Note,
    #[strum(to_string = "searches")]
    Search,
    #[strum(to_string = "runs")]
    Run,
    #[strum(to_string = "held calls")]
    HeldCall,
}

impl Stored {
    /// The most that one window allows: how many, and how many bytes.
    fn most(self) -> (u32, usize) {
        match self {
            Self::Refusal | Self::Note | Self::Search | Self::Run => (1_000, 4 << 20),
            Self::HeldCall => (5_000, 512 << 20),
        }
    }
}

/// What each agent has spent of its allowances in the current window.
#[derive(Default)]
pub(crate) struct Allowances {
    spent: Mutex<HashMap<(Quota, Stored), Spent>>,
}

struct Spent {
    since: DateTime<Utc>,
    count: u32,
    bytes: usize,
}

impl Allowances {
    /// Drops the windows that have ended.
    pub fn forget_old(&self, now: DateTime<Utc>) {
        self.spent.lock().retain(|_, spent| now < spent.since + WINDOW);
    }

    /// Counts one more stored item. If the allowance is used up, refuses it until the window ends.
    pub fn spend(
        &self,
        quota: Quota,
        what: Stored,
        bytes: usize,
        now: DateTime<Utc>,
    ) -> Result<()> {
        let mut all = self.spent.lock();
        let fresh = || Spent { since: now, count: 0, bytes: 0 };
        let spent = all.entry((quota, what)).or_insert_with(fresh);
        if spent.since + WINDOW <= now {
            *spent = fresh();
        }
        let (most, most_bytes) = what.most();
        if spent.count >= most || spent.bytes >= most_bytes {
            let left = (spent.since + WINDOW - now).num_seconds() + 1;
            let why = format!(
                "This agent has had as many {what} stored as it may in an hour. Try again later."
            );
            let refusal = Code::RateLimited.because(why).by(Rule::StorageLimit);
            return Err(refusal.retry_after(left.try_into().unwrap_or(u16::MAX)));
        }
        spent.count += 1;
        spent.bytes += bytes;
        Ok(())
    }
}
