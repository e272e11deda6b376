//! The finance department: two people, and an agent whose payment waits for both.

use anyhow::Result;
use bawwab_model::UserId;
use serde_json::{Value, json};

use super::client::{Client, list, text};

const PAY: &str = "suppliers.pay";
const TOOLS: [&str; 3] = ["orders.list", "orders.get", PAY];

/// Adds the department, its people and its agent. `shop` is the connector's path, and `me` the
/// admin, who is one of the two.
pub async fn staff(admin: &Client, me: UserId, shop: &str) -> Result<()> {
    admin.patch(&format!("/v1/users/{me}"), json!({"roles": ["admin", "finance"]})).await?;
    let huda = json!({"email": "huda@example.com", "name": "Huda", "roles": ["finance"]});
    admin.ensure("/v1/users", "email", huda).await?;

    let node = json!({"kind": "department", "name": "Finance"});
    let node = admin.ensure("/v1/org-nodes", "name", node).await?;
    let policy = json!({
        "node_id": node.get("id"), "tool_pattern": format!("shop.{PAY}"),
        "risk_tier": "high", "min_approvers": 2, "approver_role": "finance",
    });
    admin.ensure("/v1/approval-policies", "tool_pattern", policy).await?;

    // Nobody is here to decide yet, so its requests must not stay open.
    let agent = json!({"name": "Billing agent", "node_id": node.get("id"), "hold_seconds": 0});
    let agent = admin.ensure("/v1/agents", "name", agent).await?;
    attach(admin, shop, &node).await?;
    work(&admin.as_agent(&agent).await?).await
}

async fn attach(admin: &Client, shop: &str, node: &Value) -> Result<()> {
    let reviewed = admin.get(&format!("{shop}/tool-policy")).await?;
    let mut tools = Vec::new();
    for tool in list(&reviewed, "tools") {
        let (name, fingerprint) = (text(tool, "name")?, text(tool, "fingerprint")?);
        if TOOLS.contains(&name) {
            let waits = name == PAY;
            tools.push(
                json!({"name": name, "fingerprint": fingerprint, "requires_approval": waits}),
            );
        }
    }
    let attachment =
        json!({"connector": "shop", "tools": tools, "node_id": node.get("id"), "publish": true});
    admin.post("/v1/integrations/attach", attachment).await.map(drop)
}

async fn work(caller: &Client) -> Result<()> {
    caller.call(json!({"tool": "shop.orders.list"})).await?;
    let payment = json!({
        "tool": format!("shop.{PAY}"),
        "arguments": {
            "supplier": "Al Noor Weavers", "invoice": "INV-7731", "amount": 18400,
            "account": "AE00 0000 0000 0000 0004 417",
        },
        "reason": "The invoice for twenty rugs is due tomorrow, and matches the delivery note.",
    });
    caller.call(payment).await.map(drop)
}
