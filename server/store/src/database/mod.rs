//! The connections to SQLite or PostgreSQL. What differs between the two is all here.

mod batch_writer;
pub(crate) mod channel;
mod checkpoint;
mod direct;
mod insert;
#[cfg(test)]
mod notes;
pub(crate) mod schema;
pub(crate) mod start;
mod sync;

use std::sync::Arc;

use bawwab_model::TenantId;
use futures::TryStreamExt;
use tokio::sync::{Mutex, Notify, OwnedMutexGuard};

use self::direct::DirectWriter;
use crate::{
    Durability, Result, Table,
    driver::{Options, Pool, Row, Rows, Transaction},
    mapping::{
        column::{Cell, Column},
        table::row_of,
    },
};

pub(crate) use self::{batch_writer::BatchWriter, insert::Insert};

pub(crate) struct Dialect {
    writers: u32,
    on_synced: &'static str,
    on_unsynced: &'static str,
    on_reading: &'static str,
    /// Moves the log into the file while writes go on, if the database does not do that itself.
    checkpoint: Option<&'static str>,
    begin_write: &'static str,
    begin_snapshot: &'static str,
    /// `table_name`, `column_name` and `kind`, table by table.
    pub list_columns: &'static str,
    /// Statements that `suspend` foreign keys in a transaction, and any that must `resume` them.
    pub suspend_foreign_keys: &'static str,
    /// Rewrites the files that held the record before it was sealed.
    pub erase_unsealed: &'static str,
}

const SQLITE: Dialect = Dialect {
    // One is for checkpoints.
    writers: 2,
    // Without `fullfsync`, macOS leaves what it has synced in the drive's cache. Without
    // `secure_delete`, what is purged or sealed again stays in the file. Each connection has a cache
    // of its own, which any other's write empties, so those are small.
    on_synced: "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
        PRAGMA secure_delete = ON; PRAGMA wal_autocheckpoint = 8000; PRAGMA cache_size = -512",
    // Calls wait while the log is moved into the file, which takes two syncs however long it is.
    on_unsynced: "PRAGMA synchronous = NORMAL; PRAGMA fullfsync = ON;
        PRAGMA secure_delete = ON; PRAGMA wal_autocheckpoint = 8000; PRAGMA cache_size = -512",
    on_reading: "PRAGMA query_only = ON; PRAGMA cache_size = -512",
    checkpoint: Some("PRAGMA wal_checkpoint(PASSIVE)"),
    begin_write: "BEGIN IMMEDIATE",
    begin_snapshot: "BEGIN",
    list_columns: "SELECT t.name AS table_name, c.name AS column_name, lower(c.type) AS kind
        FROM sqlite_schema AS t, pragma_table_info(t.name) AS c
        WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' ORDER BY t.name, c.cid",
    suspend_foreign_keys: "SELECT 'PRAGMA defer_foreign_keys = ON' AS suspend, NULL AS resume",
    erase_unsealed: "VACUUM; PRAGMA wal_checkpoint(TRUNCATE)",
};

/// The second timeout frees the locks of an instance that is cut off in the middle of a
/// transaction.
const POSTGRES_WRITING: &str =
    "SET lock_timeout = '10s'; SET idle_in_transaction_session_timeout = '15s';
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off'";

const POSTGRES: Dialect = Dialect {
    writers: 8,
    on_synced: POSTGRES_WRITING,
    // PostgreSQL can crash alone, and would then lose commits that it had not synced.
    on_unsynced: POSTGRES_WRITING,
    // A plan that is made without the values scans all runs for an agent that has none.
    on_reading: "SET lock_timeout = '10s'; SET plan_cache_mode = force_custom_plan",
    checkpoint: None,
    begin_write: "BEGIN ISOLATION LEVEL READ COMMITTED",
    begin_snapshot: "BEGIN ISOLATION LEVEL REPEATABLE READ",
    list_columns: "SELECT table_name::text, column_name::text, data_type::text AS kind
        FROM information_schema.columns
        JOIN information_schema.tables USING (table_schema, table_name)
        WHERE table_schema = current_schema() AND table_type = 'BASE TABLE'
        ORDER BY 1, ordinal_position",
    suspend_foreign_keys: "SELECT
            format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS suspend,
            format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname,
                pg_get_constraintdef(c.oid)) AS resume
        FROM pg_constraint AS c JOIN pg_namespace AS n ON n.oid = connamespace
        WHERE contype = 'f' AND nspname = current_schema()",
    erase_unsealed: "VACUUM FULL approvals, unsealed_steps",
};

