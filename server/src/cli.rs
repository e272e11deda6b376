//! The command line. Each flag is also an environment variable.

use std::{env, path::PathBuf};

use anyhow::Result;
use bawwab_store::{Clock, Location, Purpose, Store};
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use secrecy::SecretString;

use crate::{
    apply::Apply,
    backup::{Backup, Restore},
    log::Log,
    operate::{Init, Recover, verify_audit_log},
    rotate::rotate_keys,
    serve::Serve,
};

/// One door between AI agents and an organisation's systems.
#[derive(Parser)]
#[command(version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,

    #[command(flatten)]
    pub log: Log,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the console, REST, MCP, git and triggers on one port.
    Serve(Box<Serve>),
    /// Make a tenant, its admin and an API key.
    Init(Init),
    /// Bring a running server in line with a file.
    Apply(Box<Apply>),
    /// Work with the audit log.
    #[command(subcommand)]
    Audit(Audit),
    /// Work with the secret key.
    #[command(subcommand)]
    Keys(Keys),
    /// Copy all the data, as it is at one moment, to a new file. The secret key is not in it.
    Backup(Backup),
    /// Load a backup into an empty folder or database.
    Restore(Restore),
    /// Print a link that lets a locked-out user in.
    Recover(Recover),
}

#[derive(Subcommand)]
enum Keys {
    /// Replace the secret key with a new one, or with BAWWAB_NEW_SECRET_KEY. If it is interrupted,
    /// run it again.
    Rotate(Data),
}

#[derive(Subcommand)]
enum Audit {
    /// Find an edit or a gap in any tenant's log.
    Verify(Data),
}

impl Cli {
    /// Exits with the usage if the arguments or the environment are wrong.
    pub fn read() -> Self {
        let matches = without_empty_variables(Self::command()).get_matches();
        Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }

    pub async fn run(self) -> Result<()> {
        match self.command {
            Command::Serve(serve) => serve.run().await,
            Command::Init(init) => init.run().await,
            Command::Apply(apply) => apply.run().await,
            Command::Audit(Audit::Verify(data)) => verify_audit_log(data).await,
            Command::Keys(Keys::Rotate(data)) => rotate_keys(data).await,
            Command::Backup(backup) => backup.make().await,
            Command::Restore(restore) => restore.run().await,
            Command::Recover(recover) => recover.run().await,
        }
    }
}

/// Compose files and shells pass a variable that has no value as an empty one.
fn without_empty_variables(command: clap::Command) -> clap::Command {
    command.mut_subcommands(without_empty_variables).mut_args(|arg| {
        let is_empty = arg.get_env().and_then(env::var_os).is_some_and(|value| value.is_empty());
        if is_empty { arg.env(None::<&'static str>) } else { arg }
    })
}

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

/// A key has no flag, since other users can read a process's arguments.
pub fn secret_variable(name: &str) -> Option<SecretString> {
    given(env::var(name).ok())
}

fn given(text: Option<String>) -> Option<SecretString> {
    text.filter(|it| !it.is_empty()).map(SecretString::from)
}
