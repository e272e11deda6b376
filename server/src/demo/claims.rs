//! A project: the shop once more as a connector scoped by order, and an agent that asks for one.

use anyhow::{Context, Result};
use serde_json::json;

use super::client::{Client, list, text};

const TOOL: &str = "orders.get";

/// Adds the project, its connector and its agent. `shop` is the path of the connector whose server
/// this one shares.
pub async fn staff(admin: &Client, shop: &str) -> Result<()> {
    let shop = admin.get(shop).await?;
    let discovery = json!({"tool": "orders.list", "path": "orders.id"});
    let new = json!({
        "slug": "claims", "name": "Claims desk", "endpoint": shop.get("endpoint"),
        "auth_kind": "none",
        "scope": {"arguments": ["order_id"], "hint": "ORD-20418", "discovery": discovery},
    });
    let connector = admin.ensure("/v1/mcp-servers", "slug", new).await?;
    let test = format!("/v1/mcp-servers/{}/test", text(&connector, "id")?);
    let found = admin.post(&test, json!({})).await?;
    let tool =
        list(&found, "tools").iter().find(|tool| tool.get("name").is_some_and(|name| name == TOOL));
    let fingerprint = text(tool.context("the shop lacks a tool")?, "fingerprint")?;

    let project = admin.ensure("/v1/projects", "name", json!({"name": "Damaged parcels"})).await?;
    let agent = admin.ensure("/v1/agents", "name", json!({"name": "Claims agent"})).await?;
    let attachment = json!({
        "connector": "claims", "tools": [{"name": TOOL, "fingerprint": fingerprint}],
        "agent_ids": [agent.get("id")], "project_id": project.get("id"), "publish": true,
    });
    admin.post("/v1/integrations/attach", attachment).await?;

    let run = json!({"agent_id": agent.get("id"), "project_id": project.get("id")});
    let run = admin.post("/v1/runs", run).await?;
    let caller = Client { bearer: text(&run, "token")?.to_owned(), ..admin.clone() };
    caller
        .call(json!({"tool": "scope.request", "arguments": {"connector": "claims"}}))
        .await
        .map(drop)
}
