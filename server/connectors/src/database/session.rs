//! What each driver provides.

use std::{fmt::Display, io};

use async_trait::async_trait;
use bawwab_model::Fault;
use bawwab_policy::sql::Checked;
use serde_json::Value;

use super::{page::Page, tls};
use crate::Failure;

/// One connection to a database. Dropping it rolls back its transaction.
#[async_trait]
pub trait Session: Send {
    async fn begin(&mut self, access: Access) -> Result<(), Error>;

    /// Reads until the page is full, and leaves the rest unread.
    async fn rows(&mut self, statement: Statement<'_>, max_rows: usize) -> Result<Page, Error>;

    /// Runs a statement that writes, and returns the number of rows affected.
    async fn change(&mut self, statement: Statement<'_>) -> Result<u64, Error>;

    async fn commit(&mut self) -> Result<(), Error>;

    async fn roll_back(&mut self) -> Result<(), Error>;

    /// Clears what a transaction leaves behind it, such as locks and variables. Returns whether the
    /// session can serve another call, which it cannot if its driver has no way to do that.
    async fn reset(&mut self) -> Result<bool, Error> {
        Ok(false)
    }

    /// Stops a statement that may still be running, where hanging up is not enough.
    async fn stop(&mut self) -> Result<(), Error> {
        Ok(())
    }
}

/// Whether a transaction may write.
#[derive(Clone, Copy)]
pub enum Access {
    Read,
    Write,
}

/// SQL that passed the guard, or that is part of this program.
#[derive(Clone, Copy)]
pub struct Statement<'a> {
    sql: &'a str,
    pub params: &'a [Value],
}

impl<'a> Statement<'a> {
    pub fn checked(checked: &'a Checked, params: &'a [Value]) -> Self {
        Self { sql: checked.sql(), params }
    }

    pub fn fixed(sql: &'static str, params: &'a [Value]) -> Self {
        Self { sql, params }
    }

    pub fn sql(self) -> &'a str {
        self.sql
    }

    pub fn expect_params(self, placeholders: usize) -> Result<(), Error> {
        match self.params.len() {
            given if given == placeholders => Ok(()),
            given => Err(Error::Refused(format!(
                "the statement takes {placeholders} parameters, and `params` has {given}"
            ))),
        }
    }
}

/// Why a statement gave no result.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The SQL guard or the database refused it. The database is healthy.
    #[error("{0}")]
    Refused(String),
    #[error("the statement ran past its timeout and was stopped")]
    TimedOut,
    /// It sent the login on to another server.
    #[error("it redirects to {host}:{port}")]
    Redirected { host: String, port: u16 },
    #[error(transparent)]
    Failed(#[from] Failure),
}

impl Error {
    pub fn refused(why: impl Display) -> Self {
        Self::Refused(why.to_string())
    }

    pub fn tls(error: impl Display) -> Self {
        Self::fault(Fault::Tls, tls::reason(error))
    }

    pub fn fault(fault: Fault, detail: impl Display) -> Self {
        Self::Failed(Failure::new(fault, detail.to_string()))
    }
}

/// For Bawwab's own statements, whose refusal no model can mend.
impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Refused(why) => Self::new(Fault::ServerError, why),
            Error::TimedOut => Self::new(Fault::Timeout, "it did not answer in time"),
            Error::Redirected { .. } => Self::new(Fault::Malformed, format!("{error} again")),
            Error::Failed(failure) => failure,
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.get_ref().is_some_and(|it| it.is::<rustls::Error>()) {
            true => Self::tls(error),
            false => Self::fault(Fault::Unreachable, error),
        }
    }
}

/// The queries with which a driver reads its database's catalogue.
pub struct Catalogue {
    /// One row if the login is a superuser.
    pub superuser: &'static str,
    /// Given a schema in any letter case: its name.
    pub schemas: &'static str,
    /// Given a schema in any letter case: each table's schema and name.
    pub tables: &'static str,
    /// Given a schema and a table: each column's name, type, and `YES` if it takes null.
    pub columns: &'static str,
    /// Given a schema and a table: for each column of each key, the key's name and kind, the
    /// column, and the schema, table and column that it refers to.
    pub keys: &'static str,
}
