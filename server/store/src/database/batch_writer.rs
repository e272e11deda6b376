//! Writes batches in quick succession, on a connection that it keeps. A pool tests a connection as
//! it lends it and as it takes it back, and a transaction has a beginning and an end. Each of those
//! is a round trip that this spares.

use std::{io::ErrorKind, time::Duration};

use sqlx::{Any, AnyConnection, Connection, pool::PoolConnection};
use tokio::time::timeout;

use super::{Database, bind, has_code};
use crate::{Durability, Result, Table, mapping::column::Cell};

/// Each number of rows is a prepared statement of its own, and a connection keeps a hundred.
const ROWS_AT_ONCE: usize = 32;
/// The write after a whole checkpoint must sync, so a writer that is seldom used asks for none.
const WRITES_FOR_CHECKPOINT: usize = 50;
/// Longer than either database waits for a lock.
const SILENCE: Duration = Duration::from_secs(15);
/// PostgreSQL's code for a deadlock. A change that writes to several runs can cause one.
const DEADLOCK: &str = "40P01";

#[derive(Clone)]
pub(crate) struct Statement(String, Vec<Cell>);

pub(crate) struct BatchWriter<'a> {
    database: &'a Database,
    synced: Option<PoolConnection<Any>>,
    unsynced: Option<PoolConnection<Any>>,
    writes: usize,
}

impl Database {
    pub fn batch_writer(&self) -> BatchWriter<'_> {
        BatchWriter { database: self, synced: None, unsynced: None, writes: 0 }
    }
}

impl BatchWriter<'_> {
    /// `ending` follows each statement, to say what happens on a conflict.
    pub fn inserts<T: Table>(&self, rows: Vec<Vec<Cell>>, ending: &str) -> Vec<Statement> {
        let mut rows = rows.into_iter().peekable();
        let mut statements = Vec::new();
        while rows.peek().is_some() {
            let (table, columns) = (T::NAME, T::COLUMNS.join(", "));
            let mut sql = format!("INSERT INTO {table} (tenant_id, {columns}) VALUES ");
            let mut cells =
                Vec::with_capacity(rows.len().min(ROWS_AT_ONCE) * (T::COLUMNS.len() + 1));
            for row in rows.by_ref().take(ROWS_AT_ONCE) {
                let mut before = if cells.is_empty() { "(" } else { "), (" };
                for cell in row {
                    cells.push(cell);
                    sql.push_str(std::mem::replace(&mut before, ","));
                    (self.database.dialect.parameter)(&mut sql, cells.len());
                }
            }
            statements.push(Statement(sql + ") " + ending, cells));
        }
        statements
    }

    /// Commits all of them or none. A connection that fails is not kept.
    pub async fn write(
        &mut self,
        durability: Durability,
        statements: Vec<Statement>,
    ) -> Result<()> {
        let kept = match durability {
            Durability::Synced => &mut self.synced,
            Durability::Committed => &mut self.unsynced,
        };
        let _turn = self.database.turn(durability).await;
        let mut connection = match kept.take() {
            Some(connection) => connection,
            None => self.database.writers(durability).acquire().await?,
        };
        let begin = self.database.dialect.begin_write;
        // Writers that take turns cannot deadlock.
        let copy = (!self.database.dialect.takes_turns).then(|| statements.clone());
        let writing = async {
            match (commit(&mut connection, begin, statements).await, copy) {
                (Err(error), Some(copy)) if has_code(&error, DEADLOCK) => {
                    commit(&mut connection, begin, copy).await
                }
                (written, _) => written,
            }
        };
        let Ok(written) = timeout(SILENCE, writing).await else {
            // Its pool would wait for it to answer.
            drop(connection.detach());
            return Err(sqlx::Error::Io(ErrorKind::TimedOut.into()).into());
        };
        written?;
        *kept = Some(connection);
        self.writes += 1;
        if self.writes.is_multiple_of(WRITES_FOR_CHECKPOINT) {
            self.database.log_grew.notify_one();
        }
        Ok(())
    }
}

async fn commit(
    connection: &mut AnyConnection,
    begin: &'static str,
    statements: Vec<Statement>,
) -> sqlx::Result<()> {
    let statements = match <[_; 1]>::try_from(statements) {
        Ok([Statement(sql, cells)]) => return bind(sql, cells).execute(connection).await.map(drop),
        Err(several) => several,
    };
    let mut transaction = connection.begin_with(begin).await?;
    for Statement(sql, cells) in statements {
        bind(sql, cells).execute(&mut *transaction).await?;
    }
    transaction.commit().await
}
