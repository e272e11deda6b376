//! Sealing the credentials that are typed into a workflow's steps.

use std::sync::Arc;

use bawwab_model::{Actor, FieldError, Workflow, WorkflowNode};
use bawwab_policy::{
    embedded::PLACEHOLDER,
    workflow::credentials::{self, Typed},
};
use bawwab_store::{Filter, Reader};

use crate::{config::ConfigService, result::Result, workflows::credentials::destination};

/// Takes the credentials out of a workflow's steps. A placeholder keeps what was sealed in its
/// place. Returns `None` if nothing that is sealed changes.
pub(super) async fn take_credentials(
    config: &Arc<ConfigService>,
    reader: &mut Reader,
    workflow: &mut Workflow,
) -> Result<Option<Typed>> {
    let kept = config.store.workflow_credentials(reader, workflow.id).await?;
    let mut values = Typed::new();
    for (index, node) in workflow.nodes.iter_mut().enumerate() {
        let destination = destination(reader, node).await?;
        for (place, typed) in credentials::take_out(node, &destination) {
            let value = if typed == PLACEHOLDER { kept.get(&place).cloned() } else { Some(typed) };
            let detail =
                format!("has `{PLACEHOLDER}` for a credential, which must be entered again");
            values.insert(
                place,
                value.ok_or_else(|| FieldError::invalid(format!("nodes[{index}]"), detail))?,
            );
        }
    }
    workflow.credentials_to_rotate.retain(|place| values.get(place) == kept.get(place));
    Ok((values != kept).then_some(values))
}

/// Seals what workflows still keep in the clear, and marks it to be rotated.
pub(crate) async fn seal_exposed_in_workflows(config: &Arc<ConfigService>) -> Result<()> {
    let is_exposed = |node: &WorkflowNode| {
        credentials::take_out(&mut node.clone(), "").values().any(|it| it != PLACEHOLDER)
    };
    for (tenant, found) in config.store.locate::<Workflow>(Filter::all()).await? {
        if !found.nodes.iter().any(is_exposed) {
            continue;
        }
        let mut change = config.store.change(tenant, Actor::System).await?;
        let Some(mut workflow) = change.find::<Workflow>(&found.id).await? else { continue };
        let Some(values) = take_credentials(config, &mut change, &mut workflow).await? else {
            continue;
        };
        workflow.credentials_to_rotate = values.keys().cloned().collect();
        tracing::warn!(%tenant, workflow = %workflow.id, "rotate its credentials, which members could read");
        change.set_workflow_credentials(workflow.id, &values).await?;
        change.replace_exposing(&workflow).await?;
        change.commit().await?;
    }
    Ok(())
}
