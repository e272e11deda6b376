//! Every route that changes something writes an audit row, as whoever asked.

use std::collections::{BTreeSet, HashMap};

use bawwab_connectors::Egress;
use bawwab_gateway::{Gateway, Options};
use bawwab_model::HoldSeconds;
use bawwab_store::{Clock, Location, Purpose, Store};
use chrono::TimeDelta;

use crate::support::*;

const EXCEPTIONS: [&str; 11] = [
    // A simulation changes nothing.
    "POST /v1/simulations",
    "DELETE /v1/simulations/{id}",
    // It needs a call whose outcome is unknown. `search.rs` has one.
    "POST /v1/calls/{id}/check",
    // Its entry is written after the answer, by Bawwab. `email.rs` looks for it.
    "POST /v1/password-reset",
    // A call changes no configuration, and is recorded as steps of its run.
    "POST /v1/tool-calls",
    // It works only while there is no tenant, so it has a test of its own below.
    "POST /v1/setup",
    // It stores nothing, and whoever asks is still a stranger.
    "POST /v1/sign-on/begin",
    "POST /v1/invitations/check",
    // An event is on the record, as its execution's run.
    "POST /hooks/{id}",
    // These only begin a sign-in elsewhere, and its callback is audited.
    "POST /v1/me/identity",
    "POST /v1/me/accounts/{slug}/oauth",
];

/// An operation as the document names it, its body, and the action that it must write.
type Row = (&'static str, Value, &'static str);

/// It has a sentence, and its noun is among the filters.
fn assert_the_console_tells(action: &str) {
    let messages = include_str!("../../../locales/en/audit.ftl");
    let (noun, _) = action.split_once('.').unwrap();
    for key in [action.replace('.', "-"), format!("on-{noun}")] {
        assert!(messages.contains(&format!("\naudit-{key} = ")), "audit-{key} is missing");
    }
}

/// Sends requests, and remembers which operations it has seen audited.
struct Tour {
    auditor: Client,
    /// By collection, the id that stands for its path parameter: that of the last thing created.
    ids: HashMap<String, String>,
    seen: BTreeSet<String>,
}

impl Tour {
    async fn take(&mut self, who: &Client, actor: &Value, rows: impl IntoIterator<Item = Row>) {
        for (operation, body, action) in rows {
            assert_the_console_tells(action);
            let (method, template) = operation.split_once(' ').unwrap();
            let last = self.newest_rows().await[0]["sequence"].as_i64();
            let reply = who.send(method, &self.path(template), body.to_string()).await;
            assert!(reply.status < 300, "{operation}: {}", reply.body);
            if let Some(id) = reply.json()["id"].as_str() {
                // A test makes a delivery.
                self.ids.insert(
                    template.replace("webhooks/{id}/test", "webhooks/{id}/deliveries"),
                    id.to_owned(),
                );
            }

            let mut written = self.newest_rows().await;
            written.retain(|row| row["sequence"].as_i64() > last);
            let row = written.iter().find(|row| row["action"] == action);
            let row = row.unwrap_or_else(|| panic!("{operation} wrote no {action}: {written:?}"));
            assert_eq!(&row["actor"], actor, "{operation}");
            self.seen.insert(operation.to_owned());
        }
    }

    fn path(&self, template: &str) -> String {
        let (mut collection, mut path) = (String::new(), String::new());
        for segment in template.split('/').skip(1) {
            path.push('/');
            path.push_str(if segment.starts_with('{') { &self.ids[&collection] } else { segment });
            collection = format!("{collection}/{segment}");
        }
        path
    }

    async fn newest_rows(&self) -> Vec<Value> {
        self.auditor.get("/v1/audit-log?limit=20").await.ok()["data"].as_array().unwrap().clone()
    }
}

fn as_user(user: &Value, api_key_id: Option<String>) -> Value {
    json!({"kind": "user", "id": user["id"], "email": user["email"], "api_key_id": api_key_id})
}

