//! The command line. Each flag is also an environment variable.

use std::{env, process::ExitCode};

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::{
    apply::{Apply, Export},
    backup::{Backup, Restore},
    data::Data,
    import::Import,
    log::Log,
    operate::{Init, Recover},
    rotate::rotate_keys,
    serve::Serve,
    verify::{VerifyReceipt, VerifyRecord},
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
    /// Print a running server's configuration as a file for `apply`, with no secret in it.
    Export(Box<Export>),
    /// Make drafts of the servers in an MCP client's `mcp.json`.
    Import(Box<Import>),
    /// Work with the audit log and the log of calls.
    #[command(subcommand)]
    Audit(Audit),
    /// Work with calls' receipts.
    #[command(subcommand)]
    Receipt(Receipt),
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
    /// Find any audit entry or call that was edited, added or removed.
    Verify(VerifyRecord),
}

#[derive(Subcommand)]
enum Receipt {
    /// Check a receipt against the log's public key, without the network.
    Verify(VerifyReceipt),
}

impl Cli {
    /// Parses the command line. It exits with the usage if the arguments or the environment are
    /// wrong.
    pub fn read() -> Self {
        let matches = without_empty_variables(Self::command()).get_matches();
        Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }

    /// Runs the command that was given.
    pub async fn run(self) -> Result<ExitCode> {
        let done = match self.command {
            Command::Serve(serve) => serve.run().await,
            Command::Init(init) => init.run().await,
            Command::Apply(apply) => return apply.run().await,
            Command::Export(export) => export.run().await,
            Command::Import(import) => import.run().await,
            Command::Audit(Audit::Verify(verify)) => verify.run().await,
            Command::Receipt(Receipt::Verify(verify)) => verify.run().await,
            Command::Keys(Keys::Rotate(data)) => rotate_keys(data).await,
            Command::Backup(backup) => backup.make().await,
            Command::Restore(restore) => restore.run().await,
            Command::Recover(recover) => recover.run().await,
        };
        done.and(Ok(ExitCode::SUCCESS))
    }
}

/// Ignores empty variables, which is how Compose files and shells pass one that has no value.
fn without_empty_variables(command: clap::Command) -> clap::Command {
    command.mut_subcommands(without_empty_variables).mut_args(|arg| {
        let is_empty = arg.get_env().and_then(env::var_os).is_some_and(|value| value.is_empty());
        if is_empty { arg.env(None::<&'static str>) } else { arg }
    })
}
