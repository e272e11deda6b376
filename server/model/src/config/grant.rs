//! Grants: which tools an agent, an org unit or the whole tenant may call.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{
    Agent, AgentId, ConnectionId, GrantId, Name, NodeId, Pattern, Role, Slug, Warning, present,
    words,
};

words!(
    /// Whether a grant allows or denies the tools that it matches.
    Effect { Allow, Deny }
);
words!(
    /// The kind of system that a tool comes from.
    Source { Mcp, Database, A2a, Http, Builtin }
);

/// An admin's rule that allows or denies the tools that match a pattern. With neither `agent_id`
/// nor `node_id`, it applies to the whole tenant.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Grant {
    pub id: GrantId,
    pub agent_id: Option<AgentId>,
    pub node_id: Option<NodeId>,
    pub tool_pattern: Pattern,
    pub effect: Effect,
    /// Narrows the grant to tools from one kind of system.
    pub source: Option<Source>,
    /// Narrows the grant to the calls of people who have this role.
    pub role: Option<Role>,
    /// Pins the connection, and so the credential, that the allowed tools use.
    pub connection_id: Option<ConnectionId>,
    /// Whether this allow gives no tool that would be denied without it. Bawwab sets this by
    /// default on the allows that it writes for an admin.
    #[serde(default)]
    pub yields_to_denies: bool,
    pub created_at: DateTime<Utc>,
    /// Rises with each change. In `If-Match`, it has a request refused if there has been another.
    pub version: u32,
}

/// A grant, with the agents that get past it if it is a deny.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct GrantReport {
    #[serde(flatten)]
    pub grant: Grant,
    /// For a deny, the first 100 agents under it that still get one of its tools from another
    /// grant.
    pub escaped_by: Vec<NamedAgent>,
    /// When it last decided a call, a few seconds behind at most.
    pub last_used_at: Option<DateTime<Utc>>,
    pub warnings: Vec<Warning>,
}

/// An agent's id and name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct NamedAgent {
    pub id: AgentId,
    pub name: Name,
}

/// A request to create a grant on an agent, an org unit or the whole tenant.
#[derive(Debug, Clone, PartialEq, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewGrant {
    pub agent_id: Option<AgentId>,
    pub node_id: Option<NodeId>,
    pub tool_pattern: Pattern,
    pub effect: Effect,
    pub source: Option<Source>,
    /// Narrows the grant to the calls of people who have this role.
    pub role: Option<Role>,
    pub connection_id: Option<ConnectionId>,
    /// Makes an allow give way to any deny that would decide without it.
    #[serde(default)]
    pub yields_to_denies: bool,
}

/// A request to replace an allow with one for each of some of its tools.
#[derive(Debug, Clone, PartialEq, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Narrowing {
    /// The full names of from 1 to 100 tools that the allow matches.
    pub tools: Vec<Pattern>,
}

impl NewGrant {
    /// Builds the grant, with a new id. It clears `yields_to_denies` on a deny.
    pub fn made_at(self, created_at: DateTime<Utc>) -> Grant {
        let Self {
            agent_id,
            node_id,
            tool_pattern,
            effect,
            source,
            role,
            connection_id,
            yields_to_denies,
        } = self;
        let id = GrantId::generate();
        let yields_to_denies = yields_to_denies && effect == Effect::Allow;
        Grant {
            id,
            agent_id,
            node_id,
            tool_pattern,
            effect,
            source,
            role,
            connection_id,
            yields_to_denies,
            created_at,
            version: 1,
        }
    }
}

/// Changes to a grant. A field that is left out stays as it is.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct GrantPatch {
    pub tool_pattern: Option<Pattern>,
    pub effect: Option<Effect>,
    #[serde(default, deserialize_with = "present")]
    pub source: Option<Option<Source>>,
    #[serde(default, deserialize_with = "present")]
    pub role: Option<Option<Role>>,
    #[serde(default, deserialize_with = "present")]
    pub connection_id: Option<Option<ConnectionId>>,
    pub yields_to_denies: Option<bool>,
}

/// The query parameters that narrow a list of rules to those on one agent or org unit.
#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct SubjectFilter {
    pub agent_id: Option<AgentId>,
    pub node_id: Option<NodeId>,
}

/// The query parameters that narrow a list of grants.
#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct GrantFilter {
    pub agent_id: Option<AgentId>,
    pub node_id: Option<NodeId>,
    #[param(inline)]
    pub effect: Option<Effect>,
}

/// A request to add a whole connector to an agent's draft manifest, and to allow it on the agent.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct UseConnector {
    pub connector: Slug,
    /// Lets the new allow override inherited denies, including later ones. Otherwise it yields to
    /// them.
    #[serde(default)]
    pub override_denies: bool,
}

/// The result of giving an agent a whole connector.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ConnectorUsed {
    pub agent: Agent,
    /// The grants that were made on the agent.
    pub grants: Vec<Grant>,
    /// The denies on the agent's org units and tenant that name the connector or decide one of its
    /// tools.
    pub inherited_denies: Vec<Grant>,
    /// Whether `override_denies` was set, or the agent already had a grant that overrides one of
    /// the `inherited_denies`.
    pub denies_overridden: bool,
}

/// An agent that uses a connector.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AgentUse {
    pub agent_id: AgentId,
    pub name: Name,
    /// The tools that its published manifest lists and a grant allows, without the connector's
    /// slug.
    pub tools: Vec<String>,
    /// Those of them that are reviewed as `read`, and that a rule holds or blocks all the same.
    pub restricted: Vec<String>,
}
