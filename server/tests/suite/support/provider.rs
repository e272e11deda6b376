//! An OAuth provider that a test can make misbehave, and the shop that takes its tokens. It is
//! strict: a refresh token that comes twice ends the grant. `end2end` has a real provider.

use std::{collections::HashMap, sync::Arc};

use axum::{
    Form, Json, Router,
    extract::{Request, State},
    http::{HeaderMap, StatusCode},
    middleware::{Next, from_fn_with_state},
    response::{IntoResponse, Response},
    routing::{delete, get, post},
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use parking_lot::{Mutex, MutexGuard};
use sha2::{Digest, Sha256};
use url::Url;

use super::{Client, Read, Reply, Upstream, Value, basic, json, serve};

/// The shop takes this too, as one that a person made at its own site.
pub const LASTING_TOKEN: &str = "a-lasting-token";

type Fields = HashMap<String, String>;

#[derive(Clone, Default)]
pub struct Provider {
    pub shop: Upstream,
    state: Arc<Mutex<ProviderState>>,
}

#[derive(Default)]
pub struct ProviderState {
    pub issuer: String,
    /// The shop's.
    pub endpoint: String,
    /// The provider's own document, and the shop's.
    pub metadata: Value,
    pub resource: Value,
    /// What the token endpoint answers in place of tokens.
    pub failing: Option<(u16, Value)>,
    /// A scope that the shop says its access token lacks.
    pub lacking: Option<&'static str>,
    /// The only tokens that work.
    pub access_token: Option<String>,
    pub refresh_token: Option<String>,
    pub registrations: Vec<Value>,
    /// The query of the last consent.
    pub asked: Fields,
    /// Each request for tokens: its form, and its `Authorization`.
    pub token_requests: Vec<(Fields, Option<String>)>,
}

impl Provider {
    pub async fn start() -> Self {
        let provider = Self { shop: Upstream::shop().await, state: Arc::default() };
        let own = Router::new()
            .route("/.well-known/openid-configuration", get(metadata))
            .route("/register", post(register))
            .route("/token", post(token))
            .route("/login/oauth/access_token", post(token))
            .route("/api/v3/applications/ours/token", delete(delete_token));
        let guarded = provider.shop.router().layer(from_fn_with_state(provider.clone(), guard));
        let about = Router::new().route("/about", get(resource)).with_state(provider.clone());
        let (issuer, _) = serve(own.with_state(provider.clone())).await;
        let (shop, _) = serve(about.fallback_service(guarded)).await;
        let endpoint = format!("{shop}/mcp");
        let metadata = json!({
            "issuer": issuer,
            "authorization_endpoint": format!("{issuer}/authorize"),
            "token_endpoint": format!("{issuer}/token"),
            "registration_endpoint": format!("{issuer}/register"),
            "scopes_supported": ["orders", "refunds", "offline_access"],
            "token_endpoint_auth_methods_supported": ["none", "client_secret_basic"],
            "code_challenge_methods_supported": ["S256"],
            "authorization_response_iss_parameter_supported": true,
        });
        let resource = json!({"resource": endpoint, "authorization_servers": [issuer]});
        *provider.state() =
            ProviderState { issuer, endpoint, metadata, resource, ..ProviderState::default() };
        provider
    }

    pub fn state(&self) -> MutexGuard<'_, ProviderState> {
        self.state.lock()
    }

    /// A person agrees to what Bawwab began. Answers with the callback's query.
    pub fn consent(&self, begun: &Value) -> Value {
        let url = Url::parse(&begun.text("authorization_url")).unwrap();
        let mut state = self.state();
        state.asked = url.query_pairs().into_owned().collect();
        json!({"state": state.asked["state"], "code": "planted-code", "iss": state.issuer})
    }

    pub fn refreshes(&self) -> usize {
        let state = self.state();
        state.token_requests.iter().filter(|(form, _)| form.contains_key("refresh_token")).count()
    }
}

async fn metadata(State(provider): State<Provider>) -> Json<Value> {
    Json(provider.state().metadata.clone())
}

