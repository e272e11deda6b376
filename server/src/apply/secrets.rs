//! Applies the file's secrets, whose values come from the environment.

use std::env;

use anyhow::Result;
use bawwab_client::body;
use bawwab_model::{AuditEntry, Secret, SecretValue, SetSecret, Slug, trim};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::json;
use sha2::Sha256;
use toml::Spanned;

use super::{
    file::{SecretEntry, at},
    pass::{Pass, SIGNATURE},
};

impl Pass<'_> {
    /// Sets the secrets that are new or have changed. No value can be read back, so each is set
    /// with a fingerprint of it as the comment. One is also set again for a connector that has
    /// `moved`, since only that sends it to a new origin.
    pub async fn secrets(
        &mut self,
        entries: &[Spanned<SecretEntry>],
        moved: &[&Slug],
    ) -> Result<()> {
        let known: Vec<Secret> = self.client.list_secrets().all().await?;
        let history: Vec<AuditEntry> =
            self.client.list_audit_log().param("action", "secret.set").all().await?;
        for entry in entries {
            let SecretEntry { name, env } = entry.get_ref();
            let value = self.variable(env)?;
            let fingerprint = self.fingerprint(&format!("{name} {}", trim(&value)))?;
            let comment = format!("{SIGNATURE} ({fingerprint})");

            let set_name = |row: &AuditEntry| row.after.as_ref()?.get("name").cloned();
            let last = history.iter().find(|row| set_name(row) == Some(json!(name)));
            let is_same = last.and_then(|row| row.comment.as_deref()) == Some(comment.as_str());
            let set = known.iter().find(|secret| secret.name == *name && secret.is_set);
            let stays = |secret: &Secret| !secret.used_by.iter().any(|it| moved.contains(&it));
            if is_same && set.is_some_and(stays) {
                continue;
            }
            self.plan(format!("{} secret {name}", if set.is_some() { '~' } else { '+' }));
            let body = body!(SetSecret { value, comment });
            self.write(at(entry), |client| Ok(client.set_secret(name, body))).await?;
        }
        Ok(())
    }

    /// Returns a digest that tells one value from another, and tells nothing to whoever lacks the
    /// API key.
    fn fingerprint(&self, value: &str) -> Result<String> {
        let mac = Hmac::<Sha256>::new_from_slice(trim(&self.flags.api_key).as_bytes())?;
        Ok(format!("{:.16}", hex::encode(mac.chain_update(value).finalize().into_bytes())))
    }

    fn variable(&self, named: &Spanned<String>) -> Result<String> {
        let name = trim(named.get_ref());
        // Someone may have put the value itself there.
        let is_printable = name.chars().all(|c| matches!(c, 'A'..='Z' | '0'..='9' | '_'));
        let shown = if is_printable { name } else { "that `env` names" };
        let wrong = |how: String| {
            self.mistake(at(named), format!("the environment variable {shown} {how}"))
        };
        let value = env::var(name).ok().filter(|value| !trim(value).is_empty());
        let value = value.ok_or_else(|| wrong("is not set".to_owned()))?;
        SecretValue::try_from(value.clone()).map_err(|flaw| wrong(flaw.to_string()))?;
        Ok(value)
    }
}
