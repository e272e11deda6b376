//! `bawwab backup` and `bawwab restore`.

use std::path::PathBuf;

use anstream::println;
use anyhow::{Context, Result};
use bawwab_model::Address;
use bawwab_store::{BackedUp, Purpose, RestoreMode, Restored};
use clap::Args;

use crate::data::Data;

#[derive(Args)]
pub struct Backup {
    /// The backup's file.
    file: PathBuf,

    #[command(flatten)]
    data: Data,
}

impl Backup {
    pub async fn make(self) -> Result<()> {
        let store = self.data.open(Purpose::Inspect).await?;
        let backed_up = store.back_up(&self.file).await;
        store.close().await;
        let file = self.file.display();
        let BackedUp { rows, key_id } = backed_up.with_context(|| format!("cannot make {file}"))?;
        println!("Backed up {rows} rows to {file}.");
        println!("Keep secret_key (id {key_id}) too, somewhere else.");
        println!("It is not in the backup, which is of no use without it.");
        Ok(())
    }
}

#[derive(Args)]
pub struct Restore {
    #[command(flatten)]
    backup: Backup,
    /// Skip the review. Only for moving data that has not changed since the backup.
    #[arg(long)]
    resume: bool,
    /// Starts the link to the review.
    #[arg(long, env = "BAWWAB_PUBLIC_URL", default_value = "http://127.0.0.1:8080")]
    public_url: Address,
}

impl Restore {
    pub async fn run(self) -> Result<()> {
        let Self { backup, resume, public_url } = self;
        let (location, file) = (backup.data.location(), backup.file.display());
        let mode = if resume { RestoreMode::Resume } else { RestoreMode::Review };
        let restored = location.restore(&backup.file, mode).await;
        let Restored { reviews, rows, made_at, missing_key } =
            restored.with_context(|| format!("cannot restore {file}"))?;
        println!("Restored {rows} rows, as they were at {}.", made_at.format("%F %T UTC"));
        if let Some(id) = missing_key {
            let place = location.key_file();
            println!("Before you start Bawwab, put the key with id {id} in {}.", place.display());
        }
        if !reviews.is_empty() {
            println!(
                "No call runs and nobody signs in until each tenant is reviewed. Start Bawwab, then open:"
            );
        }
        for (tenant, token) in reviews {
            println!("{tenant}: {}", public_url.link(&format!("/restore/{token}")));
        }
        Ok(())
    }
}
