//! Grants: which tools an agent, an org node or the whole tenant may call.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{Agent, AgentId, ConnectionId, GrantId, Name, NodeId, Pattern, Slug, present, words};

words!(Effect { Allow, Deny });
words!(
    /// The kind of system that a tool comes from.
    Source { Mcp, Database, A2a, Http, Builtin }
);

/// With neither `agent_id` nor `node_id`, it is tenant-wide.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Grant {
    pub id: GrantId,
    pub agent_id: Option<AgentId>,
    pub node_id: Option<NodeId>,
    pub tool_pattern: Pattern,
    pub effect: Effect,
    pub source: Option<Source>,
    /// Pins the credential that the allowed tools use.
    pub connection_id: Option<ConnectionId>,
    /// Bawwab wrote this allow for an admin. It gives no tool that would be denied without it.
    #[serde(default)]
    pub yields_to_denies: bool,
    pub created_at: DateTime<Utc>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct GrantReport {
    #[serde(flatten)]
    pub grant: Grant,
    /// For a deny, the first 100 agents under it to which another grant still gives one of its tools.
    pub escaped_by: Vec<NamedAgent>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct NamedAgent {
    pub id: AgentId,
    pub name: Name,
}

#[derive(Debug, Clone, PartialEq, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewGrant {
    pub agent_id: Option<AgentId>,
    pub node_id: Option<NodeId>,
    pub tool_pattern: Pattern,
    pub effect: Effect,
    pub source: Option<Source>,
    pub connection_id: Option<ConnectionId>,
    /// Makes an allow give way to any deny that would decide without it.
    #[serde(default)]
    pub yields_to_denies: bool,
}

impl NewGrant {
    pub fn made_at(self, created_at: DateTime<Utc>) -> Grant {
        let Self {
            agent_id,
            node_id,
            tool_pattern,
            effect,
            source,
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
            connection_id,
            yields_to_denies,
            created_at,
        }
    }
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct GrantPatch {
    pub tool_pattern: Option<Pattern>,
    pub effect: Option<Effect>,
    #[serde(default, deserialize_with = "present")]
    pub source: Option<Option<Source>>,
    #[serde(default, deserialize_with = "present")]
    pub connection_id: Option<Option<ConnectionId>>,
    pub yields_to_denies: Option<bool>,
}

/// Narrows a list of rules to those on one agent or org node.
#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct SubjectFilter {
    pub agent_id: Option<AgentId>,
    pub node_id: Option<NodeId>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct UseConnector {
    pub connector: Slug,
    /// Lets the new allow beat inherited denies, earlier and later. It otherwise yields to them.
    #[serde(default)]
    pub override_denies: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ConnectorUsed {
    pub agent: Agent,
    /// The grants that were made on the agent.
    pub grants: Vec<Grant>,
    /// The denies on its org nodes and the tenant that name the connector or decide one of its tools.
    pub inherited_denies: Vec<Grant>,
    /// Whether that was asked for, or a grant that the agent had already beats one of them.
    pub denies_overridden: bool,
}

/// An agent that uses a connector.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AgentUse {
    pub agent_id: AgentId,
    pub name: Name,
    /// Those that its published manifest lists and a grant allows, without the connector's slug.
    pub tools: Vec<String>,
}
