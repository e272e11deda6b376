//! The finance department: two people, and an agent whose payment waits for both.

use anyhow::Result;
use bawwab_client::body;
use bawwab_model::*;
use serde_json::json;

use super::client::{Caller, ensure};

const PAY: &str = "suppliers.pay";
const TOOLS: [&str; 3] = ["orders.list", "orders.get", PAY];

/// Adds the department, its people and its agent. `me` is the admin, who is one of the two.
pub async fn staff(admin: &Caller, me: UserId, shop: ConnectorId) -> Result<()> {
    admin.update_user(me, body!(UserPatch { roles: ["admin", "finance"] })).await?;
    let email = "huda@example.com";
    let huda = admin.create_user(body!(NewUser { email, name: "Huda", roles: ["finance"] }));
    ensure(admin.list_users(), |it| &*it.email == email, huda).await?;

    let name = "Finance";
    let new = admin.create_org_node(body!(NewOrgNode { kind: "department", name }));
    let node_id = ensure(admin.list_org_nodes(), |it| &*it.name == name, new).await?.id;
    let new = admin.create_approval_policy(body!(NewApprovalPolicy {
        node_id,
        tool_pattern: format!("shop.{PAY}"),
        risk_tier: "high",
        min_approvers: 2,
        approver_role: "finance",
    }));
    ensure(admin.list_approval_policies(), |it| it.policy.node_id == Some(node_id), new).await?;

    // Nobody is here to decide yet, so its requests must not stay open.
    let name = "Billing agent";
    let new = admin.create_agent(body!(NewAgent { name, node_id, hold_seconds: 0 }));
    let agent = ensure(admin.list_agents(), |it| &*it.name == name, new).await?;
    attach(admin, shop, node_id).await?;
    work(&admin.as_agent(agent.id).await?).await
}

async fn attach(admin: &Caller, shop: ConnectorId, node_id: NodeId) -> Result<()> {
    let mut tools = Vec::new();
    for ReviewedTool { definition, fingerprint, .. } in
        admin.read_integration_tool_policy(shop).await?.tools
    {
        let name = definition.name.as_str();
        if TOOLS.contains(&name) {
            tools.push(body!(ToolChoice { name, fingerprint, requires_approval: name == PAY }));
        }
    }
    admin.attach(body!(Attachment { connector: "shop", tools, node_id, publish: true })).await?;
    Ok(())
}

async fn work(caller: &Caller) -> Result<()> {
    caller.call(body!(ToolCall { tool: "shop.orders.list" })).await?;
    let arguments = json!({
        "supplier": "Al Noor Weavers", "invoice": "INV-7731", "amount": 18400,
        "account": "AE00 0000 0000 0000 0004 417",
    });
    let reason = "The invoice for twenty rugs is due tomorrow, and matches the delivery note.";
    caller.call(body!(ToolCall { tool: format!("shop.{PAY}"), arguments, reason })).await.map(drop)
}
