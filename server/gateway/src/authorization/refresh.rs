//! Rotating and revoking a signed-in client's tokens.

use bawwab_model::{Actor, OauthCode, SecretValue, TenantId, Token};
use bawwab_store::{Bearer, BearerKind, Change, Error, Filter, RefreshCount, RefreshToken};
use chrono::TimeDelta;

use super::{
    AuthorizationServer, OauthResult,
    client::{Client, ClientLogin},
    grant::TokenResponse,
};

/// For this long the last refresh token still gives its successor, since a client with several
/// windows may send it twice.
const RACE: TimeDelta = TimeDelta::seconds(30);

impl AuthorizationServer {
    /// Rotates a refresh token. One that was used earlier ends its sign-in, since two parties have
    /// it and Bawwab cannot tell which is the thief.
    pub(super) async fn refresh(
        &self,
        client: &Client,
        presented: &SecretValue,
        resource: Option<&str>,
    ) -> OauthResult<TokenResponse> {
        let unknown = || {
            OauthCode::InvalidGrant.because(
                "The refresh token is unknown, revoked or expired, or is another client's.",
            )
        };
        let (refresh, Bearer { tenant, hash, .. }) =
            RefreshToken::parse(&self.store.keyring, presented).ok_or_else(unknown)?;
        let own = Filter::by("hash", &hash)
            .at_least("expires_at", &self.store.now())
            .of_client(&client.id);
        let token: Token = self.store.read(tenant).first(own.clone()).await?.ok_or_else(unknown)?;
        let (signed_in, user) = token.client.as_ref().zip(token.user_id).ok_or_else(unknown)?;
        self.check_resource(signed_in, resource)?;
        self.sign_in.confirm(tenant, user).await?;

        let mut change = self.store.change(tenant, Actor::System).await?;
        change.first::<Token>(own).await?.ok_or_else(unknown)?;
        let count = change.find::<RefreshCount>(&token.id).await?.ok_or_else(unknown)?;
        let next = refresh.next();
        // A number from the future means that the database was restored.
        if next.number > count.current {
            change
                .put(&RefreshCount { current: next.number, rotated_at: change.now, ..count })
                .await?;
        } else if next.number < count.current || count.rotated_at + RACE <= change.now {
            change.comment = "A refresh token was used twice.".parse().ok();
            end_sign_in(change, &token).await?;
            return Err(OauthCode::InvalidGrant
                .because("The refresh token was used before, so its sign-in has ended."));
        }
        self.check_may_act(&mut change, client, token.principal(tenant)).await?;
        change.keep_client(&client.id).await?;
        let tokens = self.issue(&mut change, token.id, Some(next)).await?;
        change.commit().await?;
        Ok(tokens)
    }

    /// Ends the sign-in that an access token or a refresh token is of, by RFC 7009. A token that is
    /// unknown or another client's changes nothing, and is no error.
    pub async fn revoke(
        &self,
        login: ClientLogin,
        presented: Option<SecretValue>,
    ) -> OauthResult<()> {
        let client = self.authenticate(login).await?;
        let presented =
            presented.ok_or_else(|| OauthCode::InvalidRequest.because("`token` is required."))?;
        match self.sign_in_of(&presented).await {
            Ok(Some((tenant, token)))
                if token.client.as_ref().is_some_and(|it| it.id == client.id) =>
            {
                let mut change = self.store.change_tokens(tenant, Actor::System).await?;
                change.comment = "Its client signed out.".parse().ok();
                end_sign_in(change, &token).await
            }
            Ok(_) | Err(Error::NotFound(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    async fn sign_in_of(
        &self,
        presented: &SecretValue,
    ) -> Result<Option<(TenantId, Token)>, Error> {
        if let Some((_, Bearer { tenant, hash, .. })) =
            RefreshToken::parse(&self.store.keyring, presented)
        {
            return Ok(Some((
                tenant,
                self.store.read(tenant).one(Filter::by("hash", &hash)).await?,
            )));
        }
        let access = Bearer::parse(presented).filter(|it| it.kind == BearerKind::AccessToken);
        let Some(Bearer { tenant, hash, .. }) = access else { return Ok(None) };
        Ok(Some((tenant, self.store.read(tenant).opened_by_access_token(&hash).await?)))
    }
}

async fn end_sign_in(mut change: Change, token: &Token) -> OauthResult<()> {
    change.delete(token).await?;
    change.signal().await?;
    Ok(change.commit().await?)
}
