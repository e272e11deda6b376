//! What a snapshot knows of recent held calls, to spare the door a query. It only grows, so now and
//! then it starts afresh.

use std::collections::HashSet;

use bawwab_model::AgentId;
use bawwab_store::Reader;
use chrono::{DateTime, TimeDelta, Utc};
use rpds::HashTrieMapSync;

use crate::result::Result;

const LIFE: TimeDelta = TimeDelta::minutes(15);
/// How long the outcome of a held call is replayed to a retry.
pub(crate) const REPLAY_WINDOW: TimeDelta = TimeDelta::hours(1);

/// The held calls that a snapshot remembers.
#[derive(Clone)]
pub(crate) struct Recent {
    pub(super) since: DateTime<Utc>,
    /// Each agent's tools with a held call that a retry could join or replay. Lifting a rule
    /// replaces the snapshot, so this has every such call that no rule holds any more.
    pub(super) tools_with_held_calls: HashTrieMapSync<AgentId, HashSet<String>>,
}

impl Recent {
    /// Starts afresh, with the held calls that a retry could meet.
    pub async fn load(reader: &mut Reader, now: DateTime<Utc>) -> Result<Self> {
        let tools_with_held_calls =
            reader.tools_with_held_calls(now - REPLAY_WINDOW).await?.into_iter().collect();
        Ok(Self { since: now, tools_with_held_calls })
    }

    /// Whether it is time to start afresh.
    pub fn is_old(&self, now: DateTime<Utc>) -> bool {
        self.since + LIFE <= now
    }

    /// Notes that the agent has a held call to this tool.
    pub fn note_held(&mut self, agent: AgentId, tool: String) {
        let mut tools = self.tools_with_held_calls.get(&agent).cloned().unwrap_or_default();
        tools.insert(tool);
        self.tools_with_held_calls.insert_mut(agent, tools);
    }
}
