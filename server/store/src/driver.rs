//! sqlx's drivers for SQLite and PostgreSQL, behind one set of types. Its own `Any` takes only a
//! URL, which cannot leave out the setting for which PgBouncer refuses a connection.

use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream::BoxStream};
use serde::Serialize;
use sqlx::{
    AssertSqlSafe, ConnectOptions, Connection as _, Database, Decode, Encode, Executor, Postgres,
    Row as _, Sqlite, Type,
    database::HasStatementCache,
    migrate::{MigrateError, Migrator},
    pool::{CloseEvent, PoolConnection, PoolOptions},
    postgres::{PgConnectOptions, PgRow},
    query::Query,
    sqlite::{SqliteConnectOptions, SqliteRow},
};

const PATIENCE: Duration = Duration::from_secs(10);
/// A statement with more parameters has a list or several rows, whose length seldom comes again.
/// Keeping each prepared would take a connection megabytes.
const MOST_KEPT_PARAMETERS: usize = 32;

/// A value on its way into a query. PostgreSQL wants to know the type even of a null.
#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
pub enum Cell {
    Text(Option<String>),
    Integer(Option<i64>),
}

/// One driver's value.
#[derive(Clone)]
pub enum Either<S, P> {
    Sqlite(S),
    Postgres(P),
}

/// Runs the same code on either driver's value. With `map`, the result is that driver's too.
macro_rules! either {
    ($value:expr, $it:pat => $body:expr) => {
        match $value {
            Either::Sqlite($it) => $body,
            Either::Postgres($it) => $body,
        }
    };
    (map $value:expr, $it:pat => $body:expr) => {
        match $value {
            Either::Sqlite($it) => Either::Sqlite($body),
            Either::Postgres($it) => Either::Postgres($body),
        }
    };
}

pub type Options = Either<SqliteConnectOptions, PgConnectOptions>;
pub type Pool = Either<sqlx::Pool<Sqlite>, sqlx::Pool<Postgres>>;
pub type Connection = Either<PoolConnection<Sqlite>, PoolConnection<Postgres>>;
pub type Transaction =
    Either<sqlx::Transaction<'static, Sqlite>, sqlx::Transaction<'static, Postgres>>;
pub type Row = Either<SqliteRow, PgRow>;
pub type Rows<'a> = BoxStream<'a, sqlx::Result<Row>>;
/// A statement, and its parameters.
pub type Statement = (String, Vec<Cell>);

/// Reads a PostgreSQL's address. The store has no floats, so it need not say how to write them.
pub fn postgres_options(url: &str) -> sqlx::Result<PgConnectOptions> {
    Ok(url.parse::<PgConnectOptions>()?.extra_float_digits(None))
}

impl Options {
    pub fn parse(url: &str) -> sqlx::Result<Self> {
        Ok(match url.starts_with("sqlite:") {
            true => Self::Sqlite(url.parse()?),
            false => Self::Postgres(postgres_options(url)?),
        })
    }

    /// Connects once, and runs `script`.
    pub async fn try_out(&self, script: &'static str) -> sqlx::Result<()> {
        either!(self, options => {
            let mut connection = options.connect().await?;
            connection.execute(sqlx::raw_sql(script)).await?;
            connection.close().await
        })
    }

    /// Makes a pool that connects when it is first used, and runs `script` on each connection.
    pub fn pool(&self, size: u32, script: &'static str) -> Pool {
        either!(map self, options => pool_options(size, script).connect_lazy_with(options.clone()))
    }
}

