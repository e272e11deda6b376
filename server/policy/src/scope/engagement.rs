//! What a project changes at the door: which connectors an agent has there, and which are locked.

use std::{borrow::Cow, sync::Arc};

use bawwab_model::{Code, Connector, Name, Principal, Rule, Tool};

use crate::{
    Config, ConnectorState, Member, Refusal,
    config::{AgentRules, Listing},
};

impl Config {
    /// Finds the connector that has the tool of this full name or wire name.
    pub fn owner_of(&self, name: &str) -> Option<&Arc<ConnectorState>> {
        self.listing(name).or(self.by_full_name(name)).map(|listing| &listing.owner)
    }

    /// Lists the connectors that would give the agent a tool if its engagement had a scope for
    /// them.
    pub fn locked(&self, principal: Principal) -> Vec<&Connector> {
        self.serving_rules(principal).map(|agent_rules| agent_rules.locked()).unwrap_or_default()
    }

    /// The rules under the agent's published manifest, in its project and for its person.
    pub(crate) fn serving_rules(&self, principal: Principal) -> Option<AgentRules<'_>> {
        let person = self.check_person(principal).ok()?;
        Some(self.published_rules(principal.agent_id)?.within(principal, person))
    }
}

impl Listing {
    /// Part of the `block` check: a tool with no scope argument could reach anywhere, so a reviewer
    /// must mark it `unscoped`.
    pub(crate) fn check_confined(&self, tool: &Tool) -> Result<(), Refusal> {
        match self.owner.connector.system.scope() {
            Some(scope) if !tool.unscoped && !scope.confines(&tool.definition.input_schema) => {
                Err(Refusal { code: Code::ToolBlocked, rule: Rule::NoScopeArgument })
            }
            _ => Ok(()),
        }
    }
}

impl<'a> AgentRules<'a> {
    /// Narrows the rules to a project and a person. A project that has no engagement for the agent
    /// gives it nothing.
    pub(crate) fn within(self, principal: Principal, person: Option<&'a Member>) -> Self {
        let engagement = |project| self.config.engagement(principal.agent_id, project);
        let given = principal.project_id.map(|project| match engagement(project) {
            Some(engagement) => engagement.connectors.as_slice(),
            None => &[],
        });
        Self { given, roles: person.map(|it| Cow::Borrowed(&it.roles)).or(self.roles), ..self }
    }

    /// The second half of the `grant` check. Returns the engagement's scope for the connector.
    pub(crate) fn engaged(&self, connector: &Connector) -> Result<&'a [Name], Refusal> {
        match self.given {
            None if connector.system.scope().is_some() => {
                Err(Refusal::not_granted(Rule::ProjectNeeded))
            }
            None => Ok(&[]),
            Some(given) => {
                let given = given.iter().find(|given| given.slug == connector.slug);
                given
                    .map(|given| given.scope.as_slice())
                    .ok_or_else(|| Refusal::not_granted(Rule::Engagement))
            }
        }
    }

    pub(crate) fn locked(&self) -> Vec<&'a Connector> {
        let scoped =
            self.candidates().into_iter().filter(|it| it.owner.connector.system.scope().is_some());
        let locked =
            scoped.filter(|it| self.permit(it).is_err_and(|it| it.code == Code::ScopeLocked));
        let mut locked: Vec<&Connector> = locked.map(|listing| &listing.owner.connector).collect();
        locked.dedup_by_key(|connector| connector.id);
        locked
    }
}
