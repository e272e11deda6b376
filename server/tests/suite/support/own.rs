//! An agent for people, and an MCP client that signs them in to it.

use std::collections::HashMap;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use sha2::{Digest, Sha256};
use url::Url;

use super::{Client, LASTING_TOKEN, Provider, Read, Reply, Upstream, Value, World, json};

pub const VERIFIER: &str = "a-verifier-that-has-more-than-forty-three-characters";

/// A connected shop, all of which an agent for developers is granted.
pub struct Office {
    pub world: World,
    pub shop: Upstream,
    pub agent_id: String,
}

impl Office {
    pub async fn start() -> Self {
        Self::of(World::start().await, "developer").await
    }

    pub async fn of(world: World, role: &str) -> Self {
        let (shop, admin) = (Upstream::shop().await, &world.admin);
        admin.connect("shop", &shop).await;
        let manifest = json!({"tools": {"allow": ["*"]}, "hitl": {"default": "auto"}});
        let new = json!({"name": "Assistant", "people": {"roles": [role]}, "manifest": manifest});
        let agent_id = admin.post("/v1/agents", new).await.ok().id();
        admin.post(&format!("/v1/agents/{agent_id}/publish"), json!({})).await.ok();
        admin
            .grant(json!({"agent_id": agent_id, "tool_pattern": "shop.*", "effect": "allow"}))
            .await;
        Self { world, shop, agent_id }
    }

    /// One with the personal connector `desk`. Answers with its server and its path too.
    pub async fn with_personal_desk() -> (Self, Upstream, String) {
        let (office, desk) = (Self::start().await, Upstream::shop().await);
        let admin = &office.world.admin;
        admin.put("/v1/secrets/desk-token", json!({"value": "the-tenants-token"})).await.ok();
        let new = json!({
            "slug": "desk", "endpoint": desk.endpoint, "account": "personal",
            "auth_kind": "bearer", "default_secret": "desk-token",
        });
        let connector = admin.register(new).await;
        admin.activate(&connector).await;
        let all = json!({"agent_id": office.agent_id, "tool_pattern": "desk.*", "effect": "allow"});
        admin.grant(all).await;
        (office, desk, connector)
    }

    /// A developer who has connected an account of `desk`.
    pub async fn at_the_desk(&self, name: &str) -> Colleague {
        let person = self.developer(name).await;
        let credentials = json!({"credentials": {"token": format!("token-of-{name}")}});
        person.browser.put("/v1/me/accounts/desk", credentials).await.ok();
        person
    }

    /// Connects the provider's shop as `store`, with personal accounts, and grants it.
    pub async fn connect_personally(&self, provider: &Provider) {
        let admin = &self.world.admin;
        let connection = admin.oauth_connection(provider).await;
        let connector = format!("/v1/mcp-servers/{}", connection.text("mcp_server_id"));
        admin.patch(&connector, json!({"account": "personal"})).await.ok();
        let pasted = json!({"credentials": {"token": LASTING_TOKEN}});
        admin.patch(&format!("/v1/connections/{}", connection.id()), pasted).await.ok();
        admin.activate(&connector).await;
        admin
            .grant(json!({"agent_id": self.agent_id, "tool_pattern": "store.*", "effect": "allow"}))
            .await;
    }

    pub async fn developer(&self, name: &str) -> Colleague {
        self.colleague(self.world.person(&format!("{name}@example.com"), &["developer"]).await)
            .await
    }

    /// Someone who is signed in, and has made a token of their own.
    pub async fn colleague(&self, browser: Client) -> Colleague {
        let made = browser.post("/v1/me/tokens", json!({"agent_id": self.agent_id})).await.ok();
        let agent = self.world.stranger().bearing(&made.text("token"));
        Colleague { id: made.text("user_id"), browser, agent }
    }

    pub async fn editor(&self) -> Editor {
        let stranger = self.world.stranger();
        let new = json!({
            "client_name": "Editor", "redirect_uris": ["http://127.0.0.1/callback"],
            "token_endpoint_auth_method": "none",
        });
        let id = stranger.post("/oauth/register", new).await.ok().text("client_id");
        Editor { id, stranger, agent_id: self.agent_id.clone() }
    }
}

pub struct Colleague {
    pub id: String,
    pub browser: Client,
    /// The agent, acting for them.
    pub agent: Client,
}

/// A client that has registered itself, and has no secret.
#[derive(Clone)]
pub struct Editor {
    pub id: String,
    pub stranger: Client,
    agent_id: String,
}

impl Editor {
    pub const REDIRECT_URI: &str = "http://127.0.0.1:49152/callback";

    pub fn request(&self) -> Value {
        json!({
            "response_type": "code", "client_id": self.id, "redirect_uri": Self::REDIRECT_URI,
            "code_challenge": BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(VERIFIER)),
            "code_challenge_method": "S256", "state": "the state",
        })
    }

    pub async fn ask(&self, browser: &Client, request: Value) -> Reply {
        browser.post("/v1/me/consent", json!({"request": request, "agent_id": self.agent_id})).await
    }

    /// The query with which the browser returns once its person has agreed.
    pub async fn consented(&self, browser: &Client, request: Value) -> HashMap<String, String> {
        let to = self.ask(browser, request).await.ok().text("redirect_to");
        Url::parse(&to).unwrap().query_pairs().into_owned().collect()
    }

    pub async fn redeem(&self, code: &str, verifier: &str) -> Reply {
        self.submit(
            "/oauth/token",
            &[
                ("grant_type", "authorization_code"),
                ("code", code),
                ("code_verifier", verifier),
                ("redirect_uri", Self::REDIRECT_URI),
            ],
        )
        .await
    }

    /// Answers with the tokens.
    pub async fn sign_in(&self, browser: &Client) -> Value {
        self.redeem(&self.consented(browser, self.request()).await["code"], VERIFIER).await.ok()
    }

    pub async fn refresh(&self, tokens: &Value) -> Reply {
        let token = tokens.text("refresh_token");
        self.submit("/oauth/token", &[("grant_type", "refresh_token"), ("refresh_token", &token)])
            .await
    }

    pub async fn submit(&self, path: &str, fields: &[(&str, &str)]) -> Reply {
        self.stranger.submit(path, &[&[("client_id", &*self.id)], fields].concat()).await
    }

    pub fn holding(&self, tokens: &Value) -> Client {
        self.stranger.bearing(&tokens.text("access_token"))
    }
}

impl Client {
    /// The answer to a request for tools at an MCP endpoint.
    pub async fn list_tools_at(&self, path: &str) -> Reply {
        self.speaking_mcp()
            .post(path, json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}))
            .await
    }
}

impl Reply {
    #[track_caller]
    pub fn oauth_error(&self, error: &str) {
        assert_eq!(self.json()["error"], error, "{} {}", self.status, self.body);
    }
}

/// Whether only a person's own session opens this path.
pub fn is_personal(path: &str) -> bool {
    path == "/v1/me" || path.starts_with("/v1/me/")
}
