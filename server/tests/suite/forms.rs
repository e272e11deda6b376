//! The console's forms act once, however often a browser sends them.

use crate::support::*;

/// A form as its page has it, and what is typed into it.
struct Opened {
    action: String,
    fields: Vec<(&'static str, String)>,
}

impl Opened {
    async fn at(person: &Client, page: &str, action: &str, typed: &[(&'static str, &str)]) -> Self {
        let shown = person.get(page).await;
        let own = ["_page", "_key"]
            .map(|name| (name, hidden(&shown, action, name).replace("&amp;", "&")));
        let typed = typed.iter().map(|(name, value)| (*name, (*value).to_owned()));
        Self { action: action.to_owned(), fields: own.into_iter().chain(typed).collect() }
    }

    async fn send(&self, person: &Client) -> Reply {
        let fields: Vec<_> =
            self.fields.iter().map(|(name, value)| (*name, value.as_str())).collect();
        person.submit(&self.action, &fields).await
    }
}

/// A whole key, and not the prefix that its list shows.
fn api_key_in(page: &Reply) -> Option<&str> {
    let mut words = page.body.split(|it: char| it != '_' && !it.is_alphanumeric());
    words.find(|it| it.starts_with("bwk_") && it.len() > 64)
}

async fn key_form(layla: &Client) -> Opened {
    Opened::at(layla, "/admin?tab=keys", "/admin/keys", &[("name", "Deploys")]).await
}

#[tokio::test]
async fn a_double_click_across_two_instances_and_a_reload_act_once() {
    let (world, shop, agent) = World::with_shop().await;
    let layla = world.person("layla@example.com", &["admin"]).await;
    let there = layla.at(&world.another_instance().await.0);
    let omar = world
        .admin
        .post("/v1/users", json!({"email": "omar@example.com", "roles": []}))
        .await
        .ok()
        .id();
    let workflow = world
        .admin
        .post("/v1/workflows", json!({"name": "Flow", "agent_id": agent.id}))
        .await
        .ok()
        .id();
    let own = |rest: &str| format!("/agents/{}{rest}", agent.id);

    let trigger = [("name", "Hook"), ("workflow_id", &workflow), ("scheme", "standard")];
    let grant = [("subject", &*agent.id), ("tool_pattern", "shop.get"), ("effect", "allow")];
    let call = [("tool", "shop.get"), ("version", "published")];
    for (page, action, typed, audited) in [
        ("/admin?tab=keys", "/admin/keys", &[("name", "Deploys")][..], "api_key.create"),
        (&own("?tab=tokens"), &own("/tokens"), &[], "token.create"),
        ("/workflows?tab=triggers", "/workflows/triggers", &trigger, "trigger.create"),
        ("/tools?tab=grants", "/grants", &grant, "grant.create"),
        ("/admin?tab=users", &format!("/admin/users/{omar}/invite"), &[], "user.invite"),
        (&own("/playground?tool=shop.get"), &own("/playground/call"), &call, "agent.playground"),
    ] {
        let entries = async || world.admin.entries(audited).await.each("id").len();
        let (before, form) = (entries().await, Opened::at(&layla, page, action, typed).await);
        let (first, second) = tokio::join!(form.send(&layla), form.send(&there));
        for reply in [second, form.send(&layla).await] {
            assert_eq!(reply.status, 303, "{action}");
            assert_eq!(reply.header("location"), first.header("location"));
        }
        assert_eq!(entries().await, before + 1, "{action}");
    }
    assert_eq!(shop.called(), ["get"]);
}

#[tokio::test]
async fn a_new_key_is_shown_once_and_only_to_its_maker_even_after_a_double_click() {
    let world = World::start().await;
    let layla = world.person("layla@example.com", &["admin"]).await;
    let omar = world.person("omar@example.com", &["admin"]).await;
    let form = key_form(&layla).await;
    let page = form.send(&layla).await.header("location").to_owned();

    assert_eq!(api_key_in(&omar.get(&page).await), None);
    let dropped = layla.get(&page).await;
    let reloaded = layla.get(&page).await;
    assert_eq!(api_key_in(&reloaded), None);
    assert!(reloaded.body.contains("is shown only once, so it is no longer"));
    form.send(&layla).await;
    let key = api_key_in(&dropped).unwrap();
    assert_eq!(api_key_in(&layla.get(&page).await), Some(key));
    assert!(!page.contains(key) && !world.data.dump().await.contains(key));
}

#[tokio::test]
async fn a_form_that_comes_again_later_says_so_and_a_fresh_one_acts() {
    let world = World::start().await;
    let layla = world.person("layla@example.com", &["admin"]).await;
    let keys = async || world.admin.list("/v1/api-keys").await.each("id").len();
    let form = key_form(&layla).await;
    let page = form.send(&layla).await.header("location").to_owned();

    world.skip(61);
    assert!(form.send(&layla).await.header("set-cookie").contains("done-but-sent-before"));
    assert_eq!((api_key_in(&layla.get(&page).await), keys().await), (None, 2));
    key_form(&layla).await.send(&layla).await;
    assert_eq!(keys().await, 3);
}

#[tokio::test]
async fn a_stale_form_stays_stale_while_its_mistakes_are_mended() {
    let world = World::start().await;
    let layla = world.person("layla@example.com", &["admin"]).await;
    let (page, action) = ("/admin?tab=settings", "/admin/settings");
    let send = async |from: &Reply, name: &str| {
        let version = hidden(from, action, "_version");
        layla.submit(action, &[("_page", page), ("_version", &version), ("name", name)]).await
    };
    let opened = layla.get(page).await;
    world.admin.patch("/v1/settings", json!({"two_person_review": true})).await.ok();

    let mistaken = send(&opened, "").await;
    assert_eq!(mistaken.status, 422);
    assert_eq!(send(&mistaken, "Acme Ltd").await.status, 409);
    assert_eq!(world.admin.get("/v1/settings").await.ok()["two_person_review"], true);
}

#[tokio::test]
async fn a_new_key_leaves_the_database_once_its_minute_is_over() {
    let world = World::start().await;
    let layla = world.person("layla@example.com", &["admin"]).await;
    let lines = async || world.data.dump().await.lines().count();
    key_form(&layla).await.send(&layla).await;
    world.pass(59).await;
    let before = lines().await;
    world.pass(2).await;
    assert_eq!(lines().await, before - 1);
}

#[tokio::test]
async fn a_stale_tools_tab_does_not_undo_a_block() {
    let (world, shop) = (World::start().await, Upstream::shop().await);
    let connector = world.admin.connect("shop", &shop).await;
    let layla = world.person("layla@example.com", &["admin"]).await;
    let page = layla.get("/tools/shop?tab=tools").await;
    let quoted = || page.body.split('"');
    let field = quoted().find(|it| it.starts_with("policy:read:") && it.ends_with(":get")).unwrap();
    let action = quoted().find(|it| it.starts_with('/') && it.ends_with("/policy")).unwrap();
    world.admin.review(&connector, "get", json!({"policy": "block"})).await.ok();

    assert_eq!(layla.submit(action, &[(field, "approve")]).await.status, 409);
}
