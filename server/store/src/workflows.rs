//! Workflows, their triggers and their executions, as they are stored.

use base64::{Engine, prelude::BASE64_STANDARD};
use bawwab_model::{
    ApprovalId, Code, Execution, ExecutionId, ExecutionStatus, Name, RunId, SignatureScheme,
    TenantId, Trace, TriggerId, Workflow, WorkflowId, WorkflowNode,
};
use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::{
    Change, Column, Credential, Result, Sealed, State, Store, keys::random::random,
    mapping::table::table,
};

table! {
    Workflow, "workflows", "workflow",
    id: WorkflowId, name, agent_id, project_id, nodes, credentials_to_rotate, created_at, version
}

/// A trigger, with the sealed secret that its events are signed with.
#[derive(Debug, Clone, Serialize)]
pub struct StoredTrigger {
    pub id: TriggerId,
    pub name: Name,
    pub workflow_id: WorkflowId,
    pub scheme: SignatureScheme,
    pub enabled: bool,
    #[serde(skip)]
    pub secret: Sealed,
    #[serde(skip)]
    pub last_event_at: Option<DateTime<Utc>>,
    pub created_at: DateTime<Utc>,
    pub version: u32,
}

table! {
    StoredTrigger, "triggers", "trigger",
    id: TriggerId, name, workflow_id, scheme, enabled, secret, last_event_at, created_at, version
}

/// One execution of a workflow for one event, and how far it has come.
#[derive(Debug, Clone)]
pub struct StoredExecution {
    pub id: ExecutionId,
    pub workflow_id: WorkflowId,
    pub trigger_id: TriggerId,
    /// The same for each delivery of one event to one trigger.
    pub delivery_hash: String,
    pub run_id: RunId,
    /// The trace of the delivery that started it.
    pub trace: Option<Trace>,
    pub status: ExecutionStatus,
    /// The workflow's steps as they were when the event came.
    pub nodes: Vec<WorkflowNode>,
    pub nodes_done: u32,
    /// The event and the results so far. They go when it ends.
    pub known: Option<Sealed>,
    pub approval_id: Option<ApprovalId>,
    pub code: Option<Code>,
    pub created_at: DateTime<Utc>,
    /// While a workflow step runs, when its instance must next show that it is alive.
    pub due_at: DateTime<Utc>,
    pub finished_at: Option<DateTime<Utc>>,
}

table! {
    StoredExecution, "executions", "execution",
    id: ExecutionId, workflow_id, trigger_id, delivery_hash, run_id, status, nodes, nodes_done,
    known, approval_id, code, created_at, due_at, finished_at, trace
}
impl State for StoredExecution {}

impl StoredExecution {
    /// Returns the workflow step that is running or comes next, or `None` once all have run.
    pub fn current_step(&self) -> Option<&WorkflowNode> {
        self.nodes.get(self.nodes_done as usize)
    }
}

/// An execution without its event and results, which a list must not load.
pub struct ExecutionSummary {
    id: ExecutionId,
    workflow_id: WorkflowId,
    trigger_id: TriggerId,
    run_id: RunId,
    status: ExecutionStatus,
    nodes: Vec<WorkflowNode>,
    nodes_done: u32,
    approval_id: Option<ApprovalId>,
    code: Option<Code>,
    created_at: DateTime<Utc>,
    finished_at: Option<DateTime<Utc>>,
}

table! {
    ExecutionSummary, "executions", "execution",
    id: ExecutionId, workflow_id, trigger_id, run_id, status, nodes, nodes_done, approval_id, code,
    created_at, finished_at
}

impl From<ExecutionSummary> for Execution {
    fn from(stored: ExecutionSummary) -> Self {
        Self {
            id: stored.id,
            workflow_id: stored.workflow_id,
            trigger_id: stored.trigger_id,
            run_id: stored.run_id,
            status: stored.status,
            node: stored.nodes.get(stored.nodes_done as usize).map(|node| node.name.clone()),
            approval_id: stored.approval_id,
            code: stored.code,
            created_at: stored.created_at,
            finished_at: stored.finished_at,
        }
    }
}

/// Makes a random signing secret, in the form that Standard Webhooks gives one.
pub fn new_signing_secret() -> Result<String> {
    Ok(format!("whsec_{}", BASE64_STANDARD.encode(random::<32>()?)))
}

impl Store {
    /// Returns the secret that verifies a trigger's events.
    pub fn signing_secret(&self, tenant: TenantId, trigger: &StoredTrigger) -> Credential {
        self.sealed_for(tenant, trigger.id.to_string(), trigger.secret.clone())
    }

    /// Lists the executions that are due, across tenants. One that waits for a person is left out.
    pub async fn due_executions(&self) -> Result<Vec<(TenantId, ExecutionId)>> {
        let sql = "SELECT tenant_id, id FROM executions
            WHERE finished_at IS NULL AND due_at <= $1 AND NOT EXISTS (
                SELECT 1 FROM approvals WHERE approvals.tenant_id = executions.tenant_id
                AND approvals.id = executions.approval_id AND approvals.finished_at IS NULL
            ) ORDER BY due_at LIMIT 500";
        let rows = self.database.read().fetch(sql, vec![self.clock.now().cell()]).await?;
        rows.iter()
            .map(|row| Ok((Column::read(row, "tenant_id")?, Column::read(row, "id")?)))
            .collect()
    }
}

impl Change {
    /// Notes that a trigger has just had an event. Nobody chose that, so it is not audited.
    pub async fn note_event(&mut self, trigger: &StoredTrigger) -> Result<()> {
        let tenant = self.tenant;
        let heard = StoredTrigger { last_event_at: Some(self.now), ..trigger.clone() };
        self.access.update(tenant, &heard).await
    }
}