fn pool_options<D: Database>(size: u32, script: &'static str) -> PoolOptions<D>
where
    for<'c> &'c mut D::Connection: Executor<'c, Database = D>,
{
    let options = PoolOptions::<D>::new().max_connections(size).acquire_timeout(PATIENCE);
    options.after_connect(move |connection, _| {
        Box::pin(async move { connection.execute(sqlx::raw_sql(script)).await.map(drop) })
    })
}

impl Pool {
    pub fn fetch(&self, statement: Statement) -> Rows<'_> {
        match self {
            Self::Sqlite(pool) => bind(statement).fetch(pool).map_ok(Row::Sqlite).boxed(),
            Self::Postgres(pool) => bind(statement).fetch(pool).map_ok(Row::Postgres).boxed(),
        }
    }

    /// Returns the number of rows changed.
    pub async fn run(&self, statement: Statement) -> sqlx::Result<u64> {
        either!(self, pool => Ok(bind(statement).execute(pool).await?.rows_affected()))
    }

    pub async fn run_script(&self, script: &'static str) -> sqlx::Result<()> {
        either!(self, pool => pool.execute(sqlx::raw_sql(script)).await.map(drop))
    }

    pub async fn begin(&self, begin: &'static str) -> sqlx::Result<Transaction> {
        Ok(either!(map self, pool => pool.begin_with(begin).await?))
    }

    pub async fn acquire(&self) -> sqlx::Result<Connection> {
        Ok(either!(map self, pool => pool.acquire().await?))
    }

    pub async fn migrate(&self, migrations: &Migrator) -> Result<(), MigrateError> {
        either!(self, pool => migrations.run(pool).await)
    }

    pub async fn migrate_to(
        &self,
        migrations: &Migrator,
        version: i64,
    ) -> Result<(), MigrateError> {
        either!(self, pool => migrations.run_to(version, pool).await)
    }

    pub fn close_event(&self) -> CloseEvent {
        either!(self, pool => pool.close_event())
    }

    pub async fn close(&self) {
        either!(self, pool => pool.close().await);
    }
}

impl Transaction {
    pub fn fetch(&mut self, statement: Statement) -> Rows<'_> {
        match self {
            Self::Sqlite(open) => bind(statement).fetch(&mut **open).map_ok(Row::Sqlite).boxed(),
            Self::Postgres(open) => {
                bind(statement).fetch(&mut **open).map_ok(Row::Postgres).boxed()
            }
        }
    }

    /// Returns the number of rows changed.
    pub async fn run(&mut self, statement: Statement) -> sqlx::Result<u64> {
        either!(self, open => Ok(bind(statement).execute(&mut **open).await?.rows_affected()))
    }

    pub async fn migrate_to(
        &mut self,
        migrations: &Migrator,
        version: i64,
    ) -> Result<(), MigrateError> {
        either!(self, open => migrations.run_to(version, open).await)
    }

    pub async fn commit(self) -> sqlx::Result<()> {
        either!(self, open => open.commit().await)
    }
}

/// It is for statements that come again and again, so it keeps each prepared.
impl Connection {
    pub async fn run(&mut self, statement: Statement) -> sqlx::Result<()> {
        either!(self, connection => bind_kept(statement).execute(&mut **connection).await.map(drop))
    }

    /// Runs the statements in one transaction.
    pub async fn run_all(
        &mut self,
        begin: &'static str,
        statements: Vec<Statement>,
    ) -> sqlx::Result<()> {
        either!(self, connection => {
            let mut transaction = connection.begin_with(begin).await?;
            for statement in statements {
                bind_kept(statement).execute(&mut *transaction).await?;
            }
            transaction.commit().await
        })
    }

    /// Hangs up, in place of going back to its pool.
    pub fn discard(self) {
        either!(self, connection => drop(connection.detach()));
    }
}

impl Row {
    pub(crate) fn get<T>(&self, column: &str) -> sqlx::Result<Option<T>>
    where
        T: for<'r> Decode<'r, Sqlite>
            + Type<Sqlite>
            + for<'r> Decode<'r, Postgres>
            + Type<Postgres>,
    {
        either!(self, row => row.try_get(column))
    }
}

fn bind<D: Database + HasStatementCache>(statement: Statement) -> Query<'static, D, D::Arguments>
where
    Option<String>: for<'q> Encode<'q, D> + Type<D>,
    Option<i64>: for<'q> Encode<'q, D> + Type<D>,
{
    let is_kept = statement.1.len() <= MOST_KEPT_PARAMETERS;
    bind_kept(statement).persistent(is_kept)
}

fn bind_kept<D: Database>((sql, cells): Statement) -> Query<'static, D, D::Arguments>
where
    Option<String>: for<'q> Encode<'q, D> + Type<D>,
    Option<i64>: for<'q> Encode<'q, D> + Type<D>,
{
    cells.into_iter().fold(sqlx::query(AssertSqlSafe(sql)), |query, cell| match cell {
        Cell::Text(text) => query.bind(text),
        Cell::Integer(number) => query.bind(number),
    })
}
