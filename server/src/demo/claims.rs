//! A project: the shop once more as a connector scoped by order, and an agent that asks for one.

use anyhow::{Context, Result};
use bawwab_client::body;
use bawwab_model::*;
use serde_json::json;

use super::client::{Caller, ensure};

const TOOL: &str = "orders.get";

/// Adds the project, its connector and its agent. The connector shares the server of `shop`.
pub async fn staff(admin: &Caller, shop: ConnectorId) -> Result<()> {
    let shop = admin.read_integration(shop).await?;
    let discovery = body!(ScopeDiscovery { tool: "orders.list", path: "orders.id" });
    let new = admin.create_mcp_server(body!(NewMcpServer {
        slug: "claims",
        name: "Claims desk",
        endpoint: shop.system.address(),
        auth_kind: "none",
        scope: body!(ScopeSettings { arguments: ["order_id"], hint: "ORD-20418", discovery }),
    }));
    let connector = ensure(admin.list_mcp_servers(), |it| &*it.slug == "claims", new).await?;
    let found = admin.test_integration(connector.id).await?.tools;
    let tool =
        found.iter().find(|it| it.definition.name == TOOL).context("the shop lacks a tool")?;

    let name = "Damaged parcels";
    let new = admin.create_project(body!(NewProject { name }));
    let project_id = ensure(admin.list_projects(), |it| &*it.name == name, new).await?.id;
    let name = "Claims agent";
    let new = admin.create_agent(body!(NewAgent { name }));
    let agent_id = ensure(admin.list_agents(), |it| &*it.name == name, new).await?.id;
    let attachment = body!(Attachment {
        connector: "claims",
        tools: [body!(ToolChoice { name: TOOL, fingerprint: tool.fingerprint })],
        agent_ids: [agent_id],
        project_id,
        publish: true,
    });
    admin.attach(attachment).await?;

    let run = admin.open_run(body!(NewRun { agent_id, project_id })).await?;
    let ask = body!(ToolCall { tool: "scope.request", arguments: json!({"connector": "claims"}) });
    admin.bearing(run.token)?.call(ask).await.map(drop)
}
