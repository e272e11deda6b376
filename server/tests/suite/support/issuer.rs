//! An OpenID Connect provider that signs whatever a test asks for. `end2end` has a real one.

use std::{collections::HashMap, sync::Arc};

use axum::{
    Form, Json, Router,
    extract::State,
    http::HeaderMap,
    routing::{get, post},
};
use base64::{
    Engine,
    prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD},
};
use jsonwebtoken::{Algorithm, EncodingKey, Header, get_current_timestamp, jwk::Jwk};
use parking_lot::{Mutex, MutexGuard};
use sha2::{Digest, Sha256};
use url::Url;

use super::{Client, Read, Reply, Value, World, json, serve};

pub const CLIENT_SECRET: &str = "a-planted-client-secret";
const ACCESS_TOKEN: &str = "a-planted-access-token";

type Fields = HashMap<String, String>;

#[derive(Clone)]
pub struct Issuer {
    pub url: String,
    key: EncodingKey,
    state: Arc<Mutex<IssuerState>>,
}

#[derive(Default)]
pub struct IssuerState {
    pub metadata: Value,
    pub keys: Vec<Value>,
    /// Without it, userinfo has only the subject.
    pub userinfo: Option<Value>,
    /// Signs in place of the published key.
    pub forger: Option<(Algorithm, EncodingKey)>,
    /// The query with which the last browser came.
    pub asked: Fields,
    pub token_requests: usize,
    /// If set, it gives a refresh token, which is good for these claims while they are not `null`.
    pub vouching: Option<Value>,
    /// Those of the ID token that the last code is good for, once.
    claims: Option<Value>,
    subject: Value,
}

/// The claims of `<name>@example.com`, whose email is verified.
pub fn account(name: &str, groups: &[&str]) -> Value {
    let email = format!("{name}@example.com");
    json!({"sub": format!("id-of-{name}"), "email": email, "email_verified": true, "groups": groups})
}

/// `base` with these fields in place of its own, and without those that are `null`.
pub fn amended(mut base: Value, changes: Value) -> Value {
    let fields = base.as_object_mut().unwrap();
    fields.extend(changes.as_object().unwrap().clone());
    fields.retain(|_, value| !value.is_null());
    base
}

pub fn new_signing_key() -> EncodingKey {
    let pair = rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap();
    EncodingKey::from_ec_der(&pair.serialize_der())
}

pub fn published(key: &EncodingKey, algorithm: Algorithm) -> Value {
    json!(Jwk::from_encoding_key(key, algorithm).unwrap())
}

impl World {
    /// Acme's people sign on at this provider.
    pub async fn with_sign_on() -> (Self, Issuer) {
        let (world, issuer) = (Self::start().await, Issuer::start().await);
        world.admin.put("/v1/sign-on", issuer.settings()).await.ok();
        (world, issuer)
    }
}

impl Issuer {
    pub async fn start() -> Self {
        let mut issuer = Self { url: String::new(), key: new_signing_key(), state: Arc::default() };
        let routes = Router::new()
            .route("/.well-known/openid-configuration", get(metadata))
            .route("/keys", get(keys))
            .route("/userinfo", get(userinfo))
            .route("/token", post(token));
        issuer.url = serve(routes.with_state(issuer.clone())).await.0;
        let url = &issuer.url;
        issuer.state().metadata = json!({
            "issuer": url,
            "authorization_endpoint": format!("{url}/authorize"),
            "token_endpoint": format!("{url}/token"),
            "userinfo_endpoint": format!("{url}/userinfo"),
            "jwks_uri": format!("{url}/keys"),
        });
        // As in the middle of a rotation, the key that signs is not the first.
        let keys = [&new_signing_key(), &issuer.key].map(|key| published(key, Algorithm::ES256));
        issuer.state().keys = keys.to_vec();
        issuer
    }

