//! What admins, approvers and agents do, a step each.

use std::ops::Deref;

use super::{Client, Read, Reply, Upstream, Value, World, eventually, json};

impl World {
    /// A connected shop, and an agent that is granted all of it.
    pub async fn with_shop() -> (Self, Upstream, Agent) {
        let (world, shop) = (Self::start().await, Upstream::shop().await);
        world.admin.connect("shop", &shop).await;
        let agent = world.admin.agent(&["shop.*"]).await;
        (world, shop, agent)
    }

    /// The server at `endpoint` as the active connector `shop`, and an agent that is granted everything.
    pub async fn in_front_of(endpoint: &str) -> (Self, String, Agent) {
        let world = Self::start().await;
        let new = json!({"slug": "shop", "endpoint": endpoint, "auth_kind": "none"});
        let connector = world.admin.register(new).await;
        world.admin.activate(&connector).await;
        let agent = world.admin.agent(&["*"]).await;
        (world, connector, agent)
    }
}

impl Client {
    /// Registers a server with no auth, and activates it. Answers with its path.
    pub async fn connect(&self, slug: &str, server: &Upstream) -> String {
        let new = json!({"slug": slug, "endpoint": server.endpoint, "auth_kind": "none"});
        let connector = self.register(new).await;
        self.activate(&connector).await;
        connector
    }

    /// Answers with the draft's path, `/v1/mcp-servers/<id>`.
    pub async fn register(&self, new: Value) -> String {
        format!("/v1/mcp-servers/{}", self.post("/v1/mcp-servers", new).await.ok().id())
    }

    /// Reviews every tool as suggested, submits and approves.
    pub async fn activate(&self, connector: &str) {
        let found = self.check(connector).await;
        // An API that has no check is not called.
        assert!(found["health"] == "connected" || found["health"] == "never_checked", "{found}");
        let tools = found["tools"].as_array().unwrap().iter();
        let as_suggested = tools.map(|it| {
            json!({"name": it["name"], "fingerprint": it["fingerprint"], "policy": it["suggested_policy"]})
        });
        let review = json!({"tools": as_suggested.collect::<Vec<_>>()});
        self.put(&format!("{connector}/tool-policy"), review).await.ok();
        self.advance(connector, "submit").await.ok();
        self.advance(connector, "approve").await.ok();
    }

    /// Check now. Answers with the health and the live tools.
    pub async fn check(&self, connector: &str) -> Value {
        self.post(&format!("{connector}/test"), json!({})).await.ok()
    }

    /// Reviews one tool as the server has it now. `choice` is `{"policy", "limits"?, "redact"?}`.
    pub async fn review(&self, connector: &str, name: &str, mut choice: Value) -> Reply {
        let found = self.check(connector).await;
        let live = found["tools"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap();
        (choice["name"], choice["fingerprint"]) = (json!(name), live["fingerprint"].clone());
        self.put(&format!("{connector}/tool-policy"), json!({"tools": [choice]})).await
    }

    pub async fn advance(&self, connector: &str, action: &str) -> Reply {
        self.post(&format!("{connector}/lifecycle"), json!({"action": action})).await
    }

    /// An agent whose manifest lists `*` and says `auto`, with an allow for each pattern.
    pub async fn agent(&self, allowed: &[&str]) -> Agent {
        let manifest = json!({"tools": {"allow": ["*"]}, "hitl": {"default": "auto"}});
        let agent = self.hire(json!({"name": "Assistant", "manifest": manifest})).await;
        for pattern in allowed {
            let grant = json!({"agent_id": agent.id, "tool_pattern": pattern, "effect": "allow"});
            self.grant(grant).await;
        }
        agent
    }

    /// Creates an agent, publishes its manifest and gives it a token.
    pub async fn hire(&self, new: Value) -> Agent {
        let id = self.post("/v1/agents", new).await.ok().id();
        let path = format!("/v1/agents/{id}");
        self.post(&format!("{path}/publish"), json!({})).await.ok();
        let issued = self.post(&format!("{path}/tokens"), json!({})).await.ok();
        let token = issued.text("token");
        let client = Client::stranger(&self.url).bearing(&token);
        Agent { id, path, token, token_id: issued.id(), client }
    }

    /// Answers with the grant's id.
    pub async fn grant(&self, new: Value) -> String {
        self.post("/v1/tool-grants", new).await.ok().id()
    }

    pub async fn approve(&self, approval: &str) -> Reply {
        self.decide(approval, json!({"decision": "approve"})).await
    }

    pub async fn decide(&self, approval: &str, decision: Value) -> Reply {
        self.post(&format!("/v1/approvals/{approval}/decisions"), decision).await
    }

    pub async fn approval(&self, approval: &str) -> Value {
        self.get(&format!("/v1/approvals/{approval}")).await.ok()
    }

    /// The approval, once it is neither `approved` nor `running`.
    pub async fn settled(&self, approval: &str) -> Value {
        let is_settled = |it: &Value| it["status"] != "approved" && it["status"] != "running";
        let settled = async || Some(self.approval(approval).await).filter(is_settled);
        eventually("the approved call to end", settled).await
    }

    /// The steps of the agent's newest run.
    pub async fn steps(&self, agent: &Agent) -> Value {
        let runs = self.list(&format!("/v1/runs?agent_id={}", agent.id)).await;
        self.list(&format!("/v1/runs/{}/steps?limit=200", runs[0].id())).await
    }
}

pub struct Agent {
    pub id: String,
    /// `/v1/agents/<id>`.
    pub path: String,
    pub token: String,
    pub token_id: String,
    client: Client,
}

impl Deref for Agent {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

/// These are for a client that holds an agent's or a run's token.
impl Client {
    pub async fn call(&self, tool: &str, arguments: Value) -> Reply {
        self.post("/v1/tool-calls", json!({"tool": tool, "arguments": arguments})).await
    }

    /// Waits for a held call's outcome.
    pub async fn collect(&self, approval: &str) -> Reply {
        self.get(&format!("/v1/tool-calls/{approval}?wait_seconds=30")).await
    }

    /// Full names, in the order of their wire names.
    pub async fn tools(&self) -> Vec<String> {
        self.list("/v1/tools").await.each("name")
    }

    /// The `result` of one JSON-RPC request to `/mcp`.
    pub async fn mcp(&self, method: &str, params: Value) -> Value {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        let mut answer = self.speaking_mcp().post("/mcp", request).await.ok();
        assert!(answer["result"].is_object(), "{answer}");
        answer["result"].take()
    }

    pub fn speaking_mcp(&self) -> Self {
        let client = self.with("accept", "application/json, text/event-stream");
        client.with("mcp-protocol-version", "2025-11-25")
    }
}
