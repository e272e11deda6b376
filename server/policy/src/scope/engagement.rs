//! What a project changes at the door: which connectors an agent has there, and which are locked.

use std::sync::Arc;

use bawwab_model::{AgentId, Code, Connector, Name, ProjectId, Rule, Tool};

use crate::{
    Config, ConnectorState, Refusal,
    config::{AgentRules, Listing},
};

impl Config {
    /// Finds the connector that has the tool of this full name or wire name.
    pub fn owner_of(&self, name: &str) -> Option<&Arc<ConnectorState>> {
        self.listing(name).or(self.by_full_name(name)).map(|listing| &listing.owner)
    }

    /// Lists the connectors that would give the agent a tool if its engagement had a scope for
    /// them.
    pub fn locked(&self, agent: AgentId, project: Option<ProjectId>) -> Vec<&Connector> {
        self.serving_rules(agent, project)
            .map(|agent_rules| agent_rules.locked())
            .unwrap_or_default()
    }

    /// The agent's rules under its published manifest, in a project or outside any.
    pub(crate) fn serving_rules(
        &self,
        agent: AgentId,
        project: Option<ProjectId>,
    ) -> Option<AgentRules<'_>> {
        Some(self.published_rules(agent)?.within(agent, project))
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
    /// Narrows the rules to a project. One that has no engagement for the agent gives it nothing.
    pub(crate) fn within(self, agent: AgentId, project: Option<ProjectId>) -> Self {
        let config = self.config;
        let given = project.map(|project| match config.engagement(agent, project) {
            Some(engagement) => engagement.connectors.as_slice(),
            None => &[],
        });
        Self { given, ..self }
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
