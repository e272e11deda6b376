//! Admission control: how much memory, how many calls and how many open requests one sender may
//! have on this instance.

pub(crate) mod allowance;
pub(crate) mod capacity;
pub(crate) mod lookups;
pub(crate) mod per_token;
mod rate;

use std::sync::Arc;

use self::{
    allowance::Allowances, capacity::MemoryAccounts, lookups::Lookups, per_token::PerToken,
    rate::Rates,
};

/// Decides whether this instance has the capacity for a request.
pub struct Admission {
    usage: Arc<MemoryAccounts>,
    /// Limits the queries that find out who is calling.
    pub lookups: Lookups,
    pub(crate) rates: Rates,
    pub(crate) allowances: Allowances,
    /// The streams on which agents hear that their tools have changed.
    pub(crate) watches: PerToken,
    /// The requests that wait for a held call with no time limit.
    pub(crate) waits: PerToken,
}

impl Admission {
    /// Admits requests that together use up to `capacity` bytes.
    pub(crate) fn new(capacity: usize) -> Self {
        let (lookups, rates, allowances, watches, waits) = Default::default();
        Self { usage: MemoryAccounts::of(capacity), lookups, rates, allowances, watches, waits }
    }
}
