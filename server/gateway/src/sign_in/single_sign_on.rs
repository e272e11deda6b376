//! Single sign-on: sending a person to the provider, and taking the callback.

use bawwab_connectors::{Claims, OpenIdProvider, Tokens};
use bawwab_model::{
    Actor, BeginSignOn, BegunSignOn, Code, Flaw, OWN_PAGE, OauthCallback, Problem, Settings,
    SignOn, SignOnOffer, TenantId, UserId,
};
use bawwab_store::{Filter, OauthClient, StoredSecret};
use serde_json::json;

use super::{
    SignInService,
    attempt::{Attempt, Proofs},
    confirm::note_confirmed,
    groups::{is_in_domains, no_mapped_group},
    identify::{is_linked, link},
};
use crate::{
    admin::{
        credentials::oauth_attempt::code_in,
        people::{sign_on::sign_on_callback, tenant::keep_named},
    },
    auth::check_resumed,
    identity::{InPerson, Person, active_user},
    result::Result,
};

impl SignInService {
    /// Says whether any tenant has single sign-on, and whether a person must name theirs.
    pub async fn sign_on_offer(&self) -> Result<SignOnOffer> {
        let offered = !self.store.locate::<SignOn>(Filter::all().limit(1)).await?.is_empty();
        let needs_tenant = offered && self.store.tenants().await?.len() > 1;
        Ok(SignOnOffer { offered, needs_tenant })
    }

    /// Begins a sign-on. Returns the provider's URL, and the cookie that the browser must bring
    /// back.
    pub async fn begin_sign_on(&self, asked: BeginSignOn) -> Result<(BegunSignOn, String)> {
        let tenant = meant(self.store.tenants().await?, asked.tenant.as_deref())?;
        self.begin_attempt(tenant, asked.return_to.as_deref(), None).await
    }

    /// Begins a sign-on that gives a signed-in person their identity at the provider. It is for a
    /// provider that verifies no email.
    pub async fn begin_linking(&self, me: &InPerson) -> Result<(BegunSignOn, String)> {
        self.begin_attempt(me.tenant, Some(OWN_PAGE), Some(me.user.id)).await
    }

    async fn begin_attempt(
        &self,
        tenant: TenantId,
        return_to: Option<&str>,
        linking: Option<UserId>,
    ) -> Result<(BegunSignOn, String)> {
        let sign_on = self.store.read(tenant).find::<SignOn>(&tenant).await?;
        let sign_on = sign_on.ok_or_else(not_offered)?;
        let attempt = Attempt::begin(&self.store, tenant, return_to, linking)?;
        let Proofs { state, verifier, nonce } = attempt.proofs(&self.store, &sign_on);
        let (provider, client) = self.provider_of(&sign_on).await.map_err(reworded)?;
        let url = provider.authorization_url(&client, &state, &verifier, &nonce);
        Ok((BegunSignOn { authorization_url: url.map_err(reworded)? }, attempt.0))
    }

    /// Takes the provider's callback. Returns the person, and the page that they were on their way
    /// to.
    pub async fn finish_sign_on(
        &self,
        cookie: Option<String>,
        callback: OauthCallback,
    ) -> Result<(Person, Option<String>)> {
        let attempt = Attempt(cookie.ok_or_else(stale)?);
        let tenant = attempt.tenant(self.store.now()).ok_or_else(stale)?;
        let sign_on = self.store.read(tenant).find::<SignOn>(&tenant).await?.ok_or_else(stale)?;
        let proofs = attempt.proofs(&self.store, &sign_on);
        if callback.state != proofs.state {
            return Err(stale());
        }
        let (client, tokens, claims) =
            self.claims_in(callback, &sign_on, &proofs).await.map_err(reworded)?;
        // A private account outlasts a job, so it must neither be linked nor find a user by email.
        let is_private = claims.is_public_provider && !is_in_domains(&sign_on, &claims);
        if is_private && !sign_on.domains.is_empty() {
            return Err(no_mapped_group(&sign_on));
        }

        let mut change = self.store.change(tenant, Actor::System).await?;
        check_resumed(&mut change).await?;
        if change.find::<SignOn>(&tenant).await?.as_ref() != Some(&sign_on) {
            return Err(stale());
        }
        let user = match attempt.linking() {
            Some(id) if is_linked(&mut change, &sign_on, id).await? => return Err(stale()),
            Some(id) => {
                let user = active_user(&mut change, id).await?;
                change.actor = Person::of(tenant, user.clone()).actor();
                link(&mut change, &sign_on, id, &claims.subject).await?;
                Some(user)
            }
            None => self.admit_person(&mut change, &sign_on, &claims).await?,
        };
        let Some(user) = user else {
            self.config.apply(change).await?;
            return Err(no_mapped_group(&sign_on));
        };
        let person = Person::of(tenant, user);
        note_confirmed(
            &mut change,
            person.user.id,
            tokens.refresh.as_ref().map(|token| (&client, token)),
        )
        .await?;
        let details = json!({"issuer": sign_on.issuer, "subject": claims.subject});
        change.audit("session.create", &person.user.id, None, Some(details)).await?;
        self.config.apply(change).await?;
        Ok((person, attempt.return_to()))
    }

