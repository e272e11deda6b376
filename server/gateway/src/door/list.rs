//! The tools that an agent is shown, which are those that the door would let it call.

use std::collections::HashSet;

use bawwab_model::{JsonObject, OfferedTool, Primitive, Rule, Slug, ToolCall, ToolDefinition};
use bawwab_policy::Permitted;

use super::{Door, subscriber::Resource};
use crate::{identity::Caller, result::Result};

impl Door {
    /// Lists the tools, resources and prompts that this caller may use, with their reviewed
    /// definitions. With a slug, it leaves out the other connectors'.
    pub async fn tools(&self, caller: &Caller, only: Option<&Slug>) -> Result<Vec<OfferedTool>> {
        let (tenant, principal) = (caller.tenant, caller.principal());
        let permitted = self.config.snapshot(tenant).await?.config.permitted_in(principal, only);
        let lapsed = permitted.iter().filter(|tool| self.upstream.should_inspect(tool));
        self.upstream
            .inspect_briefly(tenant, lapsed.map(Permitted::connection_id).collect::<HashSet<_>>())
            .await;
        Ok(self.config.snapshot(tenant).await?.config.offer(principal, only))
    }

    /// Finds a tool that this caller may use, by its full name or its wire name. It does not find
    /// builtins.
    pub async fn tool(&self, caller: &Caller, name: &str) -> Result<Option<OfferedTool>> {
        let snapshot = self.config.snapshot(caller.tenant).await?;
        let permitted = snapshot.config.permit(caller.principal(), name);
        Ok(permitted.ok().map(|tool| tool.offer()))
    }

    /// Lists the reviewed instructions that this caller is given, each under its connector's slug.
    pub async fn instructions(&self, caller: &Caller) -> Result<Vec<(Slug, String)>> {
        let config = &self.config.snapshot(caller.tenant).await?.config;
        let name = Primitive::Instructions.tool_name();
        let mut all: Vec<(Slug, String)> = Vec::new();
        for slug in config.connectors().map(|it| &it.connector.slug) {
            let given = config.permit(caller.principal(), &format!("{slug}.{name}")).ok();
            // A greeting cannot wait for approval. `hitl.default` is about calls, not reviewed text.
            let is_free =
                |it: &Permitted| it.requirements().iter().all(|it| it.rule == Rule::HitlDefault);
            let Some(given) = given.filter(is_free) else {
                continue;
            };
            let ToolDefinition { description, primitive, .. } = &given.tool().definition;
            all.extend(primitive.as_ref().and(description.clone()).map(|it| (slug.clone(), it)));
        }
        all.sort();
        Ok(all)
    }

    /// Whether the caller is given a connector's completions for one of its prompts or templates.
    pub async fn completes(&self, caller: &Caller, completions: &str, of: &str) -> Result<bool> {
        let config = &self.config.snapshot(caller.tenant).await?.config;
        let arguments = JsonObject::from_iter([("of".to_owned(), of.into())]);
        Ok(config.permit(caller.principal(), completions).is_ok_and(|tool| {
            tool.requirements().is_empty()
                && config.check_completion(caller.principal(), &tool, &arguments).is_ok()
        }))
    }

    /// Makes the call that reads a resource, for [`Self::call`] to decide.
    pub async fn reading(&self, caller: &Caller, resource: &Resource) -> Result<ToolCall> {
        let snapshot = self.config.snapshot(caller.tenant).await?;
        Ok(snapshot.config.reading(&resource.connector, &resource.uri))
    }

    /// Whether a connector's tool of this full name or wire name is among the caller's.
    pub async fn may_call(&self, caller: &Caller, name: &str) -> Result<bool> {
        let snapshot = self.config.snapshot(caller.tenant).await?;
        Ok(snapshot.config.permit(caller.principal(), name).is_ok())
    }
}
