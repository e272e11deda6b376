//! Bawwab's data, secrets and record. One text of each query serves SQLite and PostgreSQL.
//!
//! Rows are read through a [`Reader`], which takes a tenant, and changed through a [`Change`],
//! which also takes an actor and writes the audit row in the same transaction.

mod activity;
mod approval;
mod audit;
mod audit_head;
mod audit_verify;
mod backup;
mod bearer;
mod change;
mod channel;
mod clock;
mod column;
mod database;
mod error;
mod filter;
mod idempotency;
mod installation;
mod journal;
mod key_file;
mod key_lock;
mod keyring;
mod login;
mod oauth;
mod progress;
mod purge;
mod queue;
mod race;
mod reader;
mod record;
mod recorder;
mod remote;
mod reseal;
mod restore;
mod rotation;
mod schema;
mod secret;
mod secret_key;
mod setup;
mod sign_on;
mod start;
mod subscription;
mod table;
mod tenant;
mod workflow;

use std::sync::Arc;

use chrono::{DateTime, Utc};

use self::{database::Database, recorder::Recorder};

pub use self::{
    approval::{ShownValues, StoredApproval},
    audit_verify::{Break, Verified},
    backup::{BackedUp, BackupError, RestoreMode, Restored},
    bearer::{Bearer, BearerKind, TokenHash},
    change::Change,
    channel::Signal,
    clock::Clock,
    column::Column,
    error::{Error, Result},
    filter::Filter,
    idempotency::{Claim, KeyClaim},
    installation::{Location, OpenError, Purpose},
    journal::Part,
    keyring::{Keyring, Sealed},
    login::{Login, PasswordHash, StoredSession},
    oauth::{ClientProof, OauthAttempt, OauthClient, OauthSession, Vault},
    queue::Lane,
    reader::{Reader, foreign_cursor},
    record::{Durability, Recorded},
    remote::{PastedDocument, RemoteClaim},
    restore::Restore,
    rotation::{Rotated, Rotation, RotationError, Switched},
    secret::{Credential, EmbeddedCredentials, StoredSecret, WebhookSecrets},
    sign_on::ProviderAccount,
    subscription::{AuditEnds, Subscription},
    table::{State, Table},
    workflow::{ExecutionSummary, StoredExecution, StoredTrigger, new_signing_secret},
};

#[derive(Clone)]
pub struct Store {
    database: Database,
    recorder: Recorder,
    channel: channel::Channel,
    subscriptions: subscription::Subscriptions,
    pub location: Arc<Location>,
    pub keyring: Arc<Keyring>,
    pub clock: Clock,
}

impl Store {
    /// The time by the store's clock, which tests can move.
    pub fn now(&self) -> DateTime<Utc> {
        self.clock.now()
    }
    /// Whether secrets can be opened and the record written now.
    pub async fn probe(&self) -> Result<()> {
        self.follow_keys().await?;
        let mut write = self.database.write(Durability::Committed).await?;
        write.run("UPDATE installation SET id = 1", vec![]).await?;
        write.commit().await
    }

    /// Deletes the sessions, sign-in and OAuth attempts, and idempotency keys that have run out.
    pub async fn forget_expired(&self) -> Result<()> {
        let mut write = self.database.write(Durability::Committed).await?;
        for table in ["sessions", "sign_in_attempts", "idempotent_requests", "oauth_attempts"] {
            let sql = format!("DELETE FROM {table} WHERE expires_at <= $1");
            write.run(sql, vec![self.clock.now().cell()]).await?;
        }
        write.commit().await
    }

    pub async fn close(&self) {
        self.database.close().await;
    }
}
