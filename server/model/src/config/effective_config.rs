//! What an agent's manifest and the rules come to, tool by tool.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{Code, ConnectionId, GrantId, ManifestChoice, ProjectId, Rule};

#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct EffectiveConfigQuery {
    /// `draft` shows what publishing would give.
    #[serde(default)]
    #[param(inline)]
    pub version: ManifestChoice,
    /// Outside any project if left out.
    pub project_id: Option<ProjectId>,
}

/// What an agent can call, and why it cannot call the rest.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct EffectiveConfig {
    pub tools: Vec<GivenTool>,
    pub withheld: Vec<WithheldTool>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct GivenTool {
    pub name: String,
    /// Empty for git's two tools, which only git calls.
    pub wire_name: String,
    /// `null` for a builtin.
    pub connection_id: Option<ConnectionId>,
    pub requires_approval: bool,
    /// `null` for a builtin, which needs none.
    pub grant_id: Option<GrantId>,
    /// The rules that make it wait.
    pub held_by: Vec<Rule>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct WithheldTool {
    pub name: String,
    pub code: Code,
    pub rule: Rule,
}
