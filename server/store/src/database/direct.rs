//! Commits batches to SQLite on one connection, with a prepared statement for each table. A small
//! batch that needs no sync is committed on the caller's own thread, which takes less time than
//! handing it to another and back.

use std::{io, path::Path, time::Duration};

use rusqlite::{
    Connection, ErrorCode, OpenFlags, ToSql,
    types::{ToSqlOutput, ValueRef},
};
use tokio::task::spawn_blocking;

use super::{Insert, Turn};
use crate::{Durability, mapping::column::Cell};

/// Writing more would hold up the other tasks of the caller's thread.
const MOST_BYTES: usize = 512 * 1024;
/// As long as sqlx's connections wait for another process.
const PATIENCE: Duration = Duration::from_secs(5);
/// A checkpoint waits for the disk, so those are left to the other connections.
const SETTINGS: &str = "PRAGMA wal_autocheckpoint = 0; PRAGMA foreign_keys = ON";

pub(crate) struct DirectWriter {
    connection: Connection,
    /// What the connection is set to, once it has been.
    durability: Option<Durability>,
}

/// Commits all of them or none.
pub(super) async fn commit(
    turn: Turn,
    durability: Durability,
    inserts: Vec<Insert>,
) -> sqlx::Result<()> {
    let mut writer = Turn::try_map(turn, Option::as_mut).map_err(|_| sqlx::Error::PoolClosed)?;
    let is_small = inserts.iter().map(Insert::size).sum::<usize>() <= MOST_BYTES;
    if is_small && durability == Durability::Committed {
        match writer.commit(durability, &inserts, Duration::ZERO) {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => {}
            committed => return committed.map_err(failed),
        }
    }
    let committed = spawn_blocking(move || writer.commit(durability, &inserts, PATIENCE)).await;
    committed.map_err(failed)?.map_err(failed)
}

impl DirectWriter {
    /// Opens a database that exists, and runs `script`.
    pub fn open(file: &Path, script: &str) -> sqlx::Result<Self> {
        let open = || -> rusqlite::Result<Self> {
            let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            let connection = Connection::open_with_flags(file, flags)?;
            connection.execute_batch(script)?;
            connection.execute_batch(SETTINGS)?;
            Ok(Self { connection, durability: None })
        };
        open().map_err(failed)
    }

    /// Waits as long as `patience` if another process is writing.
    fn commit(
        &mut self,
        durability: Durability,
        inserts: &[Insert],
        patience: Duration,
    ) -> rusqlite::Result<()> {
        self.connection.busy_timeout(patience)?;
        if self.durability != Some(durability) {
            self.connection.execute_batch(match durability {
                Durability::Committed => "PRAGMA synchronous = NORMAL",
                Durability::Synced => "PRAGMA synchronous = FULL",
            })?;
            self.durability = Some(durability);
        }
        let committed = self.run_in_transaction(inserts);
        if !self.connection.is_autocommit() {
            self.run("ROLLBACK")?;
        }
        committed
    }

    fn run_in_transaction(&self, inserts: &[Insert]) -> rusqlite::Result<()> {
        self.run("BEGIN IMMEDIATE")?;
        for insert in inserts {
            let mut statement = self.connection.prepare_cached(&insert.of_one_row())?;
            for row in insert.rows() {
                statement.execute(rusqlite::params_from_iter(row))?;
            }
        }
        self.run("COMMIT")
    }

    fn run(&self, sql: &str) -> rusqlite::Result<()> {
        self.connection.prepare_cached(sql)?.execute([]).map(drop)
    }
}

impl ToSql for Cell {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(ToSqlOutput::Borrowed(match self {
            Self::Text(Some(text)) => ValueRef::Text(text.as_bytes()),
            Self::Integer(Some(number)) => ValueRef::Integer(*number),
            Self::Text(None) | Self::Integer(None) => ValueRef::Null,
        }))
    }
}

fn failed(error: impl std::error::Error + Send + Sync + 'static) -> sqlx::Error {
    sqlx::Error::Io(io::Error::other(error))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::database::{
        Database,
        notes::{notes, with_notes},
    };

    async fn number(database: &Database, sql: &str) -> i64 {
        let turn = database.turn(Durability::Synced).await.unwrap();
        turn.as_ref().unwrap().connection.query_row(sql, [], |row| row.get(0)).unwrap()
    }

    #[tokio::test]
    async fn each_batch_is_as_durable_as_it_asks_and_one_that_fails_leaves_nothing() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let database = with_notes(file.path()).await;
        let mut writer = database.batch_writer();
        let (normal, full) = ((Durability::Committed, 1), (Durability::Synced, 2));

        for (id, (durability, setting)) in ["a", "b", "c"].into_iter().zip([full, normal, full]) {
            writer.write(durability, notes(&["twice", "twice"])).await.unwrap_err();
            writer.write(durability, notes(&[id])).await.unwrap();
            assert_eq!(number(&database, "PRAGMA synchronous").await, setting);
        }
        assert_eq!(number(&database, "SELECT COUNT(*) FROM notes").await, 3);
    }

    #[tokio::test]
    async fn a_batch_waits_for_another_process_and_lets_its_threads_tasks_run() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let database = with_notes(file.path()).await;
        let other = Connection::open(file.path()).unwrap();
        other.execute_batch("BEGIN IMMEDIATE").unwrap();

        let mut writer = database.batch_writer();
        let (written, ()) = tokio::join!(
            biased;
            writer.write(Durability::Committed, notes(&["a"])),
            async {
                tokio::time::sleep(Duration::from_millis(50)).await;
                other.execute_batch("COMMIT").unwrap();
            }
        );

        written.unwrap();
        assert_eq!(number(&database, "SELECT COUNT(*) FROM notes").await, 1);
    }
}
