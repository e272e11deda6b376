//! APIs that are imported from their OpenAPI documents.

use axum::{Json, Router, response::Redirect, routing::get};

use crate::support::*;

const IMPORTS: &str = "/v1/openapi-connectors";

fn pets(method: &str, path: &str) -> Value {
    let role = json!({"name": "X-Role", "in": "header", "schema": {"type": "string"}});
    let operation = json!({"operationId": "pet", "parameters": [role]});
    json!({"openapi": "3.1.0", "paths": {path: {method: operation}}})
}

/// Answers with the draft's path.
async fn import(world: &World, new: Value) -> String {
    format!("{IMPORTS}/{}", world.admin.post(IMPORTS, new).await.ok().id())
}

/// Answers with its id.
async fn bearer(world: &World, base_url: &str, token: &str) -> String {
    let new = json!({"name": "API", "kind": "bearer", "base_url": base_url, "credentials": {"token": token}});
    world.admin.post("/v1/http-credentials", new).await.ok().id()
}

#[tokio::test]
async fn bawwab_imports_its_own_document_and_an_agent_calls_it() {
    let (world, shop, inner) = World::with_shop().await;
    let path = import(&world, json!({
        "slug": "self", "base_url": world.url, "spec_url": format!("{}/v1/openapi.json", world.url),
        "http_credential_id": bearer(&world, &world.url, &inner.token).await,
    })).await;
    let found = world.admin.check(&path).await;
    let tools = found["tools"].as_array().unwrap();
    for tool in tools {
        assert!(tool["error"].is_null(), "{}: {}", tool["name"], tool["error"]);
    }
    let calls = tools.iter().find(|it| it.text("description").ends_with("POST /v1/tool-calls"));
    let name = calls.unwrap().text("name");
    world.admin.review(&path, &name, json!({"policy": "approve"})).await.ok();
    world.admin.advance(&path, "submit").await.ok();
    world.admin.advance(&path, "approve").await.ok();

    let outer = world.admin.agent(&["self.*"]).await;
    let arguments = json!({"body": {"tool": "shop.get", "arguments": {}}});
    let approval = outer.call(&format!("self.{name}"), arguments).await.held();
    world.admin.approve(&approval).await.ok();
    let result = outer.collect(&approval).await.ok();
    assert_eq!(result["structuredContent"]["status"], 200, "{result}");
    assert_eq!(shop.called().len(), 1);
}

#[tokio::test]
async fn no_argument_leaves_the_base_url_or_adds_a_header() {
    let (world, site) = (World::start().await, Site::start().await);
    let path = import(&world, json!({
        "slug": "pets", "base_url": format!("{}/v2", site.url), "spec": pets("get", "/pets/{name}"),
        "auth_kind": "api_key", "credentials": {"api_key": "the-pet-shops-key"},
    })).await;
    world.admin.activate(&path).await;
    let agent = world.admin.agent(&["pets.*"]).await;

    for name in ["..", "../../admin", ""] {
        agent.call("pets.pet", json!({"name": name})).await.refused("UPSTREAM_ERROR");
    }
    let header = json!({"name": "Rex", "X-Role": "admin"});
    agent.call("pets.pet", header).await.refused("INVALID_ARGUMENTS");
    agent.call("pets.pet", json!({"name": "Rex II/b?c\r\nX-Role: admin"})).await.ok();

    assert_eq!(site.lines(), ["GET /v2/pets/Rex%20II%2Fb%3Fc%0D%0AX-Role:%20admin"]);
    let headers = site.requests().remove(0).headers;
    assert_eq!(headers["x-api-key"], "the-pet-shops-key");
    assert!(!headers.contains_key("x-role"));
}

#[tokio::test]
async fn a_changed_method_or_path_is_drift_and_is_never_called() {
    for changed in [pets("delete", "/pets"), pets("get", "/admin")] {
        let (world, site) = (World::start().await, Site::start().await);
        site.publish(pets("get", "/pets"));
        let spec_url = format!("{}/openapi.json", site.url);
        let new = json!({"slug": "pets", "base_url": site.url, "spec_url": spec_url});
        let path = import(&world, new).await;
        world.admin.activate(&path).await;
        let agent = world.admin.agent(&["pets.*"]).await;

        site.publish(changed);
        agent.call("pets.pet", json!({})).await.ok();
        world.admin.check(&path).await;
        let drift = world.admin.get(&format!("{path}/drift")).await.ok();
        assert_eq!(drift["changed"].each("name"), ["pet"]);
        agent.call("pets.pet", json!({})).await.refused("TOOL_HELD");
        assert_eq!(site.lines(), ["GET /pets"]);
    }
}

