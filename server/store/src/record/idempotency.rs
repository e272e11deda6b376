//! The responses that a repeated `Idempotency-Key` gets again, kept sealed for a day.
//!
//! A request notes that it has acted before it does, or in the same transaction. So if its process
//! dies, a repeat can be told the truth, or be run in its place.

use std::time::Duration;

use bawwab_model::{ApprovalId, TenantId};
use chrono::{DateTime, TimeDelta, Utc};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use tokio::time::sleep;

use crate::{
    Change, Column, Durability, Error, Result, Sealed, Store,
    database::Access,
    keys::random::random,
    mapping::{column::Cell, table::table},
};

const LIFE: TimeDelta = TimeDelta::hours(24);
/// A request that has not renewed its claim for this long counts as cut off.
const LEASE: TimeDelta = TimeDelta::seconds(20);
const RENEWAL: Duration = Duration::from_secs(5);
const OURS: &str = "tenant_id = $1 AND id = $2 AND attempt = $3";

struct Request {
    id: String,
    request_hash: String,
    response: Option<Sealed>,
    expires_at: DateTime<Utc>,
    attempt: String,
    leased_until: DateTime<Utc>,
    has_acted: bool,
    approval_id: Option<ApprovalId>,
}

table! {
    Request, "idempotent_requests", "request",
    id: String, request_hash, response, expires_at, attempt, leased_until, has_acted, approval_id
}

/// One request's claim to its key. It stops counting once a repeat has taken over.
#[derive(Debug, Clone)]
pub struct KeyClaim {
    id: String,
    attempt: String,
}

impl KeyClaim {
    fn cells(&self, tenant: TenantId) -> Vec<Cell> {
        vec![tenant.cell(), self.id.cell(), self.attempt.cell()]
    }
}

/// What a request finds when it tries to claim its `Idempotency-Key`.
#[derive(Debug)]
pub enum Claim<T> {
    /// Nothing was done under this key, which is now taken. Follow with [`Store::settle_key`].
    Won(KeyClaim),
    InProgress,
    Answered(T),
    /// The first request was cut off after its call was held.
    Held(ApprovalId),
    /// The first request was cut off after it began to act.
    Unknown,
    UsedForAnother,
}

impl Store {
    /// Claims an `Idempotency-Key`, or reports what became of the request that has it. `key` must
    /// tell callers apart, and `request` stands for all that was asked.
    pub async fn claim_key<T: DeserializeOwned>(
        &self,
        tenant: TenantId,
        key: &Value,
        request: &Value,
    ) -> Result<Claim<T>> {
        let now = self.clock.now();
        let claim = KeyClaim {
            id: self.keyring.hash("idempotency key", key),
            attempt: hex::encode(random::<16>()?),
        };
        let new = Request {
            id: claim.id.clone(),
            request_hash: self.keyring.hash("idempotent request", request),
            response: None,
            expires_at: now + LIFE,
            attempt: claim.attempt.clone(),
            leased_until: now + LEASE,
            has_acted: false,
            approval_id: None,
        };
        let mut access = self.database.write(Durability::Synced).await?;
        let free = "DELETE FROM idempotent_requests WHERE tenant_id = $1 AND id = $2
            AND (expires_at <= $3 OR leased_until <= $3 AND has_acted = 0 AND response IS NULL)";
        access.run(free, vec![tenant.cell(), new.id.cell(), now.cell()]).await?;
        if access.insert(tenant, &new, None, "ON CONFLICT DO NOTHING").await? == 1 {
            return access.commit().await.map(|()| Claim::Won(claim));
        }
        Ok(match self.reader(tenant, access).find::<Request>(&new.id).await? {
            Some(old) if old.request_hash != new.request_hash => Claim::UsedForAnother,
            Some(Request { response: Some(sealed), .. }) => {
                Claim::Answered(self.keyring.open_json(tenant, &new.id, &sealed)?)
            }
            Some(old) if old.leased_until <= now => {
                old.approval_id.map_or(Claim::Unknown, Claim::Held)
            }
            _ => Claim::InProgress,
        })
    }

    /// Does a request's work, and meanwhile renews its claim to show that it is still under way.
    pub async fn while_claimed<T>(
        &self,
        tenant: TenantId,
        claim: &KeyClaim,
        work: impl Future<Output = T>,
    ) -> T {
        let renewing = async {
            loop {
                sleep(RENEWAL).await;
                if let Err(error) = self.renew_key(tenant, claim).await {
                    tracing::warn!(%error, "cannot renew an Idempotency-Key");
                }
            }
        };
        tokio::select! {
            done = work => done,
            never = renewing => never,
        }
    }

    async fn renew_key(&self, tenant: TenantId, claim: &KeyClaim) -> Result<()> {
        let sql = format!("UPDATE idempotent_requests SET leased_until = $4 WHERE {OURS}");
        let cells = [claim.cells(tenant), vec![(self.clock.now() + LEASE).cell()]].concat();
        self.database.write_one(&sql, cells).await.map(drop)
    }

    /// Notes that the request is about to act. This must succeed before its call is sent.
    pub async fn note_sending(&self, tenant: TenantId, claim: &KeyClaim) -> Result<()> {
        let mut write = self.database.write(Durability::Synced).await?;
        note_acted(&mut write, tenant, claim, None).await?;
        write.commit().await
    }

    /// Keeps the response, or with `None` frees the key for another try.
    pub async fn settle_key(
        &self,
        tenant: TenantId,
        claim: &KeyClaim,
        response: Option<&impl Serialize>,
    ) -> Result<()> {
        let mut cells = claim.cells(tenant);
        let sql = match response {
            Some(response) => {
                cells.push(self.keyring.seal_json(tenant, &claim.id, response)?.cell());
                format!("UPDATE idempotent_requests SET response = $4 WHERE {OURS}")
            }
            None => format!("DELETE FROM idempotent_requests WHERE {OURS}"),
        };
        self.database.write_one(&sql, cells).await.map(drop)
    }
}

impl Change {
    /// Ties this change to its request's key. `held` is the call that the request now waits for.
    pub async fn note_acted(&mut self, claim: &KeyClaim, held: Option<ApprovalId>) -> Result<()> {
        let tenant = self.tenant;
        note_acted(&mut self.access, tenant, claim, held).await
    }
}

async fn note_acted(
    write: &mut Access,
    tenant: TenantId,
    claim: &KeyClaim,
    held: Option<ApprovalId>,
) -> Result<()> {
    let sql =
        format!("UPDATE idempotent_requests SET has_acted = 1, approval_id = $4 WHERE {OURS}");
    match write.run(sql, [claim.cells(tenant), vec![held.cell()]].concat()).await? {
        0 => Err(Error::KeyTakenOver),
        _ => Ok(()),
    }
}
