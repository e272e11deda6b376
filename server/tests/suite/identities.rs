//! Every operation in the OpenAPI document, tried by everyone whom it is not for.

use crate::support::*;

#[derive(Clone, Copy, PartialEq)]
enum For {
    Anyone,
    Agents,
    Members,
    Sessions,
    Admins,
    AdminsAndAgents,
}

/// A route that is added later gets the common rule, until it is named here.
fn audience(method: &str, template: &str) -> For {
    match (method, template) {
        ("POST", "/v1/session" | "/v1/setup" | "/v1/invitations/accept") => For::Anyone,
        ("POST", "/v1/invitations/check" | "/v1/restore/review" | "/v1/restore/resume") => {
            For::Anyone
        }
        (_, "/v1/password-reset" | "/hooks/{id}") => For::Anyone,
        (_, "/v1/sign-on/offer" | "/v1/sign-on/begin" | "/v1/sign-on/callback") => For::Anyone,
        (_, "/v1/tools" | "/v1/primitives" | "/v1/tool-calls" | "/v1/tool-calls/{id}") => {
            For::Agents
        }
        _ if is_personal(template) => For::Sessions,
        ("POST", "/v1/runs") => For::AdminsAndAgents,
        ("GET", "/v1/agents/{id}/effective-config" | "/v1/suggestions") => For::Admins,
        ("GET", "/v1/openapi-connectors/{id}/spec") => For::Admins,
        ("GET", _) | (_, "/v1/session" | "/v1/simulations/{id}") => For::Members,
        _ => For::Admins,
    }
}

/// A well-formed body, so that a refusal is about the caller.
fn body_for(method: &str, template: &str, held_call: &str) -> String {
    let body = match template.rsplit('/').next().unwrap() {
        _ if matches!(method, "GET" | "DELETE") => return String::new(),
        _ if template == "/v1/approvals/decisions" => {
            json!({"decision": "approve", "ids": [held_call]})
        }
        "answer" => json!({"scope": ["acme/web"]}),
        "attach" => json!({"connector": "shop", "tools": []}),
        "client-credentials" => json!({"client_id": "ours", "client_secret": "a-secret"}),
        "decisions" => json!({"decision": "approve"}),
        "engagements" => json!({"agent_id": format!("agt_{:032}", 0)}),
        "lifecycle" => json!({"action": "disable"}),
        "manifest" => json!({"tools": {}}),
        "narrow" => json!({"tools": ["shop.get"]}),
        "playground" | "tool-calls" => json!({"tool": "shop.get"}),
        "simulations" => a_simulation(),
        "standing-approvals" => {
            json!({"tool": "shop.refund", "budget": {"max": 1}, "expires_at": "2030-01-01T00:00:00Z"})
        }
        "uses" => json!({"connector": "shop"}),
        "{name}" => json!({"value": "another-value"}),
        _ => json!({}),
    };
    body.to_string()
}

struct Operation {
    method: String,
    template: String,
    /// With ids of things that exist.
    path: String,
    body: String,
    audience: For,
}

impl Operation {
    async fn by(&self, caller: &Client) -> Reply {
        caller.send(&self.method, &self.path, self.body.clone()).await
    }

    async fn refuses(&self, who: &str, caller: &Client, code: &str) {
        let (reply, Self { method, template, .. }) = (self.by(caller).await, self);
        assert_eq!(reply.json()["code"], code, "{method} {template} by {who}: {}", reply.body);
    }
}

const SPEC_TEXT: &str = "openapi: 3.1.0\npaths: {/entries: {get: {operationId: list}}}";

/// Gives the tenant one of everything that a path can name.
pub async fn furnish(admin: &Client, agent: &Agent, shop: &Upstream) {
    for (path, new) in [
        ("/v1/org-nodes", json!({"kind": "department", "name": "Sales"})),
        ("/v1/approval-policies", json!({"tool_pattern": "shop.refund"})),
        ("/v1/connectors", unconnected_database("ledger")),
        (
            "/v1/openapi-connectors",
            json!({"base_url": shop.endpoint, "spec": SPEC_TEXT, "auth_kind": "bearer"}),
        ),
        ("/v1/a2a/remote-agents", json!({"card_url": shop.endpoint, "auth_kind": "bearer"})),
        ("/v1/webhooks", json!({"url": shop.endpoint})),
        ("/v1/streams", json!({"url": shop.endpoint})),
        ("/v1/oauth-clients", json!({"name": "Desk"})),
    ] {
        admin.post(path, new).await.ok();
    }
    admin.put("/v1/secrets/acme-token", json!({"value": "s3cret-value"})).await.ok();
    let credential = json!({
        "name": "API", "kind": "bearer", "base_url": shop.endpoint,
        "credentials": {"token": "open-sesame"},
    });
    admin.post("/v1/http-credentials", credential).await.ok();
    admin.flow(agent, "standard", json!([])).await;
    let idle = admin.list("/v1/connectors").await[0].id();
    admin.post("/v1/stops", json!({"reason": "A drill", "connector_id": idle})).await.ok();
    let held = admin.approval(&agent.call("shop.refund", json!({})).await.held()).await;
    let standing = json!({
        "tool": "shop.refund", "agent_id": agent.id, "expires_at": held["due_at"],
        "budget": {"max": 1},
    });
    admin.post("/v1/standing-approvals", standing).await.ok();
    // Only a call that has ended has a receipt.
    agent.call("shop.delete", json!({})).await;
}

