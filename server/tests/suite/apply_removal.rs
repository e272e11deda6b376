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
async fn a_second_file_leaves_the_first_ones_work_and_a_renamed_file_keeps_its_own() {
    let operator = Operator::start().await;
    let (admin, shell) = (&operator.world.admin, &operator.shell);
    operator.apply(&format!("{}{ALLOW}", operator.example), &[]).await.succeeded();
    let other = ALLOW.replace("github.get_me", "crm.get");
    shell.run_on("apply", "other.toml", &other, &[]).await.succeeded();
    assert_eq!(patterns(admin).await.len(), 4);

    shell.run_on("apply", "renamed.toml", &operator.example, &[]).await.succeeded();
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
