//! Why a request has no answer.

use bawwab_model::{Code, Problem};
use http::StatusCode;

/// Why a transport could not carry a request.
pub type TransportError = Box<dyn std::error::Error + Send + Sync>;

/// Why a request has no answer of the expected type.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The API refused it.
    #[error(transparent)]
    Refused(Problem),
    #[error(transparent)]
    Transport(TransportError),
    #[error("the server answered {path} with {status}, not as Bawwab does")]
    Foreign { path: String, status: StatusCode, source: serde_json::Error },
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::Refused(problem) => problem,
            other => Code::Internal.because("The API's answer cannot be read.").caused_by(other),
        }
    }
}
