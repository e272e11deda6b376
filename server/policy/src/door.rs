//! The door's checks, in order. A call is [`Permitted`], then [`Cleared`]; each stage has private
//! fields and comes only from the one before, so skipping a check does not compile.

mod git;
mod permit;

use std::sync::Arc;

use bawwab_model::{
    Agent, AuthKind, Code, ConnectionId, DEEPEST_JSON, Decision, FieldError, GitCall, GrantId,
    JsonObject, OpenRequirement, Problem, Requirement, Rule, Tool, ToolPolicy, nesting,
};
use chrono::DateTime;
use serde_json::{Value, json};

use crate::{
    ConnectorState, Refusal, approval,
    config::{Listing, Reviewed},
    review::digest,
    scope::Scope,
    sql::Guard,
};

/// A tool that an agent may call: checks 2 to 7 have passed.
#[derive(Debug, Clone)]
pub struct Permitted {
    listing: Arc<Listing>,
    reviewed: Arc<Reviewed>,
    grant_id: GrantId,
    connection_id: ConnectionId,
    requirements: Vec<Requirement>,
    scope: Option<Scope>,
}

/// A permitted call whose arguments and rate have passed: checks 8 to 10.
#[derive(Debug)]
pub struct Call {
    pub permitted: Permitted,
    pub arguments: JsonObject,
}

/// Check 11.
#[derive(Debug)]
pub enum Gated {
    Run(Cleared),
    Hold(Held),
}

/// A call that may be sent once it is on the record.
#[derive(Debug)]
pub struct Cleared {
    call: Call,
    approved: bool,
    git: Option<GitCall>,
}

/// A call that waits for people.
#[derive(Debug)]
pub struct Held(Call);

impl Permitted {
    pub fn full_name(&self) -> &str {
        &self.listing.full_name
    }

    pub fn tool(&self) -> &Tool {
        &self.reviewed.tool
    }

    pub fn owner(&self) -> &Arc<ConnectorState> {
        &self.listing.owner
    }

    pub fn grant_id(&self) -> GrantId {
        self.grant_id
    }

    pub fn connection_id(&self) -> ConnectionId {
        self.connection_id
    }

    pub fn requirements(&self) -> &[Requirement] {
        &self.requirements
    }

    /// `None` if the connector is not scoped.
    pub fn scope(&self) -> Option<&Scope> {
        self.scope.as_ref()
    }

    /// Stands for where the call goes: the connection, the address and the tool's definition.
    /// An approval holds only while this stays the same.
    pub fn destination(&self) -> String {
        let system = &self.owner().connector.system;
        let state = self.owner().connection(self.connection_id);
        let secret = state.map(|state| &state.connection.secret);
        let secret_address = state
            .filter(|_| system.auth_kind() == AuthKind::Url)
            .map(|state| state.credential_set_at);
        let mut system = json!(system);
        // No held call is a push, so this says nothing of where one goes.
        if let Some(Value::Object(git)) = system.pointer_mut("/mcp/git") {
            git.remove("force_branches");
        }
        digest(json!([self.connection_id, secret, secret_address, system, self.tool().fingerprint]))
    }

    /// `within_rate` is asked last, so that a call which is refused anyway does not count.
    pub fn clear(
        self,
        arguments: JsonObject,
        agent: &Agent,
        within_rate: impl FnOnce(&Agent) -> bool,
    ) -> Result<Gated, Problem> {
        let instance = Value::Object(arguments);
        let too_deep = || {
            vec![FieldError::invalid("arguments", format!("must nest at most {DEEPEST_JSON} deep"))]
        };
        let fits = match nesting(&instance) > DEEPEST_JSON {
            true => Err(too_deep()),
            false => self.reviewed.schema.check(&instance),
        };
        fits.map_err(|errors| {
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
        if !within_rate(agent) {
            return Err(Refusal::rate_limited());
        }

        let call = Call { permitted: self, arguments };
        Ok(match call.permitted.requirements.is_empty() {
            true => Gated::Run(Cleared { call, approved: false, git: None }),
            false => Gated::Hold(Held(call)),
        })
    }
}

impl Gated {
    pub fn call(&self) -> &Call {
        match self {
            Self::Run(Cleared { call, .. }) | Self::Hold(Held(call)) => call,
        }
    }

    /// Clears a call that people have decided on, or names the requirements that were added while
    /// it waited, if its decisions do not meet those too.
    pub fn approved(
        self,
        open: &[OpenRequirement],
        decisions: &[Decision],
    ) -> Result<Cleared, Vec<Requirement>> {
        let (Self::Run(Cleared { call, .. }) | Self::Hold(Held(call))) = self;
        let is_new = |asked: &&Requirement| open.iter().all(|open| open.requirement != **asked);
        let added: Vec<Requirement> =
            call.permitted.requirements.iter().filter(is_new).cloned().collect();
        let all = [open, &approval::open(&added, DateTime::UNIX_EPOCH)].concat();
        if approval::approvals_needed(&all, decisions) == 0 {
            Ok(Cleared { call, approved: true, git: None })
        } else {
            Err(added)
        }
    }
}

impl Held {
    pub fn call(&self) -> &Call {
        &self.0
    }
}

impl Cleared {
    pub fn call(&self) -> &Call {
        &self.call
    }

    pub fn git(&self) -> Option<&GitCall> {
        self.git.as_ref()
    }

    /// Makes a call that no rule holds wait for one person, since it repeats an earlier one.
    pub fn hold_as_repeat(mut self) -> Held {
        self.call.permitted.requirements.push(crate::gate::one_person(Rule::Repeat));
        Held(self.call)
    }

    /// A read that nobody had to approve. Losing its record to a power cut loses no change.
    pub fn is_plain_read(&self) -> bool {
        !self.approved
            && self.call.permitted.tool().policy == ToolPolicy::Read
            && self.call.permitted.tool().definition.only_reads()
    }
}
