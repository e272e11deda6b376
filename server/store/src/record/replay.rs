//! Reading only as much of a call as deciding it again needs.

use bawwab_model::{AgentId, CallId, JsonObject, ProjectId, TenantId, UserId};
use serde_json::Value;

use super::{call_row::REQUEST, content::Content};
use crate::{
    Filter, Keyring, Payload, Reader, Result, keys::payload::Place, mapping::table::table,
};

/// Who asked for what, in one call.
pub struct CallRequest {
    pub id: CallId,
    pub agent_id: AgentId,
    pub project_id: Option<ProjectId>,
    pub user_id: Option<UserId>,
    pub tool: String,
    request: Option<Payload>,
}

table! { CallRequest, "calls", "call", id: CallId, agent_id, project_id, user_id, tool, request }

impl CallRequest {
    /// Opens its arguments, if they were recorded, and says whether long values in them were cut.
    pub fn arguments(
        &self,
        keyring: &Keyring,
        tenant: TenantId,
    ) -> Result<(Option<JsonObject>, bool)> {
        let Content { arguments, truncated, .. } =
            Content::open(keyring, Place(tenant, self.id, REQUEST), self.request.as_ref())?;
        Ok((
            arguments
                .and_then(|it| if let Value::Object(fields) = it { Some(fields) } else { None }),
            truncated,
        ))
    }
}

impl Reader {
    /// Reads the requests of these calls, in the order of their ids.
    pub async fn call_requests(&mut self, ids: &[CallId]) -> Result<Vec<CallRequest>> {
        self.all(Filter::with_ids(ids)).await
    }
}
