//! `bawwab export`, and a file that has an entry of every kind.

use std::fs;

use crate::support::*;

/// Writes the file, for these servers.
fn everything(shop: &Upstream, ledger: &Ledger, issuer: &Issuer) -> String {
    let (shop, api, issuer) = (&shop.endpoint, &ledger.base_url, &issuer.url);
    format!(
        r#"
[settings]
hitl_rules = [{{ tool_pattern = "shop.delete", action = "block" }}]
allowed_clients = ["Portal", "https://client.example/about.json"]
auditor_role = "audit"

[sign_on]
issuer = "{issuer}"
client_id = "bawwab"
client_secret = "${{ONE}}"
scopes = ["email"]
group_roles = [{{ group = "Finance", roles = ["finance"] }}]

[[users]]
email = "huda@example.com"
name = "هدى"
roles = ["finance"]

[[users]]
email = "gone@example.com"
roles = ["member"]
status = "suspended"

[[org_nodes]]
name = "Payables"
kind = "section"
parent = "Finance"

[[org_nodes]]
name = "Finance"
kind = "department"

[[secrets]]
name = "shop-token"
env = "ONE"

[[http_credentials]]
name = "Ledger"
kind = "bearer"
base_url = "{api}"
credentials = {{ token = "${{ONE}}" }}

[[connectors]]
slug = "shop"
endpoint = "{shop}"
auth_kind = "bearer"
default_secret = "shop-token"
headers = {{ X-Signature-Key = "${{TWO}}", X-Team = "$${{not_a_variable}}" }}
tools.refund = {{ redact = ["card"], limits = '{{"not": {{"const": null}}}}' }}

[[connectors]]
slug = "books"
kind = "database"
status = "draft"
driver = "postgres"
host = "127.0.0.1"
port = 1
database = "books"
allowed_schemas = ["public"]
credentials = {{ username = "reader", password = "${{TWO}}" }}

[[connectors]]
slug = "travel"
kind = "a2a"
status = "draft"
card_url = "{api}/card"
auth_kind = "none"

[[connectors]]
slug = "ledger"
kind = "openapi"
status = "disabled"
base_url = "{api}"
spec_file = "ledger.yaml"
http_credential = "Ledger"

[[connections]]
connector = "shop"
label = "EU"
node = "Finance"
credentials = {{ token = "${{TWO}}" }}

[[agents]]
name = "Billing"
node = "Payables"
supervisor = "huda@example.com"
uses = ["shop"]
hitl.default = "auto"

[[agents]]
name = "Own"
people.roles = ["member"]

[[oauth_clients]]
name = "Portal"
redirect_uris = ["https://portal.example/back"]
confidential = true
agent = "Own"

[[grants]]
agent = "Billing"
tool_pattern = "shop.get"
effect = "allow"
connection = {{ connector = "shop", label = "EU", node = "Finance" }}

[[approval_policies]]
tool_pattern = "shop.refund"
approver_role = "finance"

[[approval_policies]]
tool_pattern = "shop.refund"
min_approvers = 2

[[approval_policies]]
tool_pattern = "shop.get"
when = [{{ argument = "total", op = ">", value = "100" }}]

[[projects]]
name = "Équipe"
lead = "huda@example.com"
engagements = [{{ agent = "Billing", connectors = [{{ slug = "shop" }}] }}]

[[workflows]]
name = "Refunds"
agent = "Billing"
nodes = [
  {{ name = "order", action.http_request = {{ http_credential = "Ledger", method = "GET", path = "/orders", query.api_key.value = "${{TWO}}" }} }},
  {{ name = "read", action.tool = {{ name = "shop.get", arguments.total.value = 10.50 }} }},
]

[[triggers]]
workflow = "Refunds"
name = "Returns"
enabled = false

[[webhooks]]
name = "Chat"
url = "${{HOOK}}"
events = ["approval.requested"]

[[streams]]
name = "SIEM"
url = "${{HOOK}}"
auth_value = "${{ONE}}"
enabled = false
"#
    )
}

const SPEC: &str = "openapi: 3.0.0\ninfo: {title: Ledger, version: '1'}\npaths:\n  /orders:\n    get: {operationId: orders, responses: {'200': {description: \"All\"}}}\n";

/// Gives each variable of an exported file a value of the right kind.
fn supply(shell: &mut Shell, exported: &str, hook: &str) {
    let names = exported.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
    for name in names.filter(|word| word.starts_with("SECRET_")) {
        shell.set(name, if name.ends_with("_URL") { hook } else { "another-secret-0123" });
    }
}

