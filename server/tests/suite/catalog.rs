//! The catalog's decisions, against loopback servers that declare the services' tools.

use crate::support::*;

/// A tool with these arguments. Those that end in `!` are required.
fn declared(name: &str, arguments: &str) -> Value {
    let (mut tool, mut required) = (tool(name), Vec::new());
    for argument in arguments.split_whitespace() {
        required.extend(argument.strip_suffix('!'));
        tool["inputSchema"]["properties"][argument.trim_end_matches('!')] = json!({});
    }
    tool["inputSchema"]["required"] = json!(required);
    tool
}

pub async fn github() -> Upstream {
    Upstream::start([
        declared("get_me", ""),
        declared("push_files", "owner! repo! branch"),
        declared("delete_file", "owner! repo! branch! path"),
        declared("merge_pull_request", "owner! repo!"),
        declared("search_code", "query!"),
        declared("search_issues", "owner repo query!"),
        declared("fork_repository", "owner! repo! organization"),
        declared("pull_request_review_write", "owner! repo! threadId"),
        declared("issue_dependency_write", "owner! repo! related_owner related_repo"),
        declared("sub_issue_write", "owner! repo! sub_issue_id!"),
        declared("update_pull_request_branch", "owner! repo!"),
        declared("create_pull_request", "owner! repo! head"),
        declared("actions_run_trigger", "owner! repo! workflow_id"),
    ])
    .await
}

/// Answers with the path of a draft that is on `server` from the start.
async fn install(admin: &Client, key: &str, server: &Upstream) -> String {
    let asked = json!({"endpoint": server.endpoint, "auth_kind": "none"});
    let made = admin.post(&format!("/v1/catalog/{key}/install"), asked).await.ok();
    assert_eq!(made["git"], Value::Null);
    format!("/v1/mcp-servers/{}", made.id())
}

/// An agent that is granted everything, in a project that gives it `acme/web`.
async fn hired(admin: &Client, slug: &str) -> Client {
    let agent = admin.agent(&["*"]).await;
    let project = admin.post("/v1/projects", json!({"name": "Website"})).await.ok().id();
    let new = json!({"agent_id": agent.id, "connectors": [{"slug": slug, "scope": ["acme/web"]}]});
    admin.post(&format!("/v1/projects/{project}/engagements"), new).await.ok();
    let issued =
        admin.post(&format!("{}/tokens", agent.path), json!({"project_id": project})).await;
    agent.bearing(&issued.ok().text("token"))
}

