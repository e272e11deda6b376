//! The agent that a visitor plays, with calls that ran, were refused, were approved and wait.

use anyhow::Result;
use serde_json::{Value, json};

use super::client::{Client, text};

const AGENT: &str = "Support agent";

/// Adds the agent and its calls, unless it exists. Returns a new token of the agent.
pub async fn staff(admin: &Client) -> Result<String> {
    if let Some(agent) = admin.find("/v1/agents", "name", AGENT).await? {
        return Ok(admin.as_agent(&agent).await?.bearer);
    }
    let agent = hire(admin).await?;
    work(admin, &agent).await?;
    // From now on somebody is here to decide, so its requests may stay open.
    let path = format!("/v1/agents/{}", text(&agent, "id")?);
    admin.patch(&path, json!({"hold_seconds": null})).await?;
    Ok(admin.as_agent(&agent).await?.bearer)
}

async fn hire(admin: &Client) -> Result<Value> {
    let care = json!({"kind": "department", "name": "Customer care"});
    let care = admin.ensure("/v1/org-nodes", "name", care).await?;
    let section = json!({"kind": "section", "name": "Support", "parent_id": care.get("id")});
    let section = admin.ensure("/v1/org-nodes", "name", section).await?;
    let deny =
        json!({"node_id": care.get("id"), "tool_pattern": "shop.suppliers.*", "effect": "deny"});
    admin.ensure("/v1/tool-grants", "tool_pattern", deny).await?;

    let new = json!({
        "name": AGENT, "node_id": section.get("id"), "hold_seconds": 0,
        "manifest": {"tools": {}, "hitl": {"default": "auto"}},
    });
    let path = format!("/v1/agents/{}", text(&admin.post("/v1/agents", new).await?, "id")?);
    admin.post(&format!("{path}/uses"), json!({"connector": "shop"})).await?;
    admin.post(&format!("{path}/publish"), json!({})).await
}

async fn work(admin: &Client, agent: &Value) -> Result<()> {
    let caller = admin.as_agent(agent).await?;
    for (tool, order) in [
        ("shop.orders.get", "ORD-20419"),
        ("shop.orders.get", "ORD-2041"),
        ("shop.orders.get", "ORD-20418"),
        ("shop.orders.delete", "ORD-20417"),
    ] {
        caller.call(json!({"tool": tool, "arguments": {"order_id": order}})).await?;
    }

    let small = json!({
        "tool": "shop.orders.refund",
        "arguments": {"order_id": "ORD-20419", "amount": 10.75},
        "reason": "One of the six glasses arrived chipped.",
    });
    let held = caller.call(small).await?;
    if let Ok(approval) = text(&held, "approval_id") {
        let decision = json!({"decision": "approve", "comment": "The photo shows it."});
        admin.post(&format!("/v1/approvals/{approval}/decisions"), decision).await?;
    }

    let large = json!({
        "tool": "shop.orders.refund",
        "arguments": {"order_id": "ORD-20418", "amount": 1250, "note": "وصلت الشحنة تالفة"},
        "reason": "The parcel arrived damaged and the customer sent photos.",
    });
    caller.call(large).await.map(drop)
}
