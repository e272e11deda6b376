//! A refusal, and the words that tell a model what to do about it.

use bawwab_model::{Code, Problem, Rule};

/// Why the door refuses a tool: the error code, and the rule that decided.
#[derive(Debug, Clone, PartialEq)]
pub struct Refusal {
    pub code: Code,
    pub rule: Rule,
}

impl Refusal {
    pub(crate) fn not_granted(rule: Rule) -> Self {
        Self { code: Code::NotGranted, rule }
    }

    /// Turns the refusal into a problem whose text tells a model what to do next.
    pub fn explain(self, tool: &str) -> Problem {
        let advice = match self.code {
            Code::ConnectorInactive => {
                "belongs to a system that is switched off. Tell the user that an admin must activate it."
            }
            Code::ToolHeld if self.rule == Rule::MissingArgument => {
                "has lost an argument that a rule names, and cannot be used until a person reviews it. Do not retry."
            }
            Code::ToolHeld => {
                "is new or has changed, and cannot be used until a person reviews it. Do not retry."
            }
            Code::ToolBlocked => {
                "is blocked by policy. Do not retry, and do not look for another way to do the same."
            }
            Code::NoConnection if self.rule == Rule::PersonalAccount => {
                "uses each person's own account, and this agent acts for no person. Do not retry."
            }
            Code::NoConnection => {
                "has no credential for this agent. Tell the user that an admin must connect it."
            }
            Code::ScopeLocked => {
                "is locked until a person says what you may work on there. They have been asked. Tell the user, and try again later."
            }
            _ => "is not one of this agent's tools. List the tools and use one of those.",
        };
        self.code.because(format!("`{tool}` {advice}")).by(self.rule)
    }

    /// Returns the problem for an agent that is over its calls per minute.
    pub fn rate_limited() -> Problem {
        let detail = "This agent is over its calls per minute. Wait a minute, then call again.";
        Code::RateLimited.because(detail).by(Rule::RateLimit).retry_after(60)
    }
}
