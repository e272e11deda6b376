//! Commits a small batch to SQLite on the caller's own thread, which takes less time than handing it
//! to sqlx's thread and back. Such a commit waits for the disk only if it follows a checkpoint.

use std::{path::Path, time::Duration};

use rusqlite::{
    Connection, ErrorCode, OpenFlags, ToSql,
    types::{ToSqlOutput, ValueRef},
};

use super::Insert;
use crate::mapping::column::Cell;

/// Writing more would keep the thread's other tasks waiting for over a millisecond.
const MOST_BYTES: usize = 512 * 1024;
/// A checkpoint waits for the disk, so those are left to the other connections.
const SETTINGS: &str = "PRAGMA wal_autocheckpoint = 0; PRAGMA foreign_keys = ON";

pub(crate) struct DirectWriter(Connection);

impl DirectWriter {
    /// Opens a database that exists, and runs `script`.
    pub fn open(file: &Path, script: &str) -> sqlx::Result<Self> {
        let open = || {
            let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            let connection = Connection::open_with_flags(file, flags)?;
            connection.execute_batch(script)?;
            connection.execute_batch(SETTINGS)?;
            connection.busy_timeout(Duration::ZERO)?;
            Ok(Self(connection))
        };
        open().map_err(failed)
    }

    /// Commits all of them or none. Returns `false`, with nothing written, if they are large or
    /// another process is writing.
    pub fn try_commit(&mut self, inserts: &[Insert]) -> sqlx::Result<bool> {
        if inserts.iter().map(Insert::size).sum::<usize>() > MOST_BYTES {
            return Ok(false);
        }
        let committed = self.commit(inserts);
        if !self.0.is_autocommit() {
            self.run("ROLLBACK").map_err(failed)?;
        }
        match committed {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => Ok(false),
            committed => committed.map(|()| true).map_err(failed),
        }
    }

    fn commit(&self, inserts: &[Insert]) -> rusqlite::Result<()> {
        self.run("BEGIN IMMEDIATE")?;
        for insert in inserts {
            let mut statement = self.0.prepare_cached(&insert.of_one_row())?;
            for row in insert.rows() {
                statement.execute(rusqlite::params_from_iter(row))?;
            }
        }
        self.run("COMMIT")
    }

    fn run(&self, sql: &str) -> rusqlite::Result<()> {
        self.0.prepare_cached(sql)?.execute([]).map(drop)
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

fn failed(error: rusqlite::Error) -> sqlx::Error {
    sqlx::Error::Io(std::io::Error::other(error))
}
