//! The codes and tokens that a signed-in client presents. The sign-in itself is a row of `tokens`,
//! and deleting that ends them all.

use bawwab_model::{AgentId, ProjectId, SecretValue, SignedInClient, Token, TokenId, UserId};
use chrono::{DateTime, Utc};
use secrecy::ExposeSecret;
use serde_json::json;

use crate::{
    Bearer, BearerKind, Change, Column, Filter, Keyring, Reader, Result, State, TokenHash,
    mapping::table::table,
};

/// More than a client has in use, however often it refreshes.
const MOST_ACCESS_TOKENS: i64 = 32;

/// A person's consent, which waits for its client to redeem it.
pub struct AuthorizationCode {
    /// The hash of the code.
    pub id: String,
    pub user_id: UserId,
    pub agent_id: AgentId,
    pub project_id: Option<ProjectId>,
    pub client: SignedInClient,
    pub redirect_uri: String,
    pub challenge: String,
    pub expires_at: DateTime<Utc>,
}

table! {
    AuthorizationCode, "authorization_codes", "code",
    id: String, user_id, agent_id, project_id, client, redirect_uri, challenge, expires_at
}
impl State for AuthorizationCode {}

struct AccessToken {
    id: String,
    token_id: TokenId,
    expires_at: DateTime<Utc>,
}

table! { AccessToken, "access_tokens", "token", id: String, token_id, expires_at }
impl State for AccessToken {}

/// Which of a sign-in's refresh tokens is the current one, and since when.
pub struct RefreshCount {
    pub id: TokenId,
    pub current: u32,
    pub rotated_at: DateTime<Utc>,
}

table! { RefreshCount, "refresh_counts", "token", id: TokenId, current, rotated_at }
impl State for RefreshCount {}

/// An identity assertion that has been exchanged, and is kept until it would be refused anyway.
pub struct UsedAssertion {
    pub id: String,
    pub expires_at: DateTime<Utc>,
}

table! { UsedAssertion, "used_assertions", "assertion", id: String, expires_at }
impl State for UsedAssertion {}

/// A refresh token: its sign-in's secret, its number, and a keyed hash of the two. An old one is so
/// recognised without being stored, and two requests that race get the same successor.
pub struct RefreshToken {
    secret: SecretValue,
    pub number: u32,
}

#[expect(
    clippy::disallowed_methods,
    reason = "the token is opened to be hashed, or sent to its client"
)]
impl RefreshToken {
    /// Makes a sign-in's first refresh token, from the secret that it was issued with.
    pub fn first(secret: String) -> Self {
        Self { secret: SecretValue(secret.into()), number: 0 }
    }

    /// Reads a token that was presented, with what finds its sign-in. Returns `None` unless Bawwab
    /// made it.
    pub fn parse(keyring: &Keyring, presented: &SecretValue) -> Option<(Self, Bearer)> {
        let mut parts = presented.0.expose_secret().split('.');
        let token =
            Self { secret: SecretValue(parts.next()?.into()), number: parts.next()?.parse().ok()? };
        let bearer =
            Bearer::parse(&token.secret).filter(|it| it.kind == BearerKind::RefreshToken)?;
        let is_ours = TokenHash::of(&token.text(keyring)) == TokenHash::of_secret(presented);
        is_ours.then_some((token, bearer))
    }

    /// Returns the token that replaces this one.
    pub fn next(self) -> Self {
        Self { number: self.number + 1, ..self }
    }

    /// Writes the token as its client presents it.
    pub fn text(&self, keyring: &Keyring) -> String {
        let (secret, number) = (self.secret.0.expose_secret(), self.number);
        format!("{secret}.{number}.{}", keyring.hash("refresh token", &json!([secret, number])))
    }
}

impl Change {
    /// Stores a consent under a new code, in place of any id that it has, and returns the code.
    pub async fn issue_code(&mut self, consent: AuthorizationCode) -> Result<String> {
        let (code, hash) = BearerKind::AuthorizationCode.mint(self.tenant)?;
        self.put(&AuthorizationCode { id: hash.0, ..consent }).await.map(|()| code)
    }

    /// Issues an access token of a sign-in, and makes the sign-in last until `ends_at`.
    pub async fn issue_access_token(
        &mut self,
        token_id: TokenId,
        expires_at: DateTime<Utc>,
        ends_at: DateTime<Utc>,
    ) -> Result<String> {
        let (token, hash) = BearerKind::AccessToken.mint(self.tenant)?;
        let tenant = self.tenant;
        let own = || vec![tenant.cell(), token_id.cell()];
        let (oldest, lasting) =
            ([own(), vec![MOST_ACCESS_TOKENS.cell()]], [own(), vec![ends_at.cell()]]);
        let sql = "DELETE FROM access_tokens WHERE tenant_id = $1 AND token_id = $2 AND id NOT IN
            (SELECT id FROM access_tokens WHERE tenant_id = $1 AND token_id = $2
                ORDER BY expires_at DESC LIMIT $3)";
        self.access.run(sql, oldest.concat()).await?;
        let sql = "UPDATE tokens SET expires_at = $3 WHERE tenant_id = $1 AND id = $2";
        self.access.run(sql, lasting.concat()).await?;
        self.put(&AccessToken { id: hash.0, token_id, expires_at }).await.map(|()| token)
    }
}

impl Reader {
    /// Reads the sign-in that an access token is of, with the access token's own expiry.
    pub async fn opened_by_access_token(&mut self, hash: &TokenHash) -> Result<Token> {
        let AccessToken { token_id, expires_at, .. } = self.one(Filter::by("id", hash)).await?;
        Ok(Token { expires_at: Some(expires_at), ..self.get(&token_id).await? })
    }
}
