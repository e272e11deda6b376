//! A deny that an admin saves takes effect, or says whom it misses.

use crate::support::*;

async fn deny(admin: &Client, node: Option<&str>) -> Value {
    let deny = json!({"node_id": node, "tool_pattern": "shop.get", "effect": "deny"});
    admin.post("/v1/tool-grants", deny).await.ok()
}

/// Gives the agent `shop.get` as the wizard or `uses` does.
async fn give(admin: &Client, agent: &Agent, way: &str, override_denies: bool) {
    let (path, mut body) = match way {
        "uses" => (format!("{}/uses", agent.path), json!({"connector": "shop"})),
        _ => {
            let connector = admin.list("/v1/mcp-servers").await[0].id();
            let tools = admin.get(&format!("/v1/mcp-servers/{connector}/tool-policy")).await.ok();
            let get =
                tools["tools"].as_array().unwrap().iter().find(|it| it["name"] == "get").unwrap();
            let tools = json!([{"name": "get", "fingerprint": get["fingerprint"]}]);
            let asked = json!({"connector": "shop", "tools": tools, "agent_ids": [agent.id], "allow_immediate": true});
            ("/v1/integrations/attach".to_owned(), asked)
        }
    };
    body["override_denies"] = json!(override_denies);
    admin.post(&path, body).await.ok();
}

#[tokio::test]
async fn an_allow_that_bawwab_wrote_yields_to_a_later_deny_unless_it_was_to_override() {
    let (world, shop) = (World::start().await, Upstream::shop().await);
    let admin = &world.admin;
    admin.connect("shop", &shop).await;
    let sales =
        admin.post("/v1/org-nodes", json!({"kind": "department", "name": "Sales"})).await.ok().id();
    for way in ["uses", "wizard"] {
        for (node, overrides) in [(None, false), (Some(&*sales), false), (None, true)] {
            let agent = admin.agent(&[]).await;
            admin.patch(&agent.path, json!({"node_id": sales})).await.ok();
            give(admin, &agent, way, overrides).await;
            agent.call("shop.get", json!({})).await.ok();

            let deny = deny(admin, node).await;
            assert_eq!(deny["escaped_by"].each("id").contains(&agent.id), overrides, "{way}");
            assert_eq!(
                agent.call("shop.get", json!({})).await.status,
                if overrides { 200 } else { 403 },
                "{way}"
            );
            admin.delete(&format!("/v1/tool-grants/{}", deny.id())).await.ok();
        }
    }
}

#[tokio::test]
async fn no_copy_of_a_deny_outlives_it() {
    let (world, _, _) = World::with_shop().await;
    let (admin, agent) = (&world.admin, world.admin.agent(&[]).await);
    let deny = deny(admin, None).await;
    give(admin, &agent, "uses", false).await;
    agent.call("shop.get", json!({})).await.refused("NOT_GRANTED");
    admin.delete(&format!("/v1/tool-grants/{}", deny.id())).await.ok();
    agent.call("shop.get", json!({})).await.ok();
}

#[tokio::test]
async fn a_deny_names_the_agents_whose_own_grant_escapes_it() {
    let (world, _, agent) = World::with_shop().await;
    world.admin.agent(&["shop.refund"]).await;
    let deny = deny(&world.admin, None).await;
    assert_eq!(deny["escaped_by"], json!([{"id": agent.id, "name": "Assistant"}]));
    assert_eq!(world.admin.get(&format!("/v1/tool-grants/{}", deny.id())).await.ok(), deny);
    let page = world.person("omar@example.com", &[]).await.get("/tools?tab=grants").await;
    assert!(page.body.contains("Another grant still gives its tools to"));
}
