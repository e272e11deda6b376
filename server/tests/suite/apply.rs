//! `bawwab apply`, with the built binary and the example that ships.

use std::fs;

use tempfile::NamedTempFile;
use tokio::process::Command;

use crate::{
    catalog::{github, on_web, reviewed},
    support::*,
};

struct Operator {
    world: World,
    server: Upstream,
    key: String,
    token: &'static str,
    /// The example, pointed at `server`.
    example: String,
}

impl Operator {
    async fn start() -> Self {
        let (world, server) = (World::start().await, github().await);
        let key = world.admin.post("/v1/api-keys", json!({"name": "CI"})).await.ok().text("key");
        let entry = "catalog = \"github\"";
        let example = include_str!("../../../examples/coding-agent.toml");
        assert_eq!(example.matches(entry).count(), 1);
        let example =
            example.replace(entry, &format!("{entry}\nendpoint = \"{}\"", server.endpoint));
        Self { world, server, key, token: "open-sesame", example }
    }

    async fn apply(&self, text: &str, flags: &[&str]) -> Exit {
        let file = NamedTempFile::new().unwrap();
        fs::write(file.path(), text).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_bawwab"));
        command.env_clear().env("BAWWAB_API_KEY", &self.key).env("GITHUB_TOKEN", self.token);
        command.arg("apply").arg(file.path()).args(flags);
        command.arg("--url").arg(&self.world.url).arg("--tenant-id").arg(&self.world.tenant_id);
        let output = command.kill_on_drop(true).output().await.unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert!(!stdout.contains(self.token) && !stderr.contains(self.token));
        Exit { code: output.status.code(), stdout, stderr }
    }

    /// Answers with what it printed.
    async fn changes_nothing(&self, text: &str, flags: &[&str]) -> String {
        let before = self.last_audited().await;
        let printed = self.apply(text, flags).await.succeeded();
        assert_eq!(self.last_audited().await, before, "{printed}");
        printed
    }

    async fn last_audited(&self) -> Value {
        self.world.admin.get("/v1/audit-log?limit=1").await.ok()["data"].take()
    }

    /// Applies the example, and answers with its connector's path.
    async fn applied(&self) -> String {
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
    operator.token = "shut-sesame";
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
    let before = operator.last_audited().await;
    for (right, wrong, cause) in [
        ("effect = \"deny\"", "efect = \"deny\"", "unknown field `efect`"),
        ("risk_tier = \"high\"", "risk_tier = \"hihg\"", "unknown variant `hihg`"),
        ("env = \"GITHUB_TOKEN\"", "value = \"open-sesame\"", "unknown field `value`"),
        ("\"GITHUB_TOKEN\"", "\"UNSET\"", "the environment variable UNSET is not set"),
        ("catalog = \"github\"", "catalog = \"gitea\"", "the catalog has only"),
        ("agent = \"Coder\"", "agent = \"Codr\"", "there is no agent \"Codr\""),
        ("[\"github\"]", "[\"gihtub\"]", "there is no connector \"gihtub\""),
        ("github.fork_", "github__fork_", "`github__fork_repository` matches no tool"),
        ("push_files =", "merge_pull_request =", "`policy` cannot be `read`"),
        ("name = \"Website\"", "name = Website", ""),
    ] {
        let line = 1 + operator.example.lines().position(|it| it.contains(right)).unwrap();
        let text = operator.example.replace(right, wrong);
        operator.apply(&text, &[]).await.failed_with(&format!("line {line}: {cause}"));
    }
    assert_eq!(operator.last_audited().await, before);
}

#[tokio::test]
async fn a_misspelt_tool_keeps_its_connector_out_of_service() {
    let operator = Operator::start().await;
    let text = operator.example.replace("delete_file", "delete_fiel");
    operator.apply(&text, &[]).await.failed_with("github has no tool `delete_fiel`");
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
        assert!(plan.contains(&format!("line {line}: github has no tool `{tool}`")), "{plan}");
    }
    assert!(plan.contains("github has no tool `wipe`"), "{plan}");
}
