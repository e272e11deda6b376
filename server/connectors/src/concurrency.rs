//! The cap on a connector's concurrent calls. It keeps one slow system from starving the rest, and
//! one agent or person from taking all of a system's permits.

use std::{collections::HashMap, hash::Hash, pin::pin, sync::Arc, time::Duration};

use bawwab_model::{ConnectionId, ConnectorId, Quota};
use parking_lot::Mutex;
use tokio::{sync::Notify, time::timeout};

use crate::{Failure, Target, database::MOST_SESSIONS};

const LONGEST_WAIT: Duration = Duration::from_secs(2);
/// An agent gets another permit while it has fewer than this many for each that is free. Alone, it
/// gets three quarters of them.
const USED_PER_FREE: u32 = 3;

/// Hands out the permits under each connector's cap.
#[derive(Default)]
pub(crate) struct ConcurrencyLimiter {
    connectors: Table<ConnectorId>,
    /// The sessions of each connection to a database, which are fewer.
    sessions: Table<ConnectionId>,
}

/// Only what has calls under way has an entry.
type Table<K> = Mutex<HashMap<K, Arc<Taken>>>;

#[derive(Default)]
struct Taken {
    by_agent: Mutex<HashMap<Quota, u32>>,
    freed: Notify,
}

/// Counts one call against its connector's cap, until it is dropped.
pub struct ConcurrencyPermit {
    _at_connector: Usage,
    _session: Option<Usage>,
}

/// One permit taken from one table, which is given back when this is dropped.
struct Usage {
    among: Arc<Taken>,
    agent: Quota,
}

impl ConcurrencyLimiter {
    pub async fn take(&self, target: &Target, agent: Quota) -> Result<ConcurrencyPermit, Failure> {
        let cap = target.max_concurrent_calls.get();
        let over = |what: String| {
            Failure::crowded(format!(
                "this agent has its share of {what}, so this call was not sent"
            ))
        };
        let usage =
            timeout(LONGEST_WAIT, count_in(&self.connectors, target.connector_id, agent, cap))
                .await;
        let _at_connector =
            usage.map_err(|_| over(format!("its `max_concurrent_calls` of {cap}")))?;
        if target.system.database().is_none() {
            return Ok(ConcurrencyPermit { _at_connector, _session: None });
        }
        let session = timeout(
            target.timeout,
            count_in(&self.sessions, target.connection_id, agent, MOST_SESSIONS),
        )
        .await;
        let session = session.map_err(|_| over(format!("its {MOST_SESSIONS} sessions")))?;
        Ok(ConcurrencyPermit { _at_connector, _session: Some(session) })
    }
}

async fn count_in<K: Eq + Hash>(table: &Table<K>, key: K, agent: Quota, cap: u32) -> Usage {
    let among = {
        let mut all = table.lock();
        all.retain(|_, taken| Arc::strong_count(taken) > 1);
        all.entry(key).or_default().clone()
    };
    loop {
        let mut freed = pin!(among.freed.notified());
        freed.as_mut().enable();
        if among.try_take(agent, cap) {
            return Usage { among: among.clone(), agent };
        }
        freed.await;
    }
}

impl Taken {
    fn try_take(&self, agent: Quota, cap: u32) -> bool {
        let mut by_agent = self.by_agent.lock();
        let free = cap.saturating_sub(by_agent.values().sum());
        let has_capacity = by_agent.get(&agent).copied().unwrap_or(0) < USED_PER_FREE * free;
        if has_capacity {
            *by_agent.entry(agent).or_default() += 1;
        }
        has_capacity
    }
}

impl Drop for Usage {
    fn drop(&mut self) {
        let mut by_agent = self.among.by_agent.lock();
        if let Some(held) = by_agent.remove(&self.agent).filter(|held| *held > 1) {
            by_agent.insert(self.agent, held - 1);
        }
        self.among.freed.notify_waiters();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_agent_leaves_room_for_the_next_and_the_cap_holds() {
        for (cap, shares) in [(64, [48, 12, 3, 1, 0]), (2, [2, 0, 0, 0, 0]), (1, [1, 0, 0, 0, 0])] {
            let taken = Taken::default();
            let got = shares.map(|_| {
                let agent = (bawwab_model::AgentId::generate(), None);
                (0..100).filter(|_| taken.try_take(agent, cap)).count()
            });
            assert_eq!(got, shares);
        }
    }
}
