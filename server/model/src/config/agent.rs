//! Agents, and their own settings.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    AgentId, CallsPerMinute, HoldSeconds, Manifest, ManifestChoice, ManifestVersion, Name, NodeId,
    UserId, present, words,
};

words!(
    #[derive(Default)]
    AgentStatus {
        #[default]
        Active,
        Paused
    }
);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Agent {
    pub id: AgentId,
    pub name: Name,
    pub status: AgentStatus,
    pub node_id: Option<NodeId>,
    pub supervisor_id: UserId,
    /// How long its request stays open for a held call, in place of the server's setting.
    pub hold_seconds: Option<HoldSeconds>,
    pub calls_per_minute: Option<CallsPerMinute>,
    /// Changes that serve nobody until they are published.
    pub draft: Option<ManifestVersion>,
    pub published: Option<ManifestVersion>,
    pub created_at: DateTime<Utc>,
}

impl Agent {
    /// With no draft, the published manifest is also the latest.
    pub fn manifest(&self, choice: ManifestChoice) -> Option<&ManifestVersion> {
        match choice {
            ManifestChoice::Draft => self.draft.as_ref().or(self.published.as_ref()),
            ManifestChoice::Published => self.published.as_ref(),
        }
    }

    /// Whether its draft or its published manifest allows, or has a rule for, tools of this slug.
    pub fn names_connector(&self, slug: &str) -> bool {
        self.draft.iter().chain(&self.published).any(|ManifestVersion { manifest, .. }| {
            let ruled = manifest.hitl.rules.iter().map(|rule| &rule.tool_pattern);
            manifest.tools.allow.iter().chain(ruled).any(|pattern| pattern.head() == Some(slug))
        })
    }
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewAgent {
    pub name: Name,
    #[serde(default)]
    pub status: AgentStatus,
    pub node_id: Option<NodeId>,
    /// Its creator if left out.
    pub supervisor_id: Option<UserId>,
    pub hold_seconds: Option<HoldSeconds>,
    pub calls_per_minute: Option<CallsPerMinute>,
    /// The first draft.
    pub manifest: Option<Manifest>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AgentPatch {
    pub name: Option<Name>,
    pub status: Option<AgentStatus>,
    #[serde(default, deserialize_with = "present")]
    pub node_id: Option<Option<NodeId>>,
    pub supervisor_id: Option<UserId>,
    #[serde(default, deserialize_with = "present")]
    pub hold_seconds: Option<Option<HoldSeconds>>,
    #[serde(default, deserialize_with = "present")]
    pub calls_per_minute: Option<Option<CallsPerMinute>>,
}
