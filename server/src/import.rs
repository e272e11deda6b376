//! `bawwab import`: makes drafts of the servers in an MCP client's own configuration.

use std::{fs, io::Write, path::PathBuf};

use anstream::println;
use anyhow::{Result, anyhow, bail, ensure};
use bawwab_client::{Error, body};
use bawwab_model::{ImportOutcome, ImportedServer, NewImport};
use bawwab_policy::mcp_json;
use clap::Args;

use crate::{remote::Remote, text};

#[derive(Args)]
pub struct Import {
    /// The `mcp.json` of Claude, Cursor or VS Code.
    file: PathBuf,

    #[command(flatten)]
    remote: Remote,

    /// The new file to write the local servers to, for the operator's `--stdio-servers`.
    #[arg(long, env = "BAWWAB_OUTPUT", default_value = "stdio-servers.json", value_name = "FILE")]
    output: PathBuf,
}

impl Import {
    pub async fn run(self) -> Result<()> {
        let file = mcp_json::essentials(&text::read(&self.file)?);
        let file = file.map_err(|why| anyhow!("{} {why}", self.file.display()))?;
        let (client, _) = self.remote.connect().await?;
        let import = client.import_mcp_servers(body!(NewImport { file })).await;
        if let Err(Error::Refused(problem)) = &import
            && let Some(wrong) = problem.errors.first()
        {
            bail!("{} {}", self.file.display(), wrong.detail);
        }
        let import = import?;
        for server in &import.servers {
            let name = server.name.escape_debug();
            println!("{}", line(server));
            server
                .notes
                .iter()
                .for_each(|note| println!("! {name}: {}", note.replace(char::is_control, " ")));
        }
        import.stdio_servers.map_or(Ok(()), |declared| self.write_local(&declared))
    }

    fn write_local(&self, declared: &str) -> Result<()> {
        let output = self.output.display();
        if fs::read(&self.output).ok().as_deref() != Some(declared.as_bytes()) {
            ensure!(
                !self.output.exists(),
                "{output} exists. Run this again with another `--output`"
            );
            text::append_privately(&self.output)?.write_all(declared.as_bytes())?;
        }
        println!(
            "The local servers are in {output}. Once the operator has read it and started Bawwab with `--stdio-servers {output}`, run this again."
        );
        Ok(())
    }
}

fn line(server: &ImportedServer) -> String {
    let (name, slug) = (server.name.escape_debug(), server.slug.as_deref().unwrap_or_default());
    let token = match &server.secret {
        Some(secret) if server.needs_token => {
            format!(", which needs a token in the secret {secret}")
        }
        Some(secret) => format!(", with its token in the secret {secret}"),
        None => String::new(),
    };
    match server.outcome {
        ImportOutcome::Drafted => format!("+ {name}: the draft {slug}{token}"),
        ImportOutcome::Exists => format!("= {name}: the connector {slug} exists already"),
        ImportOutcome::ForOperator => format!("+ {name}: a local server{token}"),
        ImportOutcome::Skipped => format!("! {name}: skipped"),
    }
}
