//! The operator's flags for Vault or OpenBao.

use std::{env, fs, path::PathBuf};

use anyhow::{Context, Result, bail};
use bawwab_connectors::{Egress, Vault, VaultOptions, VaultToken};
use bawwab_model::{Address, Name, SecretValue, VaultCacheSeconds};
use bawwab_policy::vault::VaultPath;
use clap::Args;

/// Not a flag, since other users can read a process's arguments.
const TOKEN: &str = "BAWWAB_VAULT_TOKEN";

#[derive(Args)]
pub struct VaultFlags {
    /// A Vault or OpenBao in which secrets may stay.
    #[arg(long, env = "BAWWAB_VAULT_URL", requires = "vault_allow", value_name = "URL")]
    vault_url: Option<Address>,

    /// A path that a tenant may read under, or one with `{tenant}` for each tenant's id. Repeat it,
    /// or use commas.
    #[arg(
        long,
        env = "BAWWAB_VAULT_ALLOW",
        requires = "vault_url",
        value_delimiter = ',',
        value_name = "TENANT_ID=PATH"
    )]
    vault_allow: Vec<VaultPath>,

    /// A file with the token for the vault, if that is not in BAWWAB_VAULT_TOKEN. It may be replaced.
    #[arg(long, env = "BAWWAB_VAULT_TOKEN_FILE", requires = "vault_url", value_name = "FILE")]
    pub vault_token_file: Option<PathBuf>,

    /// The vault's namespace, if it has several.
    #[arg(long, env = "BAWWAB_VAULT_NAMESPACE", requires = "vault_url", value_name = "NAME")]
    vault_namespace: Option<Name>,

    /// How long a value from the vault is used before it is read again.
    #[arg(long, env = "BAWWAB_VAULT_CACHE_SECONDS", default_value_t, value_name = "SECONDS")]
    vault_cache_seconds: VaultCacheSeconds,
}

impl VaultFlags {
    /// Sets up the vault's client. It dials nothing, so Bawwab starts while the vault is down.
    pub fn client(&self, egress: &Egress) -> Result<Vault> {
        let Some(url) = self.vault_url.clone() else { return Ok(Vault::default()) };
        let token = match (&self.vault_token_file, env::var(TOKEN).ok().filter(|it| !it.is_empty()))
        {
            (Some(file), None) => {
                let unread = || format!("cannot read `--vault-token-file` {}", file.display());
                fs::read(file).with_context(unread)?;
                VaultToken::InFile(file.clone())
            }
            (None, Some(token)) => VaultToken::Given(SecretValue::try_from(token).context(TOKEN)?),
            _ => bail!("`--vault-url` needs either {TOKEN} or `--vault-token-file`"),
        };
        let (namespace, paths) = (self.vault_namespace.clone(), self.vault_allow.clone());
        let cache_seconds = self.vault_cache_seconds;
        Ok(Vault::new(VaultOptions { url, token, namespace, paths, cache_seconds }, egress)?)
    }
}
