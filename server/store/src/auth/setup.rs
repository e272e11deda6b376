//! The set-up link, with which the first admin is made.

use bawwab_model::SecretValue;
use chrono::TimeDelta;
use serde_json::json;

use crate::{Column, Durability, Result, Store, TokenHash};

/// Instances that start within this time of each other print the same set-up link.
const TOGETHER: TimeDelta = TimeDelta::minutes(1);

impl Store {
    /// Returns a token that makes the first tenant, if there is none yet. It replaces an earlier
    /// start's.
    pub async fn offer_setup(&self) -> Result<Option<String>> {
        let mut write = self.database.write(Durability::Synced).await?;
        let sql = "UPDATE installation
            SET setup_offered_at = CASE WHEN setup_offered_at > $1 THEN setup_offered_at ELSE $2 END
            RETURNING setup_offered_at AS value";
        let now = self.clock.now();
        let at: Option<i64> = write.value(sql, vec![(now - TOGETHER).cell(), now.cell()]).await?;
        // Every instance derives the same one and nobody else can.
        let token = self.keyring.hash("set-up link", &json!(at));
        let sql =
            "UPDATE installation SET setup_hash = $1 WHERE NOT EXISTS (SELECT 1 FROM tenants)";
        let offered = write.run(sql, vec![TokenHash::of(&token).cell()]).await?;
        write.commit().await?;
        Ok((offered == 1).then_some(token))
    }

    /// Whether this is the current set-up token, and is still unused.
    pub async fn is_setup_token(&self, token: &SecretValue) -> Result<bool> {
        let sql = "SELECT id FROM installation WHERE setup_hash = $1";
        let cells = vec![TokenHash::of_secret(token).cell()];
        Ok(!self.database.read().fetch(sql, cells).await?.is_empty())
    }
}
