//! The token endpoint: redeeming a code, and issuing a sign-in's tokens.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use bawwab_model::{
    OauthCode, OauthError, Principal, SecretValue, SignedInClient, TenantId, Token, TokenId, UserId,
};
use bawwab_store::{
    AuthorizationCode, Bearer, BearerKind, Change, Filter, RefreshCount, RefreshToken,
};
use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use url::Url;

use super::{
    AuthorizationServer, OauthResult,
    client::{Client, ClientLogin},
};
use crate::{
    auth::restore_pending,
    identity::{Person, active_user},
    own::tokens::{OwnTokens, make_room},
};

/// The grant type of an identity assertion.
pub const JWT_BEARER: &str = "urn:ietf:params:oauth:grant-type:jwt-bearer";
const ACCESS_LIFE: TimeDelta = TimeDelta::hours(1);
/// How long a client stays signed in without refreshing.
const IDLE_LIFE: TimeDelta = TimeDelta::days(30);

/// What a client sends to the token endpoint, besides who it is.
#[derive(Deserialize)]
pub struct TokenRequest {
    grant_type: Option<String>,
    code: Option<SecretValue>,
    code_verifier: Option<String>,
    redirect_uri: Option<String>,
    refresh_token: Option<SecretValue>,
    assertion: Option<SecretValue>,
    resource: Option<String>,
}

/// The tokens that a client is given.
#[derive(Serialize)]
pub struct TokenResponse {
    access_token: String,
    token_type: &'static str,
    expires_in: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    refresh_token: Option<String>,
}

impl AuthorizationServer {
    /// Exchanges a code, a refresh token or an identity assertion for tokens.
    pub async fn token(
        &self,
        login: ClientLogin,
        request: TokenRequest,
    ) -> OauthResult<TokenResponse> {
        let TokenRequest { grant_type, resource, .. } = &request;
        let grant_type = required(grant_type, "grant_type")?.as_str();
        if !["authorization_code", "refresh_token", JWT_BEARER].contains(&grant_type) {
            return Err(OauthCode::UnsupportedGrantType
                .because("Bawwab takes a code, a refresh token or an identity assertion."));
        }
        let (client, resource) = (self.authenticate(login).await?, resource.as_deref());
        match grant_type {
            "authorization_code" => self.redeem(&client, &request).await,
            "refresh_token" => {
                self.refresh(&client, required(&request.refresh_token, "refresh_token")?, resource)
                    .await
            }
            _ => {
                self.exchange_assertion(
                    &client,
                    required(&request.assertion, "assertion")?,
                    resource,
                )
                .await
            }
        }
    }

    /// A code that does not fit is not used up, so whoever has only seen it cannot spoil it.
    async fn redeem(&self, client: &Client, request: &TokenRequest) -> OauthResult<TokenResponse> {
        let (code, verifier) =
            (required(&request.code, "code")?, required(&request.code_verifier, "code_verifier")?);
        let unknown = || {
            OauthCode::InvalidGrant
                .because("The code is unknown, used or expired, or is not this request's.")
        };
        let Bearer { tenant, hash, .. } = Bearer::parse(code)
            .filter(|it| it.kind == BearerKind::AuthorizationCode)
            .ok_or_else(unknown)?;
        let own = Filter::by("id", &hash)
            .and("challenge", &BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(verifier)))
            .at_least("expires_at", &self.store.now())
            .of_client(&client.id);
        let consent: AuthorizationCode =
            self.store.read(tenant).first(own.clone()).await?.ok_or_else(unknown)?;
        if request.redirect_uri.as_deref().is_some_and(|it| {
            Url::parse(it).ok().is_none_or(|it| it.as_str() != consent.redirect_uri)
        }) {
            return Err(unknown());
        }
        self.check_resource(&consent.client, request.resource.as_deref())?;

        let AuthorizationCode { user_id, agent_id, project_id, client: signed_in, .. } = consent;
        let mut change = self.change_as(tenant, user_id).await?;
        // Again, now that no other request can be redeeming it.
        change.first::<AuthorizationCode>(own.clone()).await?.ok_or_else(unknown)?;
        change.forget::<AuthorizationCode>(own).await?;
        let principal = Principal { tenant, agent_id, project_id, user_id: Some(user_id) };
        let (id, secret) =
            self.add_sign_in(&mut change, client, principal, user_id, signed_in).await?;
        change.put(&RefreshCount { id, current: 0, rotated_at: change.now }).await?;
        let tokens = self.issue(&mut change, id, Some(RefreshToken::first(secret))).await?;
        change.commit().await?;
        Ok(tokens)
    }

    /// Begins a change in the name of a user who is active.
    pub(super) async fn change_as(&self, tenant: TenantId, user: UserId) -> OauthResult<Change> {
        let actor =
            Person::of(tenant, active_user(&mut self.store.read(tenant), user).await?).actor();
        Ok(self.store.change(tenant, actor).await?)
    }

    /// Stores a new sign-in, and returns its id and the secret of its refresh tokens.
    pub(super) async fn add_sign_in(
        &self,
        change: &mut Change,
        client: &Client,
        principal: Principal,
        user: UserId,
        signed_in: SignedInClient,
    ) -> OauthResult<(TokenId, String)> {
        self.check_may_act(change, client, principal).await?;
        make_room(change, OwnTokens::Clients, user).await?;
        let mut token = Token {
            name: Some(signed_in.name.clone()),
            client: Some(signed_in),
            ..Token::new(principal, change.now)
        };
        let secret = change.issue(&mut token, BearerKind::RefreshToken).await?;
        Ok((token.id, secret))
    }

    /// Refuses unless the tenant allows the client, and the agent admits the person.
    pub(super) async fn check_may_act(
        &self,
        change: &mut Change,
        client: &Client,
        principal: Principal,
    ) -> OauthResult<()> {
        client.check_allowed(&change.settings().await?)?;
        let snapshot = self.config.snapshot_in(change).await?;
        if snapshot.awaits_review {
            return Err(restore_pending().into());
        }
        Ok(snapshot.config.check_person(principal).map(drop)?)
    }

    /// Refuses a `resource` that is not the one that the person consented to.
    pub(super) fn check_resource(
        &self,
        signed_in: &SignedInClient,
        resource: Option<&str>,
    ) -> OauthResult<()> {
        match resource.map(|it| self.connector_at(it)).transpose()? {
            Some(asked) if asked != signed_in.connector => {
                Err(OauthCode::InvalidTarget
                    .because("`resource` is not the one that was authorized."))
            }
            _ => Ok(()),
        }
    }

    /// Issues an access token. A sign-in with no refresh token ends when that does.
    pub(super) async fn issue(
        &self,
        change: &mut Change,
        id: TokenId,
        refresh: Option<RefreshToken>,
    ) -> OauthResult<TokenResponse> {
        let ends_at = change.now + if refresh.is_some() { IDLE_LIFE } else { ACCESS_LIFE };
        Ok(TokenResponse {
            access_token: change.issue_access_token(id, change.now + ACCESS_LIFE, ends_at).await?,
            token_type: "Bearer",
            expires_in: ACCESS_LIFE.num_seconds(),
            refresh_token: refresh.map(|it| it.text(&self.store.keyring)),
        })
    }
}

fn required<'a, T>(value: &'a Option<T>, name: &str) -> Result<&'a T, OauthError> {
    value
        .as_ref()
        .ok_or_else(|| OauthCode::InvalidRequest.because(&format!("`{name}` is required.")))
}
