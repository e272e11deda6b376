//! Adding up the calls that fare otherwise.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, VecDeque},
};

use bawwab_model::{AffectedAgent, AgentId, Differences, Ruling, SimulatedCall, Simulation};
use bawwab_policy::Config;

const EXAMPLES_OF_EACH: usize = 5;
const MOST_AGENTS: usize = 100;

#[derive(Default)]
pub(super) struct Tally {
    pub calls: u64,
    differences: Differences,
    agents: HashMap<AgentId, Differences>,
    /// Newest first.
    examples: BTreeMap<Ruling, VecDeque<SimulatedCall>>,
}

impl Tally {
    /// Counts a call that is newer than those before it.
    pub fn add(&mut self, call: SimulatedCall) {
        self.differences.count(call.kind());
        self.agents.entry(call.agent_id).or_default().count(call.kind());
        let examples = self.examples.entry(call.kind()).or_default();
        examples.truncate(EXAMPLES_OF_EACH - 1);
        examples.push_front(call);
    }

    /// Fills in a simulation's answer so far.
    pub fn report(&self, simulation: &Simulation, config: &Config) -> Simulation {
        let affected = |(id, differences): (&AgentId, &Differences)| {
            Some(AffectedAgent {
                id: *id,
                name: config.agent(*id)?.name.clone(),
                differences: *differences,
            })
        };
        let mut agents: Vec<AffectedAgent> = self.agents.iter().filter_map(affected).collect();
        agents.sort_by_key(|agent| (Reverse(agent.differences.total()), agent.id));
        agents.truncate(MOST_AGENTS);
        Simulation {
            calls: self.calls,
            total: simulation.total.max(self.calls),
            differences: self.differences,
            examples: self.examples.values().flatten().cloned().collect(),
            agents,
            ..simulation.clone()
        }
    }
}
