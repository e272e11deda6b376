//! Rows' versions, and `If-Match`.

use futures::future::join_all;

use crate::{identities::furnish, support::*};

fn at(client: &Client, version: &Value) -> Client {
    client.with("if-match", &format!("\"{version}\""))
}

#[tokio::test]
async fn every_row_that_can_be_patched_refuses_a_version_that_it_is_not_at() {
    let (world, shop, agent) = World::with_shop().await;
    let _staffed = world.staff(&[], None).await;
    furnish(&world.admin, &agent, &shop).await;
    let admin = &world.admin;
    let document = admin.get("/v1/openapi.json").await.ok();
    let mut rows = 0;
    for (template, item) in document["paths"].as_object().unwrap() {
        if item["patch"].is_null() || template == "/v1/session" {
            continue;
        }
        let mut path = String::new();
        for segment in template.split('/').skip(1) {
            path = match segment.starts_with('{') {
                true => format!("{path}/{}", admin.listed_under(&path, "id").await[0]),
                false => format!("{path}/{segment}"),
            };
        }
        let read = admin.get(&path).await;
        let version = read.ok()["version"].take();
        assert_eq!(read.header("etag"), format!("\"{version}\""), "{path}");

        let stale = at(admin, &json!(version.as_u64().unwrap() + 1));
        assert_eq!(stale.patch(&path, json!({})).await.status, 412, "{path}");
        if item["delete"].is_object() {
            assert_eq!(stale.delete(&path).await.status, 412, "{path}");
        }
        let patch = if read.ok()["name"].is_string() {
            json!({"name": format!("Row {rows}")})
        } else {
            json!({})
        };
        let changed = at(admin, &version).patch(&path, patch).await.ok()["version"].take();
        assert!(changed.as_u64() > version.as_u64(), "{path}");
        assert_eq!(admin.get(&path).await.ok()["version"], changed, "{path}");
        rows += 1;
    }
    assert_eq!(rows, 20);
}

#[tokio::test]
async fn of_changes_that_race_from_one_version_only_one_is_made() {
    let world = World::start().await;
    let agent = world.admin.agent(&[]).await;
    let admin = at(&world.admin, &world.admin.get(&agent.path).await.ok()["version"]);
    let replies =
        join_all((0..6).map(|n| admin.patch(&agent.path, json!({"name": format!("N{n}")})))).await;
    let mut statuses: Vec<u16> = replies.iter().map(|it| it.status).collect();
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 412, 412, 412, 412, 412]);
}

#[tokio::test]
async fn a_review_of_its_tools_is_a_change_of_the_connector() {
    let (world, shop) = (World::start().await, Upstream::shop().await);
    let connector = world.admin.connect("shop", &shop).await;
    let admin = at(&world.admin, &world.admin.get(&connector).await.ok()["version"]);
    admin.review(&connector, "get", json!({"policy": "approve"})).await.ok();
    let tools = world.admin.get(&format!("{connector}/tool-policy")).await.ok();
    admin
        .put(&format!("{connector}/tool-policy"), json!({"tools": []}))
        .await
        .refused("VERSION_OUTDATED");
    assert_eq!(world.admin.get(&format!("{connector}/tool-policy")).await.ok(), tools);
}

#[tokio::test]
async fn if_match_is_read_as_people_and_proxies_write_it_and_is_never_ignored() {
    let world = World::start().await;
    let change =
        async |tag: &str| world.admin.with("if-match", tag).patch("/v1/settings", json!({})).await;
    for tag in ["1", "W/\"2\"", "\"9\", \"3\"", "*"] {
        change(tag).await.ok();
    }
    change("\"4\"").await.refused("VERSION_OUTDATED");
    change("latest").await.invalid("If-Match");
    let secret =
        world.admin.with("if-match", "1").put("/v1/secrets/a", json!({"value": "any-value"})).await;
    secret.refused("VERSION_OUTDATED");
    assert_eq!(world.admin.list("/v1/secrets").await, json!([]));
}

#[tokio::test]
async fn a_connection_s_secret_is_not_checked_against_the_connection_s_version() {
    let (world, _shop, _agent) = World::with_shop().await;
    let connection = world.admin.list("/v1/connections").await[0].take();
    let (admin, path) =
        (at(&world.admin, &connection["version"]), format!("/v1/secrets/{}", connection.id()));
    admin.put(&path, json!({"value": "any-value"})).await.refused("VERSION_OUTDATED");
}
