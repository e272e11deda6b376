//! The agent that a visitor plays, with calls that ran, were refused, were approved and wait.

use anyhow::Result;
use bawwab_client::{Body, body};
use bawwab_model::*;
use serde_json::{Value, json};

use super::client::{Caller, ensure};

const AGENT: &str = "Support agent";

/// Adds the agent and its calls, unless it exists. Returns a new token of the agent.
pub async fn staff(admin: &Caller) -> Result<String> {
    if let Some(agent) = admin.list_agents().all().await?.iter().find(|it| &*it.name == AGENT) {
        return Ok(admin.as_agent(agent.id).await?.bearer);
    }
    let agent = hire(admin).await?;
    work(admin, agent).await?;
    // From now on somebody is here to decide, so its requests may stay open.
    admin.update_agent(agent, body!(AgentPatch { hold_seconds: Value::Null })).await?;
    Ok(admin.as_agent(agent).await?.bearer)
}

async fn hire(admin: &Caller) -> Result<AgentId> {
    let org_unit = async |kind: &str, name: &str, parent_id: Option<NodeId>| {
        let new = admin.create_org_node(body!(NewOrgNode { kind, name, parent_id }));
        ensure(admin.list_org_nodes(), |it| &*it.name == name, new).await.map(|it| it.id)
    };
    let care = org_unit("department", "Customer care", None).await?;
    let section = org_unit("section", "Support", Some(care)).await?;
    let deny = body!(NewGrant { node_id: care, tool_pattern: "shop.suppliers.*", effect: "deny" });
    ensure(admin.list_grants(), |it| it.grant.node_id == Some(care), admin.create_grant(deny))
        .await?;

    let manifest = body!(Manifest { tools: json!({}), hitl: body!(Hitl { default: "auto" }) });
    let new = body!(NewAgent { name: AGENT, node_id: section, hold_seconds: 0, manifest });
    let agent = admin.create_agent(new).await?.id;
    admin.use_connector(agent, body!(UseConnector { connector: "shop" })).await?;
    Ok(admin.publish(agent, Body::default()).await?.id)
}

async fn work(admin: &Caller, agent: AgentId) -> Result<()> {
    let caller = admin.as_agent(agent).await?;
    for (tool, order) in [
        ("shop.orders.get", "ORD-20419"),
        ("shop.orders.get", "ORD-2041"),
        ("shop.orders.get", "ORD-20418"),
        ("shop.orders.delete", "ORD-20417"),
    ] {
        caller.call(body!(ToolCall { tool, arguments: json!({"order_id": order}) })).await?;
    }

    let small = body!(ToolCall {
        tool: "shop.orders.refund",
        arguments: json!({"order_id": "ORD-20419", "amount": 10.75}),
        reason: "One of the six glasses arrived chipped.",
    });
    if let Ok(PendingCall { id, .. }) = serde_json::from_value(caller.call(small).await?) {
        let decision = body!(NewDecision { decision: "approve", comment: "The photo shows it." });
        admin.decide(id, decision).await?;
    }

    let large = body!(ToolCall {
        tool: "shop.orders.refund",
        arguments: json!({"order_id": "ORD-20418", "amount": 1250, "note": "وصلت الشحنة تالفة"}),
        reason: "The parcel arrived damaged and the customer sent photos.",
    });
    caller.call(large).await.map(drop)
}
