//! Sealing the credentials that are typed into a workflow's nodes.

use bawwab_model::{
    Actor, Code, FieldError, HttpCredential, NodeAction, TenantId, Workflow, WorkflowId,
    WorkflowNode,
};
use bawwab_policy::{
    Mask,
    embedded::PLACEHOLDER,
    workflow::credentials::{self, Typed},
};
use bawwab_store::{Filter, Reader};

use crate::{Gateway, Result};

impl Gateway {
    /// Takes the credentials out of its nodes. A placeholder keeps what was sealed in its place.
    /// `None` if nothing that is sealed changes.
    pub(super) async fn take_credentials(
        &self,
        reader: &mut Reader,
        workflow: &mut Workflow,
    ) -> Result<Option<Typed>> {
        let kept = self.store.workflow_credentials(reader, workflow.id).await?;
        let mut values = Typed::new();
        for (index, node) in workflow.nodes.iter_mut().enumerate() {
            let destination = destination(reader, node).await?;
            for (place, typed) in credentials::take_out(node, &destination) {
                let value =
                    if typed == PLACEHOLDER { kept.get(&place).cloned() } else { Some(typed) };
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

    /// The node as it was typed, and a mask for the workflow's credentials.
    pub(super) async fn open_node(
        &self,
        tenant: TenantId,
        workflow: WorkflowId,
        node: &WorkflowNode,
    ) -> Result<(WorkflowNode, Mask)> {
        let mut reader = self.store.read(tenant);
        let sealed = self.store.workflow_credentials(&mut reader, workflow).await?;
        let opened = credentials::put_back(node, &destination(&mut reader, node).await?, &sealed);
        let why = "The node's credential was entered for another destination. Enter it again.";
        let mask = credentials::mask_for(&sealed);
        Ok((opened.ok_or_else(|| Code::InvalidArguments.because(why))?, mask))
    }

    /// Seals what workflows still hold in the clear, and marks it to be rotated.
    pub(crate) async fn seal_exposed_in_workflows(&self) -> Result<()> {
        let is_exposed = |node: &WorkflowNode| {
            credentials::take_out(&mut node.clone(), "").values().any(|it| it != PLACEHOLDER)
        };
        for (tenant, found) in self.store.locate::<Workflow>(Filter::all()).await? {
            if !found.nodes.iter().any(is_exposed) {
                continue;
            }
            let mut change = self.store.change(tenant, Actor::System).await?;
            let Some(mut workflow) = change.find::<Workflow>(&found.id).await? else { continue };
            let Some(values) = self.take_credentials(&mut change, &mut workflow).await? else {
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
}

async fn destination(reader: &mut Reader, node: &WorkflowNode) -> Result<String> {
    Ok(match &node.action {
        NodeAction::Tool(tool) => tool.name.to_string(),
        NodeAction::HttpRequest(http) => {
            reader.get::<HttpCredential>(&http.http_credential_id).await?.base_url.origin()
        }
    })
}
