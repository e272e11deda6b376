//! `bawwab apply` brings a running server in line with a file, through REST. `bawwab export` writes
//! such a file.
//!
//! The same pass runs twice. The first only reads: it finds the mistakes, and its changes are the
//! plan. The second makes them. What `apply` did before, it learns from the audit log.

mod agents;
mod connectors;
mod ensure;
mod entry;
mod export;
mod field;
mod file;
mod hidden;
mod history;
mod kinds;
mod pass;
mod projects;
mod removal;
mod review;
mod rules;
mod simulate;
mod source;
mod tenant;
mod variables;
mod vault;
mod warnings;
mod writer;

use std::{path::PathBuf, process::ExitCode};

use anstream::println;
use anyhow::{Context, Result};
use chrono::{DateTime, Utc};
use clap::{Args, builder::FalseyValueParser};

pub use self::export::Export;
use self::{
    file::File,
    pass::{Mode, Options, Pass},
};
use crate::remote::Remote;

/// The exit status of `--check` when the server differs from the file.
const HAS_CHANGES: u8 = 2;

#[derive(Args)]
pub struct Apply {
    /// A TOML file of a tenant's configuration, such as `export` writes.
    file: PathBuf,

    #[command(flatten)]
    remote: Remote,

    /// Show the plan and what it would have done to past calls, and change nothing.
    #[arg(long, env = "BAWWAB_DRY_RUN", value_parser = FalseyValueParser::new())]
    dry_run: bool,

    /// Show the plan, change nothing, and exit with 2 if the plan has changes.
    #[arg(long, env = "BAWWAB_CHECK", value_parser = FalseyValueParser::new())]
    check: bool,

    /// The time from which a dry run tries the plan on calls, if not 30 days ago.
    #[arg(long, env = "BAWWAB_SINCE", value_name = "TIME", value_parser = bawwab_model::parse_time)]
    since: Option<DateTime<Utc>>,

    #[command(flatten)]
    options: Options,
}

impl Apply {
    pub async fn run(self) -> Result<ExitCode> {
        let file = File::read(&self.file)?;
        let (client, session) = self.remote.connect().await?;
        let pass = async |mode: Mode| {
            let caller = (&client, session.user.id, self.remote.key());
            Pass::begin(&self.options, &file, caller, mode).await?.run().await
        };

        let plan = pass(Mode::Plan).await?;
        plan.changes.iter().chain(&plan.notes).for_each(|line| println!("{line}"));
        if plan.changes.is_empty() {
            println!("Nothing to change.");
        } else if self.dry_run || self.check {
            if self.dry_run {
                simulate::show(&client, plan.requests, self.since).await?;
            }
            println!("Dry run: nothing was changed.");
            return Ok(if self.check { HAS_CHANGES.into() } else { ExitCode::SUCCESS });
        } else {
            let done = pass(Mode::Write).await;
            let done = done.context("stopped partway, and can be run again")?;
            let news = done.notes.iter().filter(|note| !plan.notes.contains(note));
            news.for_each(|note| println!("{note}"));
            println!("Applied.");
        }
        Ok(ExitCode::SUCCESS)
    }
}