#[rustfmt::skip]
fn what_an_admin_does(shop: &Upstream, shop_id: &str, fingerprint: &str, agent: &Agent) -> Vec<Row> {
    let server = json!({"slug": "crm", "endpoint": shop.endpoint, "auth_kind": "none"});
    let review = json!({"tools": [{"name": "get", "fingerprint": fingerprint, "policy": "read"}]});
    let tools = json!([{"name": "get", "fingerprint": fingerprint}]);
    let attachment = json!({"connector": "shop", "tools": tools, "new_agent": "Clerk"});
    let deny = json!({"tool_pattern": "export", "effect": "deny"});
    let user = json!({"email": "huda@example.com", "roles": ["member"]});
    let (named, renamed) = (|| json!({"name": "First"}), || json!({"name": "Second"}));
    let credential = || json!({"name": "API", "kind": "bearer", "base_url": shop.endpoint, "credentials": {"token": "open-sesame"}});
    let nothing = || json!({});
    vec![
        ("POST /v1/approvals/{id}/reveal", nothing(), "approval.reveal"),
        ("POST /v1/approvals/{id}/decisions", json!({"decision": "approve"}), "approval.decide"),
        ("POST /v1/approvals/{id}/cancel", nothing(), "approval.cancel"),

        ("POST /v1/mcp-servers/import", json!({"file": json!({"mine": {"url": shop.endpoint}}).to_string()}), "connector.create"),
        ("POST /v1/mcp-servers", server, "connector.create"),
        ("PATCH /v1/mcp-servers/{id}", renamed(), "connector.update"),
        ("POST /v1/mcp-servers/{id}/test", nothing(), "connector.test"),
        ("PUT /v1/mcp-servers/{id}/tool-policy", review, "tool_policy.review"),
        ("POST /v1/mcp-servers/{id}/lifecycle", json!({"action": "submit"}), "connector.submit"),
        ("DELETE /v1/mcp-servers/{id}", nothing(), "connector.delete"),
        ("POST /v1/catalog/{key}/install", json!({"endpoint": shop.endpoint}), "connector.create"),
        ("POST /v1/integrations/attach", attachment, "integration.attach"),

        ("POST /v1/connectors", unconnected_database("ledger"), "connector.create"),
        ("PATCH /v1/connectors/{id}", renamed(), "connector.update"),
        ("POST /v1/connectors/{id}/test", nothing(), "connector.test"),
        ("PUT /v1/connectors/{id}/tool-policy", json!({"tools": []}), "tool_policy.review"),
        ("POST /v1/connectors/{id}/lifecycle", json!({"action": "submit"}), "connector.submit"),
        ("DELETE /v1/connectors/{id}", nothing(), "connector.delete"),
        ("POST /v1/integrations/{id}/test", nothing(), "connector.test"),
        ("PUT /v1/integrations/{id}/tool-policy", json!({"tools": []}), "tool_policy.review"),
        ("POST /v1/integrations/{id}/lifecycle", json!({"action": "submit"}), "connector.submit"),
        ("DELETE /v1/integrations/{id}", nothing(), "connector.delete"),

        ("POST /v1/a2a/remote-agents", json!({"card_url": shop.endpoint, "auth_kind": "bearer"}), "connector.create"),
        ("PATCH /v1/a2a/remote-agents/{id}", renamed(), "connector.update"),
        ("POST /v1/a2a/remote-agents/{id}/test", nothing(), "connector.test"),
        ("PUT /v1/a2a/remote-agents/{id}/tool-policy", json!({"tools": []}), "tool_policy.review"),
        ("POST /v1/a2a/remote-agents/{id}/lifecycle", json!({"action": "submit"}), "connector.submit"),
        ("DELETE /v1/a2a/remote-agents/{id}", nothing(), "connector.delete"),

        ("POST /v1/openapi-connectors", json!({"base_url": shop.endpoint, "spec_url": shop.endpoint, "auth_kind": "bearer"}), "connector.create"),
        ("PATCH /v1/openapi-connectors/{id}", renamed(), "connector.update"),
        ("POST /v1/openapi-connectors/{id}/test", nothing(), "connector.test"),
        ("PUT /v1/openapi-connectors/{id}/tool-policy", json!({"tools": []}), "tool_policy.review"),
        ("POST /v1/openapi-connectors/{id}/lifecycle", json!({"action": "submit"}), "connector.submit"),
        ("DELETE /v1/openapi-connectors/{id}", nothing(), "connector.delete"),

        ("POST /v1/connections", json!({"mcp_server_id": shop_id}), "connection.create"),
        ("PATCH /v1/connections/{id}", json!({"label": "Spare"}), "connection.update"),
        ("POST /v1/connections/{id}/test", nothing(), "connection.test"),
        ("DELETE /v1/connections/{id}", nothing(), "connection.delete"),
        ("PUT /v1/secrets/{name}", json!({"value": "open-sesame"}), "secret.set"),
        ("DELETE /v1/secrets/{name}", nothing(), "secret.delete"),

        ("POST /v1/agents", named(), "agent.create"),
        ("PATCH /v1/agents/{id}", renamed(), "agent.update"),
        ("PUT /v1/agents/{id}/manifest", json!({"tools": {}}), "agent.manifest.update"),
        ("POST /v1/agents/{id}/uses", json!({"connector": "shop"}), "grant.create"),
        ("POST /v1/agents/{id}/publish", nothing(), "agent.publish"),
        ("POST /v1/agents/{id}/playground", json!({"tool": "shop.delete"}), "agent.playground"),
        ("POST /v1/agents/{id}/tokens", nothing(), "token.create"),
        ("DELETE /v1/agents/{id}/tokens/{token_id}", nothing(), "token.delete"),
        ("DELETE /v1/agents/{id}", nothing(), "agent.delete"),
        ("POST /v1/runs", json!({"agent_id": agent.id}), "run.create"),

        ("POST /v1/projects", named(), "project.create"),
        ("PATCH /v1/projects/{id}", renamed(), "project.update"),
        ("POST /v1/projects/{id}/engagements", json!({"agent_id": agent.id}), "engagement.create"),
        ("PATCH /v1/projects/{id}/engagements/{engagement_id}", nothing(), "engagement.update"),
        ("DELETE /v1/projects/{id}/engagements/{engagement_id}", nothing(), "engagement.delete"),
        ("DELETE /v1/projects/{id}", nothing(), "project.delete"),

        ("POST /v1/org-nodes", json!({"kind": "department", "name": "Sales"}), "org_node.create"),
        ("PATCH /v1/org-nodes/{id}", renamed(), "org_node.update"),
        ("DELETE /v1/org-nodes/{id}", nothing(), "org_node.delete"),
        ("POST /v1/tool-grants", deny, "grant.create"),
        ("PATCH /v1/tool-grants/{id}", json!({"effect": "allow"}), "grant.update"),
        ("DELETE /v1/tool-grants/{id}", nothing(), "grant.delete"),
        ("POST /v1/tool-grants", json!({"tool_pattern": "*", "effect": "allow"}), "grant.create"),
        ("POST /v1/tool-grants/{id}/narrow", json!({"tools": ["shop.get"]}), "grant.create"),
        ("POST /v1/approval-policies", json!({"tool_pattern": "*"}), "approval_policy.create"),
        ("PATCH /v1/approval-policies/{id}", json!({"sla_seconds": 60}), "approval_policy.update"),
        ("DELETE /v1/approval-policies/{id}", nothing(), "approval_policy.delete"),

        ("POST /v1/webhooks", json!({"url": shop.endpoint}), "webhook.create"),
        ("PATCH /v1/webhooks/{id}", renamed(), "webhook.update"),
        ("POST /v1/webhooks/{id}/signing-secret", nothing(), "webhook.rotate"),
        ("POST /v1/webhooks/{id}/test", nothing(), "webhook.test"),
        ("POST /v1/webhooks/{id}/deliveries/{delivery_id}/retry", nothing(), "webhook.retry"),
        ("DELETE /v1/webhooks/{id}", nothing(), "webhook.delete"),
        ("POST /v1/streams", json!({"url": shop.endpoint}), "stream.create"),
        ("PATCH /v1/streams/{id}", renamed(), "stream.update"),
        ("DELETE /v1/streams/{id}", nothing(), "stream.delete"),

        ("POST /v1/http-credentials", credential(), "http_credential.create"),
        ("PATCH /v1/http-credentials/{id}", renamed(), "http_credential.update"),
        ("DELETE /v1/http-credentials/{id}", nothing(), "http_credential.delete"),

        ("POST /v1/workflows", json!({"name": "First", "agent_id": agent.id}), "workflow.create"),
        ("PATCH /v1/workflows/{id}", renamed(), "workflow.update"),
        ("DELETE /v1/workflows/{id}", nothing(), "workflow.delete"),

        ("POST /v1/users", user, "user.create"),
        ("PATCH /v1/users/{id}", renamed(), "user.update"),
        ("POST /v1/users/{id}/invite", nothing(), "user.invite"),
        ("DELETE /v1/users/{id}", nothing(), "user.delete"),
        ("POST /v1/api-keys", named(), "api_key.create"),
        ("PATCH /v1/api-keys/{id}", renamed(), "api_key.update"),
        ("DELETE /v1/api-keys/{id}", nothing(), "api_key.delete"),
        ("POST /v1/oauth-clients", named(), "oauth_client.create"),
        ("PATCH /v1/oauth-clients/{id}", renamed(), "oauth_client.update"),
        ("DELETE /v1/oauth-clients/{id}", nothing(), "oauth_client.delete"),
        ("PATCH /v1/settings", renamed(), "settings.update"),
    ]
}

