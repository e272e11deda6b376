//! Writes batches in quick succession, on a connection that it keeps. A pool tests a connection as
//! it lends it and as it takes it back, and a transaction has a beginning and an end. Each of those
//! is a round trip that this spares.

use std::{io::ErrorKind, time::Duration};

use tokio::time::timeout;

use super::{Database, Insert, POSTGRES, direct, has_code};
use crate::{Durability, Result, driver::Connection};

/// The write after a whole checkpoint must sync, so a writer that is seldom used asks for none.
const WRITES_FOR_CHECKPOINT: usize = 200;
/// Longer than either database waits for a lock.
const SILENCE: Duration = Duration::from_secs(15);
/// PostgreSQL's code for a deadlock. A change that writes to several runs can cause one.
const DEADLOCK: &str = "40P01";

pub(crate) struct BatchWriter<'a> {
    database: &'a Database,
    /// Only on PostgreSQL.
    kept: Option<Connection>,
    writes: usize,
}

impl Database {
    pub fn batch_writer(&self) -> BatchWriter<'_> {
        BatchWriter { database: self, kept: None, writes: 0 }
    }
}

impl BatchWriter<'_> {
    /// Commits all of them or none.
    pub async fn write(&mut self, durability: Durability, statements: Vec<Insert>) -> Result<()> {
        match self.database.turn(durability).await {
            Some(turn) => direct::commit(turn, durability, statements).await?,
            None => self.write_to_postgres(&statements).await?,
        }
        self.writes += 1;
        if self.writes.is_multiple_of(WRITES_FOR_CHECKPOINT) {
            self.database.log_grew.notify_one();
        }
        Ok(())
    }

    /// A connection that fails is not kept.
    async fn write_to_postgres(&mut self, statements: &[Insert]) -> sqlx::Result<()> {
        let mut connection = match self.kept.take() {
            Some(connection) => connection,
            None => self.database.synced.acquire().await?,
        };
        let writing = async {
            match commit(&mut connection, statements).await {
                Err(error) if has_code(&error, DEADLOCK) => {
                    commit(&mut connection, statements).await
                }
                written => written,
            }
        };
        let timed_out = |_| Err(sqlx::Error::Io(ErrorKind::TimedOut.into()));
        let written = timeout(SILENCE, writing).await.unwrap_or_else(timed_out);
        match written {
            Ok(()) => self.kept = Some(connection),
            // Its pool would wait for it to answer, or keep it in the middle of a transaction.
            Err(_) => connection.discard(),
        }
        written
    }
}

/// Two insertions go as one statement, which is atomic without a transaction's round trips.
async fn commit(connection: &mut Connection, statements: &[Insert]) -> sqlx::Result<()> {
    if statements.len() <= 2 {
        let mut cells = Vec::new();
        let texts = statements.iter().map(|insert| insert.clone().write(&mut cells));
        let sql = texts.reduce(|first, second| format!("WITH first AS ({first}) {second}"));
        return connection.run((sql.unwrap_or_default(), cells)).await;
    }
    let written = statements.iter().map(|insert| {
        let mut cells = Vec::new();
        (insert.clone().write(&mut cells), cells)
    });
    connection.run_all(POSTGRES.begin_write, written.collect()).await
}