pub async fn reviewed(admin: &Client, connector: &str, name: &str) -> Value {
    let all = admin.get(&format!("{connector}/tool-policy")).await.ok();
    all["tools"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap().clone()
}

pub fn on_web(mut arguments: Value) -> Value {
    (arguments["owner"], arguments["repo"]) = (json!("acme"), json!("web"));
    arguments
}

/// With no credential there is nothing to check, and no timer runs here.
#[tokio::test]
async fn installing_makes_a_draft_with_the_entry_s_settings_and_no_credential() {
    let world = World::start().await;
    let admin = &world.admin;
    let entries = admin.list("/v1/catalog").await;
    assert_eq!(entries.each("key"), ["github", "gitlab"]);
    for entry in entries.as_array().unwrap() {
        let path = format!("/v1/catalog/{}/install", entry.text("key"));
        let made = admin.post(&path, json!({})).await.ok();
        for field in ["endpoint", "auth_kind", "default_secret", "headers", "scope", "git"] {
            assert_eq!(made[field], entry[field], "{field}");
        }
        assert_eq!([made.text("status"), made.text("health")], ["draft", "needs_credentials"]);
        admin.post(&path, json!({})).await.refused("ALREADY_EXISTS");
    }
    let second = admin.post("/v1/catalog/github/install", json!({"slug": "oss"})).await.ok();
    assert_eq!(second["default_secret"], "oss-token");
    for (asked, git_secret) in [
        (json!({"slug": "lab"}), json!("lab-git-token")),
        (json!({"slug": "pasted", "auth_kind": "bearer"}), Value::Null),
        (json!({"slug": "own", "account": "personal"}), Value::Null),
    ] {
        let made = admin.post("/v1/catalog/gitlab/install", asked).await.ok();
        assert_eq!(made["git"]["secret"], git_secret);
    }
    admin.post("/v1/catalog/gitea/install", json!({})).await.refused("NOT_FOUND");
}

#[tokio::test]
async fn github_reviewed_as_suggested_keeps_an_agent_to_its_repository_and_branches() {
    let (world, server) = (World::start().await, github().await);
    let connector = install(&world.admin, "github", &server).await;
    world.admin.activate(&connector).await;
    let agent = hired(&world.admin, "github").await;

    for (tool, arguments, code) in [
        ("push_files", json!({"branch": "agent/fix"}), "APPROVAL_PENDING"),
        ("push_files", json!({"branch": "main"}), "OUTSIDE_LIMITS"),
        ("push_files", json!({}), "OUTSIDE_LIMITS"),
        ("delete_file", json!({"branch": "agent/../main"}), "OUTSIDE_LIMITS"),
        ("delete_file", json!({"branch": "agent/x", "path": "docs/a..b"}), "APPROVAL_PENDING"),
        ("delete_file", json!({"branch": "agent/x", "path": "../../vault/a"}), "OUTSIDE_LIMITS"),
        ("search_issues", json!({"query": "is:open ERROR in report"}), "APPROVAL_PENDING"),
        ("search_issues", json!({"query": "key Repo:acme/vault"}), "OUTSIDE_LIMITS"),
        ("search_issues", json!({"query": "bug OR password"}), "OUTSIDE_LIMITS"),
        ("fork_repository", json!({}), "TOOL_BLOCKED"),
        ("search_issues", json!({"query": "\"repo\":acme/secret"}), "OUTSIDE_LIMITS"),
        ("search_issues", json!({"query": "re\"po:acme/secret\""}), "OUTSIDE_LIMITS"),
        ("search_issues", json!({"query": "bug O\"R\" key"}), "OUTSIDE_LIMITS"),
        ("pull_request_review_write", json!({"threadId": "T"}), "OUTSIDE_LIMITS"),
        ("issue_dependency_write", json!({"related_repo": "vault"}), "OUTSIDE_LIMITS"),
        ("sub_issue_write", json!({"sub_issue_id": 7}), "TOOL_BLOCKED"),
        ("update_pull_request_branch", json!({}), "TOOL_BLOCKED"),
        ("create_pull_request", json!({"head": "agent/fix"}), "APPROVAL_PENDING"),
        ("create_pull_request", json!({"head": "mallory:fix"}), "OUTSIDE_LIMITS"),
        ("actions_run_trigger", json!({"workflow_id": "../../vault/x"}), "OUTSIDE_LIMITS"),
        ("search_code", json!({"query": "key"}), "TOOL_BLOCKED"),
        ("merge_pull_request", json!({}), "APPROVAL_PENDING"),
    ] {
        let reply = agent.call(&format!("github.{tool}"), on_web(arguments.clone())).await;
        let met =
            if reply.status == 202 { "APPROVAL_PENDING".into() } else { reply.json().text("code") };
        assert_eq!(met, code, "{tool} {arguments}");
    }
    agent.call("github.get_me", json!({})).await.ok();
    assert_eq!(server.called(), ["get_me"]);

    let free =
        world.admin.review(&connector, "merge_pull_request", json!({"policy": "read"})).await;
    free.invalid("tools[0].policy");
}

#[tokio::test]
async fn the_entry_s_present_limits_outlast_an_edit_of_those_from_an_earlier_one() {
    let (world, server) = (World::start().await, github().await);
    let connector = install(&world.admin, "github", &server).await;
    world.admin.activate(&connector).await;
    tamper(&world, r#"UPDATE tools SET limits = '{"properties": {"query": {"type": "string"}}}' WHERE wire_name = 'github__search_issues'"#).await;
    let limits = json!({"properties": {"query": {"type": "string", "maxLength": 99}}});
    world
        .admin
        .review(&connector, "search_issues", json!({"policy": "read", "limits": limits}))
        .await
        .ok();

    let (agent, search) =
        (hired(&world.admin, "github").await, json!({"query": "\"repo\":acme/secret"}));
    agent.call("github.search_issues", on_web(search)).await.refused("OUTSIDE_LIMITS");
}
#[tokio::test]
async fn gitlab_s_ways_around_the_scope_and_the_merge_are_closed() {
    let world = World::start().await;
    let server = Upstream::start([
        declared("add_commit", "project_id branch"),
        declared("save_pipeline", "project_id pipeline_id"),
        declared("save_merge_request", "project_id target_project_id description"),
        declared("save_work_item", "project_id group_id parent_id"),
        declared("link_work_items", "project_id work_items_ids"),
        declared("save_merge_request_review", "project_id method"),
        declared("search_labels", "project_id is_project"),
    ])
    .await;
    world.admin.activate(&install(&world.admin, "gitlab", &server).await).await;
    let agent = hired(&world.admin, "gitlab").await;

    for (tool, argument, value) in [
        ("add_commit", "branch", "main"),
        ("save_merge_request_review", "method", "resolve_discussion"),
        ("search_labels", "is_project", "false"),
        ("save_pipeline", "pipeline_id", "7"),
        ("save_merge_request", "target_project_id", "7"),
        ("save_merge_request", "description", "Done.\n/merge"),
        ("save_work_item", "group_id", "acme"),
        ("save_work_item", "parent_id", "7"),
        ("link_work_items", "work_items_ids", "7"),
    ] {
        let arguments = json!({"project_id": "acme/web", argument: value});
        agent.call(&format!("gitlab.{tool}"), arguments).await.refused("OUTSIDE_LIMITS");
    }
    let honest = json!({"project_id": "acme/web", "description": "Mends src/merge.rs"});
    agent.call("gitlab.save_merge_request", honest).await.held();
}

#[tokio::test]
async fn a_renamed_argument_closes_its_tool_and_the_review_goes_on() {
    let (world, server) = (World::start().await, github().await);
    server.state().tools[1] = declared("push_files", "owner! repo! ref");
    let connector = install(&world.admin, "github", &server).await;
    world.admin.activate(&connector).await;
    assert_eq!(reviewed(&world.admin, &connector, "push_files").await["policy"], "block");

    world.admin.review(&connector, "push_files", json!({"policy": "read"})).await.ok();
    let agent = hired(&world.admin, "github").await;
    agent.call("github.push_files", on_web(json!({"ref": "main"}))).await.refused("OUTSIDE_LIMITS");
}

#[tokio::test]
async fn attaching_takes_the_limits_and_a_merge_waits_with_its_switch_off() {
    let (world, server) = (World::start().await, github().await);
    let (admin, connector) = (&world.admin, install(&world.admin, "github", &server).await);
    let found = admin.check(&connector).await;
    let chosen = [1, 3].map(|at| &found["tools"][at]);
    let tools = chosen.map(|it| json!({"name": it["name"], "fingerprint": it["fingerprint"]}));
    let project = admin.post("/v1/projects", json!({"name": "Shop"})).await.ok().id();
    let asked = json!({
        "connector": "github", "tools": tools, "new_agent": "Coder", "publish": true,
        "project_id": project, "scope": ["acme/web"],
    });
    admin.post("/v1/integrations/attach", asked).await.ok();

    let agent = hired(admin, "github").await;
    agent.call("github.merge_pull_request", on_web(json!({}))).await.held();
    agent.call("github.push_files", on_web(json!({"branch": "agent/x"}))).await.ok();
    let main = on_web(json!({"branch": "main"}));
    agent.call("github.push_files", main).await.refused("OUTSIDE_LIMITS");
}

#[tokio::test]
async fn the_limits_follow_the_push_branches() {
    let (world, server) = (World::start().await, github().await);
    let (admin, connector) = (&world.admin, install(&world.admin, "github", &server).await);
    admin.review(&connector, "push_files", json!({"policy": "read"})).await.ok();
    let remote = format!("{}/{{repo}}.git", server.endpoint);
    let git = json!({
        "remote": remote, "credential_style": "bearer", "push_branches": ["bot/*"],
        "secret": "git-token",
    });
    admin.patch(&connector, json!({"git": git})).await.ok();
    let tool = reviewed(admin, &connector, "push_files").await;
    assert_eq!(tool["limits"]["properties"]["branch"]["pattern"], "^(bot/.*)$");
}

#[tokio::test]
async fn the_wizard_installs_an_entry_and_gives_its_reasons_in_both_languages() {
    let (world, server) = (World::start().await, github().await);
    let layla = world.person("layla@example.com", &["admin"]).await;
    for page in ["/tools/connect", "/tools?tab=catalog"] {
        assert!(layla.get(page).await.body.contains("/tools/connect/verify?catalog=github"));
    }
    let typed = [
        ("catalog", "github"),
        ("endpoint", server.endpoint.as_str()),
        ("auth_kind", "bearer"),
        ("token", "open-sesame"),
    ];
    layla.submit("/tools/connect/verify", &typed).await;
    assert_eq!(world.admin.list("/v1/mcp-servers").await.each("catalog"), ["github"]);

    for (language, reason) in [("en", "It merges into any branch"), ("ar", "تدمج في أي فرع")]
    {
        for page in ["/tools/connect/tools?connector=github", "/tools/github"] {
            let shown = layla.with("accept-language", language).get(page).await;
            assert!(shown.body.contains(reason), "{page} in {language}");
        }
    }
}
