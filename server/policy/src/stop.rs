//! Which calls a stop refuses. Stops are checked before any rule.

use bawwab_model::{AgentId, Code, Problem, Rule, Stop};

use crate::Config;

impl Config {
    /// Lists the stops in force on an agent's calls of a tool, by its full name or its wire name.
    pub fn stops_on(&self, agent: AgentId, tool: &str) -> impl Iterator<Item = &Stop> {
        self.stops.iter().filter(move |stop| {
            stop.covers(agent, self.owner_of(tool).map(|owner| owner.connector.id))
        })
    }

    /// Runs the `stop` check: refuses a call that any stop covers.
    pub fn check_not_stopped(&self, agent: AgentId, tool: &str) -> Result<(), Problem> {
        let Some(stop) = self.stops_on(agent, tool).next() else { return Ok(()) };
        let why = "An admin has stopped these calls, and nothing was sent. Tell the user, and do not look for another way.";
        Err(Code::Stopped.because(why).by(Rule::Stop { id: stop.id }))
    }
}