/// Answers with the operations that it saw audited.
async fn what_a_person_does() -> BTreeSet<String> {
    let (office, provider) = (Office::start().await, Provider::start().await);
    office.connect_personally(&provider).await;
    let (layla, editor) = (office.developer("layla").await.browser, office.editor().await);
    editor.sign_in(&layla).await;
    let client = layla.list("/v1/me/clients").await[0].id();
    let ids = [("/v1/me/clients".to_owned(), client), ("/v1/me/accounts".into(), "store".into())];
    let mut tour = Tour { auditor: office.world.admin, ids: ids.into(), seen: BTreeSet::new() };

    let consent = json!({"request": editor.request(), "agent_id": office.agent_id});
    let begun = layla.post("/v1/me/accounts/store/oauth", json!({})).await.ok();
    let pasted = json!({"credentials": {"token": "open-sesame"}});
    let rows = [
        ("POST /v1/me/consent", consent, "agent.consent"),
        ("DELETE /v1/me/clients/{id}", json!({}), "token.delete"),
        ("POST /v1/me/tokens", json!({"agent_id": office.agent_id}), "token.create"),
        ("DELETE /v1/me/tokens/{id}", json!({}), "token.delete"),
        ("POST /v1/me/oauth/callback", provider.consent(&begun), "account.create"),
        ("PUT /v1/me/accounts/{slug}", pasted, "account.create"),
        ("DELETE /v1/me/accounts/{slug}", json!({}), "account.delete"),
    ];
    tour.take(&layla, &as_user(&layla.get("/v1/session").await.ok()["user"], None), rows).await;

    let admin = tour.auditor.clone();
    layla.put("/v1/me/accounts/store", json!({"credentials": {"token": "open-sesame"}})).await.ok();
    let user = layla.get("/v1/session").await.ok()["user"].id();
    tour.ids
        .extend([("/v1/users".into(), user), ("/v1/users/{id}/accounts".into(), "store".into())]);
    let key_id = admin.list("/v1/api-keys").await[0].id();
    let actor = as_user(&admin.get("/v1/session").await.ok()["user"], Some(key_id));
    let rows = [("DELETE /v1/users/{id}/accounts/{slug}", json!({}), "account.delete")];
    tour.take(&admin, &actor, rows).await;
    tour.seen
}

