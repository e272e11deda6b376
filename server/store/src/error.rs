//! What can go wrong in the store, and how a caller is told.

use std::sync::Arc;

use bawwab_model::{Code, Problem};

/// A result whose error is the store's, unless another is named.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the store could not read or write something.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    #[error("There is no such {}.", .0.replace('_', " "))]
    NotFound(&'static str),
    #[error("A stored value does not decrypt under this `secret_key`.")]
    Undecryptable,
    #[error(
        "The `secret_key` was rotated while this instance was out of reach. Give it the new one."
    )]
    KeyReplaced,
    #[error("A secret that is in the vault was not read from it.")]
    Unfetched,
    #[error("A repeat with the same `Idempotency-Key` has taken this request's place.")]
    KeyTakenOver,
    #[error("The system's cryptography failed.")]
    Cryptography(#[source] Arc<dyn std::error::Error + Send + Sync>),
    #[error("The {0} of calls is not as it was written. `bawwab audit verify` says more.")]
    Damaged(&'static str),
    #[error("The writer of the record has stopped.")]
    RecorderStopped,
    /// Shared, since one failed commit fails every call in it.
    #[error(transparent)]
    Database(Arc<sqlx::Error>),
}

impl Error {
    pub(crate) fn cryptography(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Cryptography(cause.into().into())
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        Self::Database(Arc::new(error))
    }
}

impl From<Error> for bawwab_model::OauthError {
    fn from(error: Error) -> Self {
        Problem::from(error).into()
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let problem = match &error {
            Error::NotFound(_) => Code::NotFound.because(error.to_string()),
            Error::KeyTakenOver => Code::RequestInProgress.because(error.to_string()),
            Error::KeyReplaced => Code::StoreUnavailable.because(error.to_string()),
            Error::Undecryptable
            | Error::Unfetched
            | Error::Damaged(_)
            | Error::Cryptography(_) => Code::Internal.because(error.to_string()),
            // A change of tokens has no lock to keep the agent or the parent token there.
            Error::Database(error)
                if error.as_database_error().is_some_and(|it| it.is_foreign_key_violation()) =>
            {
                Code::NotFound.because("Something that this request names has just been deleted.")
            }
            Error::RecorderStopped | Error::Database(_) => {
                tracing::error!(%error, "the store failed");
                Code::StoreUnavailable
                    .because("Bawwab's database cannot be used right now. Try again shortly.")
            }
        };
        problem.caused_by(error)
    }
}
