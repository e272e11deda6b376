//! Searching and exporting calls: what each filter finds, and what nobody may learn through one.

use chrono::SecondsFormat;

use crate::support::*;

const DAY: i64 = 86_400;

fn query(filters: &[(&str, &str)]) -> String {
    serde_urlencoded::to_string(filters).unwrap()
}

/// The calls that fit, through every page.
async fn found(reader: &Client, filters: &[(&str, &str)]) -> Value {
    let first = format!("/v1/calls?{}", query(filters));
    let (mut calls, mut page) = (Vec::new(), reader.get(&first).await.ok());
    loop {
        calls.extend(page["data"].as_array().unwrap().clone());
        let Some(cursor) = page["next_cursor"].as_str() else { return calls.into() };
        page = reader.get(&format!("{first}&cursor={cursor}")).await.ok();
    }
}

/// The argument `n` of each call that fits.
async fn numbers(reader: &Client, filters: &[(&str, &str)]) -> Vec<u64> {
    let calls = found(reader, filters).await;
    calls.as_array().unwrap().iter().map(|it| it["arguments"]["n"].as_u64().unwrap()).collect()
}

#[tokio::test]
async fn each_filter_finds_its_calls_and_no_others_newest_first() {
    let (world, shop, first) = World::with_shop().await;
    let admin = &world.admin;
    let depot = admin.get(&admin.connect("depot", &shop).await).await.ok().id();
    let second = admin.agent(&["depot.*"]).await;
    first.call("shop.get", json!({"n": 1, "customer": 4411})).await.ok();
    first.call("shop.refund", json!({"n": 2, "to": "Ali@Example.com"})).await.held();
    world.skip(60);
    let between = world.gateway.store.now().to_rfc3339_opts(SecondsFormat::Micros, true);
    shop.state().result = Some(json!({"content": [{"type": "text", "text": "أَحْمَد, ORD-4411"}]}));
    second.call("depot.get", json!({"n": 3})).await.ok();
    let stop = admin.post("/v1/stops", json!({"reason": "A drill"})).await.ok().id();
    first.call("shop.get", json!({"n": 4, "customer": 44110})).await.refused("STOPPED");
    let grant = admin.list(&format!("/v1/tool-grants?agent_id={}", second.id)).await[0].id();

    for (filters, expected) in [
        (&[][..], &[4, 3, 2, 1][..]),
        (&[("agent_id", &*first.id)], &[4, 2, 1]),
        (&[("connector", "shop")], &[4, 2, 1]),
        (&[("connector", &depot)], &[3]),
        (&[("tool", "shop__get")], &[4, 1]),
        (&[("outcome", "held")], &[2]),
        (&[("outcome", "refused")], &[4]),
        (&[("grant_id", &grant)], &[3]),
        (&[("stop_id", &stop)], &[4]),
        (&[("since", &between)], &[4, 3]),
        (&[("until", &between)], &[2, 1]),
        (&[("q", "4411")], &[3, 1]),
        (&[("q", " ٤٤١١ "), ("agent_id", &first.id)], &[1]),
        (&[("q", "ali@example.com")], &[2]),
        (&[("q", "احمد")], &[3]),
        (&[("q", "ord\t4,411")], &[3]),
        (&[("q", "nobody")], &[]),
    ] {
        assert_eq!(numbers(admin, filters).await, expected, "{filters:?}");
        let counts = admin.get(&format!("/v1/calls/counts?{}", query(filters))).await.ok();
        let periods = counts["periods"].as_array().unwrap().iter();
        let counted =
            periods.flat_map(|it| it.as_object().unwrap().values()).flat_map(Value::as_u64);
        assert_eq!(counted.sum::<u64>(), expected.len() as u64, "{filters:?}: {counts}");
    }
    assert_eq!(found(&world.another_tenant("Rival").await, &[("q", "4411")]).await, json!([]));
}

#[tokio::test]
async fn a_filter_that_makes_no_sense_is_named() {
    let world = World::start().await;
    for (filters, field) in [
        ("agent_id=7", "agent_id"),
        ("outcome=fine", "outcome"),
        ("since=last+week", "since"),
        ("since=2026-02-01T00:00:00Z&until=2026-01-01T00:00:00Z", "until"),
        ("connector=shop&tool=depot.get", "tool"),
        ("connector=no+such+slug", "connector"),
        ("connector=shpo", "connector"),
        ("tool=shop.refnd", "tool"),
        ("q=***", "q"),
        ("agent=7", "agent"),
    ] {
        for route in ["/v1/calls?", "/v1/calls/counts?", "/v1/calls/export?format=csv&"] {
            world.admin.get(&format!("{route}{filters}")).await.invalid(field);
        }
    }
    world.admin.get("/v1/calls?cursor=next").await.invalid("cursor");
}

