//! What can be wrong with one field of a request.

use serde::{Deserialize, Serialize};
use strum::{EnumIter, IntoEnumIterator, IntoStaticStr};
use utoipa::ToSchema;

/// A code for what is wrong with one field of a request.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    thiserror::Error,
    Serialize,
    Deserialize,
    ToSchema,
    EnumIter,
    IntoStaticStr
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Flaw {
    #[error("is required")]
    Required,
    #[error("is not a known field")]
    UnknownField,
    #[error("has a value that cannot be used")]
    Invalid,
    #[error("is too long")]
    TooLong,
    #[error("must not contain control characters")]
    ControlCharacter,
    #[error("must be a whole number")]
    NotANumber,
    #[error("must be a number, such as 100 or 99.5")]
    NotADecimal,
    #[error("names an argument that the tool does not declare")]
    NotAnArgument,
    #[error("is not an id of the right kind")]
    NotAnId,
    #[error("must be an email address")]
    NotAnEmail,
    #[error("must be an http or https address, with no user name or password in it")]
    NotAnAddress,
    #[error("must be a host's name or IP address alone, with no scheme, port or path")]
    NotAHost,
    #[error("must not have a query")]
    HasQuery,
    #[error(
        "must be a path with no query, no empty or dotted part, and references only as whole parts"
    )]
    NotAPath,
    #[error(
        "must start with `event` or an earlier node's name, and for a request go on with `body` or `status`"
    )]
    NotAReference,
    #[error(
        "must have at least 16 bytes, which for Standard Webhooks are in base64 after `whsec_`"
    )]
    WeakSigningSecret,
    #[error("must be up to 40 of a-z, 0-9 and inner hyphens")]
    NotASlug,
    #[error("must be up to 64 letters, digits, dots, hyphens and underscores")]
    NotAWord,
    #[error("must be a tool's name, a prefix followed by `.*`, or `*`")]
    NotAPattern,
    #[error("must be a date and time with a zone, such as 2026-01-01T00:00:00Z")]
    NotATime,
    #[error("must be an address with `/{{repo}}` once in its path, and no query")]
    NotARemote,
    #[error("must be `bearer`, or `basic:` followed by a user name")]
    NotACredentialStyle,
    #[error("must be a branch's name, in which `*` stands for anything")]
    NotABranch,
    #[error("must have at least 12 characters")]
    WeakPassword,
    #[error("must be an argument's name, or two names joined by `/`")]
    NotAScopeArgument,
    #[error("must name each thing whole and by itself, such as `acme/web`, with no `*` or `..`")]
    NotAScope,
    #[error("is reserved")]
    Reserved,
    #[error("names nothing that exists")]
    NotFound,
}

impl Flaw {
    /// Finds the flaw that a message starts with, since serde reports a field's error only as text.
    pub fn opening(message: &str) -> Option<Self> {
        Self::iter().find(|flaw| message.starts_with(&flaw.to_string()))
    }

    /// Makes the error that reports this flaw in `field`.
    pub fn at(self, field: impl Into<String>) -> FieldError {
        FieldError { field: field.into(), code: self, detail: self.to_string() }
    }
}

/// An error in one field of a request.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FieldError {
    /// The field's path, such as `tools[0].policy`.
    pub field: String,
    pub code: Flaw,
    /// What is wrong, worded to follow the field's name, such as "is required".
    pub detail: String,
}

impl FieldError {
    /// Makes the error for a value that is well formed but cannot be used. Word `detail` to follow
    /// the field's name.
    pub fn invalid(field: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { field: field.into(), code: Flaw::Invalid, detail: detail.into() }
    }
}
