//! The Playground: an admin's call as an agent, and what each of the door's checks made of it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{JsonObject, ManifestChoice, Problem, ProjectId, Rule, RunId, ToolResult, words};

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TrialCall {
    /// `<slug>.<tool>`, or the tool's wire name.
    pub tool: String,
    #[serde(default)]
    #[schema(value_type = Object)]
    pub arguments: JsonObject,
    /// Shown to the approver if the call is held.
    pub reason: Option<String>,
    /// Outside any project if left out.
    pub project_id: Option<ProjectId>,
    /// With `draft`, nothing is run, recorded or counted.
    #[serde(default)]
    pub version: ManifestChoice,
}

words!(
    /// The door's checks, in their order.
    DoorCheck { Agent, Stop, Grant, Connector, Review, Block, Connection, Scope, Arguments, Limits, Rate, Approval }
);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CheckVerdict {
    pub check: DoorCheck,
    pub passed: bool,
    /// What refused or holds the call. For a `grant` that passed, the grant that allows it.
    pub rules: Vec<Rule>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Trial {
    /// Up to the first that fails. A builtin meets only some of the checks, and `stop` is
    /// there only when it fails.
    pub verdicts: Vec<CheckVerdict>,
    pub result: Option<ToolResult>,
    /// What the agent is told in place of a result. For a draft, the refusal that it would meet.
    pub problem: Option<Problem>,
    /// `null` for a draft and for a paused agent, since no call was made.
    pub run_id: Option<RunId>,
}