#[tokio::test]
async fn a_name_that_only_past_calls_have_is_still_a_filter() {
    let (world, _shop, agent) = World::with_shop().await;
    agent.call("depot.erase", json!({})).await.refused("NOT_GRANTED");
    for filter in ["tool=depot.erase", "connector=depot"] {
        assert_eq!(
            world.admin.list(&format!("/v1/calls?{filter}")).await.each("tool"),
            ["depot.erase"]
        );
    }
    for unused in ["connector=shop&tool=shop.get", "tool=run.note", "tool=approval.wait"] {
        assert_eq!(world.admin.list(&format!("/v1/calls?{unused}")).await, json!([]));
    }
}

#[tokio::test]
async fn each_step_of_a_quorum_names_its_own_approver() {
    let (world, _shop, agent) = World::with_shop().await;
    let policy = json!({"tool_pattern": "shop.refund", "min_approvers": 2});
    world.admin.post("/v1/approval-policies", policy).await.ok();
    let approval = agent.call("shop.refund", json!({})).await.held();
    world.person("omar@example.com", &["approver"]).await.approve(&approval).await.ok();
    world.admin.approve(&approval).await.ok();
    world.admin.settled(&approval).await;
    let steps = world.admin.steps(&agent).await;
    let (omar, admin) = ("omar@example.com", "admin@example.com");
    let named = json!([steps[1]["approved_by"], steps[2]["approved_by"], steps[3]["approved_by"]]);
    assert_eq!(named, json!([[omar], [admin], [omar, admin]]));
}

/// Calls join the index in lots of every size, so that its segments are merged and cut many times.
#[tokio::test]
async fn the_index_finds_what_reading_every_call_would_through_merges_and_a_purge() {
    let (world, _shop, agent) = World::with_shop().await;
    let (admin, mut random) = (&world.admin, fastrand::Rng::with_seed(7));
    let mut made = Vec::new();
    for n in 0..150 {
        let (colour, size) = (format!("c{}", random.u8(..4)), format!("s{}", random.u8(..9)));
        agent.call("shop.get", json!({"n": n, "colour": colour, "size": size})).await.ok();
        made.insert(0, (n, colour, size));
        if random.u8(..3) == 0 {
            world.gateway.store.log_calls(world.tenant_id.parse().unwrap()).await.unwrap();
        }
        world.skip(if n == 59 { 2 * DAY } else { 1 });
    }
    for oldest in [0, 60] {
        assert_eq!(numbers(admin, &[("limit", "40")]).await, Vec::from_iter((oldest..150).rev()));
        for _ in 0..6 {
            let (colour, size) = (format!("c{}", random.u8(..4)), format!("s{}", random.u8(..9)));
            let fitting = made.iter().filter(|it| it.0 >= oldest && it.1 == colour && it.2 == size);
            let filters = [("q", &*format!("{colour} {size}")), ("limit", "2")];
            assert_eq!(numbers(admin, &filters).await, Vec::from_iter(fitting.map(|it| it.0)));
        }
        admin.patch("/v1/settings", json!({"retention_days": 1})).await.ok();
        world.gateway.store.purge().await.unwrap();
    }
}

#[tokio::test]
async fn the_index_shows_no_word_and_goes_with_its_calls() {
    let (world, _shop, agent) = World::with_shop().await;
    agent.call("shop.get", json!({"n": 1, "name": "zubaydah"})).await.ok();
    assert_eq!(numbers(&world.admin, &[("q", "zubaydah")]).await, [1]);
    assert!(!world.data.dump().await.contains("zubaydah"));
    assert_ne!(world.data.rows("index_pages").await, 0);

    world.skip(2 * DAY);
    world.admin.patch("/v1/settings", json!({"retention_days": 1})).await.ok();
    world.gateway.store.purge().await.unwrap();
    assert_eq!(world.data.rows("index_pages").await, 0);
}

