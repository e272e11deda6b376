//! Failures of systems, and how HTTP statuses and transport errors become them.

use std::{error::Error, io, iter};

use bawwab_model::{Fault, Problem, ToolResult};
use bawwab_policy::egress::Refused;

/// Says why a system gave no result, and whether it may have acted all the same.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{detail}")]
pub struct Failure {
    /// `None` when it says nothing of the system's health, as with a refusal or a cancellation.
    pub fault: Option<Fault>,
    pub detail: String,
    pub may_have_run: bool,
    /// The HTTP status that it answered with.
    pub status: Option<u16>,
    /// What an HTTP API said with that status, for [`Self::quoting`].
    pub answer: Option<Box<ToolResult>>,
    /// Set if it was turned away for rate: the seconds to wait.
    pub retry_after: Option<u16>,
    /// The OAuth scopes that it asked for, if it refused for lack of one.
    pub missing_scopes: Vec<String>,
    /// A page that the system wants a person to open before the call is made again.
    pub page: Option<Box<String>>,
    /// Set if Bawwab itself kept the call back, for a reason that will pass.
    pub withheld: Option<Box<Problem>>,
}

impl Failure {
    /// Makes a failure that counts against the system's health.
    pub fn new(fault: Fault, detail: impl Into<String>) -> Self {
        Self { fault: Some(fault), ..Self::declined(detail) }
    }

    /// Makes a failure that says nothing of the system's health.
    pub fn declined(detail: impl Into<String>) -> Self {
        Self {
            fault: None,
            detail: detail.into(),
            may_have_run: false,
            status: None,
            answer: None,
            retry_after: None,
            missing_scopes: Vec::new(),
            page: None,
            withheld: None,
        }
    }

    /// Makes the failure of a call that Bawwab itself kept back.
    pub fn withheld(why: Problem) -> Self {
        let declined = Self::declined(&why.detail);
        Self { withheld: Some(Box::new(why)), ..declined }
    }
    /// Makes the failure of a call that got no permit, and may be made again shortly.
    pub(crate) fn crowded(detail: impl Into<String>) -> Self {
        Self { retry_after: Some(1), ..Self::declined(detail) }
    }

    pub(crate) fn maybe_ran(self) -> Self {
        Self { may_have_run: true, ..self }
    }

    /// Classifies an HTTP error status. `detail` says what the server answered.
    pub(crate) fn of_status(status: u16, detail: String) -> Self {
        let failure = match status {
            401 | 403 => Self::new(Fault::CredentialRejected, detail),
            429 => Self { retry_after: Some(10), ..Self::declined(detail) },
            501 | 503 => Self::new(Fault::ServerError, detail),
            // The server failed, or its proxy lost it, perhaps in mid-call.
            500.. => Self::new(Fault::ServerError, detail).maybe_ran(),
            _ => Self::new(Fault::Malformed, detail),
        };
        Self { status: Some(status), ..failure }
    }

    /// Clears the fault of a 4xx: a server that refuses or forbids one call is healthy.
    pub(crate) fn of_one_call(self) -> Self {
        match (self.status, self.fault) {
            (Some(400..500), Some(Fault::Malformed)) => Self { fault: None, ..self },
            (Some(403), _) if self.missing_scopes.is_empty() => Self { fault: None, ..self },
            _ => self,
        }
    }
}

impl From<Refused> for Failure {
    fn from(refused: Refused) -> Self {
        Self::new(Fault::EgressRefused, refused.to_string())
    }
}

impl From<bawwab_store::Error> for Failure {
    fn from(error: bawwab_store::Error) -> Self {
        Self::new(Fault::CredentialUnusable, error.to_string())
    }
}

impl From<&reqwest::Error> for Failure {
    /// Only the root cause is quoted: the error's own text has the URL, which may be a credential.
    fn from(error: &reqwest::Error) -> Self {
        let cause = iter::successors(error.source(), |&cause| inside(cause)).last();
        let text = cause.map_or_else(|| "the request failed".to_owned(), ToString::to_string);
        match cause {
            Some(cause) if cause.is::<Refused>() => Self::new(Fault::EgressRefused, text),
            Some(cause) if error.is_connect() && cause.is::<rustls::Error>() => {
                Self::new(Fault::Tls, format!("TLS failed: {text}"))
            }
            _ if error.is_connect() => {
                Self::new(Fault::Unreachable, format!("cannot connect: {text}"))
            }
            _ if error.is_builder() || error.is_redirect() => Self::new(Fault::Malformed, text),
            _ if error.is_timeout() => Self::new(Fault::Timeout, text).maybe_ran(),
            _ => Self::new(Fault::Unreachable, format!("the connection broke: {text}")).maybe_ran(),
        }
    }
}

/// An `io::Error` leaves the error that it wraps out of its `source`.
fn inside<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a (dyn Error + 'static)> {
    match error.downcast_ref::<io::Error>().and_then(io::Error::get_ref) {
        Some(wrapped) => Some(wrapped),
        None => error.source(),
    }
}
