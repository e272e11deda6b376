//! Workflows: a short list of nodes that runs as one agent, once for each event.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::{
    AgentId, ApprovalId, Code, ExecutionId, HttpCredentialId, HttpMethod, Name, ProjectId, RunId,
    Slug, TriggerId, WorkflowId, present, words,
};

/// Starts a reference to the event, so no node has this name.
pub const EVENT: &str = "event";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Workflow {
    pub id: WorkflowId,
    pub name: Name,
    pub agent_id: AgentId,
    pub project_id: Option<ProjectId>,
    pub nodes: Vec<WorkflowNode>,
    /// The places of credentials that members could once read, and that have not been replaced since.
    pub credentials_to_rotate: Vec<String>,
    pub created_at: DateTime<Utc>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewWorkflow {
    pub name: Name,
    pub agent_id: AgentId,
    pub project_id: Option<ProjectId>,
    #[serde(default)]
    pub nodes: Vec<WorkflowNode>,
}

/// An execution that has begun keeps the agent and the nodes that it began with.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WorkflowPatch {
    pub name: Option<Name>,
    pub agent_id: Option<AgentId>,
    #[serde(default, deserialize_with = "present")]
    pub project_id: Option<Option<ProjectId>>,
    pub nodes: Option<Vec<WorkflowNode>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WorkflowNode {
    /// Later nodes refer to its result by this.
    pub name: Slug,
    pub action: NodeAction,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum NodeAction {
    HttpRequest(HttpNode),
    Tool(ToolNode),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct HttpNode {
    pub http_credential_id: HttpCredentialId,
    pub method: HttpMethod,
    /// Under the credential's base URL. A whole segment may be a reference: `/orders/{event.id}`.
    pub path: Name,
    #[serde(default)]
    pub query: BTreeMap<String, NodeInput>,
    /// Sent as JSON.
    pub body: Option<NodeInput>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ToolNode {
    /// `<slug>.<tool>`.
    pub name: Name,
    #[serde(default)]
    pub arguments: BTreeMap<String, NodeInput>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum NodeInput {
    /// Exactly this. A text or number with a credential's name or shape is sealed, and reads back as `********`.
    Value(Value),
    /// `event` or an earlier node's name, then keys and list positions: `order.body.items.0`.
    Ref(Name),
    #[schema(no_recursion)]
    Object(BTreeMap<String, NodeInput>),
    #[schema(no_recursion)]
    List(Vec<NodeInput>),
}

words!(
    /// `waiting` is for a held call, and `outcome_unknown` for a node that may have run.
    ExecutionStatus { Queued, Running, Waiting, Succeeded, Failed, OutcomeUnknown }
);

/// One event's way through a workflow. What each node sent and got is in the steps of its run.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Execution {
    pub id: ExecutionId,
    pub workflow_id: WorkflowId,
    pub trigger_id: TriggerId,
    pub run_id: RunId,
    pub status: ExecutionStatus,
    /// The node that it is at, or stopped at.
    pub node: Option<Slug>,
    /// That node's held call.
    pub approval_id: Option<ApprovalId>,
    /// Why it stopped.
    pub code: Option<Code>,
    pub created_at: DateTime<Utc>,
    pub finished_at: Option<DateTime<Utc>>,
}