#[tokio::test]
async fn nobody_finds_what_was_redacted_or_what_they_may_not_read() {
    let (world, shop) = (World::start().await, Upstream::shop().await);
    let admin = &world.admin;
    let connector = admin.connect("shop", &shop).await;
    admin.review(&connector, "get", json!({"policy": "read", "redact": ["pin"]})).await.ok();
    let agent = admin.agent(&["shop.*"]).await;
    shop.state().result = Some(json!({"content": []}));
    agent.call("shop.get", json!({"n": 1, "customer": 4411, "pin": "sesame77"})).await.ok();
    agent.call("shop.refund", json!({"n": 2, "customer": 4411})).await.held();
    let member = world.person("member@example.com", &["member"]).await;
    let approver = world.person("approver@example.com", &["approver"]).await;

    assert_eq!(found(admin, &[("q", "sesame77")]).await, json!([]));
    assert_eq!(numbers(admin, &[("q", "4411")]).await, [2, 1]);
    assert_eq!(numbers(&approver, &[("q", "4411")]).await, [2]);
    assert_eq!(found(&member, &[("q", "4411")]).await, json!([]));
    let listed = found(&member, &[]).await;
    assert_eq!(listed.each("tool"), ["shop.refund", "shop.get"]);
    let exported = member.get("/v1/calls/export?format=jsonl").await.body;
    assert_eq!(exported.lines().count(), 2);
    assert!(!format!("{listed}{exported}").contains("\"customer\""));
}

