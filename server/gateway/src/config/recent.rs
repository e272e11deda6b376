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
    pub(super) held_tools: HashTrieMapSync<AgentId, HashSet<String>>,
}

impl Recent {
    /// Starts afresh, with the held calls that a retry could meet.
    pub async fn load(reader: &mut Reader, now: DateTime<Utc>) -> Result<Self> {
        let held_tools = reader.held_tools(now - REPLAY_WINDOW).await?.into_iter().collect();
        Ok(Self { since: now, held_tools })
    }

    /// Whether it is time to start afresh.
    pub fn is_old(&self, now: DateTime<Utc>) -> bool {
        self.since + LIFE <= now
    }

    /// Notes that the agent has a held call to this tool.
    pub fn note_held(&mut self, agent: AgentId, tool: String) {
        let mut tools = self.held_tools.get(&agent).cloned().unwrap_or_default();
        tools.insert(tool);
        self.held_tools.insert_mut(agent, tools);
    }
}
