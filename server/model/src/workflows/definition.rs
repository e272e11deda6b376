//! Workflows and their executions. The API calls a workflow step a node.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::{
    AgentId, ApprovalId, Code, ExecutionId, HttpCredentialId, HttpMethod, Name, ProjectId, RunId,
    Slug, TriggerId, WorkflowId, present, words,
};

/// The name by which a reference points to the event. No workflow step may have this name.
pub const EVENT: &str = "event";

/// A list of workflow steps that runs in order, as one agent, once for each event.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Workflow {
    pub id: WorkflowId,
    pub name: Name,
    pub agent_id: AgentId,
    pub project_id: Option<ProjectId>,
    /// The workflow steps, in order.
    pub nodes: Vec<WorkflowNode>,
    /// The places in its workflow steps with a credential that members could read before it was
    /// encrypted. Each stays listed until the credential is replaced.
    pub credentials_to_rotate: Vec<String>,
    pub created_at: DateTime<Utc>,
    /// Rises with each change. In `If-Match`, it has a request refused if there has been another.
    pub version: u32,
}

/// A request to create a workflow.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewWorkflow {
    pub name: Name,
    pub agent_id: AgentId,
    pub project_id: Option<ProjectId>,
    #[serde(default)]
    pub nodes: Vec<WorkflowNode>,
}

/// Changes to a workflow. An execution that has begun keeps the agent and the workflow steps that
/// it began with.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WorkflowPatch {
    pub name: Option<Name>,
    pub agent_id: Option<AgentId>,
    #[serde(default, deserialize_with = "present")]
    pub project_id: Option<Option<ProjectId>>,
    pub nodes: Option<Vec<WorkflowNode>>,
}

/// A workflow step, which makes one call.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WorkflowNode {
    /// The name by which later workflow steps refer to its result.
    pub name: Slug,
    pub action: NodeAction,
}

/// What a workflow step does: send an HTTP request, or call a tool.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum NodeAction {
    HttpRequest(HttpNode),
    Tool(ToolNode),
}

/// The HTTP request that a workflow step sends, with a stored HTTP credential.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct HttpNode {
    pub http_credential_id: HttpCredentialId,
    pub method: HttpMethod,
    /// The path under the credential's base URL. A whole segment may be a reference, as in
    /// `/orders/{event.id}`.
    pub path: Name,
    #[serde(default)]
    pub query: BTreeMap<String, NodeInput>,
    /// The request's body, which is sent as JSON.
    pub body: Option<NodeInput>,
}

/// The tool call that a workflow step makes, as the workflow's agent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ToolNode {
    /// The tool's full name, `<slug>.<tool>`.
    pub name: Name,
    #[serde(default)]
    pub arguments: BTreeMap<String, NodeInput>,
}

/// An input to a workflow step: a fixed value, a reference, or an object or list of inputs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum NodeInput {
    /// A fixed value. Text or a number with a credential's name or shape is encrypted, and reads
    /// back as `********`.
    Value(Value),
    /// A reference to part of the event or of an earlier result. It is `event` or an earlier
    /// workflow step's name, then keys and list positions, as in `order.body.items.0`.
    Ref(Name),
    #[schema(no_recursion)]
    Object(BTreeMap<String, NodeInput>),
    #[schema(no_recursion)]
    List(Vec<NodeInput>),
}

words!(
    /// The state of an execution. `waiting` means that it waits for a held call, and
    /// `outcome_unknown` that it ended at a workflow step that may have run.
    ExecutionStatus { Queued, Running, Waiting, Succeeded, Failed, OutcomeUnknown }
);

/// The running of a workflow for one event. Its run records what each workflow step sent and got.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Execution {
    pub id: ExecutionId,
    pub workflow_id: WorkflowId,
    pub trigger_id: TriggerId,
    pub run_id: RunId,
    pub status: ExecutionStatus,
    /// The workflow step that it is at, or that it stopped at.
    pub node: Option<Slug>,
    /// The held call of that workflow step.
    pub approval_id: Option<ApprovalId>,
    /// Why it stopped.
    pub code: Option<Code>,
    pub created_at: DateTime<Utc>,
    pub finished_at: Option<DateTime<Utc>>,
}
