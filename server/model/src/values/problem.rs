//! Errors as RFC 9457 problems. A code never changes, and is also the key of its translation.

use std::{error::Error, fmt, iter, sync::Arc};

use http::StatusCode;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString};
use utoipa::ToSchema;

use crate::{ApprovalId, FieldError, Rule};

/// What kind of problem it is, for programs to tell.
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
    AccountNeeded,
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
    NoMailServer,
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
    OwnDecisionNeeded,
    VersionOutdated,
    // What the console calls the same, when a form is refused.
    FormOutdated,

    // Signing in to a system.
    OauthUnsupported,
    OauthClientNeeded,
    OauthStale,
    OauthDenied,
    OauthFailed,

    // Signing a client in to Bawwab.
    ClientInvalid,
    ClientNotAllowed,

    // Single sign-on.
    SignOnNotOffered,
    SignOnStale,
    SignOnDenied,
    SignOnFailed,
    SignOnUntried,
    SignOnNeeded,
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
    /// Returns the HTTP status that goes with the code.
    pub fn status(self) -> StatusCode {
        use Code::*;
        match self {
            ApprovalPending => StatusCode::ACCEPTED,
            MalformedJson | TenantRequired | ClientInvalid => StatusCode::BAD_REQUEST,
            Unauthenticated | WrongPassword | BadSignature => StatusCode::UNAUTHORIZED,
            Stopped | NotGranted | ConnectorInactive | ToolHeld | ToolBlocked | NoConnection
            | ScopeLocked | OutOfScope | OutsideLimits | ApprovalRejected | ApprovalExpired
            | ApprovalCancelled | WrongTenant | Forbidden | CrossOrigin | SecondReviewerNeeded
            | OauthDenied | SignOnDenied | EmailUnverified | NoMappedGroup | UserSuspended
            | PasswordsOff | AccountNeeded | SignOnNeeded | ClientNotAllowed => {
                StatusCode::FORBIDDEN
            }
            NotFound | SignOnNotOffered | NoMailServer => StatusCode::NOT_FOUND,
            MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
            AlreadyExists | InUse | WrongStatus | LastAdmin | FingerprintOutdated
            | DraftChanged | FormOutdated | SecretBoundElsewhere | AlreadyDecided
            | ApprovalFinished | OwnDecisionNeeded | RequestInProgress | SignOnUntried
            | EmailTaken => StatusCode::CONFLICT,
            LinkInvalid | OauthStale | SignOnStale => StatusCode::GONE,
            VersionOutdated => StatusCode::PRECONDITION_FAILED,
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

    /// Makes a problem with this code, and words that say why.
    pub fn because(self, detail: impl Into<String>) -> Problem {
        Problem {
            title: self.status().canonical_reason().unwrap_or_default().into(),
            status: self.status().as_u16(),
            code: self,
            detail: detail.into(),
            errors: Vec::new(),
            rule: None,
            approval_id: None,
            url: None,
            suggested_arguments: None,
            cause: Cause(None),
            retry_after_seconds: match self {
                Self::Busy | Self::RequestInProgress | Self::RateLimited => Some(1),
                _ => None,
            },
        }
    }
}

/// Why a request was refused or failed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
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
    /// A page for a person. For `ACCOUNT_NEEDED` they connect their account there, and for
    /// `APPROVAL_PENDING` they decide the call. For `UPSTREAM_ERROR` it is the server's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<Box<String>>,
    /// For `APPROVAL_REJECTED`, the arguments that the approver suggests in place of the call's.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    pub suggested_arguments: Option<Box<serde_json::Value>>,
    /// How long to wait before trying again. It is also sent as `Retry-After`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_after_seconds: Option<u16>,
    #[serde(skip)]
    pub cause: Cause,
}

/// The error behind a problem, if there is one. It is for the log, and is never sent.
#[derive(Debug, Clone, Default)]
pub struct Cause(Option<Arc<dyn Error + Send + Sync>>);

impl PartialEq for Cause {
    /// Problems are equal if they say the same.
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Error for Problem {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(self.cause.0.as_deref()?)
    }
}

impl fmt::Display for Problem {
    /// Writes the code and the detail. With `{:#}`, the causes follow.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.code, self.detail)?;
        let first = self.source().filter(|_| f.alternate());
        iter::successors(first, |&it| it.source()).try_for_each(|it| write!(f, " Caused by: {it}"))
    }
}

impl Problem {
    /// Keeps the error that led to the problem.
    pub fn caused_by(self, cause: impl Error + Send + Sync + 'static) -> Self {
        Self { cause: Cause(Some(Arc::new(cause))), ..self }
    }

    /// Names the rule that refused the call.
    pub fn by(self, rule: Rule) -> Self {
        Self { rule: Some(Box::new(rule)), ..self }
    }

    /// Names the held call that the problem is about.
    pub fn of(self, approval: ApprovalId) -> Self {
        Self { approval_id: Some(approval), ..self }
    }

    /// Says how long to wait before trying again.
    pub fn retry_after(self, seconds: u16) -> Self {
        Self { retry_after_seconds: Some(seconds), ..self }
    }

    /// Makes it a problem of one part of a larger request, such as `changes[0]`.
    pub fn within(self, part: &str) -> Self {
        let inside = |error: &FieldError| FieldError {
            field: format!("{part}.{}", error.field),
            ..error.clone()
        };
        match self.errors.is_empty() {
            true => Self { detail: format!("`{part}`: {}", self.detail), ..self },
            false => Self::fields(self.code, self.errors.iter().map(inside).collect()),
        }
    }

    /// Makes a problem that lists wrong fields.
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
