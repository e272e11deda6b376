//! What a snapshot knows of recent calls, to spare the door a query. It only grows, so now and
//! then it starts afresh.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use bawwab_model::{AgentId, Token};
use bawwab_store::{Reader, TokenHash};
use chrono::{DateTime, TimeDelta, Utc};
use parking_lot::RwLock;
use rpds::HashTrieMapSync;

use crate::result::Result;

const LIFE: TimeDelta = TimeDelta::minutes(15);
/// How long the outcome of a held call is replayed to a retry.
pub(crate) const REPLAY_WINDOW: TimeDelta = TimeDelta::hours(1);

/// The tokens and held calls that a snapshot remembers.
#[derive(Clone)]
pub(crate) struct Recent {
    pub(super) since: DateTime<Utc>,
    /// The tokens seen so far, each with a version that it was read after. Later snapshots share
    /// it.
    pub(super) tokens: Arc<RwLock<HashMap<TokenHash, (Token, i64)>>>,
    /// The version by which an agent last changed. A token that was read earlier may be revoked.
    pub(super) changed_by: HashTrieMapSync<AgentId, i64>,
    /// Each agent's tools with a held call that a retry could join or replay. Lifting a rule
    /// replaces the snapshot, so this has every such call that no rule holds any more.
    pub(super) held_tools: HashTrieMapSync<AgentId, HashSet<String>>,
}

impl Recent {
    /// Starts afresh, with no tokens and with the held calls that a retry could meet.
    pub async fn load(reader: &mut Reader, now: DateTime<Utc>) -> Result<Self> {
        let held_tools = reader.held_tools(now - REPLAY_WINDOW).await?.into_iter().collect();
        Ok(Self { since: now, tokens: Arc::default(), changed_by: Default::default(), held_tools })
    }

    /// Whether it is time to start afresh.
    pub fn is_old(&self, now: DateTime<Utc>) -> bool {
        self.since + LIFE <= now
    }

    /// Stops trusting the agent's tokens that were read before this version.
    pub fn forget_tokens(&mut self, agent: AgentId, version: i64) {
        self.changed_by.insert_mut(agent, version);
    }

    /// Notes that the agent has a held call to this tool.
    pub fn note_held(&mut self, agent: AgentId, tool: String) {
        let mut tools = self.held_tools.get(&agent).cloned().unwrap_or_default();
        tools.insert(tool);
        self.held_tools.insert_mut(agent, tools);
    }
}
