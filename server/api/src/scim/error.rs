//! SCIM's answers and errors.

use axum::{
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use bawwab_http::reply::{log_if_internal, retry_after};
use bawwab_model::{Code, Problem};
use serde_json::{Value, json};

/// A body with SCIM's media type.
pub struct Scim(pub Value);

impl IntoResponse for Scim {
    fn into_response(self) -> Response {
        ([(header::CONTENT_TYPE, "application/scim+json")], self.0.to_string()).into_response()
    }
}

/// A problem, with its `scimType` if it has one.
#[derive(Debug)]
pub struct ScimError(pub Option<&'static str>, pub Box<Problem>);

impl ScimError {
    /// Makes a 400 of this `scimType`.
    pub fn bad(kind: &'static str, why: impl Into<String>) -> Self {
        Self(Some(kind), Code::MalformedJson.because(why).into())
    }
}

impl From<Problem> for ScimError {
    fn from(problem: Problem) -> Self {
        match problem.code {
            Code::AlreadyExists => Self(Some("uniqueness"), problem.into()),
            Code::InvalidInput => Self::bad("invalidValue", problem.detail),
            _ => Self(None, problem.into()),
        }
    }
}

impl IntoResponse for ScimError {
    fn into_response(self) -> Response {
        let Self(kind, problem) = self;
        log_if_internal(&problem);
        let status =
            StatusCode::from_u16(problem.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let mut body = json!({
            "schemas": ["urn:ietf:params:scim:api:messages:2.0:Error"],
            "status": status.as_str(),
            "detail": problem.detail,
        });
        if let Some((fields, kind)) = body.as_object_mut().zip(kind) {
            fields.insert("scimType".to_owned(), kind.into());
        }
        let challenge =
            (status == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        (status, challenge, retry_after(&problem), Scim(body)).into_response()
    }
}
