//! Checking what a client asks for at `/oauth/authorize`.

use bawwab_model::{Address, AuthorizationRequest, CONSENT_PAGE, OauthCode, OauthError, Slug};
use bawwab_policy::redirect;
use url::Url;

use super::{
    AuthorizationServer, OauthResult,
    client::{Client, document_url},
};

/// The length of a SHA-256 in base64.
const CHALLENGE_LENGTH: usize = 43;
const LONGEST_STATE: usize = 2000;

/// What a valid request asks for.
pub(super) struct Asked {
    pub challenge: String,
    /// Set if its `resource` is `/mcp/<slug>`.
    pub connector: Option<Slug>,
}

impl AuthorizationServer {
    /// Checks a request as far as it can before anyone has signed in. Returns where to send the
    /// browser: to the consent page, or back to the client with an error.
    pub async fn begin(&self, request: &AuthorizationRequest) -> OauthResult<String> {
        let client = self.client_of(request).await?;
        let back =
            document_url(&client.id).is_none().then(|| way_back(&client, request)).transpose()?;
        match (self.read_request(request), back) {
            (Ok(_), _) => {
                let query = serde_urlencoded::to_string(request).unwrap_or_default();
                Ok(format!("{CONSENT_PAGE}?{query}"))
            }
            // Anyone can register any site, and must not get a link of ours that leads there.
            (Err(error), Some(back)) if client.tenant.is_some() || back.scheme() == "http" => {
                Ok(self.answer_at(back, request, Err(error)))
            }
            (Err(error), _) => Err(error),
        }
    }

    pub(super) async fn client_of(&self, request: &AuthorizationRequest) -> OauthResult<Client> {
        let id = request.client_id.as_deref();
        self.client(
            id.ok_or_else(|| OauthCode::InvalidRequest.because("`client_id` is required."))?,
        )
        .await
    }

    pub(super) fn read_request(&self, request: &AuthorizationRequest) -> OauthResult<Asked> {
        let invalid = |why: &str| OauthCode::InvalidRequest.because(why);
        let is_challenge = |text: &&String| {
            text.len() == CHALLENGE_LENGTH
                && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        };
        match request.response_type.as_deref() {
            Some("code") => {}
            Some(_) => {
                return Err(
                    OauthCode::UnsupportedResponseType.because("`response_type` must be `code`.")
                );
            }
            None => return Err(invalid("`response_type` is required.")),
        }
        if request.state.as_ref().is_some_and(|state| state.len() > LONGEST_STATE) {
            return Err(invalid("`state` is over 2,000 characters."));
        }
        let is_s256 = request.code_challenge_method.as_deref() == Some("S256");
        let challenge = request.code_challenge.as_ref().filter(|it| is_s256 && is_challenge(it));
        let challenge =
            challenge.ok_or_else(|| invalid("PKCE is required, with the method `S256`."))?;
        let connector = request.resource.as_deref().map(|it| self.connector_at(it)).transpose()?;
        Ok(Asked { challenge: challenge.clone(), connector: connector.flatten() })
    }

    /// Reads a `resource`: `/mcp/<slug>` gives its slug, and `/mcp` or our bare origin gives none.
    pub(super) fn connector_at(&self, resource: &str) -> OauthResult<Option<Slug>> {
        let foreign = || {
            OauthCode::InvalidTarget.because(&format!(
                "`resource` must be {}, or a connector under it.",
                self.public_url.link("/mcp")
            ))
        };
        let ours = resource
            .parse::<Address>()
            .ok()
            .filter(|it| it.origin() == self.public_url.origin() && !resource.contains('#'));
        match ours.ok_or_else(foreign)?.path().trim_end_matches('/') {
            "" | "/mcp" => Ok(None),
            path => path
                .strip_prefix("/mcp/")
                .and_then(|slug| slug.parse().ok())
                .map(Some)
                .ok_or_else(foreign),
        }
    }

    /// Adds a code or an error to the client's redirect URI, with its `state` and our `iss`.
    pub(super) fn answer_at(
        &self,
        mut back: Url,
        request: &AuthorizationRequest,
        code: OauthResult<String>,
    ) -> String {
        let mut query = back.query_pairs_mut();
        match code {
            Ok(code) => query.append_pair("code", &code),
            Err(OauthError { error, error_description, .. }) => query
                .append_pair("error", &error.to_string())
                .append_pair("error_description", &error_description),
        };
        query.extend_pairs(request.state.iter().map(|state| ("state", state)));
        query.append_pair("iss", &self.public_url.origin()).finish().to_string()
    }
}

/// Returns the redirect URI that a request names, if it is one of its client's.
pub(super) fn way_back(client: &Client, request: &AuthorizationRequest) -> OauthResult<Url> {
    redirect::choose(&client.redirect_uris, request.redirect_uri.as_deref()).ok_or_else(|| {
        OauthCode::InvalidRequest.because("`redirect_uri` is not one of this client's.")
    })
}
