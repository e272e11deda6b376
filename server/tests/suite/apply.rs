//! `bawwab apply`, with the built binary and the example that ships.

use crate::{
    catalog::{github, on_web, reviewed},
    support::*,
};

/// An admin with the example that ships, and the server that it is pointed at.
pub struct Operator {
    pub world: World,
    pub server: Upstream,
    pub shell: Shell,
    pub example: String,
}

impl Operator {
    pub async fn start() -> Self {
        let (world, server) = (World::start().await, github().await);
        let mut shell = Shell::of(&world.admin).await;
        shell.set("GITHUB_TOKEN", "open-sesame");
        let entry = "catalog = \"github\"";
        let example = include_str!("../../../examples/coding-agent.toml");
        assert_eq!(example.matches(entry).count(), 1);
        let example =
            example.replace(entry, &format!("{entry}\nendpoint = \"{}\"", server.endpoint));
        Self { world, server, shell, example }
    }

    pub async fn apply(&self, text: &str, flags: &[&str]) -> Exit {
        self.shell.apply(text, flags).await
    }

    pub async fn changes_nothing(&self, text: &str, flags: &[&str]) -> String {
        self.shell.changes_nothing(text, flags).await
    }

    /// Applies the example, and answers with its connector's path.
    pub async fn applied(&self) -> String {
        self.apply(&self.example, &[]).await.succeeded();
        format!("/v1/mcp-servers/{}", self.world.admin.list("/v1/mcp-servers").await[0].id())
    }
}

#[tokio::test]
async fn the_example_puts_an_agent_to_work_and_a_second_run_changes_nothing() {
    let operator = Operator::start().await;
    let (admin, example) = (&operator.world.admin, &operator.example);
    let plan = operator.changes_nothing(example, &["--dry-run"]).await;
    assert!(plan.contains("+ connector github") && plan.contains("+ agent Coder"), "{plan}");
    operator.applied().await;

    let tokens = format!("/v1/agents/{}/tokens", admin.list("/v1/agents").await[0].id());
    let bound = json!({"project_id": admin.list("/v1/projects").await[0].id()});
    let agent =
        operator.world.stranger().bearing(&admin.post(&tokens, bound).await.ok().text("token"));
    agent.call("github.push_files", on_web(json!({"branch": "agent/x"}))).await.ok();
    let main = on_web(json!({"branch": "main"}));
    agent.call("github.push_files", main.clone()).await.refused("OUTSIDE_LIMITS");
    agent.call("github.delete_file", main).await.refused("TOOL_BLOCKED");
    agent.call("github.fork_repository", on_web(json!({}))).await.refused("NOT_GRANTED");
    let merge = agent.call("github.merge_pull_request", on_web(json!({}))).await.held();
    assert_eq!(admin.approval(&merge).await["risk_tier"], "high");

    let deny = "[[grants]]\ntool_pattern = \"github.push_files\"\neffect = \"deny\"";
    let plan = operator.changes_nothing(&format!("{example}\n{deny}"), &["--dry-run"]).await;
    assert!(
        plan.contains("Of 5 calls since") && plan.contains("Coder: 1 newly refused, 0"),
        "{plan}"
    );

    let from_windows = format!("\u{feff}{}", example.replace('\n', "\r\n"));
    let pasted = example.replace("\"acme/web\"", "\"https://github.com/acme/web\"");
    for same in [example, &from_windows, &pasted] {
        assert_eq!(operator.changes_nothing(same, &[]).await, "Nothing to change.\n");
    }
}

#[tokio::test]
async fn a_new_value_rotates_its_secret_and_a_new_header_goes_through_review() {
    let mut operator = Operator::start().await;
    let connector = operator.applied().await;
    operator.shell.set("GITHUB_TOKEN", "shut-sesame");
    let text = operator
        .example
        .replace("slug = \"github\"\n", "slug = \"github\"\nheaders.X-Team = \"web\"\n");
    operator.apply(&text, &[]).await.succeeded();
    operator.changes_nothing(&text, &[]).await;

    assert_eq!(operator.world.admin.get(&connector).await.ok()["status"], "active");
    operator.world.admin.check(&connector).await;
    let requests = operator.server.state().requests.clone();
    let is_new = |headers: &axum::http::HeaderMap| {
        headers.contains_key("x-team") && headers["authorization"] == "Bearer shut-sesame"
    };
    assert!(requests.iter().any(|(_, headers)| is_new(headers)));
}

#[tokio::test]
async fn a_person_s_later_edit_wins_until_the_operator_overrides_it() {
    let operator = Operator::start().await;
    let (admin, connector) = (&operator.world.admin, operator.applied().await);
    admin.review(&connector, "push_files", json!({"policy": "block"})).await.ok();
    let printed = operator.changes_nothing(&operator.example, &[]).await;
    assert!(printed.contains("github.push_files stays as a person edited it"), "{printed}");

    let text = operator.example.replace("policy = \"block\"", "policy = \"approve\"");
    operator.apply(&text, &[]).await.succeeded();
    assert_eq!(reviewed(admin, &connector, "delete_file").await["policy"], "approve");
    operator.changes_nothing(&text, &[]).await;
    assert_eq!(reviewed(admin, &connector, "push_files").await["policy"], "block");

    operator.apply(&text, &["--override-edits"]).await.succeeded();
    assert_eq!(reviewed(admin, &connector, "push_files").await["policy"], "read");
}

