//! A shop whose refunds declare their arguments, for conditions and standing approvals.

use chrono::TimeDelta;

use super::{Agent, Client, Reply, Upstream, Value, World, json, tool};

pub struct Refunds {
    pub world: World,
    pub shop: Upstream,
    /// The connector's path.
    pub connector: String,
    pub agent: Agent,
}

pub fn refund_tool() -> Value {
    let properties = json!({
        "amount": {"type": "number"}, "customer": {"type": "string"}, "note": {"type": "string"},
        "password": {"type": "string"}, "currency": {"enum": ["SAR", "AED"]},
    });
    let mut refund = tool("refund");
    refund["inputSchema"]["properties"] = properties;
    refund
}

pub fn when(argument: &str, op: &str, value: impl Into<Value>) -> Value {
    json!([{"argument": argument, "op": op, "value": value.into()}])
}

impl Refunds {
    /// `refund` is reviewed as `approve`, and `get` as `read`.
    pub async fn start() -> Self {
        Self::of(World::start().await).await
    }

    pub async fn of(world: World) -> Self {
        let shop = Upstream::start([tool("get"), refund_tool()]).await;
        let connector = world.admin.connect("shop", &shop).await;
        let agent = world.admin.agent(&["shop.*"]).await;
        Self { world, shop, connector, agent }
    }

    pub async fn refund(&self, amount: impl Into<Value>, customer: &str) -> Reply {
        self.agent.call("shop.refund", json!({"amount": amount.into(), "customer": customer})).await
    }

    /// Adds an approval policy on refunds, with these further fields.
    pub async fn policy(&self, mut fields: Value) -> Reply {
        fields["tool_pattern"] = json!("shop.refund");
        self.world.admin.post("/v1/approval-policies", fields).await
    }

    /// Asks for a standing approval of ten of the agent's refunds within 30 days, unless `fields`
    /// say otherwise.
    pub async fn give(&self, giver: &Client, fields: Value) -> Reply {
        let mut new = json!({
            "tool": "shop.refund", "agent_id": self.agent.id, "budget": {"max": 10},
            "expires_at": self.world.gateway.store.now() + TimeDelta::days(30),
        });
        new.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        giver.post("/v1/standing-approvals", new).await
    }

    pub async fn standing(&self, id: &str) -> Value {
        self.world.admin.get(&format!("/v1/standing-approvals/{id}")).await.ok()
    }
}