    async fn provider_of(&self, sign_on: &SignOn) -> Result<(OpenIdProvider, OauthClient)> {
        let provider = self.egress.discover_openid(&sign_on.issuer).await?;
        let client =
            provider.oauth.client(&sign_on.client_id, true, &sign_on_callback(&self.public_url));
        let scopes = sign_on.scopes.iter().map(ToString::to_string).collect();
        Ok((provider, OauthClient { scopes, ..client }))
    }

    async fn claims_in(
        &self,
        callback: OauthCallback,
        sign_on: &SignOn,
        proofs: &Proofs,
    ) -> Result<(OauthClient, Tokens, Claims)> {
        let (provider, client) = self.provider_of(sign_on).await?;
        let code = code_in(callback, &client)?;
        let secret: StoredSecret =
            self.store.read(sign_on.id).one(Filter::by("name", &sign_on.secret)).await?;
        let origin = provider.token_origin();
        let secret = self.store.credential(sign_on.id, &secret, &origin).ok_or_else(|| {
            Code::SignOnFailed
                .because(format!("An admin must enter the client secret again to go to {origin}."))
        })?;
        let secret = self.vault.fetch(secret).await.map_err(|failure| {
            Code::SignOnFailed.because(format!("The client secret cannot be read: {failure}."))
        })?;
        let egress = &self.egress;
        let tokens = egress.redeem(&client, Some(secret), &code, &proofs.verifier).await;
        let tokens = tokens.map_err(|failure| {
            Code::SignOnFailed.because(format!("The provider gave no token: {failure}."))
        })?;
        let claims = egress
            .claims(&provider, &client, &tokens, Some(&proofs.nonce), &sign_on.groups_claim)
            .await?;
        Ok((client, tokens, claims))
    }
}

/// The tenant that is named, or the only one.
fn meant(mut tenants: Vec<Settings>, typed: Option<&str>) -> Result<TenantId> {
    if let Some(typed) = typed {
        keep_named(&mut tenants, typed, |it| &it.name);
    }
    match tenants.as_slice() {
        [only] => Ok(only.tenant_id),
        [_, ..] if typed.is_none() => Err(Flaw::Required.at("tenant").into()),
        _ => Err(not_offered()),
    }
}

/// Gives a sign-on's codes to refusals from the code that a connection's OAuth sign-in also uses.
fn reworded(problem: Problem) -> Problem {
    match problem.code {
        Code::OauthDenied => Code::SignOnDenied.because("The provider did not let you in."),
        Code::OauthFailed | Code::OauthUnsupported => Code::SignOnFailed.because(problem.detail),
        _ => problem,
    }
}

/// The same for a tenant without it as for a name that no tenant has.
fn not_offered() -> Problem {
    Code::SignOnNotOffered.because("No tenant of that name has single sign-on.")
}

fn stale() -> Problem {
    Code::SignOnStale
        .because("This sign-on is over, or was begun in another browser or tab. Begin again.")
}
