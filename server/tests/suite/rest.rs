//! What holds across REST: paging, idempotency, the document, the probes, and bad or untidy input.

use crate::support::*;

#[tokio::test]
async fn paging_gives_every_row_once_and_in_order() {
    let (world, _shop, agent) = World::with_shop().await;
    for id in 1..=4 {
        world.admin.agent(&[]).await;
        agent.call("shop.refund", json!({"id": id})).await.held();
    }
    let run = world.admin.list("/v1/runs").await[0].id();
    let steps = format!("/v1/runs/{run}/steps?");
    let lists =
        ["/v1/agents?", "/v1/audit-log?", "/v1/approvals?", "/v1/approvals?status=pending&"];

    for list in
        lists.into_iter().chain([steps.as_str(), "/v1/audit-log?since=2020-01-01T00:00:00Z&"])
    {
        let whole = world.admin.list(&format!("{list}limit=200")).await.each("id");
        assert!(whole.len() > 2, "{list} needs a second page");
        let mut query = Some("limit=2".to_owned());
        for expected in whole.chunks(2) {
            let page = world.admin.get(&format!("{list}{}", query.unwrap())).await.ok();
            assert_eq!(page["data"].each("id"), expected, "{list}");
            query = page["next_cursor"].as_str().map(|cursor| format!("limit=2&cursor={cursor}"));
        }
        assert_eq!(query, None, "{list} goes on past its end");
        for (query, field) in [("limit=0", "limit"), ("limit=201", "limit"), ("cursor=x", "cursor")]
        {
            world.admin.get(&format!("{list}{query}")).await.invalid(field);
        }
    }
}

#[tokio::test]
async fn a_post_that_is_sent_again_with_its_key_happens_once() {
    let world = World::start().await;
    let (admin, new) = (world.admin.with("idempotency-key", "one"), json!({"name": "Assistant"}));
    admin.post("/v1/agents", json!({"nmae": "Assistant"})).await.invalid("nmae");
    let first = admin.post("/v1/agents", new.clone()).await;
    let again = admin.post("/v1/agents", new.clone()).await;
    assert_eq!((again.status, again.json()), (201, first.ok()));

    admin.post("/v1/agents", json!({"name": "Another"})).await.refused("IDEMPOTENCY_KEY_REUSED");
    assert_eq!(admin.list("/v1/agents").await.each("name"), ["Assistant"]);
    let globex = world.another_tenant("Globex").await.with("idempotency-key", "one");
    assert_ne!(globex.post("/v1/agents", new).await.ok().id(), first.ok().id());
}

#[tokio::test]
async fn a_replay_leaves_out_what_was_shown_once() {
    let world = World::start().await;
    let agent = world.admin.agent(&[]).await;
    let tokens = format!("{}/tokens", agent.path);
    for (path, body, shown_once) in [
        (tokens.as_str(), json!({}), "token"),
        ("/v1/runs", json!({"agent_id": agent.id}), "token"),
        ("/v1/api-keys", json!({"name": "Deploys"}), "key"),
        ("/v1/users", json!({"email": "layla@example.com", "roles": []}), "invite_url"),
    ] {
        let admin = world.admin.with("idempotency-key", path);
        let mut first = admin.post(path, body.clone()).await.ok();
        assert!(first.as_object_mut().unwrap().remove(shown_once).is_some(), "{path}");
        assert_eq!(admin.post(path, body).await.ok(), first);
    }
}

#[tokio::test]
async fn a_tool_call_that_is_sent_again_with_its_key_runs_once() {
    let (_world, shop, agent) = World::with_shop().await;
    let agent = agent.with("idempotency-key", "one");
    let first = agent.call("shop.get", json!({"id": 7})).await.ok();
    assert_eq!(agent.call("shop.get", json!({"id": 7})).await.ok(), first);
    assert_eq!(shop.called(), ["get"]);
}