/// Fills each parameter from the list that the path up to it names.
async fn with_real_ids(admin: &Client, template: &str, ids: &mut Vec<String>) -> String {
    let mut path = String::new();
    for segment in template.split('/').skip(1) {
        let field = match segment {
            "{id}" | "{token_id}" | "{engagement_id}" | "{delivery_id}" => "id",
            "{name}" => "name",
            // The catalog is the same for every tenant, so its keys are not among the ids.
            "{key}" => {
                path.push_str("/github");
                continue;
            }
            "{slug}" => {
                path.push_str("/shop");
                continue;
            }
            "consistency" => return format!("{path}/{segment}?from=1&to=1"),
            _ => {
                assert!(!segment.starts_with('{'), "say how to fill {segment} in {template}");
                path = format!("{path}/{segment}");
                continue;
            }
        };
        let listed = admin.listed_under(&path, field).await;
        let id = listed.first().unwrap_or_else(|| panic!("`furnish` makes nothing in {path}"));
        path = format!("{path}/{id}");
        ids.push(id.clone());
    }
    path
}

/// Every operation that needs an identity, and the ids in their paths.
async fn operations(admin: &Client) -> (Vec<Operation>, Vec<String>) {
    let document = admin.get("/v1/openapi.json").await.ok();
    let held_call = admin.list("/v1/approvals").await[0].id();
    let (mut operations, mut ids) = (Vec::new(), Vec::new());
    for (template, item) in document["paths"].as_object().unwrap() {
        for (method, described) in item.as_object().unwrap() {
            let (method, template) = (method.to_uppercase(), template.clone());
            let audience = audience(&method, &template);
            let is_open = described["security"] == json!([{}]);
            assert_eq!(is_open, audience == For::Anyone, "{method} {template}");
            if !is_open {
                let path = match audience {
                    For::Sessions => template.clone(),
                    _ => with_real_ids(admin, &template, &mut ids).await,
                };
                let body = body_for(&method, &template, &held_call);
                operations.push(Operation { method, template, path, body, audience });
            }
        }
    }
    (operations, ids)
}

/// All that can be read, the audit log included. It also shows that the ids are real.
async fn everything(operations: &[Operation], admin: &Client, agent: &Client) -> Vec<String> {
    let mut read = Vec::new();
    // An export of calls is audited, and the others move with the time.
    let unsteady = ["/v1/calls/export", "/v1/calls/counts", "/v1/suggestions"];
    let is_steady = |it: &Operation| !unsteady.contains(&&*it.path);
    for operation in operations
        .iter()
        .filter(|it| it.method == "GET" && it.audience != For::Sessions && is_steady(it))
    {
        let reply =
            operation.by(if operation.audience == For::Agents { agent } else { admin }).await;
        assert!(matches!(reply.status, 200 | 202), "{}: {}", operation.path, reply.body);
        read.push(reply.body);
    }
    read
}

