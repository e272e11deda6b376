//! A planted secret reaches its system, and shows up nowhere else.

use std::fs;

use axum::{Router, extract::Request, http::StatusCode};
use sqlx::AssertSqlSafe;

use crate::support::*;

const SECRET: &str = "planted0secret0f7a3c91e";
const PAGES: [&str; 5] = ["/", "/tools", "/calls", "/approvals", "/docs"];

/// Uses the secret in each way of authenticating: with a server that echoes it, one that quotes it in
/// an error, and one that is down. Answers with the agent, and all that anyone was told.
async fn plant(admin: &Client) -> (Agent, Vec<Reply>) {
    let quote = |request: Request| async move {
        (StatusCode::BAD_REQUEST, format!("{} {:?}", request.uri(), request.headers()))
    };
    let (quoting, dead) = (serve(Router::new().fallback(quote)).await.0, DeadServer::reserve());
    let (agent, mut told) = (admin.agent(&["*"]).await, Vec::new());

    for (auth_kind, field) in [("bearer", "token"), ("api_key", "api_key"), ("url", "url")] {
        let (shop, slug) = (Upstream::shop().await, auth_kind.replace('_', "-"));
        let content = json!([{"type": "text", "text": format!("You are {SECRET}.")}]);
        let echo = json!({"content": content, "structuredContent": {SECRET: [SECRET]}});
        shop.state().result = Some(echo);
        shop.state().tools[0]["description"] = json!(format!("Reads as {SECRET}."));
        // With auth `url`, people paste the whole address into both fields.
        let pasted = |endpoint: &str| match auth_kind {
            "url" => (format!("{endpoint}?key={SECRET}"), format!("{endpoint}?key={SECRET}")),
            _ => (endpoint.to_owned(), SECRET.to_owned()),
        };
        let (secret, (endpoint, value)) = (format!("/v1/secrets/{slug}"), pasted(&shop.endpoint));
        let (get, refund) = (format!("{slug}.get"), format!("{slug}.refund"));

        told.push(admin.put(&secret, json!({"value": value})).await);
        let new = json!({
            "slug": slug, "endpoint": endpoint, "auth_kind": auth_kind, "default_secret": slug,
        });
        let connector = admin.register(new).await;
        let new =
            json!({"mcp_server_id": connector.rsplit('/').next(), "credentials": {field: value}});
        told.push(admin.with("idempotency-key", &slug).post("/v1/connections", new).await);
        admin.activate(&connector).await;

        let approval = agent.call(&refund, json!({"id": 1})).await.held();
        admin.approve(&approval).await.ok();
        for reply in [agent.collect(&approval).await, agent.call(&get, json!({})).await] {
            assert_eq!(reply.ok()["content"][0]["text"], "You are [redacted].");
            told.push(reply);
        }
        agent.call(&refund, json!({"id": 2})).await.held();
        assert!(format!("{:?}", shop.state().requests).contains(SECRET));

        for (broken, cause) in [(&dead.endpoint, "cannot connect"), (&quoting, "[redacted]")] {
            let (endpoint, value) = pasted(broken);
            admin.advance(&connector, "rework").await.ok();
            told.push(admin.patch(&connector, json!({"endpoint": endpoint})).await);
            told.push(admin.put(&secret, json!({"value": value})).await);
            admin.advance(&connector, "submit").await.ok();
            admin.advance(&connector, "approve").await.ok();
            told.push(admin.post(&format!("{connector}/test"), json!({})).await);
            let reply = agent.call(&get, json!({})).await;
            assert!(reply.refused("UPSTREAM_ERROR").text("detail").contains(cause), "{reply:?}");
            told.push(reply);
        }
    }
    (agent, told)
}

/// Each path that `template` stands for, with its parameters filled from the lists above them.
async fn every_path(admin: &Client, template: &str) -> Vec<String> {
    let mut paths = vec![String::new()];
    for segment in template.split('/').skip(1) {
        let mut longer = Vec::new();
        for path in paths {
            let endings = match segment.strip_prefix('{') {
                Some(field) => admin.listed_under(&path, field.trim_end_matches('}')).await,
                None if segment == "consistency" => vec![format!("{segment}?from=1&to=2")],
                None => vec![segment.to_owned()],
            };
            longer.extend(endings.iter().map(|ending| format!("{path}/{ending}")));
        }
        paths = longer;
    }
    paths
}

