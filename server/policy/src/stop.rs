//! Which calls a stop refuses. Stops are checked before any rule.

use bawwab_model::{Code, Principal, Problem, Rule, Stop};

use crate::Config;

impl Config {
    /// Lists the stops in force on a principal's calls of a tool, by its full name or its wire name.
    pub fn stops_on(&self, principal: Principal, tool: &str) -> impl Iterator<Item = &Stop> {
        self.stops.iter().filter(move |stop| {
            stop.covers(principal, self.owner_of(tool).map(|owner| owner.connector.id))
        })
    }

    /// Runs the `stop` check: refuses a call that any stop covers.
    pub fn check_not_stopped(&self, principal: Principal, tool: &str) -> Result<(), Problem> {
        let Some(stop) = self.stops_on(principal, tool).next() else { return Ok(()) };
        let why = "An admin has stopped these calls, and nothing was sent. Tell the user, and do not look for another way.";
        Err(Code::Stopped.because(why).by(Rule::Stop { id: stop.id }))
    }

    /// Refuses a call that has passed its checks, if it has since been stopped or lost its person.
    pub fn check_may_proceed(&self, principal: Principal, tool: &str) -> Result<(), Problem> {
        self.check_person(principal)?;
        self.check_not_stopped(principal, tool)
    }
}
