//! `bawwab apply`: brings a running server in line with a file, through REST.
//!
//! The same pass runs twice. The first only reads: it finds the mistakes, and its changes are the
//! plan. The second makes them. Nothing that the file leaves out is touched.

mod agents;
mod client;
mod connectors;
mod file;
mod kinds;
mod pass;
mod projects;
mod restrictions;
mod review;
mod rules;
mod secrets;
mod simulate;

use std::{fs, path::PathBuf};

use anstream::println;
use anyhow::{Context, Result};
use bawwab_model::{Address, TenantId};
use chrono::{DateTime, Utc};
use clap::{Args, builder::FalseyValueParser};

use self::{
    file::{File, Text},
    pass::{Mode, Pass},
};

#[derive(Args)]
pub struct Apply {
    /// A TOML file of connectors, secrets, org nodes, agents, grants, policies and projects.
    file: PathBuf,

    /// Where the server is.
    #[arg(long, env = "BAWWAB_URL", default_value = "http://127.0.0.1:8080")]
    url: Address,

    /// An admin's API key. Other users can read a process's arguments, so prefer the variable.
    #[arg(long, env = "BAWWAB_API_KEY", hide_env_values = true, value_name = "KEY")]
    api_key: String,

    /// The key's tenant.
    #[arg(long, env = "BAWWAB_TENANT_ID", value_name = "ID")]
    tenant_id: TenantId,

    /// Show the plan and what it would have done to past calls, and change nothing.
    #[arg(long, env = "BAWWAB_DRY_RUN", value_parser = FalseyValueParser::new())]
    dry_run: bool,

    /// The time from which a dry run tries the plan on calls, if not 30 days ago.
    #[arg(long, env = "BAWWAB_SINCE", value_name = "TIME", value_parser = bawwab_model::parse_time)]
    since: Option<DateTime<Utc>>,

    /// Adopt the tools that a server has added or changed, and remove those that it has dropped.
    #[arg(long, env = "BAWWAB_ADOPT_DRIFT", value_parser = FalseyValueParser::new())]
    adopt_drift: bool,

    /// Let the file replace people's edits of tools, and their draft manifests and connectors.
    #[arg(long, env = "BAWWAB_OVERRIDE_EDITS", value_parser = FalseyValueParser::new())]
    override_edits: bool,
}

impl Apply {
    pub async fn run(self) -> Result<()> {
        let path = self.file.display().to_string();
        let bytes = fs::read(&self.file).with_context(|| format!("cannot read {path}"))?;
        let source = Text::decode(path, &bytes)?;
        let file = File::parse(&source)?;
        let client = client::connect(&self.url, &self.api_key, self.tenant_id)?;

        let plan = Pass::begin(&self, &client, &source, Mode::Plan).await?.run(&file).await?;
        plan.changes.iter().chain(&plan.notes).for_each(|line| println!("{line}"));
        if plan.changes.is_empty() {
            println!("Nothing to change.");
        } else if self.dry_run {
            let requests = plan.requests.into_inner().unwrap_or_default();
            simulate::show(&client, requests, self.since).await?;
            println!("Dry run: nothing was changed.");
        } else {
            let pass = Pass::begin(&self, &client, &source, Mode::Write).await?;
            let done = pass.run(&file).await.context("stopped partway, and can be run again")?;
            let news = done.notes.iter().filter(|note| !plan.notes.contains(note));
            news.for_each(|note| println!("{note}"));
            println!("Applied.");
        }
        Ok(())
    }
}
