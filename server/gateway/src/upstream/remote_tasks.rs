//! Who owns a remote agent's tasks and contexts, and who was given a link to a resource.
//!
//! Agents use the same credential, so a remote agent cannot tell whose task is whose. An agent may
//! therefore name only the ids that were in answers to its own calls.

use bawwab_model::{
    Actor, Code, FieldError, JsonObject, Primitive, Principal, Problem, RemoteId, Tool, ToolResult,
};
use bawwab_policy::{Call, Permitted, review::digest};
use bawwab_store::RemoteClaim;
use chrono::{DateTime, TimeDelta, Utc};
use serde_json::{Value, json};

use super::{Upstream, open_calls::OpenState};
use crate::result::Result;

/// How many of one result's links can be read.
const MOST_LINKS: usize = 1000;
const LINK_LIFE: TimeDelta = TimeDelta::days(1);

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
            if !Box::pin(self.was_given(principal, &claim)).await? {
                let detail = "was not given to you by this remote agent";
                let error = FieldError::invalid(format!("arguments.{field}"), detail);
                return Err(Problem::fields(Code::InvalidArguments, vec![error]));
            }
        }
        if tool.tool().definition.primitive == Some(Primitive::Links) {
            let claim = link_claim(
                principal,
                tool,
                &tool.uri(arguments).unwrap_or_default(),
                self.store.now(),
            );
            if !Box::pin(self.was_given(principal, &claim)).await? {
                return Err(Code::NotGranted.because("No result has linked you to this URI."));
            }
        }
        Ok(())
    }

    /// Stores the new ids and links in an answer as this principal's.
    pub(super) async fn keep_claims(
        &self,
        principal: Principal,
        call: &Call,
        result: &ToolResult,
    ) -> Result<()> {
        let tool = &call.permitted;
        let owner = tool.owner();
        let is_links = |it: &Tool| it.definition.primitive == Some(Primitive::Links);
        // Most results have no link, and need no search.
        let reader = result.links().next().and_then(|_| owner.tools.iter().find(|it| is_links(it)));
        let needs_claim = |uri: &&str| {
            reader.is_some_and(|links| {
                owner.reader_of(uri).is_some_and(|(name, _)| name == links.definition.name)
            })
        };
        let links = result.links().take(MOST_LINKS).filter(needs_claim);
        let mut given: Vec<_> =
            links.map(|uri| link_claim(principal, tool, uri, self.store.now())).collect();
        if let Some(Value::Object(answer)) = &result.structured_content {
            let ids = claims(principal, tool, answer).into_iter();
            let new = ids.filter(|(field, _)| field.of(answer) != field.of(&call.arguments));
            given.extend(new.map(|(_, claim)| claim));
        }
        if given.is_empty() {
            return Ok(());
        }
        Box::pin(self.store_claims(principal, &given)).await
    }

    async fn was_given(&self, principal: Principal, claim: &RemoteClaim) -> Result<bool> {
        Ok(self.store.read(principal.tenant).find::<RemoteClaim>(&claim.id).await?.is_some())
    }

    async fn store_claims(&self, principal: Principal, given: &[RemoteClaim]) -> Result<()> {
        let mut change = self.store.change(principal.tenant, Actor::System).await?;
        for claim in given {
            change.put(claim).await?;
        }
        Ok(change.commit().await?)
    }
}

fn link_claim(
    principal: Principal,
    tool: &Permitted,
    uri: &str,
    now: DateTime<Utc>,
) -> RemoteClaim {
    let connector_id = tool.owner().connector.id;
    let id = digest(json!([connector_id, OpenState::owner_of(principal), uri]));
    RemoteClaim { id, connector_id, expires_at: Some(now + LINK_LIFE) }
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
        Some((field, RemoteClaim { id, connector_id: connector.id, expires_at: None }))
    };
    RemoteId::ALL.into_iter().filter_map(claim).collect()
}

/// Whether the call only reads a task, whose state may have changed since the last such call.
pub(crate) fn is_poll(tool: &Permitted, arguments: &JsonObject) -> bool {
    tool.owner().connector.system.a2a().is_some()
        && !arguments.contains_key("message")
        && arguments.get("cancel") != Some(&Value::Bool(true))
}
