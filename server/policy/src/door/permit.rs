//! The checks from `grant` to `scope`: whether the rules give an agent a tool at all.

use std::sync::Arc;

use bawwab_model::{
    Builtin, Code, Connector, ConnectorStatus, FieldError, JsonObject, Principal, Problem, Rule,
    ScopeDiscovery, ToolDefinition, ToolPolicy,
};
use serde_json::Value;

use super::{
    git,
    stages::{Call, Cleared, Permitted},
};
use crate::{
    Config, Redactor, Refusal,
    config::{AgentRules, Listing, Reviewed},
    scope::Scope,
};

impl Config {
    /// Finds a tool that the rules give the agent, by its full name or its wire name. That is
    /// enough to list it. To call it, ask [`Self::authorize`].
    pub fn permit(&self, principal: Principal, name: &str) -> Result<Permitted, Refusal> {
        match (self.serving_rules(principal), self.listing(name)) {
            (Some(agent_rules), Some(listing)) => agent_rules.permit(listing),
            (None, _) => Err(Refusal::not_granted(Rule::Manifest)),
            (_, None) => Err(Refusal::not_granted(Rule::DefaultDeny)),
        }
    }

    /// Clears the call that lists a connector's scopes for whoever answers the agent's question. It
    /// is a reviewed read with the reviewed arguments, through the connection that the agent would
    /// use, and never with a person's account.
    pub fn discovery(
        &self,
        principal: Principal,
        connector: &Connector,
    ) -> Result<Cleared, Problem> {
        let why = "The discovery tool must be reviewed as `read`, and have a connection to use.";
        let call =
            self.discovery_call(principal, connector).ok_or_else(|| Code::ToolHeld.because(why))?;
        self.check_not_stopped(principal, call.permitted.full_name())?;
        Ok(Cleared { call, approved: false, git: None })
    }

    fn discovery_call(&self, principal: Principal, connector: &Connector) -> Option<Call> {
        let ScopeDiscovery { tool, arguments, .. } =
            connector.system.scope()?.discovery.as_ref()?;
        let listing = self.listing(&format!("{}.{tool}", connector.slug))?;
        let reviewed = listing.reviewed()?;
        let may_run = connector.status == ConnectorStatus::Active
            && reviewed.tool.policy == ToolPolicy::Read
            && reviewed.tool.held.is_none();
        let agent_rules = self
            .published_rules(principal.agent_id)?
            .within(principal, principal.user_id.and_then(|id| self.member(id)));
        let mut own = self.listings_of(connector.id);
        let grant = own.find_map(|it| agent_rules.allowing_grant(it.named()).ok())?;
        let permitted = Permitted {
            listing: listing.clone(),
            reviewed: reviewed.clone(),
            grant_id: grant.id,
            connection_id: agent_rules
                .connection(&listing.owner, grant.connection_id)
                .ok()?
                .connection
                .id,
            requirements: Vec::new(),
            scope: None,
            is_personal: false,
        };
        may_run.then(|| Call { permitted, arguments: arguments.clone() })
    }

    /// Returns the full name of the tool that `name` stands for, and a redactor for its calls. A
    /// drifted or unreviewed tool has no redactor, since its secrets may have other names by now.
    pub fn describe(&self, name: &str) -> Option<(&str, Option<Redactor>)> {
        let listing = self.listing(name)?;
        let redactor = listing.check_reviewed().ok().map(|reviewed| Redactor::new(&reviewed.tool));
        Some((&listing.full_name, redactor))
    }

    /// Whether any tool has this full name, even one of git's or a builtin.
    pub fn has_tool(&self, name: &str) -> bool {
        self.by_full_name(name).is_some() || Builtin::is_named(name)
    }

    /// Whether a tool is reviewed and not blocked, so that a grant would let it be called.
    pub fn is_grantable(&self, name: &str) -> bool {
        let reviewed = self.listing(name).and_then(|it| it.check_reviewed().ok());
        reviewed.is_some_and(|it| it.tool.policy != ToolPolicy::Block)
    }

    /// Returns a tool's definition, if it is reviewed and has not drifted.
    pub fn reviewed_definition(&self, name: &str) -> Option<&ToolDefinition> {
        Some(&self.listing(name)?.check_reviewed().ok()?.tool.definition)
    }

    /// Refuses arguments that an approver suggests if they do not fit the tool, and otherwise
    /// returns them redacted.
    pub fn check_suggestion(&self, name: &str, arguments: &JsonObject) -> Result<Value, Problem> {
        let gone =
            || FieldError::invalid("arguments", "cannot be suggested, since the tool is gone");
        let reviewed = self.listing(name).and_then(|it| it.reviewed()).ok_or_else(gone)?;
        let fits = reviewed.check(&Value::Object(arguments.clone()));
        fits.map_err(|errors| Problem::fields(Code::InvalidInput, errors))?;
        Ok(Redactor::new(&reviewed.tool).arguments(arguments))
    }

    /// How the tool was redacted when it was last reviewed.
    pub(crate) fn redactor_of(&self, name: &str) -> Option<Redactor> {
        Some(Redactor::new(&self.listing(name)?.reviewed()?.tool))
    }
}

impl Listing {
    /// The `review` check: a person has adopted the tool, and its server has not changed it since.
    pub(crate) fn check_reviewed(&self) -> Result<&Arc<Reviewed>, Refusal> {
        let withheld = |rule: Rule| Refusal { code: Code::ToolHeld, rule };
        let reviewed = self.reviewed().ok_or(withheld(Rule::NotReviewed))?;
        match reviewed.tool.held {
            Some(_) => Err(withheld(Rule::Drift)),
            None if reviewed.lacks_an_argument => Err(withheld(Rule::MissingArgument)),
            None => Ok(reviewed),
        }
    }
}

impl AgentRules<'_> {
    pub(crate) fn permit(&self, listing: &Arc<Listing>) -> Result<Permitted, Refusal> {
        let grant = self.allowing_grant(listing.named())?;
        let connector = &listing.owner.connector;
        let values = self.engaged(connector)?;

        let status = connector.status;
        if status != ConnectorStatus::Active {
            let rule = Rule::ConnectorStatus { status };
            return Err(Refusal { code: Code::ConnectorInactive, rule });
        }

        let reviewed = listing.check_reviewed()?;

        let asked = self.gate(listing.named(), reviewed.tool.policy)?;
        let requirements = if listing.is_git { git::without_waiting(asked)? } else { asked };
        listing.check_confined(&reviewed.tool)?;

        let connection = self.connection(&listing.owner, grant.connection_id)?;
        let is_personal = connector.system.is_personal();
        if is_personal && self.roles.is_none() {
            return Err(Refusal { code: Code::NoConnection, rule: Rule::PersonalAccount });
        } else if listing.is_git && !connection.serves_git && !is_personal {
            let rule = Rule::Connection { connection_id: Some(connection.connection.id) };
            return Err(Refusal { code: Code::NoConnection, rule });
        }
        if listing.unseen_by.contains(&connection.connection.id) {
            return Err(Refusal { code: Code::ToolHeld, rule: Rule::Drift });
        }

        let scope = Scope::new(&connector.system, values);
        if scope.is_some() && values.is_empty() {
            return Err(Refusal { code: Code::ScopeLocked, rule: Rule::ScopeLocked });
        }

        Ok(Permitted {
            listing: listing.clone(),
            reviewed: reviewed.clone(),
            grant_id: grant.id,
            connection_id: connection.connection.id,
            requirements,
            scope,
            is_personal,
        })
    }
}
