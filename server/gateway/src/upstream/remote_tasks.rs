//! Who owns a remote agent's tasks and contexts.
//!
//! Agents use the same credential, so a remote agent cannot tell whose task is whose. An agent may
//! therefore name only the ids that were in answers to its own calls.

use bawwab_model::{Actor, Code, FieldError, JsonObject, Principal, Problem, RemoteId, ToolResult};
use bawwab_policy::{Call, Permitted, review::digest};
use bawwab_store::RemoteClaim;
use serde_json::{Value, json};

use super::Upstream;
use crate::result::Result;

impl Upstream {
    /// Refuses a call that names a task or context which its principal was not given. Someone
    /// else's id gets the same answer as one that does not exist.
    pub(crate) async fn check_claims(
        &self,
        principal: Principal,
        tool: &Permitted,
        arguments: &JsonObject,
    ) -> Result<()> {
        for (field, claim) in claims(principal, tool, arguments) {
            if self.store.read(principal.tenant).find::<RemoteClaim>(&claim.id).await?.is_none() {
                let detail = "was not given to you by this remote agent";
                let error = FieldError::invalid(format!("arguments.{field}"), detail);
                return Err(Problem::fields(Code::InvalidArguments, vec![error]));
            }
        }
        Ok(())
    }

    /// Stores the new ids in a remote agent's answer as this principal's.
    pub(super) async fn keep_claims(
        &self,
        principal: Principal,
        call: &Call,
        result: &ToolResult,
    ) -> Result<()> {
        let answer = result.structured_content.as_ref().and_then(Value::as_object);
        let Some(answer) = answer else { return Ok(()) };
        let mut given = claims(principal, &call.permitted, answer);
        given.retain(|(field, _)| field.of(answer) != field.of(&call.arguments));
        if given.is_empty() {
            return Ok(());
        }
        let mut change = self.store.change(principal.tenant, Actor::System).await?;
        for (_, claim) in &given {
            change.put(claim).await?;
        }
        Ok(change.commit().await?)
    }
}

/// Makes a claim for each remote id among `fields`. Other kinds of connector have none.
fn claims(
    principal: Principal,
    tool: &Permitted,
    fields: &JsonObject,
) -> Vec<(RemoteId, RemoteClaim)> {
    let connector = &tool.owner().connector;
    let Some(remote) = connector.system.a2a() else { return Vec::new() };
    let claim = |field: RemoteId| {
        // The row has the tenant.
        let Principal { tenant: _, agent_id, project_id, user_id } = principal;
        let owner = project_id.map_or(json!(agent_id), |project| json!([agent_id, project]));
        let owner = user_id.map_or(owner.clone(), |user| json!([owner, user]));
        let id = digest(json!([connector.id, remote.card_url, owner, field, field.of(fields)?]));
        Some((field, RemoteClaim { id, connector_id: connector.id }))
    };
    RemoteId::ALL.into_iter().filter_map(claim).collect()
}

/// Whether the call only reads a task, whose state may have changed since the last such call.
pub(crate) fn is_poll(tool: &Permitted, arguments: &JsonObject) -> bool {
    tool.owner().connector.system.a2a().is_some()
        && !arguments.contains_key("message")
        && arguments.get("cancel") != Some(&Value::Bool(true))
}
