//! `bawwab apply` takes back what its file no longer says, and leaves what people made.

use crate::{apply::Operator, catalog::reviewed, support::*};

const ALLOW: &str = "\n[[grants]]\ntool_pattern = \"github.get_me\"\neffect = \"allow\"\n";

async fn patterns(admin: &Client) -> Vec<String> {
    admin.list("/v1/tool-grants").await.each("tool_pattern")
}

#[tokio::test]
async fn reverting_the_file_reverts_the_tenant() {
    let operator = Operator::start().await;
    let (admin, connector) = (&operator.world.admin, operator.applied().await);
    let before = operator.shell.run(&["export"]).await.succeeded();
    let looser = operator
        .example
        .replace(
            "delete_file = { policy = \"block\" }",
            "delete_file.policy = \"block\"\ncreate_pull_request.policy = \"read\"",
        )
        .replace(
            "uses = [\"github\"]",
            "uses = [\"github\"]\ncalls_per_minute = 900\ntools.builtin = [\"run.note\"]",
        )
        .replace("\"acme/web\"", "\"acme/web\", \"acme/api\"")
        + ALLOW
        + "[settings]\nretention_days = 30\n[[agents]]\nname = \"Spare\"\nuses = [\"github\"]";
    assert_eq!(operator.apply(&looser, &["--check"]).await.code, Some(2));
    operator.apply(&looser, &[]).await.succeeded();
    assert_eq!(reviewed(admin, &connector, "create_pull_request").await["policy"], "read");

    let plan = operator.apply(&operator.example, &[]).await.succeeded();
    assert!(plan.contains("- grant allow github.get_me on the tenant\n"), "{plan}");
    assert_eq!(operator.shell.run(&["export"]).await.succeeded(), before);
    operator.changes_nothing(&operator.example, &["--check"]).await;
}

#[tokio::test]
async fn what_people_made_stays_until_it_is_pruned_and_an_emptied_file_removes_its_own() {
    let operator = Operator::start().await;
    let admin = &operator.world.admin;
    admin.grant(json!({"tool_pattern": "crm.*", "effect": "deny"})).await;
    operator.world.person("huda@example.com", &["member"]).await;
    operator.applied().await;

    let flipped = format!("{}{}", operator.example, ALLOW.replace("github.get_me", "crm.*"));
    operator.apply(&flipped, &[]).await.succeeded();
    operator.apply("# Nothing.", &[]).await.failed_with("bawwab.toml is empty");
    operator.apply("grants = []", &[]).await.succeeded();
    assert_eq!(admin.list("/v1/tool-grants").await.each("effect"), ["deny"]);
    for emptied in ["agents", "integrations", "org-nodes", "projects", "secrets"] {
        assert_eq!(admin.list(&format!("/v1/{emptied}")).await, json!([]), "{emptied}");
    }

    operator.apply("grants = []", &["--prune"]).await.succeeded();
    assert_eq!(patterns(admin).await, [""; 0]);
    assert_eq!(admin.list("/v1/users").await.each("email").len(), 2);
    operator.apply("users = []", &["--prune"]).await.succeeded();
    assert_eq!(admin.list("/v1/users").await.each("email"), ["admin@example.com"]);
}

#[tokio::test]
async fn a_second_file_leaves_the_first_ones_work_and_a_renamed_file_says_its_name() {
    let operator = Operator::start().await;
    let (admin, shell) = (&operator.world.admin, &operator.shell);
    operator.apply(&format!("{}{ALLOW}", operator.example), &[]).await.succeeded();
    let other = ALLOW.replace("github.get_me", "crm.get");
    shell.run_on("apply", "other.toml", &other, &[]).await.succeeded();
    assert_eq!(patterns(admin).await.len(), 4);

    let alike = shell.run_on("apply", "alike.toml", &operator.example, &[]).await.succeeded();
    assert!(alike.contains("since bawwab.toml and other.toml made them (--prune)"), "{alike}");
    assert_eq!(patterns(admin).await.len(), 4);

    let renamed = format!("name = \"bawwab.toml\"\n{}", operator.example);
    shell.run_on("apply", "renamed.toml", &renamed, &[]).await.succeeded();
    assert_eq!(patterns(admin).await, ["github.fork_repository", "github.*", "crm.get"]);
}

