//! The door's checks one by one, for the Playground.

use bawwab_model::{
    Agent, AgentStatus, Builtin, CheckVerdict, Code, DoorCheck, JsonObject, Manifest, Problem,
    Rule, TrialCall,
};
use serde_json::Value;
use strum::IntoEnumIterator;

use crate::{Config, Refusal, Schema, builtin, config::Seat, grant::rule_of};

/// What the checks made of one call.
#[derive(Debug, Default)]
pub struct Findings {
    is_builtin: bool,
    grant: Option<Rule>,
    held_by: Vec<Rule>,
    pub refusal: Option<Problem>,
}

impl Config {
    /// Every check but the rate limit, since asking that counts the call.
    pub fn rehearse(&self, agent: &Agent, call: &TrialCall) -> Findings {
        let empty = Manifest::default();
        let manifest = agent.manifest(call.version).map_or(&empty, |version| &version.manifest);
        let seat = self.seat(agent.id, manifest).filter(|_| agent.status == AgentStatus::Active);
        let seat = seat.map(|seat| seat.within(agent.id, call.project_id));
        let mut findings = Findings::default();
        let checked = match seat {
            Some(seat) => findings.check(&seat, agent, call),
            None => Err(Code::Unauthenticated.because("This agent is paused.")),
        };
        Findings { refusal: checked.err(), ..findings }
    }
}

impl Findings {
    /// Up to the first check that fails.
    pub fn verdicts(&self) -> Vec<CheckVerdict> {
        use DoorCheck::{Arguments, Grant, Rate};
        let applies = |check: &DoorCheck| match check {
            DoorCheck::Stop => self.refusal.as_ref().is_some_and(|it| it.code == Code::Stopped),
            _ => !self.is_builtin || matches!(check, DoorCheck::Agent | Grant | Arguments | Rate),
        };
        let mut verdicts = Vec::new();
        for check in DoorCheck::iter().filter(applies) {
            if let Some(refusal) = &self.refusal
                && check_behind(refusal.code) == Some(check)
            {
                let rules = refusal.rule.as_deref().cloned().into_iter().collect();
                verdicts.push(CheckVerdict { check, passed: false, rules });
                break;
            }
            let (passed, rules) = match check {
                Grant => (true, self.grant.iter().cloned().collect()),
                DoorCheck::Approval => (self.held_by.is_empty(), self.held_by.clone()),
                _ => (true, Vec::new()),
            };
            verdicts.push(CheckVerdict { check, passed, rules });
        }
        verdicts
    }

    fn check(&mut self, seat: &Seat<'_>, agent: &Agent, call: &TrialCall) -> Result<(), Problem> {
        let explain = |refusal: Refusal| refusal.explain(&format!("{:.300}", call.tool));
        if builtin::is_named(builtin::APPROVAL_WAIT, &call.tool) {
            self.is_builtin = true;
            return Ok(());
        }
        seat.config.check_not_stopped(agent.id, &call.tool)?;
        if builtin::is_named(builtin::SCOPE_REQUEST, &call.tool) {
            self.is_builtin = true;
            let unoffered = Refusal::not_granted(Rule::DefaultDeny);
            return if seat.locked().is_empty() { Err(explain(unoffered)) } else { Ok(()) };
        } else if let Some(tool) = builtin::named(&call.tool) {
            self.is_builtin = true;
            seat.permit_builtin(tool).map_err(explain)?;
            return check_builtin_arguments(tool, &call.arguments);
        }

        let unknown = Refusal::not_granted(Rule::DefaultDeny);
        let listing = seat.config.listing(&call.tool).ok_or(unknown).map_err(explain)?;
        let deciding = seat.deciding_grant(listing.named());
        self.grant = deciding.map(|(level, grant)| rule_of(level, grant));
        let permitted = seat.permit(listing).map_err(explain)?;
        self.held_by = permitted.requirements().iter().map(|asked| asked.rule.clone()).collect();

        let mut arguments = call.arguments.clone();
        permitted.take_asides(&mut arguments);
        permitted.clear(arguments, agent, |_| true).map(drop)
    }
}

/// The check that refuses with this code, if any does.
pub fn check_behind(code: Code) -> Option<DoorCheck> {
    Some(match code {
        Code::Unauthenticated => DoorCheck::Agent,
        Code::Stopped => DoorCheck::Stop,
        Code::NotGranted => DoorCheck::Grant,
        Code::ConnectorInactive => DoorCheck::Connector,
        // Before a call is sent, an upstream error means that drift could not be ruled out.
        Code::ToolHeld | Code::UpstreamError => DoorCheck::Review,
        Code::ToolBlocked => DoorCheck::Block,
        Code::NoConnection => DoorCheck::Connection,
        Code::ScopeLocked => DoorCheck::Scope,
        Code::InvalidArguments => DoorCheck::Arguments,
        Code::OutOfScope | Code::OutsideLimits => DoorCheck::Limits,
        Code::RateLimited => DoorCheck::Rate,
        _ => return None,
    })
}

fn check_builtin_arguments(tool: Builtin, arguments: &JsonObject) -> Result<(), Problem> {
    let schema = Schema::compile(&builtin::offer(tool).definition.input_schema);
    let schema = schema.map_err(|error| Code::Internal.because(error))?;
    let checked = schema.check(&Value::Object(arguments.clone()));
    checked.map_err(|errors| Problem::fields(Code::InvalidArguments, errors))
}
