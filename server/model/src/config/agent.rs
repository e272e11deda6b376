//! Agents, and their own settings.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{
    AgentId, CallsPerMinute, HoldSeconds, Manifest, ManifestChoice, ManifestVersion, Name, NodeId,
    Pattern, Roles, UserId, present, words,
};

words!(
    /// Whether an agent may make calls. The tokens of a `paused` agent are answered with 401.
    #[derive(Default)]
    AgentStatus {
        #[default]
        Active,
        Paused
    }
);

/// A program that calls tools through Bawwab.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Agent {
    pub id: AgentId,
    pub name: Name,
    pub status: AgentStatus,
    /// Who may use it, each as themselves. `null` for a service agent, which acts for nobody.
    pub people: Option<People>,
    /// The org unit that it is in.
    pub node_id: Option<NodeId>,
    /// The user who may see its arguments and results, and cancel its held calls.
    pub supervisor_id: UserId,
    /// How long its request stays open for a held call. `null` uses the instance's
    /// `--hold-seconds`.
    pub hold_seconds: Option<HoldSeconds>,
    /// Its rate limit, counted for each person and on each instance separately. `null` means no limit.
    pub calls_per_minute: Option<CallsPerMinute>,
    /// Its edited manifest, which has no effect on calls until it is published.
    pub draft: Option<ManifestVersion>,
    pub published: Option<ManifestVersion>,
    pub created_at: DateTime<Utc>,
    /// Rises with each change. In `If-Match`, it has a request refused if there has been another.
    pub version: u32,
}

/// The people who may use an agent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct People {
    /// A person needs one of these. `member` is everyone.
    pub roles: Roles,
}

impl Agent {
    /// Says whether a person with these roles may use the agent.
    pub fn admits(&self, roles: &Roles) -> bool {
        self.people.as_ref().is_some_and(|people| people.roles.0.iter().any(|role| roles.has(role)))
    }

    /// Returns the draft or the published manifest. With no draft, `Draft` gives the published one.
    pub fn manifest(&self, choice: ManifestChoice) -> Option<&ManifestVersion> {
        match choice {
            ManifestChoice::Draft => self.draft.as_ref().or(self.published.as_ref()),
            ManifestChoice::Published => self.published.as_ref(),
        }
    }

    /// Lists the patterns of the draft and of the published manifest.
    pub fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.draft.iter().chain(&self.published).flat_map(|ManifestVersion { manifest, .. }| {
            let ruled = manifest.hitl.rules.iter().map(|rule| &rule.tool_pattern);
            manifest.tools.allow.iter().chain(ruled)
        })
    }
}

/// An agent without its manifests, for a list of names or a choice among them.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct AgentSummary {
    pub id: AgentId,
    pub name: Name,
    pub status: AgentStatus,
    pub for_people: bool,
    pub node_id: Option<NodeId>,
    pub supervisor_id: UserId,
    /// The version of its draft manifest, if it has one.
    pub draft: Option<u32>,
    /// The version of its published manifest, if it has one.
    pub published: Option<u32>,
}

impl From<&Agent> for AgentSummary {
    fn from(agent: &Agent) -> Self {
        Self {
            id: agent.id,
            name: agent.name.clone(),
            status: agent.status,
            for_people: agent.people.is_some(),
            node_id: agent.node_id,
            supervisor_id: agent.supervisor_id,
            draft: agent.draft.as_ref().map(|it| it.version),
            published: agent.published.as_ref().map(|it| it.version),
        }
    }
}

/// Which agents to summarise.
#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct AgentSummaryQuery {
    /// Lists only those that are in this org unit, or in one below it.
    pub under: Option<NodeId>,
}

/// A request to create an agent.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewAgent {
    pub name: Name,
    #[serde(default)]
    pub status: AgentStatus,
    /// Makes it an agent for people, who sign in to it from their own MCP clients.
    pub people: Option<People>,
    pub node_id: Option<NodeId>,
    /// The agent's supervisor: the caller if left out.
    pub supervisor_id: Option<UserId>,
    pub hold_seconds: Option<HoldSeconds>,
    pub calls_per_minute: Option<CallsPerMinute>,
    /// The agent's first draft manifest.
    pub manifest: Option<Manifest>,
}

/// Which agents to list.
#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct AgentFilter {
    /// Lists only those that are directly in this org unit.
    pub node_id: Option<NodeId>,
    /// Lists only those that are for people.
    #[serde(default)]
    pub for_people: bool,
}

/// Changes to an agent. A field that is left out stays as it is.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AgentPatch {
    pub name: Option<Name>,
    pub status: Option<AgentStatus>,
    /// Whoever no longer qualifies loses their clients, tokens and unstarted calls.
    #[serde(default, deserialize_with = "present")]
    pub people: Option<Option<People>>,
    #[serde(default, deserialize_with = "present")]
    pub node_id: Option<Option<NodeId>>,
    pub supervisor_id: Option<UserId>,
    #[serde(default, deserialize_with = "present")]
    pub hold_seconds: Option<Option<HoldSeconds>>,
    #[serde(default, deserialize_with = "present")]
    pub calls_per_minute: Option<Option<CallsPerMinute>>,
}
