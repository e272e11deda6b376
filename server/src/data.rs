//! The flags and variables that say where the data is.

use std::{env, path::PathBuf};

use anyhow::Result;
use bawwab_store::{Clock, Location, Purpose, Store};
use clap::Args;
use secrecy::SecretString;

#[derive(Args)]
pub struct Data {
    /// The folder of the SQLite database and the file `secret_key`, which BAWWAB_SECRET_KEY replaces.
    #[arg(long, env = "BAWWAB_DATA", default_value = "./data", value_name = "FOLDER")]
    data: PathBuf,

    /// PostgreSQL, in place of SQLite. The key stays in `--data`.
    #[arg(long, env = "BAWWAB_DATABASE_URL", hide_env_values = true, value_name = "URL")]
    database_url: Option<String>,
}

impl Data {
    pub fn location(&self) -> Location {
        Location {
            data: self.data.clone(),
            database_url: given(self.database_url.clone()),
            secret_key: secret_variable("BAWWAB_SECRET_KEY"),
        }
    }

    pub async fn open(self, purpose: Purpose) -> Result<Store> {
        Ok(Store::open(&self.location(), purpose, Clock::default()).await?)
    }
}

/// Reads a key from the environment. A key has no flag, since other users can read a process's
/// arguments.
pub fn secret_variable(name: &str) -> Option<SecretString> {
    given(env::var(name).ok())
}

fn given(text: Option<String>) -> Option<SecretString> {
    text.filter(|it| !it.is_empty()).map(SecretString::from)
}
