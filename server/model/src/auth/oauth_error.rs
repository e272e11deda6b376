//! Errors as OAuth words them, for the clients that sign in to Bawwab.

use http::StatusCode;
use serde::Serialize;

use crate::{Code, Problem, words};

words!(
    /// The error codes of RFC 6749, 7591 and 8707.
    OauthCode {
        InvalidRequest,
        InvalidClient,
        InvalidGrant,
        InvalidTarget,
        UnauthorizedClient,
        UnsupportedGrantType,
        UnsupportedResponseType,
        AccessDenied,
        InvalidRedirectUri,
        InvalidClientMetadata,
        TemporarilyUnavailable,
        ServerError
    }
);

/// Why an OAuth request was refused.
#[derive(Debug, Clone, Serialize)]
pub struct OauthError {
    pub error: OauthCode,
    pub error_description: String,
    /// The fault of Bawwab's own behind it, if there is one.
    #[serde(skip)]
    pub cause: Option<Box<Problem>>,
}

impl OauthCode {
    /// Makes an error with this code. It drops the characters that OAuth does not allow in `why`.
    pub fn because(self, why: &str) -> OauthError {
        let is_allowed = |c: &char| matches!(c, ' '..='~') && !matches!(c, '"' | '\\');
        let error_description = why.chars().filter(is_allowed).collect();
        OauthError { error: self, error_description, cause: None }
    }

    /// Returns the HTTP status that goes with the code.
    pub fn status(self) -> StatusCode {
        match self {
            Self::InvalidClient => StatusCode::UNAUTHORIZED,
            Self::TemporarilyUnavailable => StatusCode::SERVICE_UNAVAILABLE,
            Self::ServerError => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::BAD_REQUEST,
        }
    }
}

impl From<Problem> for OauthError {
    /// Only a problem that will not pass ends a grant, since its client then discards its tokens.
    fn from(problem: Problem) -> Self {
        let code = match problem.code {
            Code::Internal => OauthCode::ServerError,
            Code::BodyTooLarge => OauthCode::InvalidRequest,
            _ if problem.status >= 500 => OauthCode::TemporarilyUnavailable,
            _ => OauthCode::InvalidGrant,
        };
        let error = code.because(&problem.detail);
        Self { cause: (problem.code == Code::Internal).then(|| Box::new(problem)), ..error }
    }
}