#[tokio::test]
async fn every_operation_that_is_not_a_read_is_audited_as_whoever_asked() {
    let (world, shop, agent) = World::with_shop().await;
    let admin = &world.admin;
    let shop_id = admin.list("/v1/mcp-servers").await[0].id();
    let found = admin.check(&format!("/v1/mcp-servers/{shop_id}")).await;
    // One decision then leaves it waiting, to be cancelled.
    admin
        .post("/v1/approval-policies", json!({"tool_pattern": "*", "min_approvers": 2}))
        .await
        .ok();
    let approval = agent.call("shop.refund", json!({})).await.held();
    let ids = [("/v1/approvals".to_owned(), approval), ("/v1/secrets".into(), "spare".into())];
    let mut tour = Tour { auditor: admin.clone(), ids: ids.into(), seen: BTreeSet::new() };

    let spare = admin.post("/v1/connectors", unconnected_database("spare")).await.ok();
    tour.ids.insert("/v1/integrations".to_owned(), spare.id());
    tour.ids.insert("/v1/catalog".to_owned(), "github".to_owned());

    let key_id = admin.list("/v1/api-keys").await[0].id();
    let actor = as_user(&admin.get("/v1/session").await.ok()["user"], Some(key_id));
    let rows = what_an_admin_does(&shop, &shop_id, &found["tools"][0].text("fingerprint"), &agent);
    tour.take(admin, &actor, rows).await;

    let ids = [agent.call("shop.refund", json!({"order": 2})).await.held()];
    let standing = json!({
        "tool": "shop.refund", "agent_id": agent.id, "budget": {"max": 1},
        "expires_at": world.gateway.store.now() + TimeDelta::days(1),
    });
    let rows = [
        (
            "POST /v1/approvals/decisions",
            json!({"ids": ids, "decision": "reject"}),
            "approval.decide",
        ),
        ("POST /v1/standing-approvals", standing, "standing_approval.create"),
    ];
    tour.take(admin, &actor, rows).await;
    let sara = world.person("sara@example.com", &["approver"]).await;
    let rows = [
        ("POST /v1/standing-approvals/{id}/join", json!({}), "standing_approval.join"),
        ("DELETE /v1/standing-approvals/{id}", json!({}), "standing_approval.revoke"),
    ];
    tour.take(&sara, &as_user(&sara.get("/v1/session").await.ok()["user"], None), rows).await;

    let question = world.staff(&[], None).await.ask(admin).await;
    tour.ids.insert("/v1/scope-questions".to_owned(), question);
    let answer = json!({"scope": ["acme/web"]});
    let rows = [("POST /v1/scope-questions/{id}/answer", answer, "scope_question.answer")];
    tour.take(admin, &actor, rows).await;

    let workflow = json!({"name": "Refunds", "agent_id": agent.id});
    let workflow = admin.post("/v1/workflows", workflow).await.ok().id();
    let secret = json!({"signing_secret": "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"});
    let rows = [
        ("POST /v1/triggers", json!({"name": "First", "workflow_id": workflow}), "trigger.create"),
        ("PATCH /v1/triggers/{id}", json!({"name": "Second"}), "trigger.update"),
        ("PATCH /v1/triggers/{id}", secret, "trigger.rotate"),
        ("DELETE /v1/triggers/{id}", json!({}), "trigger.delete"),
    ];
    tour.take(admin, &actor, rows).await;

    let issuer = Issuer::start().await;
    let rows = ["sign_on.create", "sign_on.update"];
    tour.take(admin, &actor, rows.map(|it| ("PUT /v1/sign-on", issuer.settings(), it))).await;
    let nour = json!({"email": "nour@example.com", "roles": []});
    let nour = as_user(&admin.post("/v1/users", nour).await.ok(), None);
    for action in ["user.link", "session.create"] {
        let (browser, callback) =
            issuer.visit(&world.stranger(), account("nour", &["staff"])).await;
        tour.take(&browser, &nour, [("POST /v1/sign-on/callback", callback, action)]).await;
    }
    tour.take(admin, &actor, [("DELETE /v1/sign-on", json!({}), "sign_on.delete")]).await;

    let provider = Provider::start().await;
    let connection = admin.oauth_connection(&provider).await;
    let callback = provider.consent(&admin.begin_sign_in(&connection, json!({})).await.ok());
    tour.ids.insert("/v1/connections".to_owned(), connection.id());
    let rows = [
        ("POST /v1/connections/{id}/oauth", json!({}), "connection.begin_sign_in"),
        ("POST /v1/oauth/callback", callback, "connection.sign_in"),
        (
            "POST /v1/connections/{id}/client-credentials",
            json!({"client_id": "ours", "client_secret": "planted-secret"}),
            "connection.sign_in",
        ),
    ];
    tour.take(admin, &actor, rows).await;

    let actor = json!({"kind": "agent", "id": agent.id, "name": "Assistant"});
    tour.take(&agent, &actor, [("POST /v1/runs", json!({}), "run.create")]).await;

    let new = json!({"email": "omar@example.com", "roles": ["member"]});
    let omar = admin.post("/v1/users", new).await.ok();
    let link = omar.text("invite_url");
    let accepted = json!({"token": link.rsplit('/').next(), "password": PASSWORD});
    let rows = [
        ("POST /v1/invitations/accept", accepted, "user.set_password"),
        (
            "POST /v1/session",
            json!({"email": omar["email"], "password": PASSWORD}),
            "session.create",
        ),
    ];
    tour.take(&world.stranger(), &as_user(&omar, None), rows).await;

    let stop = admin.post("/v1/stops", json!({"reason": "A drill"})).await.ok().id();
    admin.delete(&format!("/v1/stops/{stop}")).await.ok();
    let entries = admin.entries("stop").await;
    assert_eq!(entries.each("action"), ["stop.delete", "stop.create"]);
    assert!(
        entries.as_array().unwrap().iter().all(|it| it["actor"]["email"] == "admin@example.com")
    );
    // The two of a restore are in `restore.rs`.
    let elsewhere = ["POST /v1/restore/resume", "POST /v1/restore/review"];
    tour.seen.extend(
        ["POST /v1/stops", "DELETE /v1/stops/{id}"].into_iter().chain(elsewhere).map(str::to_owned),
    );

    let layla = world.person("layla@example.com", &["member"]).await;
    let actor = as_user(&layla.get("/v1/session").await.ok()["user"], None);
    let rows = [
        ("PATCH /v1/session", json!({"language": "ar"}), "user.update"),
        ("DELETE /v1/session", json!({}), "session.delete"),
    ];
    tour.take(&layla, &actor, rows).await;

    tour.seen.extend(what_a_person_does().await);

    let document = world.stranger().get("/v1/openapi.json").await.ok();
    let mut documented = BTreeSet::new();
    for (path, item) in document["paths"].as_object().unwrap() {
        for (method, operation) in item.as_object().unwrap() {
            if method != "get" && operation["responses"].is_object() {
                documented.insert(format!("{} {path}", method.to_uppercase()));
            }
        }
    }
    tour.seen.extend(EXCEPTIONS.map(str::to_owned));
    let unmatched: Vec<&String> = documented.symmetric_difference(&tour.seen).collect();
    assert!(unmatched.is_empty(), "each needs a row here and a route: {unmatched:?}");
}