#[tokio::test]
async fn every_operation_refuses_every_wrong_identity_and_changes_nothing() {
    let (world, shop, agent) = World::with_shop().await;
    let (admin, nobody) = (&world.admin, world.stranger());
    world.staff(&[], None).await.ask(admin).await;
    furnish(admin, &agent, &shop).await;
    let member = world.person("omar@example.com", &["member"]).await;
    let issued =
        admin.post("/v1/api-keys", json!({"name": "Reads", "roles": ["member"]})).await.ok();
    let (key, members_key) = (issued.text("key"), admin.bearing(&issued.text("key")));
    let rival = world.another_tenant("Globex").await;
    let rivals_agent = rival.agent(&["*"]).await;
    rivals_agent.call("shop.get", json!({})).await.refused("NOT_GRANTED");
    let rivals_tenant = rival.get("/v1/settings").await.ok().text("tenant_id");
    let unknown = [
        ("nobody", nobody.clone()),
        ("garbage", admin.bearing("garbage")),
        ("a guessed key", admin.bearing(&format!("{key}0"))),
        ("a guessed token", nobody.bearing(&format!("{}0", agent.token))),
        ("a guessed cookie", nobody.with("cookie", "bawwab_session=AAAAAAAAAAAAAAAAAAAAAA")),
    ];
    let misplaced = [
        ("our key under their tenant", admin.with("x-tenant-id", &rivals_tenant)),
        ("their key under our tenant", rival.with("x-tenant-id", &world.tenant_id)),
        ("their agent under our tenant", rivals_agent.with("x-tenant-id", &world.tenant_id)),
    ];
    // A key's first use is noted.
    members_key.get("/v1/session").await.ok();
    let (operations, ids) = operations(admin).await;
    let before = everything(&operations, admin, &agent).await;

    for operation in &operations {
        let Operation { method, template, audience, .. } = operation;
        for (who, caller) in &unknown {
            operation.refuses(who, caller, "UNAUTHENTICATED").await;
        }
        for (who, caller) in &misplaced {
            operation.refuses(who, caller, "WRONG_TENANT").await;
        }
        if *audience == For::Agents {
            operation.refuses("an API key", admin, "UNAUTHENTICATED").await;
            operation.refuses("a person", &member, "UNAUTHENTICATED").await;
        }
        if matches!(audience, For::Members | For::Sessions | For::Admins) {
            operation.refuses("an agent", &agent, "UNAUTHENTICATED").await;
        }
        if *audience == For::Sessions {
            operation.refuses("an admin's key", admin, "FORBIDDEN").await;
            continue;
        }
        if matches!(audience, For::Admins | For::AdminsAndAgents) {
            operation.refuses("a member", &member, "FORBIDDEN").await;
            operation.refuses("a member's key", &members_key, "FORBIDDEN").await;
        }

        let outsider: &Client = if *audience == For::Agents { &rivals_agent } else { &rival };
        // This one would make a secret of their own under the same name, so it is tried last.
        let makes_their_own = method == "PUT" && template == "/v1/secrets/{name}";
        if template.contains('{') && !template.contains("{key}") && !makes_their_own {
            operation.refuses("another tenant", outsider, "NOT_FOUND").await;
        } else if method == "GET" {
            let theirs = operation.by(outsider).await.ok().to_string();
            assert!(ids.iter().all(|id| !theirs.contains(id.as_str())), "{template}: {theirs}");
        }
    }

    let call =
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "shop__get"}});
    for caller in unknown.iter().map(|(_, caller)| caller).chain([admin, &member]) {
        caller.speaking_mcp().post("/mcp", call.clone()).await.refused("UNAUTHENTICATED");
    }
    rival.put("/v1/secrets/acme-token", json!({"value": "their-value"})).await.ok();
    assert!(shop.called().is_empty());
    for (now, then) in everything(&operations, admin, &agent).await.iter().zip(&before) {
        assert_eq!(now, then);
    }
}

#[tokio::test]
async fn another_tenants_id_names_nothing_in_a_body_or_a_filter() {
    let (world, shop, agent) = World::with_shop().await;
    furnish(&world.admin, &agent, &shop).await;
    let rival = world.another_tenant("Globex").await;

    let grant = json!({"tool_pattern": "*", "effect": "allow"});
    for (path, mut body, field, ours) in [
        ("/v1/agents", json!({"name": "New"}), "node_id", "/v1/org-nodes"),
        ("/v1/agents", json!({"name": "New"}), "supervisor_id", "/v1/users"),
        ("/v1/org-nodes", json!({"kind": "section", "name": "New"}), "parent_id", "/v1/org-nodes"),
        ("/v1/connections", json!({}), "mcp_server_id", "/v1/mcp-servers"),
        ("/v1/tool-grants", grant.clone(), "agent_id", "/v1/agents"),
        ("/v1/tool-grants", grant.clone(), "node_id", "/v1/org-nodes"),
        ("/v1/tool-grants", grant, "connection_id", "/v1/connections"),
        ("/v1/approval-policies", json!({"tool_pattern": "*"}), "agent_id", "/v1/agents"),
        ("/v1/runs", json!({}), "agent_id", "/v1/agents"),
        ("/v1/workflows", json!({"name": "New"}), "agent_id", "/v1/agents"),
        ("/v1/triggers", json!({"name": "New"}), "workflow_id", "/v1/workflows"),
    ] {
        body[field] = json!(world.admin.list(ours).await[0].id());
        assert_eq!(rival.post(path, body).await.invalid(field)["code"], "not_found", "{path}");
    }
    for list in [
        "runs?agent_id",
        "calls?agent_id",
        "approvals?agent_id",
        "tool-grants?agent_id",
        "audit-log?target",
    ] {
        let filtered = format!("/v1/{list}={}", agent.id);
        assert_ne!(world.admin.list(&filtered).await, json!([]));
        assert_eq!(rival.list(&filtered).await, json!([]));
    }
}