#[tokio::test]
async fn an_engagement_that_a_person_ended_is_not_revived_and_one_that_the_file_ended_is() {
    let operator = Operator::start().await;
    let (admin, example) = (&operator.world.admin, &operator.example);
    operator.applied().await;
    let all = format!("/v1/projects/{}/engagements", admin.list("/v1/projects").await[0].id());
    let (without, _) = example.split_once("[[projects.engagements]]").unwrap();
    operator.apply(without, &[]).await.succeeded();
    assert_eq!(admin.list(&all).await, json!([]));
    operator.apply(example, &[]).await.succeeded();

    admin.delete(&format!("{all}/{}", admin.list(&all).await[0].id())).await.ok();
    let printed = operator.changes_nothing(example, &["--check"]).await;
    assert!(printed.contains("engagement of Coder in Website was ended by a person"), "{printed}");
    operator.apply(example, &["--override-edits"]).await.succeeded();
    assert_eq!(admin.list(&all).await.each("id").len(), 1);
}

#[tokio::test]
async fn an_ended_engagement_is_not_revived_when_its_project_is_renamed_or_deleted() {
    let operator = Operator::start().await;
    let (admin, example) = (&operator.world.admin, &operator.example);
    operator.applied().await;
    let project = format!("/v1/projects/{}", admin.list("/v1/projects").await[0].id());
    admin.patch(&project, json!({"name": "Old website"})).await.ok();
    admin.delete(&project).await.ok();

    let printed = operator.apply(example, &[]).await.succeeded();
    assert!(printed.contains("engagement of Coder in Website was ended by a person"), "{printed}");
    let all = format!("/v1/projects/{}/engagements", admin.list("/v1/projects").await[0].id());
    assert_eq!(admin.list(&all).await, json!([]));
}

#[tokio::test]
async fn a_role_goes_with_its_entry_whatever_people_have_done_to_the_user() {
    let world = World::start().await;
    let (admin, shell) = (&world.admin, Shell::of(&world.admin).await);
    world.person("huda@example.com", &["finance"]).await;
    let user = async |email: &str| {
        let users = admin.list("/v1/users").await;
        users.as_array().unwrap().iter().find(|it| it["email"] == email).unwrap().clone()
    };
    let change = async |email: &str, patch: Value| {
        admin.patch(&format!("/v1/users/{}", user(email).await.id()), patch).await.ok()
    };
    let file = r#"
        users = [
            { email = "huda@example.com", roles = ["admin", "finance"] },
            { email = "omar@example.com", roles = ["admin"] },
            { email = "sara@example.com", roles = ["admin"] },
        ]
        grants = [{ tool_pattern = "shop.get", effect = "deny", role = "finanse" }]
    "#;
    let plan = shell.apply(file, &[]).await.succeeded();
    assert!(plan.contains(r#"roles ["finance"] → ["admin","finance"]"#), "{plan}");
    assert!(plan.contains("is `finanse`, which nobody has"), "{plan}");
    change("sara@example.com", json!({"status": "suspended"})).await;
    assert!(shell.changes_nothing(file, &[]).await.contains("is not active, and so has no roles"));

    change("huda@example.com", json!({"roles": ["admin", "finance", "legal"]})).await;
    let supervised = json!({"name": "Clerk", "supervisor_id": user("omar@example.com").await.id()});
    admin.post("/v1/agents", supervised).await.ok();
    shell.apply("users = []", &[]).await.succeeded();
    assert_eq!(user("huda@example.com").await["roles"], json!(["finance", "legal"]));
    assert_eq!(user("omar@example.com").await["roles"], json!([]));
    shell.changes_nothing("users = []", &["--check"]).await;
}

#[tokio::test]
async fn the_plan_lists_a_persons_rule_that_goes_with_its_agent() {
    let world = World::start().await;
    let (admin, shell) = (&world.admin, Shell::of(&world.admin).await);
    shell.apply(r#"agents = [{ name = "Clerk" }]"#, &[]).await.succeeded();
    let agent = admin.list("/v1/agents").await[0].id();
    admin.grant(json!({"agent_id": agent, "tool_pattern": "shop.get", "effect": "deny"})).await;
    let plan = shell.apply("agents = []", &["--check"]).await.stdout;
    assert!(plan.starts_with("- grant deny shop.get"), "{plan}");
    assert_eq!(shell.apply("agents = []", &["--chek"]).await.code, Some(1));
}
