//! The state of a tenant's logs.

use bawwab_model::{LogId, TenantId};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use tlog_tiles::{EMPTY_HASH, Hash, node_hash};

use crate::{Durability, Error, Reader, Result, Store, record::head::Head};

/// The low bits of a position, which are the entry's index in its log. The rest number the log.
const INDEX_BITS: u32 = 40;

#[derive(Serialize, Deserialize)]
pub(super) struct Logs {
    /// The logs that a restore has ended, oldest first.
    pub closed: Vec<Log>,
    pub current: Log,
    /// Set if the tenant is older than its log. Earlier calls may be purged, or name no grant.
    pub uses_known_since: Option<DateTime<Utc>>,
    /// A call that ended before this may have been purged.
    pub purged_before: Option<DateTime<Utc>>,
}

impl Head for Logs {
    const NAME: &str = "log";
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Log {
    /// How many of the tenant's logs came before it.
    pub number: u32,
    pub origin: String,
    pub size: u64,
    /// The hashes of the complete subtrees that make up the tree, largest first.
    frontier: Vec<[u8; 32]>,
}

/// The hash of a complete subtree of `2^level` leaves, which is the `number`th of that size.
pub(super) struct Subtree {
    pub level: u8,
    pub number: u64,
    pub hash: Hash,
}

impl Logs {
    /// Lists them all, oldest first.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = &Log> {
        self.closed.iter().chain([&self.current])
    }

    /// Finds the log that has a position, and the entry's index in it.
    pub fn locate(&self, position: i64) -> Result<(&Log, u64)> {
        let log = self.all().find(|log| i64::from(log.number) == position >> INDEX_BITS);
        let log = log.ok_or(Error::Damaged(Self::NAME))?;
        Ok((log, (position - log.position(0)).unsigned_abs()))
    }
}

impl Log {
    /// Makes an empty log. Its name is new even if the same backup is restored twice.
    pub fn new(tenant: TenantId, number: u32) -> Self {
        let origin = format!("bawwab/{tenant}/{}", LogId::generate());
        Self { number, origin, size: 0, frontier: Vec::new() }
    }

    /// Returns the same log as it was before its first entry.
    pub fn emptied(&self) -> Self {
        Self { size: 0, frontier: Vec::new(), ..self.clone() }
    }

    /// Returns where an entry is among those of all the tenant's logs.
    pub fn position(&self, index: u64) -> i64 {
        (i64::from(self.number) << INDEX_BITS) + index.cast_signed()
    }

    pub fn root(&self) -> Hash {
        let subtrees = self.frontier.iter().rev().copied().map(Hash);
        subtrees.reduce(|right, left| node_hash(left, right)).unwrap_or(EMPTY_HASH)
    }

    /// Adds a leaf, and passes `completed` each subtree that it completes.
    pub fn push(&mut self, mut hash: Hash, mut completed: impl FnMut(Subtree)) {
        for level in 1..=self.size.trailing_ones() as u8 {
            hash = node_hash(Hash(self.frontier.pop().unwrap_or_default()), hash);
            completed(Subtree { level, number: self.size >> level, hash });
        }
        self.frontier.push(hash.0);
        self.size += 1;
    }
}

impl Store {
    /// Notes that calls which ended before this time are about to be purged.
    pub(crate) async fn note_purge(&self, tenant: TenantId, before: DateTime<Utc>) -> Result<()> {
        let mut write = self.reader(tenant, self.database.write(Durability::Synced).await?);
        let mut logs: Logs = write.head_to_change().await?;
        logs.purged_before = logs.purged_before.max(Some(before));
        write.save_head(&logs).await?;
        write.access.commit().await
    }
}

impl Reader {
    /// Returns the time since which every use of a grant has been noted, if that is not for ever.
    pub async fn uses_known_since(&mut self) -> Result<Option<DateTime<Utc>>> {
        Ok(self.head::<Logs>().await?.uses_known_since)
    }
}
