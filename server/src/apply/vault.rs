//! Applies the entries whose values stay in the operator's vault.

use anyhow::Result;
use bawwab_model::VaultReference;
use serde_json::json;

use super::{
    entry::Entry,
    field::{fields_of, get, typed},
    kinds::Kind,
    pass::{Mode, Pass},
};

/// Nothing can be created without a value, so it has this one until its reference is set.
const STAND_IN: &str = "in-the-vault";

impl Pass<'_> {
    /// Refuses a path that the operator does not allow, before anything is written.
    pub async fn check_vault_paths(&self) -> Result<()> {
        let allowed = self.client.read_vault_access().await?.paths;
        let kinds = [Kind::Secrets, Kind::HttpCredentials, Kind::SignOn];
        for entry in kinds.into_iter().flat_map(|kind| self.file.entries(kind)) {
            let Some(VaultReference { path, .. }) = typed(&entry.fields, "vault") else { continue };
            let path = format!("{}/", path.trim_matches('/').replacen("/data/", "/", 1));
            if !allowed.iter().any(|it| path.starts_with(&format!("{it}/"))) {
                let why = format!("is not under a path that the operator allows: {allowed:?}");
                return Err(self.file.invalid(entry, "vault.path", why));
            }
        }
        Ok(())
    }

    /// Applies the entries of a kind that has a secret of its own, which may be in the vault.
    pub async fn ensure_with_secrets(&mut self, kind: Kind) -> Result<()> {
        for entry in self.file.entries(kind) {
            let (known, vault) = (self.find(entry)?, entry.get("vault"));
            let mut whole = entry.clone();
            if known.is_none() && !vault.is_null() {
                whole.fields.extend(fields_of(match (kind, entry.text("kind")) {
                    (Kind::SignOn, _) => json!({"client_secret": STAND_IN}),
                    (_, "basic") => {
                        json!({"credentials": {"username": STAND_IN, "password": STAND_IN}})
                    }
                    (_, "api_key") => json!({"credentials": {"api_key": STAND_IN}}),
                    _ => json!({"credentials": {"token": STAND_IN}}),
                }));
            }
            let index = self.ensure(&whole, known).await?;
            let row = self.tenant.at(index);
            if vault.is_null() || vault == get(&row.fields, "vault") {
                continue;
            }
            let fields = fields_of(json!({"name": get(&row.report, "secret"), "vault": vault}));
            let secret = Entry { kind: Kind::Secrets, fields, ..entry.clone() };
            if self.mode == Mode::Write {
                self.tenant.load_more(self.client, Kind::Secrets).await?;
            }
            let known = self.find(&secret)?;
            self.ensure(&secret, known).await?;
        }
        Ok(())
    }
}
