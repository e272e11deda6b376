//! How OAuth's requests and errors are written.

use axum::{
    body::Bytes,
    extract::Request,
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use bawwab_gateway::{ClientLogin, MemoryPermit};
use bawwab_http::{
    body::read_body,
    reply::{Json, log_if_internal},
};
use bawwab_model::{OauthCode, OauthError, SecretValue};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, de::DeserializeOwned};
use url::form_urlencoded;

use crate::Api;

/// Sends an [`OauthError`] as JSON.
pub struct OauthRefusal(pub OauthError);

impl From<OauthError> for OauthRefusal {
    fn from(error: OauthError) -> Self {
        Self(error)
    }
}

impl IntoResponse for OauthRefusal {
    fn into_response(self) -> Response {
        self.0.cause.as_deref().inspect(|cause| log_if_internal(cause));
        let code = self.0.error;
        let challenge = (code == OauthCode::InvalidClient)
            .then_some([(header::WWW_AUTHENTICATE, r#"Basic realm="bawwab""#)]);
        (code.status(), challenge, Json(self.0)).into_response()
    }
}

/// A `POST` from someone who is not known yet, counted against the capacity for such requests.
pub struct Posted {
    headers: HeaderMap,
    pub body: Bytes,
    _memory: MemoryPermit,
}

impl Posted {
    pub async fn read(api: &Api, request: Request) -> Result<Self, OauthError> {
        let (memory, (parts, body)) = (api.admission.permit_for_stranger()?, request.into_parts());
        let body = read_body(&memory, &parts, body).await.map_err(|refusal| refusal.0)?;
        Ok(Self { headers: parts.headers, body, _memory: memory })
    }

    /// Reads who the client says it is, from HTTP Basic or else from the form.
    pub fn login(&self) -> Result<ClientLogin, OauthError> {
        #[derive(Deserialize)]
        struct InForm {
            client_id: Option<String>,
            client_secret: Option<SecretValue>,
        }

        let InForm { client_id, client_secret } = read_form(&self.body)?;
        match basic_login(&self.headers) {
            Some((id, _)) if client_id.as_ref().is_some_and(|other| *other != id) => {
                Err(OauthCode::InvalidRequest
                    .because("The header and the form name different clients."))
            }
            Some((id, secret)) => Ok(ClientLogin { id: Some(id), secret: secret.try_into().ok() }),
            None => Ok(ClientLogin { id: client_id, secret: client_secret }),
        }
    }
}

/// Reads a form or a query. A parameter that is empty counts as left out, as RFC 6749 has it.
pub fn read_form<T: DeserializeOwned>(encoded: &[u8]) -> Result<T, OauthError> {
    let given = form_urlencoded::parse(encoded).filter(|(_, value)| !value.is_empty());
    let given = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
    serde_urlencoded::from_str(&given).map_err(|_| {
        OauthCode::InvalidRequest.because("A parameter is malformed, or is given twice.")
    })
}

fn basic_login(headers: &HeaderMap) -> Option<(String, String)> {
    let (scheme, encoded) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    let login = String::from_utf8(BASE64_STANDARD.decode(encoded.trim()).ok()?).ok()?;
    let (id, secret) = login.rsplit_once(':').filter(|_| scheme.eq_ignore_ascii_case("basic"))?;
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    Some((decoded(id), decoded(secret)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fuzzed_request_is_the_same_when_it_is_passed_on_to_the_consent_page() {
        let passed_on = |query: &[u8]| {
            let request = read_form::<bawwab_model::AuthorizationRequest>(query).ok()?;
            serde_urlencoded::to_string(request).ok()
        };
        let sample = "client_id=a&redirect_uri=http%3A%2F%2Flocalhost%2Fcb&state=b+c&resource=";
        bawwab_fuzz::bytes(&[sample], |query| {
            if let Some(once) = passed_on(query) {
                assert_eq!(passed_on(once.as_bytes()), Some(once));
            }
        });
    }

    #[test]
    fn a_fuzzed_login_reads_back_from_its_header() {
        bawwab_fuzz::texts(&["https://client.example:8443/a%20b"], |text| {
            let part =
                percent_encoding::utf8_percent_encode(text, percent_encoding::NON_ALPHANUMERIC)
                    .to_string();
            let login = format!("Basic {}", BASE64_STANDARD.encode(format!("{part}:{part}")));
            let mut headers = HeaderMap::new();
            headers.insert(header::AUTHORIZATION, login.parse().unwrap());
            assert_eq!(basic_login(&headers), Some((text.to_owned(), text.to_owned())));
        });
    }
}
