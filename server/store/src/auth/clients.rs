//! The clients that have registered themselves. Anyone can add one, so there are only so many that
//! nobody has used, and those soon lapse.

use bawwab_model::{ClientId, Name};
use chrono::TimeDelta;

use crate::{Change, Column, Durability, Result, Store, TokenHash, keys::random::random};

const MOST_UNUSED: i64 = 10_000;
const UNUSED_LIFE: TimeDelta = TimeDelta::days(1);
/// Clients keep their id long after their tokens have ended, and few know to register again.
const USED_LIFE: TimeDelta = TimeDelta::days(365);

/// A client that has registered itself.
pub struct DynamicClient {
    pub name: Name,
    pub redirect_uris: Vec<String>,
    pub secret_hash: Option<TokenHash>,
}

impl Store {
    /// Stores a client, and returns its id, and its secret if it is to have one. At the limit it
    /// takes the place of the oldest unused one, so that a flood does not close registration.
    pub async fn register_client(
        &self,
        name: &Name,
        redirect_uris: &Vec<String>,
        has_secret: bool,
    ) -> Result<(ClientId, Option<String>)> {
        let id = ClientId::generate();
        let secret = has_secret.then(random::<24>).transpose()?.map(hex::encode);
        let (hash, expires_at) = (secret.as_deref().map(TokenHash::of), self.now() + UNUSED_LIFE);
        let mut write = self.database.write(Durability::Committed).await?;
        let sql = "INSERT INTO dynamic_clients VALUES ($1, $2, $3, $4, 0, $5)";
        let cells =
            vec![id.cell(), name.cell(), redirect_uris.cell(), hash.cell(), expires_at.cell()];
        write.run(sql, cells).await?;
        let sql = "DELETE FROM dynamic_clients WHERE was_used = 0 AND id <=
            (SELECT id FROM dynamic_clients WHERE was_used = 0 ORDER BY id DESC LIMIT 1 OFFSET $1)";
        write.run(sql, vec![MOST_UNUSED.cell()]).await?;
        write.commit().await.map(|()| (id, secret))
    }

    /// Finds a client that has registered itself, unless it has lapsed.
    pub async fn dynamic_client(&self, id: ClientId) -> Result<Option<DynamicClient>> {
        let sql = "SELECT name, redirect_uris, secret_hash FROM dynamic_clients
            WHERE id = $1 AND expires_at > $2";
        let rows = self.database.read().fetch(sql, vec![id.cell(), self.now().cell()]).await?;
        let Some(row) = rows.first() else { return Ok(None) };
        Ok(Some(DynamicClient {
            name: Column::read(row, "name")?,
            redirect_uris: Column::read(row, "redirect_uris")?,
            secret_hash: Column::read(row, "secret_hash")?,
        }))
    }
}

impl Change {
    /// Keeps a client that registered itself for another year, since someone is using it.
    pub async fn keep_client(&mut self, id: &str) -> Result<()> {
        let sql = "UPDATE dynamic_clients SET was_used = 1, expires_at = $2 WHERE id = $1";
        let cells = vec![id.to_owned().cell(), (self.now + USED_LIFE).cell()];
        self.access.run(sql, cells).await.map(drop)
    }
}
