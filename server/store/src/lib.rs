//! Bawwab's data, secrets and record. One text of each query serves SQLite and PostgreSQL.
//!
//! Rows are read through a [`Reader`], which takes a tenant, and changed through a [`Change`],
//! which also takes an actor and writes the audit entry in the same transaction.

mod approvals;
mod audit;
mod auth;
mod backup;
mod clock;
mod config;
mod database;
mod error;
mod installation;
mod keys;
mod mapping;
mod outbox;
mod progress;
mod race;
mod record;
mod rows;
mod upstream;
mod workflows;

use std::sync::Arc;

use chrono::{DateTime, Utc};

use self::{
    audit::feed::Listeners,
    database::Database,
    record::{leases::RunningCalls, recorder::Recorder},
};

pub use self::{
    approvals::{
        correction::Correction,
        held_calls::{ShownValues, StoredApproval},
        queue::QueueGroup,
    },
    audit::{
        feed::AuditEnds,
        subscription::Subscription,
        verify::{Break, Verified},
    },
    auth::{
        bearer::{Bearer, BearerKind, TokenHash},
        clients::DynamicClient,
        grants::{AuthorizationCode, RefreshCount, RefreshToken, UsedAssertion},
        login::{Login, PasswordHash, StoredSession},
        password_reset::PasswordReset,
        scim::{Membership, ProvisionedUser, StoredGroup},
        sign_on::{ProviderAccount, ProviderSession},
    },
    backup::{BackedUp, BackupError, RestoreMode, Restored, review::Restore},
    clock::Clock,
    config::journal::Part,
    database::channel::Signal,
    error::{Error, Result},
    installation::{Location, OpenError, Purpose},
    keys::{
        keyring::{Keyring, Sealed},
        payload::Payload,
        rotation::{Rotated, Rotation, RotationError, Switched},
    },
    mapping::{
        column::Column,
        filter::Filter,
        table::{State, Table},
    },
    outbox::{Announcement, Digest, StoredEmail},
    record::{
        calls::Recorded,
        content::kept_size,
        idempotency::{Claim, KeyClaim},
        leases::{CallLease, GRACE, LEASE},
        recorder::Durability,
    },
    rows::{
        change::Change,
        reader::{Reader, foreign_cursor},
        version::{RowName, Versioned},
    },
    upstream::{
        account::StoredAccount,
        oauth::{ClientProof, OauthAttempt, OauthClient, OauthSealer, OauthSession},
        remote::{PastedDocument, RemoteClaim},
        revocation::Revocation,
        secret::{Credential, EmbeddedCredentials, StoredSecret, WebhookSecrets},
    },
    workflows::{ExecutionSummary, StoredExecution, StoredTrigger, new_signing_secret},
};

const EXPIRING: [&str; 9] = [
    "access_tokens",
    "authorization_codes",
    "dynamic_clients",
    "used_assertions",
    "sessions",
    "sign_in_attempts",
    "idempotent_requests",
    "oauth_attempts",
    "password_resets",
];

/// The database, with its keys, its clock and its writer of calls. Clones share them all.
#[derive(Clone)]
pub struct Store {
    database: Database,
    recorder: Recorder,
    channel: database::channel::Channel,
    listeners: Listeners,
    running_calls: RunningCalls,
    pub location: Arc<Location>,
    pub keyring: Arc<Keyring>,
    pub clock: Clock,
}

impl Store {
    /// Returns the time by the store's clock, which tests can move.
    pub fn now(&self) -> DateTime<Utc> {
        self.clock.now()
    }

    /// Fails unless secrets can be opened and the record written now.
    pub async fn probe(&self) -> Result<()> {
        self.follow_keys().await?;
        let mut write = self.database.write(Durability::Committed).await?;
        write.run("UPDATE installation SET id = 1", vec![]).await?;
        write.commit().await
    }

    /// Deletes the rows that have run out, and forgets the tokens that were read.
    pub async fn forget_expired(&self) -> Result<()> {
        self.listeners.tokens.clear();
        let mut write = self.database.write(Durability::Committed).await?;
        for table in EXPIRING {
            let sql = format!("DELETE FROM {table} WHERE expires_at <= $1");
            write.run(sql, vec![self.clock.now().cell()]).await?;
        }
        write.commit().await
    }

    /// Closes the connections to the database.
    pub async fn close(&self) {
        self.database.close().await;
    }
}