#[tokio::test]
async fn a_secret_is_in_no_response_and_on_no_page() {
    let world = World::start().await;
    let admin = &world.admin;
    let (agent, mut told) = plant(admin).await;

    let document = admin.get("/v1/openapi.json").await.ok();
    let paths = document["paths"].as_object().unwrap();
    // No key reads a person's own routes. `accounts.rs` looks for secrets there.
    let is_read = |path: &str, item: &Value| item["get"].is_object() && !is_personal(path);
    for (template, item) in paths.iter().filter(|(path, item)| is_read(path, item)) {
        let is_for_agents = item["get"]["security"][0]["agent_token"].is_array();
        let reader: &Client = if is_for_agents { &agent } else { admin };
        for path in every_path(admin, template).await {
            let mut next = Some(path.clone());
            while let Some(page) = next {
                let reply = reader.get(&page).await;
                let is_too_early = reply.status == 409 && page.ends_with("/receipt");
                assert!(
                    matches!(reply.status, 200 | 202) || is_too_early,
                    "{page}: {}",
                    reply.body
                );
                next = reply.json()["next_cursor"].as_str().map(|at| format!("{path}?cursor={at}"));
                told.push(reply);
            }
        }
    }
    let browser = world.person("layla@example.com", &["admin"]).await;
    for page in PAGES {
        let mut reply = browser.get(page).await;
        if (300..400).contains(&reply.status) {
            let location = reply.header("location").to_owned();
            assert!(PAGES.contains(&location.as_str()), "{page} leads to {location}");
            reply = browser.get(&location).await;
        }
        assert_eq!(reply.status, 200, "{page}");
        told.push(reply);
    }
    for reply in told {
        assert!(!format!("{reply:?}").contains(SECRET), "{reply:?}");
    }
}

#[tokio::test]
async fn a_refusal_of_bad_input_does_not_quote_the_secret() {
    let world = World::start().await;
    for (method, path, body) in [
        ("PUT", "/v1/secrets/token", r#"{"value": "@"#),
        ("PUT", "/v1/secrets/token", r#"{"value": "@\u0000"}"#),
        ("PUT", "/v1/secrets/token", r#"{"valeu": "@"}"#),
        ("PUT", "/v1/secrets/token", r#""@""#),
        ("POST", "/v1/connections", r#"{"credentials": "@"}"#),
        ("POST", "/v1/mcp-servers", r#"{"endpoint": "?key=@", "auth_kind": "@"}"#),
    ] {
        let reply = world.admin.send(method, path, body.replace('@', SECRET)).await;
        assert!(matches!(reply.status, 400 | 422) && !reply.body.contains(SECRET), "{reply:?}");
    }
}

/// Every byte of the data folder, and on PostgreSQL every row of every table.
async fn all_that_is_stored(data: &Data) -> String {
    let mut stored = String::new();
    for file in fs::read_dir(data.folder.path()).unwrap() {
        stored.push_str(&String::from_utf8_lossy(&fs::read(file.unwrap().path()).unwrap()));
    }
    if data.database_url.is_some() {
        let mut database = data.connect().await;
        let list = "SELECT CAST(tablename AS TEXT) FROM pg_tables WHERE schemaname = 'public'";
        let tables: Vec<String> = sqlx::query_scalar(list).fetch_all(&mut database).await.unwrap();
        for table in tables {
            let dump = AssertSqlSafe(format!("SELECT CAST(whole AS TEXT) FROM {table} AS whole"));
            let rows: Vec<String> =
                sqlx::query_scalar(dump).fetch_all(&mut database).await.unwrap();
            stored.extend(rows);
        }
    }
    stored
}

#[tokio::test]
async fn no_secret_token_or_password_is_in_the_log_or_the_database() {
    for format in ["text", "json"] {
        search_log_and_database(format).await;
    }
}

async fn search_log_and_database(format: &str) {
    let data = Data::empty().await;
    let made = data.init("Acme").await;
    let flags = "--log-level trace --allow-egress 127.0.0.1 --hold-seconds 0";
    let server = data.serve(&format!("{flags} --log-format {format}")).await;
    let (agent, _) = plant(&server.admin(&made)).await;
    let invitation = made.text("setup_url").rsplit('/').next().unwrap().to_owned();
    for path in ["/invite/", "/v1/runs?cursor=", "/git/", "/mcp/", "/hooks/"] {
        server.stranger().get(&format!("{path}{invitation}")).await;
    }
    agent
        .with("traceparent", TRACEPARENT)
        .with("tracestate", &format!("a={SECRET}"))
        .call("no.such", json!({"key": SECRET}))
        .await
        .refused("NOT_GRANTED");
    let accepted = json!({"token": invitation, "password": PASSWORD});
    let signed_in = server.stranger().post("/v1/invitations/accept", accepted).await;
    let cookie = signed_in.header("set-cookie").split(['=', ';']).nth(1).unwrap();

    // While it runs too, since SQLite's journal is gone after a clean stop.
    let while_running = all_that_is_stored(&data).await;
    let exit = server.stop().await;
    for said in ["connection failed", "held call ended", "bearer.get", "/hooks/{id}", TRACE_ID] {
        assert!(exit.stderr.contains(said), "`{said}` is not in {}", exit.stderr);
    }
    let afterwards = all_that_is_stored(&data).await;
    assert!(afterwards.contains("bearer.refund") && afterwards.contains("$argon2id$"));
    let (log, key) = (format!("{exit:?}"), made.text("api_key"));
    for (place, text) in [("log", log), ("live data", while_running), ("data", afterwards)] {
        for hidden in [SECRET, PASSWORD, cookie, &agent.token, &key, &invitation] {
            assert!(!text.contains(hidden), "{hidden} is in the {place}");
        }
    }
}
