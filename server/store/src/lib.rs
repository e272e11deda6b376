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
mod driver;
mod error;
mod index;
mod installation;
mod keys;
mod log;
mod mapping;
mod outbox;
mod progress;
mod purge;
mod race;
mod record;
mod rows;
mod streams;
mod upstream;
mod workflows;

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use bawwab_model::{CallRecord, TenantId};
use chrono::{DateTime, Utc};
use parking_lot::Mutex;

use self::{
    audit::feed::Listeners,
    database::Database,
    record::{leases::RunningCalls, recorder::Recorder},
};

pub use self::{
    approvals::{
        correction::Correction,
        decided::DecidedCall,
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
    index::{
        Doc,
        terms::{Query, Term},
        walk::{Cursor, Span, Walk},
    },
    installation::{Location, OpenError, Purpose},
    keys::{
        keyring::{Keyring, Sealed},
        payload::Payload,
        rotation::{Rotated, Rotation, RotationError, Switched},
    },
    log::{
        checkpoint::{SignedLog, Unproven, tenant_of_checkpoint},
        follow::Logged,
        receipt::{Proven, check_receipt},
        verify::{CallsVerified, Tampering},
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
        last_uses::ToolUses,
        leases::{CallLease, GRACE, LEASE},
        recorder::Durability,
        replay::CallRequest,
        stored_call::StoredCall,
    },
    rows::{
        change::Change,
        reader::{Reader, foreign_cursor},
        version::{RowName, Versioned},
    },
    streams::{StreamCredentials, StreamCursor},
    upstream::{
        account::StoredAccount,
        mcp::{OpenCall, StoredSubscription},
        oauth::{ClientProof, OauthAttempt, OauthClient, OauthSealer, OauthSession},
        remote::{PastedDocument, RemoteClaim},
        revocation::Revocation,
        secret::{Credential, EmbeddedCredentials, SecretContent, StoredSecret, WebhookSecrets},
    },
    workflows::{ExecutionSummary, StoredExecution, StoredTrigger, new_signing_secret},
};

const EXPIRING: [&str; 13] = [
    "remote_claims",
    "open_calls",
    "resource_subscriptions",
    "simulations",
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

/// A function that is given a call without its values.
pub type CallObserver = Box<dyn Fn(TenantId, &CallRecord) + Send + Sync>;

/// The database, with its keys, its clock and its writer of calls. Clones share them all.
#[derive(Clone)]
pub struct Store {
    database: Database,
    recorder: Recorder,
    channel: database::channel::Channel,
    listeners: Listeners,
    running_calls: RunningCalls,
    /// A lock for each tenant's log, so that this instance's tasks do not do the same work.
    logging: Arc<Mutex<HashMap<TenantId, Arc<tokio::sync::Mutex<()>>>>>,
    /// Is told of each call that has ended, by the instance that logs it.
    pub observer: Arc<OnceLock<CallObserver>>,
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