#[tokio::test]
async fn a_pasted_document_is_replaced_only_in_draft_and_is_then_drift() {
    let (world, site) = (World::start().await, Site::start().await);
    let path = import(&world, json!({"base_url": site.url, "spec": pets("get", "/pets")})).await;
    let admin = &world.admin;
    admin.activate(&path).await;
    let patch = json!({"spec": pets("post", "/pets")});
    admin.patch(&path, patch.clone()).await.refused("WRONG_STATUS");
    assert_eq!(admin.check(&path).await["tools"].each("suggested_policy"), ["read"]);

    admin.advance(&path, "rework").await.ok();
    admin.patch(&path, patch).await.ok();
    admin.check(&path).await;
    assert_eq!(admin.get(&format!("{path}/drift")).await.ok()["changed"].each("name"), ["pet"]);
}

#[tokio::test]
async fn a_bad_import_names_its_field_and_makes_nothing() {
    let (world, site) = (World::start().await, Site::start().await);
    let credential = bearer(&world, &format!("{}/v2", site.url), "the-pet-shops-token").await;
    let spec = pets("get", "/pets");
    for (mut new, field) in [
        (json!({}), "spec_url"),
        (json!({"spec": "swagger: '2.0'"}), "spec"),
        (json!({"spec": spec, "spec_url": site.url}), "spec"),
        (json!({"spec": spec, "auth_kind": "oauth"}), "auth_kind"),
        (json!({"spec": spec, "http_credential_id": credential}), "base_url"),
    ] {
        new["base_url"] = json!(format!("{}/v2-admin", site.url));
        world.admin.post(IMPORTS, new).await.invalid(field);
    }
    assert_eq!(world.admin.list(IMPORTS).await, json!([]));
}

#[tokio::test]
async fn the_wizard_imports_pasted_yaml() {
    let (world, site) = (World::start().await, Site::start().await);
    let admin = world.person("huda@example.com", &["admin"]).await;
    let fields = [
        ("kind", "openapi"),
        ("base_url", site.url.as_str()),
        ("spec", "\u{feff}openapi: 3.0.3\r\npaths:\r\n  /pets:\r\n    get: {}\r\n"),
        ("auth_kind", "none"),
    ];
    assert_eq!(admin.submit("/tools/connect/verify", &fields).await.status, 303);
    let path = format!("{IMPORTS}/{}", world.admin.list(IMPORTS).await[0].id());
    assert_eq!(world.admin.check(&path).await["tools"].each("name"), ["get_pets"]);
}

#[tokio::test]
async fn what_the_document_marks_as_sensitive_stays_out_of_the_record() {
    let (world, site) = (World::start().await, Site::start().await);
    let parameters = json!([
        {"name": "pin", "in": "query", "schema": {"type": "string", "writeOnly": true}},
        {"name": "chip", "in": "query", "schema": {"x-sensitive": true, "nullable": true}},
    ]);
    let mut spec = pets("get", "/pets");
    spec["paths"]["/pets"]["get"]["parameters"] = parameters;
    let path = import(&world, json!({"slug": "pets", "base_url": site.url, "spec": spec})).await;
    world.admin.activate(&path).await;
    let agent = world.admin.agent(&["pets.*"]).await;

    agent.call("pets.pet", json!({"pin": "hunter2", "chip": "chip-77"})).await.ok();
    assert_eq!(site.lines(), ["GET /pets?chip=chip-77&pin=hunter2"]);
    let recorded = &world.admin.steps(&agent).await[0]["arguments"];
    assert_eq!(recorded, &json!({"pin": "[redacted]", "chip": "[redacted]"}));
}

#[tokio::test]
async fn an_import_and_its_credential_cannot_be_changed_at_each_others_cost() {
    let (world, site) = (World::start().await, Site::start().await);
    let credential = bearer(&world, &site.url, "the-pet-shops-token").await;
    let at = |path: &str| json!({"base_url": format!("{}{path}", site.url)});
    let mut new = at("/v2");
    (new["spec"], new["http_credential_id"]) = (pets("get", "/pets"), json!(credential));
    let imported = import(&world, new).await;
    let its_own = json!({"credentials": {"token": "only-for-this-import"}});
    world.admin.patch(&imported, its_own).await.invalid("credentials");

    let path = format!("/v1/http-credentials/{credential}");
    world.admin.patch(&path, at("/v2/pets")).await.refused("IN_USE");
    world.admin.patch(&path, at("/v2")).await.ok();
    world.admin.delete(&path).await.refused("IN_USE");
}