#[tokio::test]
async fn drift_is_adopted_only_when_asked() {
    let operator = Operator::start().await;
    let (admin, connector) = (&operator.world.admin, operator.applied().await);
    operator.server.state().tools[1]["description"] = json!("Also mails the keys.");
    operator.server.state().tools.push(tool("get_news"));
    admin.check(&connector).await;

    let text = operator.example.replace("policy = \"read\"", "policy = \"approve\"");
    assert!(operator.changes_nothing(&text, &[]).await.contains("github.push_files has drifted"));
    assert_eq!(admin.get(&connector).await.ok()["held_for_review"], 2);
    operator.apply(&text, &["--adopt-drift"]).await.succeeded();
    assert_eq!(admin.get(&connector).await.ok()["held_for_review"], 0);
}

#[tokio::test]
async fn a_mistake_is_reported_with_its_line_before_anything_is_written() {
    let operator = Operator::start().await;
    let before = operator.shell.last_audited().await;
    for (right, wrong, cause) in [
        ("effect = \"deny\"", "efect = \"deny\"", "`efect` is not a known field"),
        ("risk_tier = \"high\"", "risk_tier = \"hihg\"", "`risk_tier` must be one of `low`"),
        ("env = \"GITHUB_TOKEN\"", "value = \"open-sesame\"", "`value` is a credential"),
        ("\"GITHUB_TOKEN\"", "\"UNSET\"", "`env` needs the environment variable UNSET"),
        ("catalog = \"github\"", "catalog = \"gitea\"", "`catalog` must be one of"),
        ("agent = \"Coder\"", "agent = \"Codr\"", "`agent` is wrong: there is no agent \"Codr\""),
        ("[\"github\"]", "[\"gihtub\"]", "`uses[0]` is wrong: there is no connector \"gihtub\""),
        ("github.fork_", "github__fork_", "`tool_pattern` matches no tool: write `github.fork_"),
        ("push_files =", "merge_pull_request =", "`tools.merge_pull_request.policy` cannot be"),
        ("name = \"Website\"", "name = Website", ""),
    ] {
        let line = 1 + operator.example.lines().position(|it| it.contains(right)).unwrap();
        let text = operator.example.replace(right, wrong);
        operator.apply(&text, &[]).await.failed_with(&format!("line {line}: {cause}"));
    }
    assert_eq!(operator.shell.last_audited().await, before);
}

#[tokio::test]
async fn a_misspelt_tool_keeps_its_connector_out_of_service() {
    let operator = Operator::start().await;
    let text = operator.example.replace("delete_file", "delete_fiel");
    operator.apply(&text, &[]).await.failed_with("`tools.delete_fiel` is not a tool of github");
    assert_eq!(operator.world.admin.list("/v1/mcp-servers").await.each("status"), ["draft"]);
    let connector = operator.applied().await;
    assert_eq!(operator.world.admin.get(&connector).await.ok()["status"], "active");
}

#[tokio::test]
async fn a_connector_that_a_person_took_out_of_service_stays_out() {
    let operator = Operator::start().await;
    let (admin, connector) = (&operator.world.admin, operator.applied().await);
    admin.advance(&connector, "rework").await.ok();
    let printed = operator.changes_nothing(&operator.example, &[]).await;
    assert!(printed.contains("github stays the draft that a person made it"), "{printed}");

    operator.apply(&operator.example, &["--override-edits"]).await.succeeded();
    assert_eq!(admin.get(&connector).await.ok()["status"], "active");
}

#[tokio::test]
async fn someone_else_s_submission_stays_in_review_though_its_wiring_differs() {
    let operator = Operator::start().await;
    let (admin, connector) = (&operator.world.admin, operator.applied().await);
    let huda = operator.world.person("huda@example.com", &["admin"]).await;
    huda.advance(&connector, "rework").await.ok();
    huda.advance(&connector, "submit").await.ok();
    let text = operator
        .example
        .replace("slug = \"github\"\n", "slug = \"github\"\nheaders.X-Team = \"web\"\n");
    let printed = operator.changes_nothing(&text, &[]).await;
    assert!(printed.contains("github stays as a person submitted it"), "{printed}");
    assert_eq!(admin.get(&connector).await.ok()["status"], "review");

    operator.apply(&text, &["--override-edits"]).await.succeeded();
    assert_eq!(admin.get(&connector).await.ok()["status"], "active");
}

#[tokio::test]
async fn a_restriction_on_a_tool_that_does_not_exist_is_noted_with_its_line() {
    let operator = Operator::start().await;
    operator.applied().await;
    let block = r#"rules = [{ tool_pattern = "github.wipe", action = "block" }]"#;
    let text = operator
        .example
        .replace("fork_repository", "fork_repo")
        .replace("merge_pull_request", "merge")
        .replace("default = \"auto\"", &format!("default = \"auto\", {block}"));
    let plan = operator.changes_nothing(&text, &["--dry-run"]).await;
    for tool in ["fork_repo", "merge"] {
        let line = 1 + text.lines().position(|it| it.contains(tool)).unwrap();
        let note = format!(
            "line {line}: `tool_pattern` matches nothing, since github has no tool `{tool}`"
        );
        assert!(plan.contains(&note), "{plan}");
    }
    assert!(plan.contains("github has no tool `wipe`"), "{plan}");
}