#[tokio::test]
async fn what_a_personal_account_returned_is_found_by_its_owner_and_by_an_admin_on_the_record() {
    let (office, desk, _) = Office::with_personal_desk().await;
    let (layla, omar) = (office.at_the_desk("layla").await, office.at_the_desk("omar").await);
    desk.state().result = Some(json!({"content": [{"type": "text", "text": "diagnosis"}]}));
    layla.agent.call("desk.get", json!({"n": 1})).await.ok();
    let (admin, q) = (&office.world.admin, [("q", "diagnosis")]);

    assert_eq!(numbers(&layla.browser, &q).await, [1]);
    assert_eq!(found(&omar.browser, &q).await, json!([]));
    assert_eq!(found(&omar.browser, &[("user_id", &layla.id)]).await, json!([]));
    assert_eq!(found(admin, &[("user_id", &layla.id)]).await[0]["result"], Value::Null);
    assert_eq!(admin.entries("account.read_results").await, json!([]));
    assert_eq!(numbers(admin, &q).await, [1]);
    assert_eq!(admin.entries("account.read_results").await.as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn an_auditor_reads_all_that_an_admin_does_and_changes_nothing() {
    let office = Office::start().await;
    let (world, layla) = (&office.world, office.developer("layla").await);
    let approval = layla.agent.call("shop.refund", json!({"n": 1})).await.held();
    let auditor = world.person("auditor@example.com", &["compliance"]).await;
    assert_eq!(found(&auditor, &[]).await, json!([]));

    world.admin.patch("/v1/settings", json!({"auditor_role": "compliance"})).await.ok();
    let call = &found(&world.admin, &[]).await[0];
    for path in [
        "/v1/calls".to_owned(),
        format!("/v1/calls/{}", call.id()),
        format!("/v1/runs/{}/steps", call.text("run_id")),
        "/v1/audit-log".to_owned(),
    ] {
        assert_eq!(auditor.get(&path).await.ok(), world.admin.get(&path).await.ok(), "{path}");
    }
    assert_eq!(auditor.approval(&approval).await["arguments"]["n"], 1);
    let grant = json!({"agent_id": office.agent_id, "tool_pattern": "*", "effect": "allow"});
    for reply in [
        auditor.approve(&approval).await,
        auditor.post(&format!("/v1/approvals/{approval}/reveal"), json!({})).await,
        auditor.post("/v1/tool-grants", grant).await,
        auditor.patch("/v1/settings", json!({"retention_days": 1})).await,
    ] {
        assert_eq!(reply.status, 403, "{reply:?}");
    }
}

#[tokio::test]
async fn a_calls_story_names_its_person_client_grant_and_approvers_even_once_they_are_gone() {
    let office = Office::start().await;
    let (world, admin) = (&office.world, &office.world.admin);
    let (layla, editor) = (office.developer("layla").await, office.editor().await);
    let client = editor.holding(&editor.sign_in(&layla.browser).await);
    client.mcp("tools/call", json!({"name": "shop__refund", "arguments": {"n": 1}})).await;
    let approval = admin.list("/v1/approvals").await[0].id();
    let omar = world.person("omar@example.com", &["approver"]).await;
    omar.decide(&approval, json!({"decision": "approve", "comment": "It came back"})).await.ok();
    let path = format!("/v1/calls/{}", admin.settled(&approval).await.text("call_id"));
    let grant = admin.get(&path).await.ok().text("grant_id");
    world.skip(1);
    admin.delete(&format!("/v1/tool-grants/{grant}")).await.ok();

    let story = admin.get(&path).await.ok();
    for (pointer, expected) in [
        ("/agent_name", json!("Assistant")),
        ("/user_email", json!("layla@example.com")),
        ("/token/client/name", json!("Editor")),
        ("/grant/tool_pattern", json!("shop.*")),
        ("/grant/created_by/email", json!("admin@example.com")),
        ("/decisions/0/email", json!("omar@example.com")),
        ("/decisions/0/comment", json!("It came back")),
        ("/arguments/n", json!(1)),
        ("/result/structuredContent/tool", json!("refund")),
    ] {
        assert_eq!(story.pointer(pointer), Some(&expected), "{pointer} of {story}");
    }
    assert_eq!(omar.get(&path).await.ok()["token"], Value::Null);
    let steps = admin.list(&format!("/v1/runs/{}/steps", story.text("run_id"))).await;
    assert!(steps.to_string().contains(r#""approved_by":["omar@example.com"]"#), "{steps}");
}

#[tokio::test]
async fn an_export_has_what_the_search_finds_and_is_audited_without_the_value() {
    let (world, _shop, agent) = World::with_shop().await;
    for (n, customer) in [(1, "zubaydah"), (2, "other"), (3, "=zubaydah,\n\"أ\"")] {
        agent.call("shop.get", json!({"n": n, "customer": customer})).await.ok();
    }
    let admin = &world.admin;
    let lines = admin.get("/v1/calls/export?format=jsonl&q=zubaydah").await.body;
    let exported: Value = lines.lines().map(|it| it.parse::<Value>().unwrap()).collect();
    assert_eq!(exported, found(admin, &[("q", "zubaydah")]).await);

    let file = admin.get("/v1/calls/export?format=csv&q=zubaydah").await.body;
    let mut table = csv::Reader::from_reader(file.as_bytes());
    let column = table.headers().unwrap().iter().position(|it| it == "arguments").unwrap();
    let arguments = table.records().map(|row| row.unwrap()[column].parse::<Value>().unwrap());
    assert_eq!(Vec::from_iter(arguments), [0, 1].map(|it| exported[it]["arguments"].clone()));

    let audited = admin.entries("call.export").await;
    assert_eq!([&audited[0]["after"], &audited[1]["after"]], [&json!({"has_q": true}); 2]);
}

#[tokio::test]
async fn an_unknown_outcome_can_be_marked_as_checked_once() {
    let (world, shop, agent) = World::with_shop().await;
    let admin = &world.admin;
    agent.call("shop.get", json!({})).await.ok();
    let gate = shop.gate.write().await;
    tokio::join!(agent.call("shop.get", json!({})), async {
        eventually("the call", async || (shop.called().len() == 2).then_some(())).await;
        tamper(&world, "ALTER TABLE calls RENAME TO mislaid").await;
        drop(gate);
    });
    tamper(&world, "ALTER TABLE mislaid RENAME TO calls").await;
    world.pass(60).await;
    let calls = found(admin, &[]).await;
    assert_eq!(calls.each("outcome"), ["unknown", "succeeded"]);
    let [unknown, known] = [0, 1].map(|it| format!("/v1/calls/{}/check", calls[it].id()));
    let unchecked = async || admin.get("/v1/activity").await.ok()["unknown_outcomes"] != json!([]);
    assert!(unchecked().await);

    let member = world.person("member@example.com", &["member"]).await;
    member.post(&unknown, json!({})).await.refused("FORBIDDEN");
    assert_eq!(admin.post(&known, json!({})).await.status, 409);
    let checked = admin.post(&unknown, json!({"comment": "It never arrived"})).await.ok();
    assert_eq!(checked["checked"]["comment"], "It never arrived");
    assert!(!unchecked().await);
    admin.post(&unknown, json!({})).await;
    assert_eq!(admin.entries("call.check").await.each("target"), [calls[0].id()]);
    world.data.run("audit verify").await.succeeded();
}