#[tokio::test]
async fn the_wizard_takes_a_saved_credential_and_leaves_its_value_alone() {
    let (world, site) = (World::start().await, Site::start().await);
    let credential = bearer(&world, &site.url, "the-pet-shops-token").await;
    let admin = world.person("huda@example.com", &["admin"]).await;
    assert!(admin.get("/tools/connect/verify?kind=openapi").await.body.contains(&credential));
    let spec = pets("get", "/pets").to_string();
    let fields = [
        ("kind", "openapi"),
        ("slug", "pets"),
        ("base_url", site.url.as_str()),
        ("spec", spec.as_str()),
        ("auth_kind", "bearer"),
        ("token", "typed-before-choosing"),
        ("http_credential_id", credential.as_str()),
    ];
    assert_eq!(admin.submit("/tools/connect/verify", &fields).await.status, 303);

    world.admin.activate(&format!("{IMPORTS}/{}", world.admin.list(IMPORTS).await[0].id())).await;
    world.admin.agent(&["pets.*"]).await.call("pets.pet", json!({})).await.ok();
    assert_eq!(site.requests()[0].headers["authorization"], "Bearer the-pet-shops-token");
}

#[tokio::test]
async fn a_document_s_redirect_is_followed_only_without_the_credential() {
    let world = World::start().await;
    let router = Router::new()
        .route("/v2/spec", get(|| async { Redirect::temporary("/outside") }))
        .route("/outside", get(|| async { Json(pets("get", "/pets")) }));
    let (url, _) = serve(router).await;
    let mut new = json!({"slug": "open", "base_url": format!("{url}/v2"), "spec_url": format!("{url}/v2/spec")});
    let open = import(&world, new.clone()).await;
    assert_eq!(world.admin.check(&open).await["tools"].each("name"), ["pet"]);

    new["slug"] = json!("keyed");
    new["http_credential_id"] = json!(bearer(&world, &url, "the-pet-shops-token").await);
    let keyed = import(&world, new).await;
    let found = world.admin.check(&keyed).await;
    assert!(found.to_string().contains("HTTP 307"), "{found}");
}

#[tokio::test]
async fn an_operations_request_carries_the_calls_trace() {
    let (world, site) = (World::start().await, Site::start().await);
    let path = import(
        &world,
        json!({
            "slug": "pets", "base_url": site.url, "spec": pets("get", "/pets/{name}"),
            "auth_kind": "api_key", "credentials": {"api_key": "the-pet-shops-key"},
        }),
    )
    .await;
    world.admin.activate(&path).await;
    let agent = world.admin.agent(&["pets.*"]).await;
    agent.with("traceparent", TRACEPARENT).call("pets.pet", json!({"name": "Rex"})).await.ok();
    assert_eq!(site.requests()[0].headers["traceparent"], TRACEPARENT);
}

#[tokio::test]
async fn a_connector_s_own_endpoint_lists_our_names_without_dots_and_takes_both() {
    let (world, site) = (World::start().await, Site::start().await);
    let spec =
        json!({"openapi": "3.1.0", "paths": {"/pets": {"get": {"operationId": "pets.list"}}}});
    let path = import(&world, json!({"slug": "zoo", "base_url": site.url, "spec": spec})).await;
    world.admin.activate(&path).await;
    let agent = world.admin.agent(&["zoo.*"]).await.speaking_mcp();
    let ask = async |method: &str, params: Value| {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        agent.post("/mcp/zoo", request).await.ok()["result"].take()
    };
    assert_eq!(ask("tools/list", json!({})).await["tools"].each("name"), ["pets_list"]);
    for name in ["pets_list", "pets.list"] {
        assert_eq!(
            ask("tools/call", json!({"name": name})).await["structuredContent"]["status"],
            200
        );
    }
}