#[tokio::test]
async fn setting_up_is_audited_as_the_operator_who_was_given_the_link() {
    let data = Data::empty().await;
    let location = Location {
        data: data.folder.path().to_owned(),
        database_url: data.database_url.clone().map(Into::into),
        secret_key: None,
    };
    let store = Store::open(&location, Purpose::Work, Clock::default()).await.unwrap();
    let options = Options {
        vault: Default::default(),
        public_url: "http://127.0.0.1".parse().unwrap(),
        hold_seconds: HoldSeconds::NONE,
        sweep_interval: TimeDelta::minutes(15),
        stdio_servers: Default::default(),
        capacity: Default::default(),
        mailer: None,
    };
    let gateway = Gateway::new(store, Egress::new(loopback_only()).unwrap(), options);
    let link = gateway.sign_in.setup_link().await.unwrap().unwrap();
    let stranger = Client::stranger(&serve(bawwab::router(gateway)).await.0);

    let setup = json!({
        "token": link.rsplit('/').next(), "tenant": "Acme",
        "email": "admin@example.com", "password": PASSWORD,
    });
    let reply = stranger.post("/v1/setup", setup).await;
    let admin = stranger.with("cookie", reply.header("set-cookie").split(';').next().unwrap());
    for action in ["tenant.create", "user.create"] {
        let rows = admin.list(&format!("/v1/audit-log?action={action}")).await;
        assert_eq!(rows[0]["actor"], json!({"kind": "operator"}), "{action}");
    }
}