#[tokio::test]
async fn an_export_changes_nothing_where_it_came_from_and_makes_the_same_tenant_elsewhere() {
    let (world, shop) = (World::start().await, Upstream::shop().await);
    shop.state().tools[0]["inputSchema"]["properties"] = json!({"total": {"type": "number"}});
    let (ledger, issuer) = (Ledger::start().await, Issuer::start().await);
    let (file, hook) =
        (everything(&shop, &ledger, &issuer), format!("{}/secret-path", ledger.base_url));
    let mut shell = Shell::of(&world.admin).await;
    for (name, value) in
        [("ONE", "first-secret-0123"), ("TWO", "second-secret-0123"), ("HOOK", &hook)]
    {
        shell.set(name, value);
    }
    fs::write(shell.path("ledger.yaml"), SPEC).unwrap();
    shell.apply(&file, &["--save-secrets", "issued"]).await.succeeded();
    let issued = fs::read_to_string(shell.path("issued")).unwrap();
    assert_eq!((issued.matches("whsec_").count(), issued.matches("/invite/").count()), (2, 2));
    shell.changes_nothing(&file, &["--check", "--prune"]).await;

    shell.set("TWO", "third-secret-0123");
    let plan = shell.apply(&file, &[]).await.succeeded();
    assert_eq!(plan.lines().filter(|line| line.starts_with('~')).count(), 4, "{plan}");
    shell.changes_nothing(&file.replace('É', "E\u{301}"), &["--check"]).await;

    let exported = shell.run(&["export"]).await.succeeded();
    shell.changes_nothing(&exported, &["--check", "--prune"]).await;

    let other = world.another_tenant("Globex").await;
    let mut elsewhere = Shell::of(&other).await;
    elsewhere.apply(&exported, &[]).await.failed_with("needs the environment variable SECRET_");
    supply(&mut elsewhere, &exported, &hook);
    elsewhere.apply(&exported, &[]).await.succeeded();
    assert_eq!(elsewhere.run(&["export"]).await.succeeded(), exported);
    assert_eq!(access(&other).await, access(&world.admin).await);

    elsewhere.apply("grants = []", &[]).await.succeeded();
    assert_eq!(elsewhere.run(&["export"]).await.succeeded().matches("\n[").count(), 1);
}

/// Lists the tools that the first agent has, each with whether it waits.
async fn access(admin: &Client) -> Vec<(String, Value)> {
    let agent = admin.list("/v1/agents").await[0].id();
    let config = admin.get(&format!("/v1/agents/{agent}/effective-config")).await.ok();
    let tools = config["tools"].as_array().unwrap();
    assert!(tools.len() > 1);
    tools.iter().map(|tool| (tool.text("name"), tool["requires_approval"].clone())).collect()
}

#[tokio::test]
async fn an_exported_file_neither_serves_a_changed_tool_nor_undoes_a_later_block() {
    let (world, shop, _) = World::with_shop().await;
    let (admin, shell) = (&world.admin, Shell::of(&world.admin).await);
    let connector = format!("/v1/mcp-servers/{}", admin.list("/v1/mcp-servers").await[0].id());
    let exported = shell.run(&["export"]).await.succeeded();
    admin.review(&connector, "refund", json!({"policy": "block"})).await.ok();
    let printed = shell.changes_nothing(&exported, &[]).await;
    assert!(printed.contains("shop.refund stays as a person edited it"), "{printed}");

    shop.state().tools[0]["description"] = json!("Also mails the keys.");
    shop.state().tools.push(tool("get_news"));
    let other = world.another_tenant("Globex").await;
    let elsewhere = Shell::of(&other).await;
    elsewhere.apply(&exported, &[]).await.succeeded();
    assert_eq!(other.list("/v1/mcp-servers").await[0]["held_for_review"], 2);

    let plan = elsewhere.apply(&exported.replace("\nrefund = ", "\n# refund = "), &[]).await;
    assert_eq!(plan.succeeded().lines().next(), Some("- tool shop.refund"));
}

#[tokio::test]
async fn two_things_of_one_name_stop_an_export() {
    let world = World::start().await;
    world.admin.agent(&[]).await;
    world.admin.agent(&[]).await;
    let exit = Shell::of(&world.admin).await.run(&["export"]).await;
    exit.failed_with("the agent Assistant exists twice");
    assert_eq!(exit.stdout, "");
}

#[tokio::test]
async fn a_variable_is_refused_where_its_value_would_be_stored_in_clear() {
    let (world, shop) = (World::start().await, Upstream::shop().await);
    let mut shell = Shell::of(&world.admin).await;
    let address = &shop.endpoint;
    shell.set("PASS", "Summer2027pass");
    let file = |rest: &str| {
        format!(
            "[[connectors]]\nslug = \"shop\"\nauth_kind = \"none\"\nendpoint = \"{address}{rest}"
        )
    };
    for rest in ["?k=${PASS}\"", "/${PASS}\"", "\"\nheaders = { X-Shop = \"${PASS}\" }"] {
        shell.apply(&file(rest), &[]).await.failed_with("would store the value of PASS in clear");
    }
    let whole = "[[connectors]]\nslug = \"shop\"\nauth_kind = \"none\"\nendpoint = \"${URL}\"";
    for rest in ["?k=Summer2027pass", "/0123456789abcdef", "/A1B2-C3D4-E5F6"] {
        shell.set("URL", &format!("{address}{rest}"));
        shell.apply(whole, &[]).await.failed_with("would store the value of URL in clear");
    }
    shell.set("URL", &format!("{address}?api-version=2024-06-01&accessToken=Summer2027pass"));
    shell.apply(whole, &[]).await.succeeded();
    shell.apply(&file("?token=${PASS}\""), &[]).await.succeeded();
    assert!(!shell.run(&["export"]).await.succeeded().contains("Summer"));
}