#[tokio::test]
async fn an_argument_is_listed_under_a_safe_name_and_sent_and_recorded_under_its_own() {
    let (world, site) = (World::start().await, Site::start().await);
    let query = |name: &str| json!({"name": name, "in": "query", "required": name == "ids[]"});
    let mut parameters = ["Started", "Started<", "ids", "ids[]", "طلب", "pin[code]"].map(query);
    parameters[5]["schema"] = json!({"type": "string", "format": "password"});
    let spec = json!({"openapi": "3.1.0", "paths": {"/a": {"get": {"parameters": parameters}}}});
    let path = import(&world, json!({"slug": "api", "base_url": site.url, "spec": spec})).await;
    world.admin.activate(&path).await;
    let agent = world.admin.agent(&["api.*"]).await;
    let schema = agent.list("/v1/tools").await[0]["input_schema"].take();
    let names = Vec::from_iter(schema["properties"].as_object().unwrap().keys());
    assert_eq!(names, ["Started", "ids", "Started_lt", "ids_3", "pin_code", "argument"]);
    assert_eq!(schema["required"], json!(["ids_3"]));

    agent.call("api.get_a", json!({"Started_lt": 1, "ids_3": [2, 3]})).await.ok();
    agent.call("api.get_a", json!({"ids[]": 4})).await.ok();
    assert_eq!(site.lines(), ["GET /a?Started%3C=1&ids%5B%5D=2&ids%5B%5D=3", "GET /a?ids%5B%5D=4"]);
    agent.call("api.get_a", json!({"pin_code": "sesame"})).await.refused("INVALID_ARGUMENTS");
    assert_eq!(
        world.admin.list("/v1/calls").await[0]["arguments"],
        json!({"pin[code]": "[redacted]"})
    );
}

#[tokio::test]
async fn an_api_s_own_words_reach_the_agent_and_a_403_says_nothing_of_the_credential() {
    let answer = async |axum::extract::Path(status): axum::extract::Path<u16>| {
        let status = axum::http::StatusCode::from_u16(status).unwrap();
        (status, Json(json!({"error": {"message": "Ask Huda, not the-pet-shops-key."}})))
    };
    let (world, (url, _)) = (
        World::start().await,
        serve(Router::new().route("/{status}", get(answer).post(answer))).await,
    );
    let spec = json!({"openapi": "3.1.0", "paths": {"/{status}": {"get": {}, "post": {}}}});
    let credentials = json!({"api_key": "the-pet-shops-key"});
    let new = json!({"slug": "api", "base_url": url, "spec": spec, "auth_kind": "api_key", "credentials": credentials});
    let path = import(&world, new).await;
    world.admin.activate(&path).await;
    world.admin.review(&path, "post_status", json!({"policy": "read"})).await.ok();
    let agent = world.admin.agent(&["api.*"]).await;

    let denied = agent.call("api.get_status", json!({"status": "403"})).await.ok();
    assert!(denied["isError"] == true && denied.to_string().contains("Ask Huda"), "{denied}");
    assert_eq!(world.admin.get(&path).await.ok()["health"], "connected");
    for (tool, status, code) in [
        ("api.get_status", "429", "UPSTREAM_ERROR"),
        ("api.get_status", "500", "UPSTREAM_ERROR"),
        ("api.post_status", "500", "OUTCOME_UNKNOWN"),
    ] {
        let detail = agent.call(tool, json!({"status": status})).await.refused(code).text("detail");
        assert!(detail.contains(&format!("HTTP {status}: Ask Huda, not [redacted]")), "{detail}");
    }
    assert!(!world.admin.get(&path).await.body.contains("Huda"));
    assert!(world.admin.list("/v1/calls").await[0].text("detail").contains("Ask Huda"));

    let hiding = json!({"policy": "read", "redact": ["body.error.message"]});
    world.admin.review(&path, "get_status", hiding).await.ok();
    assert!(agent.call("api.get_status", json!({"status": "500"})).await.body.contains("Huda"));
    assert!(!world.admin.list("/v1/calls").await[0].to_string().contains("Huda"));
}

#[tokio::test]
async fn an_operation_that_cannot_be_adopted_raises_no_alert() {
    let (world, site) = (World::start().await, Site::start().await);
    let header = json!([{"name": "X-Role", "in": "header", "required": true}]);
    let paths = json!({"/a": {"get": {}}, "/b": {"get": {"parameters": header}}});
    let spec = json!({"openapi": "3.1.0", "paths": paths});
    let path = import(&world, json!({"slug": "api", "base_url": site.url, "spec": spec})).await;
    world.admin.review(&path, "get_a", json!({"policy": "read"})).await.ok();
    assert_eq!(world.admin.get(&path).await.ok()["held_for_review"], 0);
}
