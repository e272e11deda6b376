//! The Playground, where a person calls a tool as an agent and sees the result of each check.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    JsonObject, ManifestChoice, Problem, ProjectId, Rule, RunId, Slug, ToolResult, UserId, words,
};

/// A call to make as an agent in the Playground.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TrialCall {
    /// The tool's full name, `<slug>.<tool>`, or its wire name.
    pub tool: String,
    #[serde(default)]
    #[schema(value_type = Object)]
    pub arguments: JsonObject,
    /// Why the call is needed. Approvers see it if the call is held.
    pub reason: Option<String>,
    /// The project to make the call in. Outside any project if left out.
    pub project_id: Option<ProjectId>,
    /// For an agent for people, the person to call as: you if left out. For anyone else, or with
    /// an API key, there are only verdicts.
    pub user_id: Option<UserId>,
    /// The manifest to check the call against. With `draft`, nothing is run, recorded or counted.
    #[serde(default)]
    pub version: ManifestChoice,
    /// A connector in review to take as approved, as it will be when the wizard publishes. With it,
    /// there are only verdicts.
    pub approving: Option<Slug>,
}

words!(
    /// One of the checks that a call must pass. They are listed in the order in which they run.
    DoorCheck { Agent, Stop, Grant, Connector, Review, Block, Connection, Scope, Arguments, Limits, Rate, Approval }
);

/// The result of one check on a Playground call.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CheckVerdict {
    pub check: DoorCheck,
    pub passed: bool,
    /// The rules that refused or held the call. For a `grant` check that passed, the grant that
    /// allows the call.
    pub rules: Vec<Rule>,
}

/// The outcome of a Playground call, with the result of each check.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Trial {
    /// The checks, up to the first that fails. A builtin goes through only some of them, and `stop`
    /// is listed only when it fails.
    pub verdicts: Vec<CheckVerdict>,
    pub result: Option<ToolResult>,
    /// What the agent is told in place of a result. For a draft, the refusal that it would meet.
    pub problem: Option<Problem>,
    /// The run that records the call. `null` if there are only verdicts, and no call was made.
    pub run_id: Option<RunId>,
}