fn references(value: &Value) -> Vec<&str> {
    match value {
        Value::Object(fields) => {
            let own = fields.get("$ref").and_then(Value::as_str);
            fields.values().flat_map(references).chain(own).collect()
        }
        Value::Array(items) => items.iter().flat_map(references).collect(),
        _ => Vec::new(),
    }
}

#[tokio::test]
async fn the_openapi_document_is_complete_enough_to_generate_a_client() {
    let world = World::start().await;
    let document = world.stranger().get("/v1/openapi.json").await.ok();
    assert!(document["paths"]["/v1/agents/{id}"]["patch"].is_object());
    for reference in references(&document) {
        assert!(document.pointer(reference.trim_start_matches('#')).is_some(), "{reference}");
    }

    let has_schema = |body: &Value| body["content"]["application/json"]["schema"].is_object();
    let mut names = Vec::new();
    for (path, item) in document["paths"].as_object().unwrap() {
        for (method, operation) in item.as_object().unwrap() {
            let name = operation.text("operationId");
            assert!(!names.contains(&name), "{name} is used twice");

            let parameters = operation["parameters"].as_array().into_iter().flatten();
            let in_path = parameters.filter(|parameter| parameter["in"] == "path");
            let declared: Vec<String> =
                in_path.map(|it| format!("{{{}}}", it.text("name"))).collect();
            let used: Vec<&str> = path.split('/').filter(|part| part.starts_with('{')).collect();
            assert_eq!(declared, used, "{method} {path}");

            let is_bare = ["/test", "/invite", "/reveal", "/join", "{slug}/oauth", "/me/identity"]
                .iter()
                .chain(&["/retry", "/signing-secret"])
                .any(|verb| path.ends_with(*verb));
            let takes_body = matches!(method.as_str(), "post" | "put" | "patch") && !is_bare;
            assert_eq!(has_schema(&operation["requestBody"]), takes_body, "{method} {path}");
            let answers = &operation["responses"];
            let is_described = has_schema(&answers["200"]) || has_schema(&answers["201"]);
            let is_file = answers["200"]["content"]["text/csv"].is_object();
            assert!(is_described || is_file || answers["204"].is_object(), "{method} {path}");
            names.push(name);
        }
    }
}

#[tokio::test]
async fn without_its_database_it_lives_but_is_not_ready() {
    let world = World::start().await;
    world.stranger().get("/readyz").await.ok();

    world.gateway.store.close().await;
    world.stranger().get("/healthz").await.ok();
    assert_eq!(world.stranger().get("/readyz").await.status, 503);
}

