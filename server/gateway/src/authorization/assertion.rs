//! Enterprise-managed authorization: the tenant's provider vouches that a client may act for a
//! person, so there is no consent page.

use bawwab_connectors::Assertion;
use bawwab_model::{
    AgentId, Code, OauthCode, Principal, Problem, ProjectId, SecretValue, SignOn, SignedInClient,
    Slug, Token, User,
};
use bawwab_store::{Change, UsedAssertion};
use serde_json::json;

use super::{AuthorizationServer, OauthResult, client::Client, grant::TokenResponse};
use crate::{
    identity::Person,
    own::{agents::usable_agents, tokens::OwnTokens},
    sign_in::{
        confirm::note_confirmed,
        identify::{link_on_providers_word, user_with_subject},
    },
};

impl AuthorizationServer {
    /// Exchanges an identity assertion, once, for an access token.
    pub(super) async fn exchange_assertion(
        &self,
        client: &Client,
        presented: &SecretValue,
        resource: Option<&str>,
    ) -> OauthResult<TokenResponse> {
        let refused = |why: &str| OauthCode::InvalidGrant.because(why);
        let tenant = client.tenant.ok_or_else(|| {
            OauthCode::UnauthorizedClient
                .because("Only a client that an admin has registered may present an assertion.")
        })?;
        let sign_on = self.store.read(tenant).find::<SignOn>(&tenant).await?;
        let sign_on =
            sign_on.ok_or_else(|| refused("This client's tenant has no sign-on provider."))?;
        let assertion = self
            .egress
            .verify_assertion(presented, &sign_on.issuer, &self.public_url.origin())
            .await
            .map_err(unreachable_or_refused)?;
        if assertion.client_id != client.id {
            return Err(refused("The assertion is for another client."));
        } else if assertion.expires_at <= self.store.now() {
            return Err(refused("The assertion has expired."));
        }
        let connector = self.connector_in(&assertion, resource)?;
        let user =
            user_with_subject(&mut self.store.read(tenant), &sign_on, &assertion.subject, None)
                .await?;
        let user = user.ok_or_else(|| {
            refused(
                "No user has the assertion's subject. They must sign on once, or be provisioned.",
            )
        })?;

        let mut change = self.change_as(tenant, user.id).await?;
        let id = self.store.keyring.hash("assertion", &json!([sign_on.issuer, assertion.id]));
        if change.find::<UsedAssertion>(&id).await?.is_some()
            || change.find::<SignOn>(&tenant).await?.as_ref() != Some(&sign_on)
        {
            return Err(refused("The assertion has been used."));
        }
        change.put(&UsedAssertion { id, expires_at: assertion.expires_at }).await?;
        link_on_providers_word(&self.approvals, &mut change, &sign_on, user.id, &assertion.subject)
            .await?;
        note_confirmed(&mut change, user.id, None).await?;
        // What a person can use is known only once the snapshot has them again.
        match user.needs_sign_on {
            true => self.config.apply(change).await.map(drop)?,
            false => change.commit().await?,
        }
        let (agent_id, project_id) =
            self.only_choice(client, Person::of(tenant, user.clone())).await?;

        let mut change = self.change_as(tenant, user.id).await?;
        let user: User = change.get(&user.id).await?;
        let signed_in = SignedInClient {
            id: client.id.clone(),
            name: client.name.clone(),
            verified: true,
            origin: None,
            connector,
        };
        let principal = Principal { tenant, agent_id, project_id, user_id: Some(user.id) };
        let tokens = self.issue_again(&mut change, client, principal, &user, signed_in).await?;
        change.commit().await?;
        Ok(tokens)
    }

    /// The next assertion goes on with the same sign-in, so that its run and its held calls do too.
    async fn issue_again(
        &self,
        change: &mut Change,
        client: &Client,
        principal: Principal,
        user: &User,
        signed_in: SignedInClient,
    ) -> OauthResult<TokenResponse> {
        let earlier = OwnTokens::Clients
            .of(user.id)
            .and("client", &signed_in)
            .and("agent_id", &principal.agent_id)
            .and("project_id", &principal.project_id);
        let id = match change.first::<Token>(earlier.without_refresh_tokens()).await? {
            Some(earlier) => {
                self.check_may_act(change, client, principal).await.map(|()| earlier.id)?
            }
            None => self.add_sign_in(change, client, principal, user.id, signed_in).await?.0,
        };
        self.issue(change, id, None).await
    }

    /// Returns the connector that the token is to open alone, if any. The request may narrow what
    /// the assertion names.
    fn connector_in(
        &self,
        assertion: &Assertion,
        asked: Option<&str>,
    ) -> OauthResult<Option<Slug>> {
        let ours: Vec<Option<Slug>> =
            assertion.resources.iter().filter_map(|it| self.connector_at(it).ok()).collect();
        let opens_all = assertion.resources.is_empty() || ours.contains(&None);
        match (asked.map(|it| self.connector_at(it)).transpose()?, ours.first()) {
            (Some(asked), _) if opens_all || ours.contains(&asked) => Ok(asked),
            (None, _) if opens_all => Ok(None),
            (None, Some(first)) => Ok(first.clone()),
            (Some(_), Some(_)) => {
                Err(OauthCode::InvalidTarget.because("`resource` is not among the assertion's."))
            }
            (_, None) => {
                Err(OauthCode::InvalidGrant.because("The assertion is for another resource."))
            }
        }
    }

    /// With nobody to ask, there must be one agent to use. It is used outside any project if it can be.
    async fn only_choice(
        &self,
        client: &Client,
        person: Person,
    ) -> OauthResult<(AgentId, Option<ProjectId>)> {
        let mut choices = usable_agents(&self.config, &person).await?;
        choices.retain(|it| client.agent_id.is_none_or(|own| own == it.agent_id));
        match choices.as_slice() {
            [] => Err(OauthCode::InvalidGrant.because("This person may use no agent through this client.")),
            [first, rest @ ..] if rest.iter().all(|it| it.agent_id == first.agent_id && first.project_id.is_none()) => {
                Ok((first.agent_id, first.project_id))
            }
            _ => Err(OauthCode::InvalidGrant.because("This person has several agents or projects. An admin must give the client an `agent_id`.")),
        }
    }
}

/// A provider that cannot be reached says nothing of the assertion.
fn unreachable_or_refused(problem: Problem) -> Problem {
    match problem.code {
        Code::OauthUnsupported => Code::SignOnFailed.because(problem.detail),
        _ => problem,
    }
}
