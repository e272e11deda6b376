//! Errors as RFC 9457 problems. A code never changes, and is also the key of its translation.

use http::StatusCode;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString};
use utoipa::ToSchema;

use crate::{ApprovalId, FieldError, Rule};

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
    Display,
    EnumString,
    EnumIter
)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    // The door's answers.
    Stopped,
    NotGranted,
    ConnectorInactive,
    ToolHeld,
    ToolBlocked,
    NoConnection,
    ScopeLocked,
    InvalidArguments,
    OutOfScope,
    OutsideLimits,
    RateLimited,
    ApprovalPending,
    ApprovalRejected,
    ApprovalExpired,
    ApprovalCancelled,
    UpstreamError,
    UpstreamTimeout,
    OutcomeUnknown,

    // Who is calling.
    Unauthenticated,
    WrongPassword,
    TooManyAttempts,
    TenantRequired,
    WrongTenant,
    Forbidden,
    CrossOrigin,
    LinkInvalid,
    BadSignature,

    // The request.
    MalformedJson,
    InvalidInput,
    BodyTooLarge,
    NotFound,
    MethodNotAllowed,
    IdempotencyKeyReused,
    RequestInProgress,

    // The state of what it would change.
    AlreadyExists,
    InUse,
    WrongStatus,
    LastAdmin,
    SecondReviewerNeeded,
    FingerprintOutdated,
    DraftChanged,
    SecretBoundElsewhere,
    AlreadyDecided,
    ApprovalFinished,
    // Only a form of the console is refused with it.
    FormOutdated,

    // Signing in to a system.
    OauthUnsupported,
    OauthClientNeeded,
    OauthStale,
    OauthDenied,
    OauthFailed,

    // Single sign-on.
    SignOnNotOffered,
    SignOnStale,
    SignOnDenied,
    SignOnFailed,
    SignOnUntried,
    EmailUnverified,
    EmailTaken,
    NoMappedGroup,
    UserSuspended,
    PasswordsOff,

    // Bawwab itself.
    Busy,
    StoreUnavailable,
    RestorePending,
    Internal,
}

impl Code {
    pub fn status(self) -> StatusCode {
        use Code::*;
        match self {
            ApprovalPending => StatusCode::ACCEPTED,
            MalformedJson | TenantRequired => StatusCode::BAD_REQUEST,
            Unauthenticated | WrongPassword | BadSignature => StatusCode::UNAUTHORIZED,
            Stopped | NotGranted | ConnectorInactive | ToolHeld | ToolBlocked | NoConnection
            | ScopeLocked | OutOfScope | OutsideLimits | ApprovalRejected | ApprovalExpired
            | ApprovalCancelled | WrongTenant | Forbidden | CrossOrigin | SecondReviewerNeeded
            | OauthDenied | SignOnDenied | EmailUnverified | NoMappedGroup | UserSuspended
            | PasswordsOff => StatusCode::FORBIDDEN,
            NotFound | SignOnNotOffered => StatusCode::NOT_FOUND,
            MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
            AlreadyExists | InUse | WrongStatus | LastAdmin | FingerprintOutdated
            | DraftChanged | FormOutdated | SecretBoundElsewhere | AlreadyDecided
            | ApprovalFinished | RequestInProgress | SignOnUntried | EmailTaken => {
                StatusCode::CONFLICT
            }
            LinkInvalid | OauthStale | SignOnStale => StatusCode::GONE,
            BodyTooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            InvalidInput | InvalidArguments | IdempotencyKeyReused | OauthUnsupported
            | OauthClientNeeded => StatusCode::UNPROCESSABLE_ENTITY,
            RateLimited | TooManyAttempts => StatusCode::TOO_MANY_REQUESTS,
            Internal => StatusCode::INTERNAL_SERVER_ERROR,
            UpstreamError | OutcomeUnknown | OauthFailed | SignOnFailed => StatusCode::BAD_GATEWAY,
            Busy | StoreUnavailable | RestorePending => StatusCode::SERVICE_UNAVAILABLE,
            UpstreamTimeout => StatusCode::GATEWAY_TIMEOUT,
        }
    }

    pub fn because(self, detail: impl Into<String>) -> Problem {
        Problem {
            title: self.status().canonical_reason().unwrap_or_default().into(),
            status: self.status().as_u16(),
            code: self,
            detail: detail.into(),
            errors: Vec::new(),
            rule: None,
            approval_id: None,
            retry_after_seconds: match self {
                Self::Busy | Self::RequestInProgress | Self::RateLimited => Some(1),
                _ => None,
            },
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema, thiserror::Error)]
#[error("{code}: {detail}")]
pub struct Problem {
    pub title: Box<str>,
    pub status: u16,
    pub code: Code,
    pub detail: String,
    /// For bad input, each field that is wrong.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<FieldError>,
    /// For a refused call, the rule that decided.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<Box<Rule>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval_id: Option<ApprovalId>,
    /// How long to wait before trying again. It is also sent as `Retry-After`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_after_seconds: Option<u16>,
}

impl Problem {
    pub fn by(self, rule: Rule) -> Self {
        Self { rule: Some(Box::new(rule)), ..self }
    }

    pub fn of(self, approval: ApprovalId) -> Self {
        Self { approval_id: Some(approval), ..self }
    }

    pub fn retry_after(self, seconds: u16) -> Self {
        Self { retry_after_seconds: Some(seconds), ..self }
    }

    pub fn fields(code: Code, errors: Vec<FieldError>) -> Self {
        let sentences: Vec<String> =
            errors.iter().map(|error| format!("`{}` {}.", error.field, error.detail)).collect();
        Self { errors, ..code.because(sentences.join(" ")) }
    }
}

impl From<FieldError> for Problem {
    fn from(error: FieldError) -> Self {
        Self::fields(Code::InvalidInput, vec![error])
    }
}
