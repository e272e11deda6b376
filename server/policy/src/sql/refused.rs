//! Why a statement was refused, in words that let a model correct it.

use sqlparser::parser::ParserError;

/// Says what was refused and what is allowed.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Refused(#[from] Reason);

#[derive(Debug, thiserror::Error)]
pub(super) enum Reason {
    #[error("The SQL is too long. The limit is {} bytes and {} tokens.", MAX_BYTES, MAX_TOKENS)]
    TooLong,
    #[error("The SQL is nested too deeply. Flatten it, for example with WITH.")]
    TooDeep,
    #[error("The SQL could not be read: {0}. Send one statement, in plainer SQL if it is valid.")]
    Unreadable(String),
    #[error("Only one statement is allowed, and more follows at `{0}`. Remove it.")]
    Trailing(String),
    #[error("Only a query that reads is allowed: one SELECT, which may begin with WITH.")]
    NotAQuery,
    #[error("Only one statement that begins with INSERT, UPDATE, DELETE or MERGE is allowed.")]
    NotAWrite,
    #[error("The table {name} is not allowed. Allowed: {allowed}.")]
    Table { name: String, allowed: String },
    #[error(
        "The function {0} is not allowed. Built-in functions that only compute a value are \
         (aggregate, window, text, number, date and JSON), and those that an admin has listed."
    )]
    Function(String),
    #[error("The type {0} is not allowed. Use a built-in type for data, or compare with text.")]
    Type(String),
    #[error(
        "`{0}` is not allowed, because it could call a function. Write alias.column, and name the \
         columns of a function in FROM, as in `AS alias(column)`."
    )]
    Column(String),
    #[error("The word {0} is not allowed here. If it is a name, quote it.")]
    Reserved(String),
    #[error("`{0}` is not allowed. Use plain names, literals, parameters and built-in operators.")]
    Token(String),
    #[error("{what} is not allowed. {instead}.")]
    Construct { what: &'static str, instead: &'static str },
}

impl Reason {
    pub(super) fn remove(what: &'static str) -> Self {
        Self::Construct { what, instead: "Write the statement without it" }
    }
}

impl From<ParserError> for Reason {
    fn from(error: ParserError) -> Self {
        match error {
            ParserError::RecursionLimitExceeded => Self::TooDeep,
            ParserError::TokenizerError(cause) | ParserError::ParserError(cause) => {
                Self::Unreadable(cause)
            }
        }
    }
}

pub(super) const MAX_BYTES: usize = 65_536;

/// The parser limits nesting, but not a chain like `1 + 1 + …`, whose tree is as deep as it is
/// long.
pub(super) const MAX_TOKENS: usize = 5_000;