async fn resource(State(provider): State<Provider>) -> Json<Value> {
    Json(provider.state().resource.clone())
}

async fn register(State(provider): State<Provider>, Json(asked): Json<Value>) -> Response {
    provider.state().registrations.push(asked);
    (StatusCode::CREATED, Json(json!({"client_id": "registered"}))).into_response()
}

async fn token(
    State(provider): State<Provider>,
    headers: HeaderMap,
    Form(form): Form<Fields>,
) -> Response {
    let mut state = provider.state();
    state.token_requests.push((form.clone(), authorization(&headers)));
    if let Some((status, body)) = state.failing.clone() {
        return (StatusCode::from_u16(status).unwrap(), Json(body)).into_response();
    }
    let is_granted = match form.get("code_verifier") {
        Some(verifier) => {
            BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(verifier)) == state.asked["code_challenge"]
                && form["redirect_uri"] == state.asked["redirect_uri"]
                && form["code"] == "planted-code"
        }
        None if form["grant_type"] == "client_credentials" => headers.contains_key("authorization"),
        None => state.refresh_token.as_ref() == Some(&form["refresh_token"]),
    };
    if !is_granted || form["resource"] != state.endpoint {
        (state.access_token, state.refresh_token) = (None, None);
        return (StatusCode::BAD_REQUEST, Json(json!({"error": "invalid_grant"}))).into_response();
    }
    let serial = state.token_requests.len();
    state.access_token = Some(format!("planted-access-{serial}"));
    state.refresh_token = Some(format!("planted-refresh-{serial}"));
    let tokens = json!({
        "access_token": state.access_token, "refresh_token": state.refresh_token,
        "token_type": "Bearer", "expires_in": 600,
    });
    Json(tokens).into_response()
}

/// As GitHub revokes.
async fn delete_token(
    State(provider): State<Provider>,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> StatusCode {
    assert_eq!(authorization(&headers), Some(basic("ours", "planted-secret")));
    provider.state().access_token.take_if(|token| body["access_token"] == *token);
    StatusCode::NO_CONTENT
}

async fn guard(State(provider): State<Provider>, request: Request, next: Next) -> Response {
    let wanted = provider.state().access_token.as_ref().map(|token| format!("Bearer {token}"));
    let presented = authorization(request.headers());
    if let Some(scope) = provider.state().lacking.filter(|_| wanted == presented) {
        let challenge = format!(r#"Bearer error="insufficient_scope", scope="{scope}""#);
        return (StatusCode::FORBIDDEN, [("www-authenticate", challenge)]).into_response();
    }
    if wanted.is_some() && wanted == presented
        || presented == Some(format!("Bearer {LASTING_TOKEN}"))
    {
        return next.run(request).await;
    }
    let about = provider.state().endpoint.replace("/mcp", "/about");
    let challenge = format!(r#"Bearer resource_metadata="{about}", scope="orders""#);
    (StatusCode::UNAUTHORIZED, [("www-authenticate", challenge)]).into_response()
}

fn authorization(headers: &HeaderMap) -> Option<String> {
    headers.get("authorization").map(|value| value.to_str().unwrap().to_owned())
}

impl Client {
    /// Registers the provider's shop, and answers with a connection that has no token.
    pub async fn oauth_connection(&self, provider: &Provider) -> Value {
        let endpoint = provider.state().endpoint.clone();
        let new = json!({"slug": "store", "endpoint": endpoint, "auth_kind": "oauth"});
        let connector = self.post("/v1/mcp-servers", new).await.ok();
        self.post("/v1/connections", json!({"mcp_server_id": connector.id()})).await.ok()
    }

    pub async fn begin_sign_in(&self, connection: &Value, new: Value) -> Reply {
        self.post(&format!("/v1/connections/{}/oauth", connection.id()), new).await
    }

    pub async fn finish_sign_in(&self, callback: Value) -> Reply {
        self.post("/v1/oauth/callback", callback).await
    }
}