    pub fn state(&self) -> MutexGuard<'_, IssuerState> {
        self.state.lock()
    }

    /// The body of `PUT /v1/sign-on`.
    pub fn settings(&self) -> Value {
        json!({
            "issuer": self.url, "client_id": "bawwab", "client_secret": CLIENT_SECRET,
            "group_roles": [
                {"group": "it", "roles": ["admin"]},
                {"group": "leads", "roles": ["approver"]},
                {"group": "Finance Team", "roles": ["finance"]},
                {"group": "staff", "roles": []},
            ],
        })
    }

    /// A browser begins, and signs in here. Answers with it and the callback's query.
    pub async fn visit(&self, browser: &Client, claims: Value) -> (Client, Value) {
        let begun = browser.post("/v1/sign-on/begin", json!({})).await;
        let callback = self.authorize(&begun.ok().text("authorization_url"), claims);
        (browser.keeping("bawwab_sign_on", &begun), callback)
    }

    /// `claims` amend those of a good ID token.
    pub fn authorize(&self, authorization_url: &str, claims: Value) -> Value {
        let mut state = self.state();
        state.asked = Url::parse(authorization_url).unwrap().query_pairs().into_owned().collect();
        let (nonce, exp) = (state.asked["nonce"].clone(), get_current_timestamp() + 3600);
        let good = json!({"iss": self.url, "aud": "bawwab", "exp": exp, "nonce": nonce});
        state.subject = claims["sub"].clone();
        state.claims = Some(amended(good, claims));
        json!({"state": state.asked["state"], "code": "a-planted-code"})
    }

    /// A token whose header has this `typ`.
    pub fn signed(&self, kind: &str, claims: &Value) -> String {
        let header = Header { typ: Some(kind.into()), ..Header::new(Algorithm::ES256) };
        jsonwebtoken::encode(&header, claims, &self.key).unwrap()
    }

    /// The answer to the callback.
    pub async fn sign_on(&self, world: &World, claims: Value) -> Reply {
        let (browser, callback) = self.visit(&world.stranger(), claims).await;
        browser.post("/v1/sign-on/callback", callback).await
    }

    /// Someone who has signed on, with their cookie.
    pub async fn person(&self, world: &World, claims: Value) -> Client {
        world.stranger().keeping("bawwab_session", &self.sign_on(world, claims).await)
    }
}

impl Client {
    /// The same client with the cookie of that name, which `reply` must have set.
    #[track_caller]
    pub fn keeping(&self, name: &str, reply: &Reply) -> Self {
        let mut set = reply.headers.get_all("set-cookie").iter().map(|it| it.to_str().unwrap());
        let line = set.find(|it| it.starts_with(name));
        let line = line.unwrap_or_else(|| panic!("no {name} in {reply:?}"));
        self.with("cookie", line.split(';').next().unwrap())
    }
}

async fn metadata(State(issuer): State<Issuer>) -> Json<Value> {
    Json(issuer.state().metadata.clone())
}

async fn keys(State(issuer): State<Issuer>) -> Json<Value> {
    let keys = issuer.state().keys.clone();
    Json(json!({"keys": keys}))
}

async fn userinfo(State(issuer): State<Issuer>, headers: HeaderMap) -> Json<Value> {
    assert_eq!(headers["authorization"], format!("Bearer {ACCESS_TOKEN}"));
    let state = issuer.state();
    Json(state.userinfo.clone().unwrap_or_else(|| json!({"sub": state.subject})))
}

async fn token(
    State(issuer): State<Issuer>,
    headers: HeaderMap,
    Form(form): Form<Fields>,
) -> Json<Value> {
    let mut state = issuer.state();
    state.token_requests += 1;
    let login = format!("Basic {}", BASE64_STANDARD.encode(format!("bawwab:{CLIENT_SECRET}")));
    if form.contains_key("refresh_token") {
        let claims =
            state.vouching.clone().filter(|it| it.is_object() && headers["authorization"] == login);
        let Some(claims) = claims else { return Json(json!({"error": "invalid_grant"})) };
        let good = json!({"iss": state.metadata["issuer"], "aud": "bawwab", "exp": get_current_timestamp() + 48 * 3600});
        let id_token = issuer.signed("JWT", &amended(good, claims));
        return Json(
            json!({"access_token": ACCESS_TOKEN, "token_type": "Bearer", "id_token": id_token}),
        );
    }
    let challenge = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&form["code_verifier"]));
    let is_granted = headers["authorization"] == login
        && challenge == state.asked["code_challenge"]
        && form["redirect_uri"] == state.asked["redirect_uri"];
    let Some(claims) = state.claims.take().filter(|_| is_granted) else {
        return Json(json!({"error": "invalid_grant"}));
    };
    let (algorithm, key) = state.forger.clone().unwrap_or((Algorithm::ES256, issuer.key.clone()));
    let id_token = jsonwebtoken::encode(&Header::new(algorithm), &claims, &key).unwrap();
    let tokens =
        json!({"access_token": ACCESS_TOKEN, "token_type": "Bearer", "id_token": id_token});
    Json(amended(
        tokens,
        json!({"refresh_token": state.vouching.as_ref().map(|_| "a-refresh-token")}),
    ))
}
