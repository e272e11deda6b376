//! The stages that a call goes through. Each comes only from the one before.

use std::sync::Arc;

use bawwab_model::{
    ConnectionId, Decision, GitCall, GrantId, JsonObject, OpenRequirement, Requirement, Rule, Tool,
    ToolPolicy,
};
use chrono::DateTime;

use crate::{
    ConnectorState, approval,
    config::{Listing, Reviewed},
    gate,
    pattern::Named,
    schema::clients_can_compile,
    scope::Scope,
    search,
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
#[derive(Debug, Clone)]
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

    pub(crate) fn named(&self) -> Named<'_> {
        self.listing.named()
    }

    /// Returns the terms by which a search finds it.
    pub(crate) fn search_terms(&self) -> &search::ToolTerms {
        let slug = &self.owner().connector.slug;
        self.reviewed
            .search_terms
            .get_or_init(|| search::ToolTerms::of(slug, &self.tool().definition))
    }

    pub(crate) fn aliases(&self) -> &crate::aliases::Aliases {
        &self.reviewed.aliases
    }

    /// Whether agents are shown the tool's output schema, if it has one.
    pub(crate) fn lists_output_schema(&self) -> bool {
        let schema = self.tool().definition.output_schema.as_ref();
        *self.reviewed.lists_output_schema.get_or_init(|| schema.is_some_and(clients_can_compile))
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

    /// Returns the approvals that its calls may wait for. Once a call's arguments have been
    /// checked, these are the ones that it does wait for.
    pub fn requirements(&self) -> &[Requirement] {
        &self.requirements
    }

    /// Whether no limit, scope or approval depends on a call's arguments.
    pub(crate) fn is_unbound(&self) -> bool {
        self.reviewed.limits.is_empty() && self.scope.is_none() && self.requirements.is_empty()
    }

    /// Whether its calls wait whatever their arguments are.
    pub fn always_waits(&self) -> bool {
        self.requirements.iter().any(|it| gate::conditions_of(it).is_empty())
    }

    /// Returns what the agent may work on, or `None` if the connector is not scoped.
    pub fn scope(&self) -> Option<&Scope> {
        self.scope.as_ref()
    }

    /// Returns a digest of where the call goes: the connection, the address and the tool's
    /// definition. An approval is valid only while this stays the same.
    pub fn destination(&self) -> String {
        self.owner().destination(self.connection_id, self.tool())
    }
}

impl Gated {
    /// Returns the call, whether it runs or waits.
    pub fn call(&self) -> &Call {
        let (Self::Run(Cleared { call, .. }) | Self::Hold(Held(call))) = self;
        call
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
    /// Returns the call that waits.
    pub fn call(&self) -> &Call {
        &self.0
    }

    /// Returns the first of the rules that hold it.
    pub fn rule(&self) -> Option<&Rule> {
        self.0.permitted.requirements.first().map(|it| &it.rule)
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
        self.call.permitted.requirements.push(gate::one_person(Rule::Repeat));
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