#[tokio::test]
async fn bad_input_is_told_its_cause_and_changes_nothing() {
    let world = World::start().await;
    let admin = &world.admin;
    let before = admin.list("/v1/audit-log").await;

    let large = " ".repeat((1 << 20) + 1);
    for (body, code, cause) in [
        (r#"{"tool_pattern": "*", "effect": "deny""#, "MALFORMED_JSON", "line 1"),
        (r#"{"tool_pattern": "*", "efect": "deny"}"#, "INVALID_INPUT", "`efect`"),
        (r#"{"tool_pattern": "*", "effect": "Deny!"}"#, "INVALID_INPUT", "`effect`"),
        (r#"{"tool_pattern": "*", "effect": "deny", "effect": "allow"}"#, "INVALID_INPUT", "twice"),
        (r#"{"tool_pattern": "sh*p", "effect": "deny"}"#, "INVALID_INPUT", "`tool_pattern`"),
        (r#"["*", "allow"]"#, "INVALID_INPUT", "object"),
        ("", "INVALID_INPUT", "required"),
        (large.as_str(), "BODY_TOO_LARGE", "1 MiB"),
    ] {
        let reply = admin.send("POST", "/v1/tool-grants", body.to_owned()).await;
        assert!(reply.refused(code).text("detail").contains(cause), "{}", reply.body);
        assert_eq!(reply.header("content-type"), "application/problem+json");
    }
    let wrong = json!({"name": " ", "hold_seconds": -1, "manifest": {"tools": {"alow": ["*"]}}});
    let reply = admin.post("/v1/agents", wrong).await;
    for field in ["name", "hold_seconds", "manifest.tools.alow"] {
        reply.invalid(field);
    }
    admin.get("/v1/approvals?staus=pending").await.invalid("staus");
    admin.get("/v1/agents/7").await.refused("NOT_FOUND");
    admin.get("/v1/agnets").await.refused("NOT_FOUND");
    admin.put("/v1/agents", json!({})).await.refused("METHOD_NOT_ALLOWED");
    let unknown = admin.bearing("not-a-key").get("/v1/agents").await.refused("UNAUTHENTICATED");
    assert!(unknown.text("detail").contains("API key"), "{unknown}");

    assert_eq!(admin.list("/v1/audit-log").await, before);
}

#[tokio::test]
async fn a_dead_server_is_named_as_the_cause() {
    let (world, dead) = (World::start().await, DeadServer::reserve());
    let new = json!({"endpoint": dead.endpoint, "auth_kind": "none"});

    let found = world.admin.check(&world.admin.register(new).await).await;
    assert_eq!([found.text("health"), found.text("last_error_code")], ["broken", "unreachable"]);
    assert!(found.text("last_error").contains("cannot connect"), "{found}");
}

#[tokio::test]
async fn a_pasted_token_works_as_the_clean_one_does() {
    let (world, shop) = (World::start().await, Upstream::shop().await);
    let new = json!({"endpoint": shop.endpoint, "auth_kind": "bearer"});
    let id = world.admin.post("/v1/mcp-servers", new).await.ok().id();

    for (place, pasted) in
        ["@\n", " @\r\n", "Bearer @", "bearer  @\n", "\u{200f}@"].iter().enumerate()
    {
        let clean = format!("s3cret-{place}");
        let new =
            json!({"mcp_server_id": id, "credentials": {"token": pasted.replace('@', &clean)}});
        world.admin.post("/v1/connections", new).await.ok();
        let (sent, expected) = (shop.state().requests.clone(), format!("Bearer {clean}"));
        assert!(sent.iter().any(|(_, headers)| headers["authorization"] == expected), "{pasted:?}");
    }
    let agent = world.admin.agent(&[]).await;
    agent.bearing(&format!("Bearer {}", agent.token)).get("/v1/tools").await.ok();
}

#[tokio::test]
async fn untidy_fields_give_the_clean_inputs_result() {
    let (world, shop) = (World::start().await, Upstream::shop().await);
    let endpoint = shop.endpoint.replace("127.0.0.1", "localhost");
    let shouted = format!("  {} ", endpoint.replace("http://localhost", "HTTP://LocalHost"));

    for (field, typed, clean) in [
        ("endpoint", json!(shouted), json!(endpoint)),
        ("timeout_seconds", json!("٣٠"), json!(30)),
        ("timeout_seconds", json!(" 45 "), json!(45)),
        ("slug", json!(" Shop\n"), json!("shop")),
        ("name", json!("\u{200f}متجر التمور "), json!("متجر التمور")),
    ] {
        let mut new = json!({"endpoint": shop.endpoint, "auth_kind": "bearer"});
        new[field] = typed;
        assert_eq!(world.admin.post("/v1/mcp-servers", new).await.ok()[field], clean);
    }
    let arabic = json!({"slug": "متجر", "endpoint": shop.endpoint, "auth_kind": "bearer"});
    assert_eq!(
        world.admin.post("/v1/mcp-servers", arabic).await.invalid("slug")["code"],
        "not_a_slug"
    );
    let saved_on_windows = "\u{feff}{\r\n\"name\": \"مساعد\"\r\n}\r\n";
    assert_eq!(
        world.admin.send("POST", "/v1/agents", saved_on_windows).await.ok()["name"],
        "مساعد"
    );
}
