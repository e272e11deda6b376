//! Opening the store: the key must be the one that the data was written under, and nothing is
//! changed until that is known.

use std::{env, io, path::PathBuf, sync::Arc};

use secrecy::{ExposeSecret, SecretString};
use sqlx::{Connection, PgConnection};
use url::Url;

use crate::{
    Clock, Column, Error, Keyring, Store,
    database::{
        Database,
        channel::Channel,
        start::{lock_folder, migrate},
    },
    keys::{
        key_file::create_private,
        key_lock::{Locks, key_ids},
    },
    record::{leases::RunningCalls, recorder::Recorder},
};

const SQLITE_FILE: &str = "bawwab.db";

/// Where the data and its secret key are.
#[derive(Debug, Clone)]
pub struct Location {
    pub data: PathBuf,
    /// PostgreSQL, in place of SQLite in `data`.
    pub database_url: Option<SecretString>,
    /// In place of the file in `data`.
    pub secret_key: Option<SecretString>,
}

/// What the store is opened for, which decides whether it may be created or migrated.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Creates or migrates the data, which from then on is not a demo's.
    Work,
    /// Like `Work`, but only for a demo's data.
    Demo,
    /// Migrates the data that is there. A demo's stays a demo's.
    Maintain,
    /// Changes nothing.
    Inspect,
}

impl Purpose {
    fn creates(self) -> bool {
        matches!(self, Self::Work | Self::Demo)
    }
}

/// Why the store could not be opened.
#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("cannot use {}: {}", .0.display(), .1)]
    File(PathBuf, io::Error),
    #[error("`--database-url` must start with postgres://")]
    NotPostgres,
    #[error("cannot open the database: {0}")]
    Database(Error),
    #[error("cannot migrate the database: {0}")]
    Migration(sqlx::migrate::MigrateError),
    #[error("there is no Bawwab data here; check `--data` and `--database-url`")]
    NoData,
    #[error(
        "{} is missing, and this database was written under it; restore the file or set BAWWAB_SECRET_KEY",
        .0.display()
    )]
    KeyMissing(PathBuf),
    #[error("the secret_key must be 64 hexadecimal digits")]
    KeyMalformed,
    #[error("the secret_key is not the one that this database was written under, whose id is {0}")]
    WrongKey(String),
    #[error("this data is not a demo's, so `--demo` will not touch it; give it another `--data`")]
    NotADemo,
}

impl From<Error> for OpenError {
    fn from(error: Error) -> Self {
        Self::Database(error)
    }
}

struct Installation {
    locks: Locks,
    demo: bool,
}

impl Store {
    /// Connects to the data and verifies its key. It creates or migrates the data if `purpose`
    /// allows.
    pub async fn open(
        location: &Location,
        purpose: Purpose,
        clock: Clock,
    ) -> Result<Self, OpenError> {
        // Before connecting, which makes the database's file.
        if matches!(location.key(), Err(OpenError::KeyMalformed)) {
            return Err(OpenError::KeyMalformed);
        }
        let url = location.url(purpose)?;
        let _turn = match location.database_url {
            Some(_) => None,
            None => lock_folder(&location.data).await,
        };
        let database = Database::connect(&url).await.map_err(Error::from)?;
        // Before the first migration there is no table to read.
        match Installation::read(&database).await {
            Ok(Some(found)) => drop(found.admit(location, purpose)?),
            _ if !purpose.creates() => return Err(OpenError::NoData),
            _ => {}
        }
        if purpose != Purpose::Inspect {
            migrate(&database).await?;
        }
        if Installation::read(&database).await?.is_none() {
            let check = location.first_key()?.check;
            let sql = "INSERT INTO installation (id, key_check, demo) VALUES (1, $1, $2)
                ON CONFLICT DO NOTHING";
            database.write_one(sql, vec![check.cell(), (purpose == Purpose::Demo).cell()]).await?;
        }
        let installation = Installation::read(&database).await?.ok_or(OpenError::NoData)?;
        let keyring = Arc::new(installation.admit(location, purpose)?);
        if installation.demo && purpose == Purpose::Work {
            database.write_one("UPDATE installation SET demo = 0", vec![]).await?;
        }
        let running_calls = RunningCalls::default();
        let store = Self {
            recorder: Recorder::start(database.clone(), keyring.clone(), running_calls.clone()),
            database,
            channel: Channel::at(&url),
            listeners: Default::default(),
            running_calls,
            logging: Default::default(),
            observer: Default::default(),
            location: Arc::new(location.clone()),
            keyring,
            clock,
        };
        if purpose != Purpose::Inspect {
            store.load_record_secret().await?;
            store.seal_old_record().await?;
            store.start_missing_logs().await?;
            store.audit_restores().await?;
        }
        Ok(store)
    }
}

impl Installation {
    async fn read(database: &Database) -> Result<Option<Self>, Error> {
        let mut read = database.read();
        let demo = read.value::<bool>("SELECT demo AS value FROM installation", vec![]).await?;
        let Some(demo) = demo else { return Ok(None) };
        Ok(Some(Self { locks: Locks::read(&mut read).await?, demo }))
    }

    fn admit(&self, location: &Location, purpose: Purpose) -> Result<Keyring, OpenError> {
        if purpose == Purpose::Demo && !self.demo {
            return Err(OpenError::NotADemo);
        }
        let keys = self.locks.open(&location.key()?);
        keys.map(Keyring::new).ok_or_else(|| OpenError::WrongKey(key_ids(&self.locks.checks())))
    }
}

impl Location {
    /// Lists the files and folders that give the data or its key away.
    pub fn private_paths(&self) -> Vec<PathBuf> {
        // Either file may be a link to somewhere else.
        let mut paths = vec![self.data.clone(), self.key_file(), self.data.join(SQLITE_FILE)];
        paths.extend(env::home_dir().map(|home| home.join(".pgpass")));
        paths.extend(env::var_os("PGPASSFILE").map(PathBuf::from));
        paths
    }

    /// Whether the database is a PostgreSQL that any process here could enter as Bawwab: its
    /// address is among Bawwab's arguments, which all can read, or it asks for no password.
    #[expect(clippy::disallowed_methods, reason = "the address goes to its driver")]
    pub async fn is_open_to_other_processes(&self) -> bool {
        let Some(url) = &self.database_url else { return false };
        let url = bawwab_model::trim(url.expose_secret());
        let Ok(options) = crate::driver::postgres_options(url) else { return true };
        env::args_os().any(|argument| argument.to_string_lossy().contains(url))
            || PgConnection::connect_with(&options.password("")).await.is_ok()
    }

    #[expect(clippy::disallowed_methods, reason = "the database's password goes to its driver")]
    pub(crate) fn url(&self, purpose: Purpose) -> Result<String, OpenError> {
        if let Some(url) = &self.database_url {
            let url = bawwab_model::trim(url.expose_secret());
            let is_postgres = ["postgres://", "postgresql://"].iter().any(|it| url.starts_with(it));
            return if is_postgres { Ok(url.to_owned()) } else { Err(OpenError::NotPostgres) };
        }
        let file = self.data.join(SQLITE_FILE);
        if !file.exists() {
            if !purpose.creates() {
                return Err(OpenError::NoData);
            }
            create_private(&file, "").map_err(|error| OpenError::File(file.clone(), error))?;
        }
        let absolute = file.canonicalize().map_err(|error| OpenError::File(file, error))?;
        let url = Url::from_file_path(absolute).map_err(|()| OpenError::NoData)?;
        Ok(format!("sqlite://{}", url.path()))
    }
}
