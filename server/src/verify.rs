//! `bawwab audit verify` and `bawwab receipt verify`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anstream::println;
use anyhow::{Context, Result, ensure};
use bawwab_model::{CallReceipt, Name, TenantId, trim};
use bawwab_store::{
    CallsVerified, Proven, Purpose, Store, Unproven, check_receipt, tenant_of_checkpoint,
};
use clap::Args;
use serde_json::Value;

use crate::data::Data;

const MOST_LISTED: usize = 100;

#[derive(Args)]
pub struct VerifyRecord {
    /// A checkpoint that was kept elsewhere. The data must still have all that it covers. Repeat
    /// it for several.
    #[arg(long, env = "BAWWAB_CHECKPOINT", value_name = "FILE")]
    checkpoint: Vec<PathBuf>,

    #[command(flatten)]
    data: Data,
}

#[derive(Args)]
pub struct VerifyReceipt {
    /// The receipt, as `GET /v1/calls/{id}/receipt` gave it.
    file: PathBuf,

    /// The log's public key, or a file with one on each line. Without it, the keys are read from
    /// the data.
    #[arg(long, env = "BAWWAB_LOG_KEY", value_name = "KEY|FILE")]
    key: Option<String>,

    #[command(flatten)]
    data: Data,
}

impl VerifyRecord {
    pub async fn run(self) -> Result<()> {
        let mut kept = Vec::new();
        for file in &self.checkpoint {
            let note = checkpoint_in(read(file)?);
            let tenant = tenant_of_checkpoint(&note).with_context(|| {
                format!("{} is not a checkpoint, as `GET /v1/call-log` gives one", file.display())
            })?;
            kept.push((file, tenant, note));
        }
        let store = self.data.open(Purpose::Inspect).await?;
        let mut is_intact = true;
        for (tenant, name) in store.tenant_names().await? {
            let own = kept.extract_if(.., |(_, of, _)| *of == tenant);
            let own: Vec<String> = own.map(|(.., note)| note).collect();
            is_intact &= verify_tenant(&store, tenant, &name, &own).await?;
        }
        store.close().await;
        for (file, ..) in &kept {
            println!("{}: it is not a checkpoint of any tenant here", file.display());
        }
        ensure!(is_intact && kept.is_empty(), "the record is not as it was written");
        Ok(())
    }
}

/// Prints what it finds, and returns whether all is well.
async fn verify_tenant(
    store: &Store,
    tenant: TenantId,
    name: &Name,
    kept: &[String],
) -> Result<bool> {
    let audit_log = store.verify_audit_log(tenant).await?;
    let calls = store.verify_calls(tenant, kept).await?;
    let is_tampered = calls.as_ref().map_or(!kept.is_empty(), |it| !it.tampering.is_empty());
    match &audit_log {
        Ok(entries) if is_tampered => println!("{name}: {entries} audit entries, none altered"),
        Ok(entries) => println!("{name}: {entries} entries, intact"),
        Err(flaw) => println!("{name}: {flaw}"),
    }
    let Some(CallsVerified { intact, purged, unlogged, tampering }) = calls else {
        println!("{name}: its calls have no log until this release has served the data");
        return Ok(audit_log.is_ok() && !is_tampered);
    };
    println!(
        "{name}: {intact} calls match their log, {purged} were purged, {unlogged} have yet to join it"
    );
    tampering.iter().take(MOST_LISTED).for_each(|found| println!("{name}: {found}"));
    match tampering.len() {
        0 if !kept.is_empty() => println!("{name}: it has all that the kept checkpoints cover"),
        ..=MOST_LISTED => {}
        all => println!("{name}: and {} more like these", all - MOST_LISTED),
    }
    Ok(audit_log.is_ok() && !is_tampered)
}

impl VerifyReceipt {
    pub async fn run(self) -> Result<()> {
        let file = self.file.display();
        let receipt: CallReceipt = serde_json::from_str(trim(&read(&self.file)?))
            .with_context(|| format!("{file} is not a receipt"))?;
        let keys = match &self.key {
            Some(key) if Path::new(key).is_file() => {
                read(Path::new(key))?.lines().map(str::to_owned).collect()
            }
            Some(key) => vec![key.clone()],
            None => {
                stored_keys(self.data).await.context("give the log's public key with `--key`")?
            }
        };
        let keys: Vec<String> = keys.into_iter().filter(|key| !trim(key).is_empty()).collect();
        let checked = check_receipt(&receipt, &keys);
        ensure!(
            !keys.is_empty() && !matches!(checked, Err(Unproven::MalformedKey)),
            "`--key` must be a log's public key, or a file that has one on each line"
        );
        let Proven { statement, origin } =
            checked.with_context(|| format!("{file} is not valid"))?;

        println!("Valid: entry {} of {origin}", receipt.index);
        let values = [
            ("arguments", receipt.arguments),
            ("result", receipt.result),
            ("detail", receipt.detail),
        ];
        for (name, stated) in statement.as_object().into_iter().flatten() {
            match values.iter().find(|(own, _)| own == name) {
                _ if stated.is_null() || name == "nonce" => {}
                Some((_, Some(value))) => println!("{name}: {}", value.json),
                Some((_, None)) => println!("{name}: not disclosed"),
                None => println!("{name}: {stated}"),
            }
        }
        Ok(())
    }
}

async fn stored_keys(data: Data) -> Result<Vec<String>> {
    let store = data.open(Purpose::Inspect).await?;
    let keys = store.all_log_keys().await;
    store.close().await;
    Ok(keys?)
}

/// People keep the checkpoint itself, the whole answer that has it, or a receipt.
fn checkpoint_in(text: String) -> String {
    let answer: Value = serde_json::from_str(trim(&text)).unwrap_or_default();
    answer.get("checkpoint").and_then(Value::as_str).map_or(text, str::to_owned)
}

/// Reads UTF-8, or whatever a byte-order mark names.
fn read(file: &Path) -> Result<String> {
    let bytes = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").replace('\r', "\n"))
}
