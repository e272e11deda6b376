//! The stages that a call goes through. Each comes only from the one before.

use std::sync::Arc;

use bawwab_model::{
    AuthKind, ConnectionId, Decision, GitCall, GrantId, JsonObject, OpenRequirement, Requirement,
    Rule, Tool, ToolPolicy,
};
use chrono::DateTime;
use serde_json::{Value, json};

use crate::{
    ConnectorState, approval,
    config::{Listing, Reviewed},
    review::digest,
    scope::Scope,
};

/// A tool that the rules give an agent: the checks from `grant` to `scope` have passed.
#[derive(Debug, Clone)]
pub struct Permitted {
    pub(super) listing: Arc<Listing>,
    pub(super) reviewed: Arc<Reviewed>,
    pub(super) grant_id: GrantId,
    pub(super) connection_id: ConnectionId,
    pub(super) requirements: Vec<Requirement>,
    pub(super) scope: Option<Scope>,
    pub(super) is_personal: bool,
}

/// A call whose arguments, limits and rate have passed.
#[derive(Debug)]
pub struct Call {
    pub permitted: Permitted,
    pub arguments: JsonObject,
}

/// Whether a call that has passed every other check runs or waits for people.
#[derive(Debug)]
pub enum Gated {
    Run(Cleared),
    Hold(Held),
}

/// A call that may be sent once it is on the record.
#[derive(Debug)]
pub struct Cleared {
    pub(super) call: Call,
    pub(super) approved: bool,
    pub(super) git: Option<GitCall>,
}

/// A call that waits for people.
#[derive(Debug)]
pub struct Held(pub(super) Call);

impl Permitted {
    /// Returns the tool's name as `<slug>.<tool>`.
    pub fn full_name(&self) -> &str {
        &self.listing.full_name
    }

    /// Returns the tool as it was reviewed.
    pub fn tool(&self) -> &Tool {
        &self.reviewed.tool
    }

    /// Returns the connector that has the tool.
    pub fn owner(&self) -> &Arc<ConnectorState> {
        &self.listing.owner
    }

    /// Returns the id of the grant that allowed the tool.
    pub fn grant_id(&self) -> GrantId {
        self.grant_id
    }

    /// Returns the id of the connection that its calls use.
    pub fn connection_id(&self) -> ConnectionId {
        self.connection_id
    }

    /// Whether its calls are sent with the person's own account, in place of the connection's.
    pub fn is_personal(&self) -> bool {
        self.is_personal
    }

    /// Returns the approvals that a call must wait for. With none, it runs at once.
    pub fn requirements(&self) -> &[Requirement] {
        &self.requirements
    }

    /// Returns what the agent may work on, or `None` if the connector is not scoped.
    pub fn scope(&self) -> Option<&Scope> {
        self.scope.as_ref()
    }

    /// Returns a digest of where the call goes: the connection, the address and the tool's
    /// definition. An approval is valid only while this stays the same.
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
        // Calls that were held before there were personal accounts must keep their digests.
        for kind in system.as_object_mut().into_iter().flat_map(JsonObject::values_mut) {
            kind.as_object_mut().filter(|_| !self.is_personal).map(|it| it.shift_remove("account"));
        }
        digest(json!([self.connection_id, secret, secret_address, system, self.tool().fingerprint]))
    }
}

impl Gated {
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
    /// Returns the call that waits.
    pub fn call(&self) -> &Call {
        &self.0
    }
}

impl Cleared {
    /// Returns the call to send.
    pub fn call(&self) -> &Call {
        &self.call
    }

    /// Returns the git request, if the call is one.
    pub fn git(&self) -> Option<&GitCall> {
        self.git.as_ref()
    }

    /// Makes a call that no rule holds wait for one person, since it repeats an earlier one.
    pub fn hold_as_repeat(mut self) -> Held {
        self.call.permitted.requirements.push(crate::gate::one_person(Rule::Repeat));
        Held(self.call)
    }

    /// Whether the call is a read that nobody had to approve. Losing such a call's record to a
    /// power cut loses no change.
    pub fn is_plain_read(&self) -> bool {
        !self.approved
            && self.call.permitted.tool().policy == ToolPolicy::Read
            && self.call.permitted.tool().definition.only_reads()
    }
}
