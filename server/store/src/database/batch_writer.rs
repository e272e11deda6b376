//! Writes batches in quick succession, on a connection that it keeps. A pool tests a connection as
//! it lends it and as it takes it back, and a transaction has a beginning and an end. Each of those
//! is a round trip that this spares.

use std::{io::ErrorKind, time::Duration};

use tokio::time::timeout;

use super::{Database, Dialect, Insert, has_code};
use crate::{Durability, Result, driver::Connection};

/// The write after a whole checkpoint must sync, so a writer that is seldom used asks for none.
const WRITES_FOR_CHECKPOINT: usize = 200;
/// Longer than either database waits for a lock.
const SILENCE: Duration = Duration::from_secs(15);
/// PostgreSQL's code for a deadlock. A change that writes to several runs can cause one.
const DEADLOCK: &str = "40P01";

pub(crate) struct BatchWriter<'a> {
    database: &'a Database,
    synced: Option<Connection>,
    unsynced: Option<Connection>,
    writes: usize,
}

impl Database {
    pub fn batch_writer(&self) -> BatchWriter<'_> {
        BatchWriter { database: self, synced: None, unsynced: None, writes: 0 }
    }
}

impl BatchWriter<'_> {
    /// Commits all of them or none.
    pub async fn write(&mut self, durability: Durability, statements: Vec<Insert>) -> Result<()> {
        let mut turn = self.database.turn(durability).await;
        let direct = turn.as_deref_mut().and_then(Option::as_mut);
        let is_written = match direct.filter(|_| durability == Durability::Committed) {
            Some(direct) => direct.try_commit(&statements)?,
            None => false,
        };
        if !is_written {
            self.write_pooled(durability, statements).await?;
        }
        self.writes += 1;
        if self.writes.is_multiple_of(WRITES_FOR_CHECKPOINT) {
            self.database.log_grew.notify_one();
        }
        Ok(())
    }

    /// A connection that fails is not kept.
    async fn write_pooled(
        &mut self,
        durability: Durability,
        statements: Vec<Insert>,
    ) -> Result<()> {
        let kept = match durability {
            Durability::Synced => &mut self.synced,
            Durability::Committed => &mut self.unsynced,
        };
        let mut connection = match kept.take() {
            Some(connection) => connection,
            None => self.database.writers(durability).acquire().await?,
        };
        let dialect = self.database.dialect;
        // Writers that take turns cannot deadlock.
        let copy = self.database.turn.is_none().then(|| statements.clone());
        let writing = async {
            match (commit(&mut connection, dialect, statements).await, copy) {
                (Err(error), Some(copy)) if has_code(&error, DEADLOCK) => {
                    commit(&mut connection, dialect, copy).await
                }
                (written, _) => written,
            }
        };
        let timed_out = |_| Err(sqlx::Error::Io(ErrorKind::TimedOut.into()));
        if let Err(error) = timeout(SILENCE, writing).await.unwrap_or_else(timed_out) {
            // Its pool would wait for it to answer, or keep it in the middle of a transaction.
            connection.discard();
            return Err(error.into());
        }
        *kept = Some(connection);
        Ok(())
    }
}

async fn commit(
    connection: &mut Connection,
    dialect: &Dialect,
    statements: Vec<Insert>,
) -> sqlx::Result<()> {
    if statements.len() <= 2 {
        let mut cells = Vec::new();
        let texts = statements.into_iter().map(|insert| insert.write(dialect, &mut cells));
        let sql = texts.reduce(|first, second| (dialect.join)(&first, &second));
        return connection.run((sql.unwrap_or_default(), cells)).await;
    }
    let written = statements.into_iter().map(|insert| {
        let mut cells = Vec::new();
        (insert.write(dialect, &mut cells), cells)
    });
    connection.run_all(dialect.begin_write, written.collect()).await
}
