//! Projects hire agents, and scopes hold them to part of a system.

use crate::support::*;

const TOOLS: [&str; 3] = ["approval.wait", "forge.get_issue", "forge.merge"];

#[tokio::test]
async fn each_of_five_conditions_hides_the_tools_by_its_absence_alone() {
    let world = World::start().await;
    let admin = &world.admin;
    let Staffed { connector, engagement, project_id, agent, worker, forge } =
        world.staff(&["acme/web"], None).await;
    let explained = format!("{}/effective-config?project_id={project_id}", agent.path);
    let is_hidden_by = async |code: &str| {
        assert!(worker.tools().await.iter().all(|name| !name.starts_with("forge.")), "{code}");
        worker.call("forge.get_issue", repo("web")).await.refused(code);
        let config = admin.get(&explained).await.ok();
        assert_eq!(config["withheld"][0]["name"], "forge.get_issue");
        assert_eq!(config["withheld"][0]["code"], code);
    };
    let give = async |connectors: Value| {
        admin.patch(&engagement, json!({"connectors": connectors})).await.ok();
    };
    let whole = json!([{"slug": "forge", "scope": ["acme/web"]}]);
    assert_eq!(worker.tools().await, TOOLS);

    let grant = admin.list("/v1/tool-grants").await[0].id();
    admin.delete(&format!("/v1/tool-grants/{grant}")).await.ok();
    is_hidden_by("NOT_GRANTED").await;
    admin.grant(json!({"agent_id": agent.id, "tool_pattern": "forge.*", "effect": "allow"})).await;
    assert_eq!(worker.tools().await, TOOLS);

    admin.advance(&connector, "disable").await.ok();
    is_hidden_by("CONNECTOR_INACTIVE").await;
    admin.advance(&connector, "enable").await.ok();
    assert_eq!(worker.tools().await, TOOLS);

    for (lacking, code) in
        [(json!([]), "NOT_GRANTED"), (json!([{"slug": "forge"}]), "SCOPE_LOCKED")]
    {
        give(lacking).await;
        is_hidden_by(code).await;
        give(whole.clone()).await;
        assert_eq!(worker.tools().await, TOOLS);
    }

    admin.advance(&connector, "rework").await.ok();
    admin.patch(&connector, json!({"default_secret": "not-set-yet"})).await.ok();
    admin.advance(&connector, "submit").await.ok();
    admin.advance(&connector, "approve").await.ok();
    is_hidden_by("NO_CONNECTION").await;
    admin.put("/v1/secrets/not-set-yet", json!({"value": "another-token"})).await.ok();
    assert_eq!(worker.tools().await, TOOLS);
    assert!(forge.called().is_empty());
}

