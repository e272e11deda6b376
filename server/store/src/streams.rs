//! A stream's secrets, and its cursor.

use bawwab_model::{Password, SecretValue, Stream, StreamId, TenantId};
use chrono::{DateTime, Utc};

use crate::{
    Change, Column, Credential, Durability, Reader, Result, Sealed, State, Store,
    mapping::table::table,
};

table! {
    Stream, "streams", "stream",
    id: StreamId, name, origin, format, auth_header, include_payloads, enabled, created_at, version
}

struct StreamSecrets {
    id: StreamId,
    url: Sealed,
    signing_key: Sealed,
    auth_value: Option<Sealed>,
}

table! { StreamSecrets, "stream_secrets", "stream", id: StreamId, url, signing_key, auth_value }
impl State for StreamSecrets {}

/// What a stream's batches are sent with.
pub struct StreamCredentials {
    pub url: Credential,
    pub signing_key: Credential,
    pub auth_value: Option<Credential>,
}

/// How far a stream's receiver has confirmed, and how the last batch went.
#[derive(Debug, Clone, PartialEq)]
pub struct StreamCursor {
    pub id: StreamId,
    /// The position in the log of calls to go on from.
    pub next_position: i64,
    /// The last audit entry that it has.
    pub audit_sequence: i64,
    /// How many tries in a row have failed.
    pub failures: u32,
    pub last_error: Option<String>,
    pub last_sent_at: Option<DateTime<Utc>>,
    /// Until then no instance sends, since one is at it or the last try failed.
    pub due_at: DateTime<Utc>,
}

table! {
    StreamCursor, "stream_cursors", "stream",
    id: StreamId, next_position, audit_sequence, failures, last_error, last_sent_at, due_at
}
impl State for StreamCursor {}

impl Change {
    /// Seals a new stream's URL and a new signing secret, and returns that secret.
    pub async fn create_stream_secrets(
        &mut self,
        id: StreamId,
        url: &SecretValue,
    ) -> Result<String> {
        let url = self.keyring.seal(self.tenant, id, &url.0)?;
        let (signing_key, secret) = self.new_signing_key(id)?;
        self.put(&StreamSecrets { id, url, signing_key, auth_value: None }).await.and(Ok(secret))
    }

    /// Replaces those of a stream's URL and credential that are given.
    pub async fn set_stream_secrets(
        &mut self,
        id: StreamId,
        url: Option<&SecretValue>,
        auth_value: Option<Option<&Password>>,
    ) -> Result<()> {
        let mut secrets: StreamSecrets = self.get(&id).await?;
        if let Some(url) = url {
            secrets.url = self.keyring.seal(self.tenant, id, &url.0)?;
        }
        if let Some(value) = auth_value {
            secrets.auth_value =
                value.map(|it| self.keyring.seal(self.tenant, id, &it.0)).transpose()?;
        }
        self.put(&secrets).await
    }

    /// Has a stream that is waiting after a failure try again at once.
    pub async fn retry_stream(&mut self, id: StreamId) -> Result<()> {
        let sql = "UPDATE stream_cursors SET due_at = $3 WHERE tenant_id = $1 AND id = $2 AND failures > 0";
        let cells = vec![self.tenant.cell(), id.cell(), self.now.cell()];
        self.access.run(sql, cells).await.map(drop)
    }
}

impl Reader {
    /// Reads a stream's secrets, which stay sealed until they are sent.
    pub async fn stream_credentials(&mut self, id: StreamId) -> Result<StreamCredentials> {
        let StreamSecrets { url, signing_key, auth_value, .. } = self.get(&id).await?;
        let credential =
            |sealed| Credential::new(&self.keyring, self.tenant, id.to_string(), sealed);
        Ok(StreamCredentials {
            url: credential(url),
            signing_key: credential(signing_key),
            auth_value: auth_value.map(credential),
        })
    }

    /// Counts the entries of both logs that a stream has yet to send.
    pub async fn unsent(&mut self, cursor: &StreamCursor) -> Result<u64> {
        let audit = (self.audit_end().await? - cursor.audit_sequence).max(0).unsigned_abs();
        Ok(audit + self.entries_from(cursor.next_position).await?)
    }

    /// Returns when the oldest call that an enabled stream has yet to send ended, or started if it
    /// has not ended. A purge must keep it.
    pub(crate) async fn oldest_unsent(&mut self) -> Result<Option<DateTime<Utc>>> {
        let sql = "SELECT MIN(next_position) AS value FROM stream_cursors
            JOIN streams USING (tenant_id, id) WHERE tenant_id = $1 AND enabled = 1";
        match self.access.value::<Option<i64>>(sql, vec![self.tenant.cell()]).await?.flatten() {
            Some(position) => self.earliest_from(position).await,
            None => Ok(None),
        }
    }

    /// Returns the sequence number of the audit log's last entry.
    pub async fn audit_end(&mut self) -> Result<i64> {
        let sql = "SELECT audit_sequence AS value FROM tenants WHERE id = $1";
        Ok(self.access.value(sql, vec![self.tenant.cell()]).await?.unwrap_or(0))
    }
}

impl Store {
    /// Replaces a stream's cursor, and returns `false` if another instance has done so first.
    pub async fn move_cursor(
        &self,
        tenant: TenantId,
        from: &StreamCursor,
        to: &StreamCursor,
    ) -> Result<bool> {
        let mut write = self.database.write(Durability::Committed).await?;
        let sql =
            "UPDATE stream_cursors SET id = id WHERE tenant_id = $1 AND id = $2 AND due_at = $3
            AND next_position = $4 AND audit_sequence = $5";
        let cells = vec![
            tenant.cell(),
            from.id.cell(),
            from.due_at.cell(),
            from.next_position.cell(),
            from.audit_sequence.cell(),
        ];
        let is_ours = write.run(sql, cells).await? == 1;
        if is_ours {
            write.update(tenant, to).await?;
        }
        write.commit().await.and(Ok(is_ours))
    }
}
