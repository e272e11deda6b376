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
        let matches = without_empty_variables(Self::command()).try_get_matches();
        // Not clap's 2, by which `apply --check` says that there are changes.
        let matches = matches.unwrap_or_else(|error| {
            let has_failed = error.print().is_err() || error.use_stderr();
            std::process::exit(has_failed.into())
        });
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

#[cfg(test)]
mod tests {
    use super::*;

    fn sections(command: &clap::Command, name: &str) -> String {
        if command.has_subcommands() {
            let all = command.get_subcommands();
            return all.map(|it| sections(it, &format!("{name} {}", it.get_name()))).collect();
        }
        let about = command.get_about().unwrap();
        format!("\n## {name}\n\n{about}.\n\n{}", table(command))
    }

    fn table(command: &clap::Command) -> String {
        let rows = command.get_arguments().map(|argument| {
            let code = |text: &std::ffi::OsStr| format!("`{}`", text.display());
            let value = argument.get_value_names().into_iter().flatten().map(|it| it.as_str());
            let value = value.filter(|_| argument.get_action().takes_values());
            let flag = argument.get_long().map(|long| format!("--{long}"));
            let written = Vec::from_iter(flag.as_deref().into_iter().chain(value)).join(" ");
            let variable = argument.get_env().map(code).unwrap_or_default();
            let default =
                String::from_iter(argument.get_default_values().iter().map(|it| code(it)));
            let help = argument.get_help().unwrap().to_string();
            let (written, help) = (written.replace('|', "\\|"), help.trim_end_matches('.'));
            format!("| `{written}` | {variable} | {default} | {help}. |\n")
        });
        format!(
            "| Argument | Variable | Default | Meaning |\n|---|---|---|---|\n{}",
            String::from_iter(rows)
        )
    }

    #[test]
    fn the_manual_lists_every_command_and_flag() {
        let cli = Cli::command();
        let page = format!(
            "# Commands\n\nThis page is generated from the program by `make docs`. A flag wins over its \
             variable. Every command\ntakes these:\n\n{}{}",
            table(&cli),
            sections(&cli, "bawwab"),
        );
        crate::text::assert_generated("commands.md", &page);
    }
}