/// The right to write to SQLite, which comes with the direct writer until the database is closed.
type Turn = OwnedMutexGuard<Option<DirectWriter>>;

#[derive(Clone)]
pub(crate) struct Database {
    pub dialect: &'static Dialect,
    reading: Pool,
    following: Pool,
    pub synced: Pool,
    unsynced: Pool,
    /// SQLite has one writer at a time, and its own way of waiting is to sleep and try again.
    turn: Option<Arc<Mutex<Option<DirectWriter>>>>,
    /// Told of each write that is not synced, where the database makes such writes.
    unsynced_write: Arc<Notify>,
    /// Told when the writer of calls has added much to the log.
    log_grew: Arc<Notify>,
}

impl Database {
    pub async fn connect(url: &str) -> sqlx::Result<Self> {
        let options = Options::parse(url)?;
        let dialect = if url.starts_with("sqlite:") { &SQLITE } else { &POSTGRES };
        // A pool would retry a connection that fails until it times out, and then hide the cause.
        options.try_out(dialect.on_synced).await?;
        let synced = options.pool(dialect.writers, dialect.on_synced);
        // One pool for both keeps an instance within PgBouncer's default of 20 sessions.
        let unsynced = match dialect.on_unsynced == dialect.on_synced {
            true => synced.clone(),
            false => options.pool(dialect.writers, dialect.on_unsynced),
        };
        let direct = match &options {
            Options::Sqlite(it) => {
                Some(DirectWriter::open(it.get_filename(), dialect.on_unsynced)?)
            }
            Options::Postgres(_) => None,
        };
        let database = Self {
            dialect,
            unsynced_write: Arc::default(),
            log_grew: Arc::default(),
            synced,
            unsynced,
            reading: options.pool(8, dialect.on_reading),
            following: options.pool(2, dialect.on_reading),
            turn: direct.map(|writer| Arc::new(Mutex::new(Some(writer)))),
        };
        if dialect.on_unsynced != dialect.on_synced {
            tokio::spawn(database.clone().keep_synced());
        }
        if let Some(checkpoint) = dialect.checkpoint {
            tokio::spawn(database.clone().keep_checkpointing(checkpoint));
        }
        Ok(database)
    }

    pub fn read(&self) -> Access {
        Access::Pool(self.reading.clone())
    }

    /// For keeping up with the other instances, which must not wait behind slow pages.
    pub fn follow(&self) -> Access {
        Access::Pool(self.following.clone())
    }

    /// Reads that all see the database at one moment.
    pub async fn snapshot(&self) -> Result<Access> {
        let transaction = self.reading.begin(self.dialect.begin_snapshot).await?;
        Ok(Access::Transaction { transaction, _turn: None })
    }

    pub async fn write(&self, durability: Durability) -> Result<Access> {
        let turn = self.turn(durability).await;
        let transaction = self.writers(durability).begin(self.dialect.begin_write).await?;
        Ok(Access::Transaction { transaction, _turn: turn })
    }

    async fn turn(&self, durability: Durability) -> Option<Turn> {
        let turn = self.turn.clone()?.lock_owned().await;
        // With the write lock taken, so that the sync comes after this write.
        if durability == Durability::Committed {
            self.unsynced_write.notify_one();
        }
        Some(turn)
    }

    fn writers(&self, durability: Durability) -> &Pool {
        match durability {
            Durability::Synced => &self.synced,
            Durability::Committed => &self.unsynced,
        }
    }

    /// Runs one statement, synced. Returns the number of rows changed.
    pub async fn write_one(&self, sql: &str, cells: Vec<Cell>) -> Result<u64> {
        let mut write = self.write(Durability::Synced).await?;
        let changed = write.run(sql, cells).await?;
        write.commit().await.map(|()| changed)
    }

    /// Runs statements that cannot be part of a transaction.
    pub async fn maintain(&self, sql: &'static str) -> Result<()> {
        let _turn = self.turn(Durability::Synced).await;
        Ok(self.synced.run_script(sql).await?)
    }

