//! The combined effect of an agent's manifest and the rules, tool by tool.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{Code, ConnectionId, GrantId, ManifestChoice, ProjectId, Rule, UserId};

/// The query parameters that choose the manifest and the project to evaluate.
#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct EffectiveConfigQuery {
    /// The manifest to evaluate. `draft` shows what publishing would give.
    #[serde(default)]
    #[param(inline)]
    pub version: ManifestChoice,
    /// The project to evaluate it in. Outside any project if left out.
    pub project_id: Option<ProjectId>,
    /// For an agent for people, the person to evaluate it for. If left out, no rule with a `role`
    /// applies.
    pub user_id: Option<UserId>,
    /// Answers only for the tool of this full name.
    pub tool: Option<String>,
    /// Leaves out the connectors that neither its manifest nor any of its allows could be about.
    #[serde(default)]
    pub related: bool,
}

/// What an agent can call, and why it cannot call the rest.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct EffectiveConfig {
    pub tools: Vec<GivenTool>,
    pub withheld: Vec<WithheldTool>,
}

/// A tool that an agent can call, with the rules that apply to it.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct GivenTool {
    pub name: String,
    /// The name under which MCP lists the tool. Empty for git's two tools, which only git calls.
    pub wire_name: String,
    /// The connection that its calls use. `null` for a builtin.
    pub connection_id: Option<ConnectionId>,
    pub requires_approval: bool,
    /// The grant that allows it. `null` for a builtin, which needs none.
    pub grant_id: Option<GrantId>,
    /// The rules that make its calls wait for approval.
    pub held_by: Vec<Rule>,
}

/// A tool that an agent cannot call, with the code and the rule that refuse it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct WithheldTool {
    pub name: String,
    pub code: Code,
    pub rule: Rule,
}
