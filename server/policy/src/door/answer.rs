//! The checks on a server's questions, and on a person's answers to them.

use bawwab_model::{Code, Elicitation, JsonObject, Principal, Problem, declares};

use super::{
    authorize::{Authorized, Request},
    stages::{Call, Gated},
};
use crate::Config;

/// Refuses a question whose answer could change what an approver agreed to. A server may ask
/// about an approved call only for a yes or a no, or for a page to be opened.
pub fn check_question(is_approved: bool, question: &Elicitation) -> Result<(), Problem> {
    match is_approved && !question.only_confirms() {
        true => Err(Code::Forbidden.because(
            "an answer could change what was approved. Give it all that it needs as arguments",
        )),
        false => Ok(()),
    }
}

impl Config {
    /// Refuses an answer if its call may no longer be made. A field with an argument's name must
    /// also pass that argument's limits, scope and conditions, so that leaving an argument out and
    /// giving it when asked gains nothing.
    pub fn check_answer(
        &self,
        principal: Principal,
        call: &Call,
        content: &JsonObject,
    ) -> Result<(), Problem> {
        let request = Request::new(principal, call.permitted.full_name());
        let Authorized::Tool(tool) = self.authorize(request, None)? else { return Ok(()) };
        let mut arguments = call.arguments.clone();
        let schema = &tool.tool().definition.input_schema;
        let scoped = tool.owner().connector.system.scope().map(|it| it.arguments.as_slice());
        let names_scope =
            |name: &str| scoped.into_iter().flatten().any(|it| it.keys().any(|key| key == name));
        let given = content.iter().filter(|(name, _)| declares(schema, name) || names_scope(name));
        arguments.extend(given.map(|(name, value)| (name.clone(), value.clone())));
        if tool.is_unbound() || arguments == call.arguments {
            return Ok(());
        }
        match tool.clear(arguments, || true)? {
            Gated::Run(_) => Ok(()),
            Gated::Hold(_) => Err(Code::OutsideLimits
                .because("With this answer the call needs approval. Give it as an argument.")),
        }
    }
}
