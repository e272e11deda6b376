//! Opening the credentials that were typed into a workflow's steps.

use bawwab_model::{Code, HttpCredential, NodeAction, TenantId, WorkflowId, WorkflowNode};
use bawwab_policy::{Mask, workflow::credentials};
use bawwab_store::Reader;

use super::Workflows;
use crate::result::Result;

impl Workflows {
    /// Returns the workflow step with its credentials put back, and a mask that hides them.
    pub(super) async fn open_step(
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
}

/// Returns where a workflow step's credentials go: its tool's name, or its API's origin.
pub(crate) async fn destination(reader: &mut Reader, node: &WorkflowNode) -> Result<String> {
    Ok(match &node.action {
        NodeAction::Tool(tool) => tool.name.to_string(),
        NodeAction::HttpRequest(http) => {
            reader.get::<HttpCredential>(&http.http_credential_id).await?.base_url.origin()
        }
    })
}
