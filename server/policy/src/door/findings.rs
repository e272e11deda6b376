//! What each check made of one call, as the Playground shows it.

use bawwab_model::{CheckVerdict, Code, DoorCheck, Problem, Rule};
use strum::IntoEnumIterator;

use super::stages::Gated;

/// The rules that took part in a call's checks, noted while those run.
#[derive(Debug, Default)]
pub struct Findings {
    pub(super) is_builtin: bool,
    pub(super) grant: Option<Rule>,
    held_by: Vec<Rule>,
}

impl Findings {
    /// Notes the rules that hold a call which has passed every other check.
    pub fn note(&mut self, gated: &Gated) {
        self.held_by =
            gated.call().permitted.requirements().iter().map(|it| it.rule.clone()).collect();
    }

    /// Lists the checks that the call went through, up to the one that gave `refusal`.
    pub fn verdicts(&self, refusal: Option<&Problem>) -> Vec<CheckVerdict> {
        use DoorCheck::{Agent, Approval, Arguments, Grant, Rate, Stop};
        let failed = refusal.and_then(|it| check_behind(it.code));
        let applies = |check: &DoorCheck| match check {
            Stop => failed == Some(Stop),
            _ => !self.is_builtin || matches!(check, Agent | Grant | Arguments | Rate),
        };
        let mut verdicts = Vec::new();
        for check in DoorCheck::iter().filter(applies) {
            if failed == Some(check) {
                let rules =
                    refusal.and_then(|it| it.rule.as_deref()).cloned().into_iter().collect();
                verdicts.push(CheckVerdict { check, passed: false, rules });
                break;
            }
            let (passed, rules) = match check {
                Grant => (true, self.grant.iter().cloned().collect()),
                Approval => (self.held_by.is_empty(), self.held_by.clone()),
                _ => (true, Vec::new()),
            };
            verdicts.push(CheckVerdict { check, passed, rules });
        }
        verdicts
    }
}

/// Names the check that refuses with this code, if any does.
pub fn check_behind(code: Code) -> Option<DoorCheck> {
    Some(match code {
        Code::Unauthenticated => DoorCheck::Agent,
        Code::Stopped => DoorCheck::Stop,
        Code::NotGranted => DoorCheck::Grant,
        Code::ConnectorInactive => DoorCheck::Connector,
        // Before a call is sent, an upstream error means that drift could not be ruled out.
        Code::ToolHeld | Code::UpstreamError => DoorCheck::Review,
        Code::ToolBlocked => DoorCheck::Block,
        Code::NoConnection | Code::AccountNeeded => DoorCheck::Connection,
        Code::ScopeLocked => DoorCheck::Scope,
        Code::InvalidArguments => DoorCheck::Arguments,
        Code::OutOfScope | Code::OutsideLimits => DoorCheck::Limits,
        Code::RateLimited => DoorCheck::Rate,
        _ => return None,
    })
}
