//! The checks on a call's arguments, and the decision to run it or hold it.

use bawwab_model::{Code, JsonObject, Problem, Rule};
use serde_json::Value;

use super::{
    authorize::AuthorizedTool,
    stages::{Call, Cleared, Gated, Held, Permitted},
};
use crate::{Refusal, gate, sql::Guard};

impl AuthorizedTool {
    /// Runs the checks from `arguments` to `approval`.
    ///
    /// `within_rate` is asked last, so that a call which is refused anyway does not count.
    pub fn clear(
        self,
        arguments: JsonObject,
        within_rate: impl FnOnce() -> bool,
    ) -> Result<Gated, Problem> {
        let mut instance = Value::Object(arguments);
        self.reviewed.complete(&mut instance).map_err(|errors| {
            let problem = Problem::fields(Code::InvalidArguments, errors).by(Rule::InputSchema);
            Problem {
                detail: format!("{} Correct the arguments and call again.", problem.detail),
                ..problem
            }
        })?;
        let limited = self.reviewed.limits.iter().try_for_each(|it| it.check(&instance));
        let arguments = match instance {
            Value::Object(arguments) => arguments,
            _ => JsonObject::new(),
        };
        self.check_uri(&arguments)?;
        if let Some(scope) = &self.scope {
            scope.check(self.tool(), &arguments)?;
        }
        limited.map_err(|errors| {
            let problem = Problem::fields(Code::OutsideLimits, errors).by(Rule::Limits);
            Problem {
                detail: format!(
                    "{} A reviewer set this limit; do not work around it.",
                    problem.detail
                ),
                ..problem
            }
        })?;
        // Here, so that nobody is asked to approve what could never be sent.
        if let Some(database) = self.owner().connector.system.database() {
            let checked = Guard::of(database).call(&self.tool().definition.name, &arguments);
            checked.map_err(|why| {
                Code::InvalidArguments.because(why.to_string()).by(Rule::SqlGuard)
            })?;
        }
        self.admit_call(arguments, within_rate).map(Call::gated)
    }

    /// Runs the checks that follow those of the arguments, for a tool's call and for git's alike.
    pub(super) fn admit_call(
        self,
        arguments: JsonObject,
        within_rate: impl FnOnce() -> bool,
    ) -> Result<Call, Problem> {
        if !within_rate() {
            return Err(Refusal::rate_limited());
        }
        Ok(Call { permitted: self.0, arguments })
    }
}

impl Call {
    /// The `approval` check.
    pub(super) fn gated(mut self) -> Gated {
        let Permitted { requirements, reviewed, .. } = &mut self.permitted;
        gate::narrow(requirements, &reviewed.tool, &self.arguments);
        match self.permitted.requirements.is_empty() {
            true => Gated::Run(Cleared { call: self, approved: false, git: None }),
            false => Gated::Hold(Held(self)),
        }
    }
}
