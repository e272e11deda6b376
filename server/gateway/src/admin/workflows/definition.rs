//! Defining a workflow, and listing its executions.

use std::sync::Arc;

use bawwab_model::{
    Agent, Execution, Flaw, HttpCredential, HttpCredentialId, NewWorkflow, NodeAction, Page,
    Paging, Workflow, WorkflowId, WorkflowNode, WorkflowPatch,
};
use bawwab_policy::builtin;
use bawwab_store::{Change, ExecutionSummary, Filter, Reader, StoredExecution, StoredTrigger};

use super::credentials::take_credentials;
use crate::{
    admin::edit::{in_use, refuse_if_used_by, set},
    config::{
        ConfigService,
        references::{check_hired, check_is_service_agent, referred},
    },
    identity::{Admin, Person},
    result::Result,
    workflows::event::unfinished,
};

/// Creates a workflow, and seals the credentials that are typed into its steps.
pub async fn create_workflow(
    config: &Arc<ConfigService>,
    admin: &Admin,
    new: NewWorkflow,
) -> Result<Workflow> {
    let NewWorkflow { name, agent_id, project_id, nodes } = new;
    let mut change = config.change(admin).await?;
    let (id, created_at) = (WorkflowId::generate(), change.now);
    let credentials_to_rotate = Vec::new();
    let mut workflow = Workflow {
        id,
        name,
        agent_id,
        project_id,
        nodes,
        credentials_to_rotate,
        created_at,
        version: 1,
    };
    check_runner(&mut change, &workflow).await?;
    check_steps(config, &mut change, &workflow.nodes).await?;
    let sealing = take_credentials(config, &mut change, &mut workflow).await?;
    change.create(&workflow).await?;
    if let Some(values) = sealing {
        change.set_workflow_credentials(id, &values).await?;
    }
    change.commit().await?;
    Ok(workflow)
}

/// Changes a workflow. Executions that have begun keep the steps that they began with.
pub async fn update_workflow(
    config: &Arc<ConfigService>,
    admin: &Admin,
    id: WorkflowId,
    patch: WorkflowPatch,
) -> Result<Workflow> {
    let mut change = config.change(admin).await?;
    let mut workflow: Workflow = change.get(&id).await?;
    set(&mut workflow.name, patch.name);
    set(&mut workflow.agent_id, patch.agent_id);
    set(&mut workflow.project_id, patch.project_id);
    check_runner(&mut change, &workflow).await?;
    if let Some(nodes) = patch.nodes {
        check_steps(config, &mut change, &nodes).await?;
        workflow.nodes = nodes;
        if let Some(values) = take_credentials(config, &mut change, &mut workflow).await? {
            change.set_workflow_credentials(id, &values).await?;
        }
    }
    change.update(&mut workflow).await?;
    change.commit().await?;
    Ok(workflow)
}

/// Deletes a workflow and its executions, whose runs stay. It refuses while the workflow has a
/// trigger or an unfinished execution.
pub async fn delete_workflow(
    config: &Arc<ConfigService>,
    admin: &Admin,
    id: WorkflowId,
) -> Result<()> {
    let mut change = config.change(admin).await?;
    let workflow: Workflow = change.get(&id).await?;
    refuse_if_used_by::<StoredTrigger>(&mut change, Filter::by("workflow_id", &id)).await?;
    refuse_if_used_by::<StoredExecution>(&mut change, unfinished(id)).await?;
    change.delete(&workflow).await?;
    Ok(change.commit().await?)
}

/// Lists a workflow's executions, newest first.
pub async fn list_executions(
    config: &Arc<ConfigService>,
    person: &Person,
    id: WorkflowId,
    paging: &Paging,
) -> Result<Page<Execution>> {
    let mut reader = config.read(person);
    reader.get::<Workflow>(&id).await?;
    let filter = Filter::by("workflow_id", &id).newest_first();
    Ok(reader.page::<ExecutionSummary>(filter, paging).await?.map(Execution::from))
}

/// Validates a workflow's steps. Whether the agent may call a tool is for the door to say, when the
/// step runs.
async fn check_steps(
    config: &Arc<ConfigService>,
    change: &mut Change,
    nodes: &[WorkflowNode],
) -> Result<()> {
    bawwab_policy::workflow::check(nodes)?;
    let snapshot = config.snapshot_in(change).await?;
    let exists =
        |tool: &str| snapshot.config.describe(tool).is_some() || builtin::named(tool).is_some();
    for (place, node) in nodes.iter().enumerate() {
        match &node.action {
            NodeAction::HttpRequest(http) => {
                let field = format!("nodes[{place}].action.http_request.http_credential_id");
                referred::<HttpCredential>(change, &field, Some(http.http_credential_id)).await?;
            }
            NodeAction::Tool(tool) if exists(&tool.name) => {}
            NodeAction::Tool(_) => {
                return Err(Flaw::NotFound.at(format!("nodes[{place}].action.tool.name")).into());
            }
        }
    }
    Ok(())
}

async fn check_runner(change: &mut Change, workflow: &Workflow) -> Result<()> {
    let agent = referred::<Agent>(change, "agent_id", Some(workflow.agent_id)).await?;
    agent.iter().try_for_each(check_is_service_agent)?;
    check_hired(change, workflow.agent_id, workflow.project_id).await
}

/// Refuses to delete an HTTP credential that a workflow uses.
pub(crate) async fn refuse_if_presented(reader: &mut Reader, id: HttpCredentialId) -> Result<()> {
    let presents = |node: &WorkflowNode| match &node.action {
        NodeAction::HttpRequest(http) => http.http_credential_id == id,
        NodeAction::Tool(_) => false,
    };
    let workflows: Vec<Workflow> = reader.all(Filter::all()).await?;
    match workflows.iter().find(|workflow| workflow.nodes.iter().any(presents)) {
        Some(workflow) => Err(in_use(&format!("the workflow \"{}\"", workflow.name))),
        None => Ok(()),
    }
}
