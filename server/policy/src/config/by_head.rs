//! An index of agents by the connectors that they may have to do with.

use std::collections::{BTreeSet, HashSet};

use bawwab_model::{AgentId, Pattern};
use rpds::HashTrieMapSync;

use super::AgentState;

/// For each head of a pattern, the agents whose own rules, manifests or projects have it. `None` has
/// those with a grant that could be about any connector, by its pattern or by its pin.
#[derive(Debug, Clone, Default)]
pub(super) struct AgentsByHead(HashTrieMapSync<Option<String>, BTreeSet<AgentId>>);

impl AgentsByHead {
    /// Follows an agent's creation, change or removal.
    pub fn update(&mut self, id: AgentId, was: Option<&AgentState>, is: Option<&AgentState>) {
        let [was, is] = [was, is].map(|state| state.map(heads_of).unwrap_or_default());
        for lost in was.difference(&is).map(|head| head.map(str::to_owned)) {
            let Some(ids) = self.0.get_mut(&lost) else { continue };
            ids.remove(&id);
            if ids.is_empty() {
                self.0.remove_mut(&lost);
            }
        }
        for gained in is.difference(&was).map(|head| head.map(str::to_owned)) {
            match self.0.get_mut(&gained) {
                Some(ids) => ids.extend([id]),
                None => self.0.insert_mut(gained, BTreeSet::from([id])),
            }
        }
    }

    /// Lists the agents that have a head which fits.
    pub fn find(&self, fits: impl Fn(Option<&str>) -> bool) -> BTreeSet<&AgentId> {
        self.0.iter().filter(|(head, _)| fits(head.as_deref())).flat_map(|(_, ids)| ids).collect()
    }
}

fn heads_of(state: &AgentState) -> HashSet<Option<&str>> {
    let grants = state.rules.grants.iter();
    let pins = grants.clone().filter_map(|it| it.connection_id).map(|_| None);
    let held = state.rules.policies.iter().map(|it| &it.tool_pattern);
    let named = held.chain(state.agent.patterns()).filter_map(Pattern::head);
    let given = state.engagements.values().flat_map(|it| &it.connectors).map(|it| &*it.slug);
    let granted = grants.map(|it| it.tool_pattern.head());
    granted.chain(pins).chain(named.chain(given).map(Some)).collect()
}
