//! A person's consent. Every client is asked for it every time.

use bawwab_model::{
    AuthorizationRequest, Code, Consent, ConsentAnswered, ConsentQuestion, OauthCode, OauthError,
    Problem, SignedInClient,
};
use bawwab_store::{AuthorizationCode, Filter};
use chrono::TimeDelta;
use serde_json::json;
use url::Url;

use super::{AuthorizationServer, request::way_back};
use crate::{
    identity::InPerson, own::agents::usable_agents, result::Result,
    sign_in::confirm::sign_on_needed,
};

const CODE_LIFE: TimeDelta = TimeDelta::seconds(60);

impl AuthorizationServer {
    /// Describes a client's request to the person who is to answer it.
    pub async fn question(
        &self,
        me: &InPerson,
        request: &AuthorizationRequest,
    ) -> Result<ConsentQuestion> {
        Ok(self.read_question(me, request).await?.0)
    }

    /// Takes a person's answer, and returns the client's redirect URI with a code or the refusal.
    pub async fn answer(&self, me: &InPerson, consent: Consent) -> Result<ConsentAnswered> {
        let Consent { request, agent_id, project_id } = consent;
        let (ConsentQuestion { client, redirect_uri, choices }, back, challenge) =
            self.read_question(me, &request).await?;
        let Some(agent_id) = agent_id else {
            let refusal = OauthCode::AccessDenied.because("The person did not consent.");
            return Ok(ConsentAnswered {
                redirect_to: self.answer_at(back, &request, Err(refusal)),
            });
        };
        if !choices.iter().any(|it| (it.agent_id, it.project_id) == (agent_id, project_id)) {
            return Err(
                Code::Forbidden.because("That agent and project are not among your `choices`.")
            );
        }
        self.sign_in.confirm(me.tenant, me.user.id).await?;

        let mut change = self.config.change(me).await?;
        let (user_id, expires_at) = (me.user.id, change.now + CODE_LIFE);
        change
            .forget::<AuthorizationCode>(
                Filter::by("user_id", &user_id).at_most("expires_at", &change.now),
            )
            .await?;
        change.keep_client(&client.id).await?;
        let details = json!({"user_id": user_id, "project_id": project_id, "client": client, "redirect_uri": redirect_uri});
        change.audit("agent.consent", &agent_id, None, Some(details)).await?;
        let consent = AuthorizationCode {
            id: String::new(),
            user_id,
            agent_id,
            project_id,
            client,
            redirect_uri,
            challenge,
            expires_at,
        };
        let code = change.issue_code(consent).await?;
        change.commit().await?;
        Ok(ConsentAnswered { redirect_to: self.answer_at(back, &request, Ok(code)) })
    }

    /// Checks a request in full. Returns the question, the way back and the PKCE challenge.
    async fn read_question(
        &self,
        me: &InPerson,
        request: &AuthorizationRequest,
    ) -> Result<(ConsentQuestion, Url, String)> {
        if me.user.needs_sign_on {
            return Err(sign_on_needed());
        }
        let client = self.client_of(request).await.map_err(shown)?;
        client.check_allowed(&self.config.read(me).settings().await?)?;
        let asked = self.read_request(request).map_err(shown)?;
        let client = self.with_document(client).await.map_err(shown)?;
        let back = way_back(&client, request).map_err(shown)?;

        let mut choices = usable_agents(&self.config, me).await?;
        choices.retain(|it| client.agent_id.is_none_or(|own| own == it.agent_id));
        if let Some(slug) = &asked.connector {
            choices.iter_mut().for_each(|it| it.connectors.retain(|it| it.slug == *slug));
            choices.retain(|it| !it.connectors.is_empty());
        }
        let client = SignedInClient {
            verified: client.tenant.is_some(),
            id: client.id,
            name: client.name,
            origin: (back.scheme() == "https").then(|| back.origin().ascii_serialization()),
            connector: asked.connector,
        };
        Ok((
            ConsentQuestion { client, redirect_uri: back.to_string(), choices },
            back,
            asked.challenge,
        ))
    }
}

/// Words a client's mistake for the person who meets it.
fn shown(error: OauthError) -> Problem {
    match (error.error, error.cause) {
        (_, Some(cause)) => *cause,
        (OauthCode::TemporarilyUnavailable, _) => {
            Code::StoreUnavailable.because(error.error_description)
        }
        _ => Code::ClientInvalid.because(error.error_description),
    }
}