#[tokio::test]
async fn only_a_call_that_clearly_stays_in_scope_is_sent() {
    let world = World::start().await;
    let Staffed { forge, agent, worker, engagement, .. } =
        world.staff(&["https://forge.example.com/acme/web.git"], None).await;
    let given = world.admin.get(&engagement).await.ok();
    assert_eq!(given["connectors"][0]["scope"], json!(["acme/web"]));

    let decoy = json!({"owner": "acme", "repo": "web", "Repo": "secrets"});
    for arguments in [repo("web-secrets"), json!({"owner": "acme"}), json!({}), decoy] {
        worker.call("forge.get_issue", arguments.clone()).await.refused("OUT_OF_SCOPE");
        worker.call("forge.merge", arguments).await.refused("OUT_OF_SCOPE");
    }
    let twice = r#""arguments": {"owner": "acme", "repo": "secrets", "repo": "web"}"#;
    let over_rest = format!(r#"{{"tool": "forge.get_issue", {twice}}}"#);
    worker.send("POST", "/v1/tool-calls", over_rest).await.refused("OUT_OF_SCOPE");
    let params = format!(r#"{{"name": "forge__get_issue", {twice}}}"#);
    let over_mcp =
        format!(r#"{{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {params}}}"#);
    let answer = worker.speaking_mcp().send("POST", "/mcp", over_mcp).await.ok();
    assert_eq!(answer["result"]["_meta"]["bawwab/outcome"]["code"], "OUT_OF_SCOPE");
    agent.call("forge.get_issue", repo("web")).await.refused("NOT_GRANTED");
    assert!(forge.called().is_empty());

    worker.call("forge.get_issue", repo("WEB")).await.ok();
    worker.mcp("tools/call", json!({"name": "forge__get_issue", "arguments": repo("web")})).await;
    assert_eq!(forge.called(), ["get_issue", "get_issue"]);
}

#[tokio::test]
async fn a_tool_with_no_scope_argument_is_flagged_and_needs_a_reviewers_word() {
    let world = World::start().await;
    let Staffed { connector, worker, .. } = world.staff(&["acme/web"], None).await;
    assert_eq!(world.admin.get(&connector).await.ok()["flags"], json!(["no_scope_argument"]));
    let refusal = worker.call("forge.get_repos", json!({})).await.refused("TOOL_BLOCKED");
    assert_eq!(refusal["rule"]["kind"], "no_scope_argument");

    let choice = json!({"policy": "read", "unscoped": true});
    world.admin.review(&connector, "get_repos", choice).await.ok();
    worker.call("forge.get_repos", json!({})).await.ok();
    assert_eq!(world.admin.get(&connector).await.ok()["flags"], json!([]));
    world.admin.patch(&connector, json!({"scope": null})).await.refused("WRONG_STATUS");
}

#[tokio::test]
async fn ending_an_engagement_cuts_its_access_and_its_held_calls_and_no_others() {
    let world = World::start().await;
    let Staffed { forge, agent, worker, engagement, .. } = world.staff(&["acme/web"], None).await;
    let (_, _, elsewhere) = world.admin.engage("Intranet", &agent, &["acme/web"]).await;
    let held = worker.call("forge.merge", repo("web")).await.held();
    assert_eq!(worker.call("forge.merge", repo("web")).await.held(), held);
    let other = elsewhere.call("forge.merge", repo("web")).await.held();
    assert_ne!(other, held);
    elsewhere.collect(&held).await.refused("NOT_FOUND");

    world.admin.delete(&engagement).await.ok();
    worker.call("forge.get_issue", repo("web")).await.refused("UNAUTHENTICATED");
    assert_eq!(world.admin.approval(&held).await["status"], "cancelled");
    world.admin.approve(&other).await.ok();
    assert_eq!(world.admin.settled(&other).await["status"], "succeeded");
    assert_eq!(forge.called(), ["merge"]);
}

#[tokio::test]
async fn an_approved_call_does_not_run_once_its_scope_is_gone() {
    let world = World::start().await;
    let Staffed { forge, worker, engagement, .. } = world.staff(&["acme/web"], None).await;
    let held = worker.call("forge.merge", repo("web")).await.held();
    let narrowed = json!({"connectors": [{"slug": "forge", "scope": ["acme/docs"]}]});
    world.admin.patch(&engagement, narrowed).await.ok();

    world.admin.approve(&held).await.ok();
    let ended = world.admin.settled(&held).await;
    assert!(ended.text("detail").contains("OUT_OF_SCOPE"), "{ended}");
    assert!(forge.called().is_empty());
}

#[tokio::test]
async fn a_token_and_its_runs_stay_in_their_project() {
    let world = World::start().await;
    let Staffed { agent, worker, project_id, .. } = world.staff(&["acme/web"], None).await;
    let bound = json!({"project_id": project_id});
    agent.post("/v1/runs", bound.clone()).await.refused("FORBIDDEN");
    let run = worker.post("/v1/runs", json!({})).await.ok();
    assert_eq!(run["project_id"], project_id);
    worker.bearing(&run.text("token")).call("forge.get_issue", repo("web")).await.ok();
    let joining = agent.with("bawwab-run", &run.id());
    joining.call("forge.get_issue", repo("web")).await.invalid("Bawwab-Run");

    let unhired = world.admin.agent(&["forge.*"]).await;
    world.admin.post(&format!("{}/tokens", unhired.path), bound).await.invalid("project_id");
    let trial =
        json!({"tool": "forge.get_issue", "arguments": repo("hr"), "project_id": project_id});
    let trial = world.admin.post(&format!("{}/playground", agent.path), trial).await.ok();
    assert_eq!(trial["problem"]["code"], "OUT_OF_SCOPE");

    world.admin.delete(&format!("/v1/projects/{project_id}")).await.ok();
    worker.get("/v1/tools").await.refused("UNAUTHENTICATED");
}

#[tokio::test]
async fn a_lead_sets_scopes_in_their_own_project_and_a_mistake_changes_nothing() {
    let world = World::start().await;
    let Staffed { engagement, project_id, .. } = world.staff(&["acme/web"], None).await;
    let layla = world.person("layla@example.com", &["member"]).await;
    let with = |scope: &str| json!({"connectors": [{"slug": "forge", "scope": [scope]}]});
    layla.patch(&engagement, with("acme/docs")).await.refused("FORBIDDEN");

    let lead = json!({"lead_id": layla.get("/v1/session").await.ok()["user"]["id"]});
    world.admin.patch(&format!("/v1/projects/{project_id}"), lead).await.ok();
    let set = layla.patch(&engagement, with("acme/docs")).await.ok();
    for mistake in ["acme", "acme/*", "acme/../hr", "acme/web, acme/docs"] {
        layla.patch(&engagement, with(mistake)).await.invalid("connectors[0].scope");
    }
    assert_eq!(layla.get(&engagement).await.ok(), set);
}

#[tokio::test]
async fn a_locked_connector_raises_one_question_whose_answer_unlocks_it() {
    let world = World::start().await;
    let admin = &world.admin;
    let staffed = world.staff(&[], Some(json!({"tool": "get_repos", "path": "items.name"}))).await;
    let Staffed { forge, agent, worker, .. } = &staffed;
    let webhook = json!({"url": forge.endpoint, "events": ["scope.requested"]});
    let webhook = admin.post("/v1/webhooks", webhook).await.ok().id();
    assert_eq!(worker.tools().await, ["scope.request"]);
    worker.call("scope.request", json!({"connector": "crm"})).await.refused("INVALID_ARGUMENTS");

    worker.call("forge.get_issue", repo("secrets")).await.refused("SCOPE_LOCKED");
    let asked = admin.list("/v1/scope-questions").await.each("id");
    assert_eq!(asked, [staffed.ask(admin).await]);
    let deliveries = admin.list(&format!("/v1/webhooks/{webhook}/deliveries")).await;
    assert_eq!(deliveries.each("event"), ["scope.requested"]);
    assert_eq!(admin.get("/v1/session").await.ok()["questions"], 1);

    let path = format!("/v1/scope-questions/{}", asked[0]);
    let (options, answer) = (format!("{path}/options"), format!("{path}/answer"));
    let items = json!({"items": [{"name": "acme/web"}, {"name": "acme/docs"}]});
    forge.state().result = Some(json!({"content": [], "structuredContent": items}));
    assert_eq!(admin.get(&options).await.ok()["options"], json!(["acme/web", "acme/docs"]));
    let many: Vec<Value> = (0..300).map(|it| json!({"name": format!("acme/site-{it}")})).collect();
    forge.state().result = Some(json!({"content": [], "structuredContent": {"items": many}}));
    assert_eq!(admin.get(&options).await.ok()["truncated"], true);
    let found = admin.get(&format!("{options}?q=SITE-299")).await.ok();
    assert_eq!(
        [&found["options"], &found["truncated"]],
        [&json!(["acme/site-299"]), &json!(false)]
    );
    forge.state().result = None;

    let (omar, scope) =
        (world.person("omar@example.com", &["approver"]).await, json!({"scope": ["acme/web"]}));
    omar.get(&options).await.refused("FORBIDDEN");
    omar.post(&answer, scope.clone()).await.refused("FORBIDDEN");
    let supervisor = json!({"supervisor_id": omar.get("/v1/session").await.ok()["user"]["id"]});
    admin.patch(&agent.path, supervisor).await.ok();
    omar.post(&answer, json!({"scope": []})).await.invalid("scope");
    assert_eq!(omar.post(&answer, scope.clone()).await.ok()["status"], "answered");
    admin.post(&answer, scope).await.refused("WRONG_STATUS");

    assert_eq!(worker.tools().await, TOOLS);
    let mut steps = admin.steps(agent).await.each("type");
    steps.retain(|kind| kind.starts_with("scope."));
    assert_eq!(steps, ["scope.requested", "scope.answered"]);
}

#[tokio::test]
async fn attaching_in_a_project_hires_the_agents_with_their_scope() {
    let world = World::start().await;
    let Staffed { connector, project_id, .. } = world.staff(&["acme/web"], None).await;
    let found = world.admin.check(&connector).await;
    let tool = json!({"name": "get_issue", "fingerprint": found["tools"][0]["fingerprint"]});
    let attachment = json!({
        "connector": "forge", "tools": [tool], "new_agent": "Writer", "publish": true,
        "project_id": project_id, "scope": ["acme/docs"],
    });
    let attached = world.admin.post("/v1/integrations/attach", attachment).await.ok();

    let run = json!({"agent_id": attached["agents"][0]["id"], "project_id": project_id});
    let writer =
        world.stranger().bearing(&world.admin.post("/v1/runs", run).await.ok().text("token"));
    writer.call("forge.get_issue", repo("docs")).await.ok();
    writer.call("forge.get_issue", repo("web")).await.refused("OUT_OF_SCOPE");
}

#[tokio::test]
async fn a_locked_connector_s_own_endpoint_serves_the_means_to_ask() {
    let world = World::start().await;
    let staffed = world.staff(&[], None).await;
    let mut speaker = staffed.worker.speaking(NOVEMBER);
    speaker.path = "/mcp/crm";
    assert_eq!(speaker.ask("tools/list", json!({})).await["tools"], json!([]));
    speaker.path = "/mcp/forge";
    assert_eq!(speaker.ask("tools/list", json!({})).await["tools"].each("name"), ["scope_request"]);
    speaker.call("scope_request", json!({"connector": "forge"})).await;
    assert_eq!(world.admin.list("/v1/scope-questions").await.each("connector"), ["forge"]);
}

#[tokio::test]
async fn a_connector_s_page_names_the_projects_that_keep_it_from_deletion() {
    let world = World::start().await;
    let staffed = world.staff(&["acme/web"], None).await;
    let omar = world.person("omar@example.com", &["admin"]).await;
    let (page, link) = ("/tools/forge?tab=settings", format!("/projects/{}", staffed.project_id));
    assert!(omar.get(page).await.body.contains(&link));
    omar.delete(&staffed.engagement).await.ok();
    assert!(!omar.get(page).await.body.contains(&link));
}

#[tokio::test]
async fn hiring_an_agent_again_revives_none_of_its_tokens() {
    let world = World::start().await;
    let staffed = world.staff(&["acme/web"], None).await;
    let (_, _, elsewhere) = world.admin.engage("Intranet", &staffed.agent, &["acme/web"]).await;
    world.admin.delete(&staffed.engagement).await.ok();
    let connectors = json!([{"slug": "forge", "scope": ["acme/web"]}]);
    let again = json!({"agent_id": staffed.agent.id, "connectors": connectors});
    world.admin.post(&format!("/v1/projects/{}/engagements", staffed.project_id), again).await.ok();

    staffed.worker.call("forge.get_issue", repo("web")).await.refused("UNAUTHENTICATED");
    elsewhere.call("forge.get_issue", repo("web")).await.ok();
}