    pub async fn close(&self) {
        if let Some(turn) = &self.turn {
            turn.lock().await.take();
        }
        for pool in [&self.reading, &self.following, &self.unsynced, &self.synced] {
            pool.close().await;
        }
    }
}

/// Where queries run. A transaction that is dropped without its commit changes nothing.
pub(crate) enum Access {
    Pool(Pool),
    Transaction { transaction: Transaction, _turn: Option<Turn> },
}

impl Access {
    pub async fn fetch(&mut self, sql: impl Into<String>, cells: Vec<Cell>) -> Result<Vec<Row>> {
        Ok(self.stream(sql.into(), cells).try_collect().await?)
    }

    /// For more rows than fit in memory.
    pub fn stream(&mut self, sql: String, cells: Vec<Cell>) -> Rows<'_> {
        match self {
            Self::Pool(pool) => pool.fetch((sql, cells)),
            Self::Transaction { transaction, .. } => transaction.fetch((sql, cells)),
        }
    }

    /// The first row's column `value`, if there is a row.
    pub async fn value<T: Column>(
        &mut self,
        sql: impl Into<String>,
        cells: Vec<Cell>,
    ) -> Result<Option<T>> {
        let rows = self.fetch(sql, cells).await?;
        Ok(rows.first().map(|row| T::read(row, "value")).transpose()?)
    }

    /// Returns the number of rows changed.
    pub async fn run(&mut self, sql: impl Into<String>, cells: Vec<Cell>) -> Result<u64> {
        Ok(match self {
            Self::Pool(pool) => pool.run((sql.into(), cells)).await?,
            Self::Transaction { transaction, .. } => transaction.run((sql.into(), cells)).await?,
        })
    }

    /// `ending` follows the statement, to say what happens on a conflict.
    pub async fn insert<T: Table>(
        &mut self,
        tenant: TenantId,
        row: &T,
        extra: impl IntoIterator<Item = (&'static str, Cell)>,
        ending: &str,
    ) -> Result<u64> {
        let own = T::COLUMNS.iter().copied().zip(row.cells());
        let (columns, cells): (Vec<&str>, Vec<Cell>) =
            [("tenant_id", tenant.cell())].into_iter().chain(own).chain(extra).unzip();
        let places: Vec<String> = (1..=cells.len()).map(|place| format!("${place}")).collect();
        let (table, columns, places) = (T::NAME, columns.join(", "), places.join(", "));
        self.run(format!("INSERT INTO {table} ({columns}) VALUES ({places}) {ending}"), cells).await
    }

    /// Inserts rows that are small, or not many. `ending` is as for [`Self::insert`].
    pub async fn insert_all<T: Table>(
        &mut self,
        tenant: TenantId,
        rows: &[T],
        ending: &'static str,
    ) -> Result<()> {
        for insert in Insert::of::<T>(rows.iter().map(|row| row_of(tenant, row)), ending) {
            let mut cells = Vec::new();
            self.run(insert.write(&mut cells), cells).await?;
        }
        Ok(())
    }

    pub async fn upsert<T: Table>(&mut self, tenant: TenantId, row: &T) -> Result<()> {
        let own = T::COLUMNS.iter().skip(1);
        let sets: Vec<String> = own.map(|column| format!("{column} = excluded.{column}")).collect();
        let ending = format!("ON CONFLICT (tenant_id, id) DO UPDATE SET {}", sets.join(", "));
        self.insert(tenant, row, None, &ending).await.map(drop)
    }

    pub async fn update<T: Table>(&mut self, tenant: TenantId, row: &T) -> Result<()> {
        let own = T::COLUMNS.iter().zip(2..).skip(1);
        let sets: Vec<String> = own.map(|(column, place)| format!("{column} = ${place}")).collect();
        let (table, sets) = (T::NAME, sets.join(", "));
        let sql = format!("UPDATE {table} SET {sets} WHERE tenant_id = $1 AND id = $2");
        self.run(sql, row_of(tenant, row)).await.map(drop)
    }

    pub async fn commit(self) -> Result<()> {
        match self {
            Self::Pool(_) => Ok(()),
            Self::Transaction { transaction, _turn } => Ok(transaction.commit().await?),
        }
    }
}

pub(crate) fn has_code(error: &sqlx::Error, code: &str) -> bool {
    error.as_database_error().and_then(|error| error.code()).is_some_and(|found| found == code)
}
