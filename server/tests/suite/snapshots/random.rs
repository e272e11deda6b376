//! Random changes on two instances, which are compared with a third that always loads everything.

use fastrand::Rng;

use super::number;
use crate::support::*;

const SEED: u64 = 8;
/// Each round makes every kind of change once, in a random order.
const ROUNDS: usize = 5;
const KINDS: usize = 22;
/// None names `wiki`, so that it can be deleted.
const PATTERNS: [&str; 6] = ["*", "*", "get", "refund", "forge.*", "forge.merge"];

struct Scene {
    rng: Rng,
    staffed: Staffed,
    wiki: Upstream,
    /// The path of the connector for `wiki`.
    connector: String,
    tokens: Vec<String>,
}

impl Scene {
    fn one_of(&mut self, words: &[&'static str]) -> &'static str {
        words[self.rng.usize(..words.len())]
    }

    async fn any(&mut self, admin: &Client, collection: &str) -> Option<String> {
        self.rng.choice(admin.list(collection).await.each("id"))
    }

    /// Changes one of a collection, or with no patch deletes it. It may be in use.
    async fn edit(&mut self, admin: &Client, collection: &str, patch: Option<Value>) {
        let Some(id) = self.any(admin, collection).await else { return };
        let path = format!("{collection}/{id}");
        let reply = match patch {
            Some(patch) => admin.patch(&path, patch).await,
            None => admin.delete(&path).await,
        };
        assert!(matches!(reply.status, 200 | 204 | 409), "{path} {reply:?}");
    }

    async fn change(&mut self, admin: &Client, kind: usize) {
        let agent = self.any(admin, "/v1/agents").await.unwrap();
        let node = self.any(admin, "/v1/org-nodes").await.filter(|_| self.rng.bool());
        let (pattern, effect) = (self.one_of(&PATTERNS), self.one_of(&["allow", "allow", "deny"]));
        let action = self.one_of(&["auto", "require_approval", "block"]);
        let hitl = json!([{"tool_pattern": self.one_of(&PATTERNS[2..]), "action": action}]);
        let mut rule = match self.rng.bool() {
            true => json!({"tool_pattern": pattern, "agent_id": agent}),
            false => json!({"tool_pattern": pattern, "node_id": node}),
        };
        let engagements = format!("/v1/projects/{}/engagements", self.staffed.project_id);
        let (path, flag) = (format!("/v1/agents/{agent}"), self.rng.bool());
        match kind {
            0 => self.tokens.push(admin.agent(&[pattern]).await.token),
            1 => {
                let status = self.one_of(&["active", "active", "paused"]);
                admin.patch(&path, json!({"node_id": node, "status": status})).await.ok();
            }
            2 => self.edit(admin, "/v1/agents", None).await,
            3 => {
                let hitl = json!({"default": "auto", "rules": hitl});
                let manifest = json!({"tools": {"allow": [pattern, "get"]}, "hitl": hitl});
                admin.put(&format!("{path}/manifest"), manifest).await.ok();
                admin.post(&format!("{path}/publish"), json!({})).await.ok();
            }
            4 | 5 => {
                rule["effect"] = json!(effect);
                admin.grant(rule).await;
            }
            6 => {
                let patch = json!({"tool_pattern": pattern, "effect": effect});
                self.edit(admin, "/v1/tool-grants", Some(patch)).await;
            }
            7 => self.edit(admin, "/v1/tool-grants", None).await,
            8 => drop(admin.post("/v1/approval-policies", rule).await.ok()),
            9 => self.edit(admin, "/v1/approval-policies", None).await,
            10 => self.edit(admin, "/v1/org-nodes", Some(json!({"hitl_rules": hitl}))).await,
            11 => drop(admin.patch("/v1/settings", json!({"hitl_rules": hitl})).await.ok()),
            12 => {
                admin.delete(&self.connector).await.ok();
                self.connector = admin.connect("wiki", &self.wiki).await;
            }
            13 => {
                self.wiki.state().tools[1] = tool(self.one_of(&["refund", "publish"]));
                admin.check(&self.connector).await;
            }
            14 => {
                let policy = self.one_of(&["read", "approve"]);
                admin.review(&self.connector, "get", json!({"policy": policy})).await.ok();
            }
            15 => {
                let forge = self.staffed.connector.rsplit('/').next();
                let new = json!({"connector_id": forge, "node_id": node, "secret": "spare"});
                admin.post("/v1/connections", new).await.ok();
            }
            16 => {
                let forge = self.staffed.connector.rsplit('/').next().unwrap();
                let own = format!("/v1/connections?connector_id={forge}");
                let id = self.any(admin, &own).await.unwrap();
                admin.patch(&format!("/v1/connections/{id}"), json!({"enabled": flag})).await.ok();
            }
            17 => {
                let secret = format!("/v1/secrets/{}", self.one_of(&["forge-token", "spare"]));
                admin.put(&secret, json!({"value": "another-token"})).await.ok();
            }
            18 => {
                let scope = if flag { vec!["acme/site"] } else { vec![] };
                let connectors = json!([{"slug": "forge", "scope": scope}]);
                let new = json!({"agent_id": agent, "connectors": connectors});
                let reply = admin.post(&engagements, new).await;
                assert!(matches!(reply.status, 201 | 409), "{reply:?}");
            }
            19 => self.edit(admin, &engagements, None).await,
            20 => self.edit(admin, &format!("{path}/tokens"), None).await,
            _ => {
                // Its grants and its manifest are rolled back.
                let seen = admin.check(&self.connector).await;
                let tools = seen["tools"].as_array().unwrap();
                let get = tools.iter().find(|it| it["name"] == "get").unwrap();
                let tools = json!([
                    {"name": "get", "fingerprint": get["fingerprint"], "requires_approval": true},
                ]);
                let asked = json!({
                    "connector": "wiki", "tools": tools, "agent_ids": [agent],
                    "override_denies": true, "dry_run": true,
                });
                admin.post("/v1/integrations/attach", asked).await.ok();
            }
        }
    }

    /// All that the admin's instance answers from its snapshot.
    async fn decisions(&self, admin: &Client) -> Vec<Value> {
        let mut all = Vec::new();
        for agent in admin.list("/v1/agents").await.each("id") {
            for within in [String::new(), format!("?project_id={}", self.staffed.project_id)] {
                let path = format!("/v1/agents/{agent}/effective-config{within}");
                all.push(admin.get(&path).await.ok());
            }
        }
        for collection in ["/v1/mcp-servers", "/v1/connections", "/v1/secrets"] {
            all.push(admin.list(collection).await);
        }
        let stranger = Client::stranger(&admin.url);
        for token in &self.tokens {
            let refusal = stranger.bearing(token).call("nothing", json!({})).await.json();
            all.push(json!([refusal["code"], refusal["detail"]]));
        }
        all
    }
}

#[tokio::test]
async fn after_any_changes_an_instance_decides_as_one_that_has_loaded_everything() {
    let world = World::start().await;
    let (staffed, wiki) = (world.staff(&["acme/site"], None).await, Upstream::shop().await);
    let connector = world.admin.connect("wiki", &wiki).await;
    let mut tokens = vec![staffed.agent.token.clone()];
    for name in ["Sales", "Legal"] {
        world.admin.post("/v1/org-nodes", json!({"kind": "department", "name": name})).await.ok();
        tokens.push(world.admin.agent(&["*"]).await.token);
    }
    let mut scene = Scene { rng: Rng::with_seed(SEED), staffed, wiki, connector, tokens };
    let ((url, other), (reference, fresh)) =
        (world.another_instance().await, world.another_instance().await);
    let (nodes, reference) =
        ([world.admin.clone(), world.admin.at(&url)], world.admin.at(&reference));
    let version = async || number(&world, "SELECT version FROM tenants").await;

    for round in 0..ROUNDS {
        let mut kinds: Vec<usize> = (0..KINDS).collect();
        scene.rng.shuffle(&mut kinds);
        // A few at a time, so that the other instance has several versions to take in.
        for kinds in kinds.chunks(3) {
            let admin = &nodes[scene.rng.usize(..2)];
            for kind in kinds {
                scene.change(admin, *kind).await;
            }
            // A slow check may be stored while the instances are asked.
            let answers = eventually("a moment with no change", async || {
                let before = version().await;
                tokio::try_join!(world.gateway.config.catch_up(), other.config.catch_up()).unwrap();
                let kept = [scene.decisions(&nodes[0]).await, scene.decisions(&nodes[1]).await];
                tamper(&world, &format!("DELETE FROM journal WHERE version <= {before}")).await;
                fresh.config.catch_up().await.unwrap();
                let loaded = scene.decisions(&reference).await;
                (before == version().await).then_some((kept, loaded))
            });
            let (kept, loaded) = answers.await;
            for kept in kept {
                assert_eq!(kept, loaded, "in round {round}, after changes of the kinds {kinds:?}");
            }
        }
    }
}
