//! The log's entries, as they are stored.

use std::ops::Range;

use bawwab_model::{CallId, TenantId};
use serde::{Deserialize, Serialize};
use tlog_tiles::record_hash;

use super::head::Logs;
use crate::{
    Error, Filter, Keyring, Payload, Reader, Result,
    keys::payload::Place,
    mapping::table::table,
    record::{head::Head, step_row::StepDigest, unlogged::Stage},
};

const ENTRIES: &str = "log block";
pub(super) const ENTRIES_PER_BLOCK: usize = 256;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Entry {
    /// The id of a call, or of a step.
    pub id: [u8; 16],
    /// `None` for a step.
    pub stage: Option<Stage>,
    /// When the call ended, or else when it started, in seconds.
    pub time: i64,
    pub leaf: [u8; 32],
    /// If the call can still change, a digest of the parts of it that cannot.
    pub identity: Option<[u8; 32]>,
}

pub(super) struct Block {
    /// The position of its first entry.
    id: i64,
    entries: Payload,
}

table! { Block, "log_blocks", "block", id: i64, entries }

impl Entry {
    pub fn call_id(&self) -> CallId {
        CallId::from(self.id)
    }

    pub fn of_step(StepDigest { id, time, digest }: StepDigest) -> Self {
        let (id, leaf) = (CallId::from(id).to_bytes(), record_hash(&digest).0);
        Self { id, stage: None, time, leaf, identity: None }
    }
}

/// Seals entries whose first has the position `start`.
pub(super) fn blocks_of(
    keyring: &Keyring,
    tenant: TenantId,
    start: i64,
    entries: &[Entry],
) -> Result<Vec<Block>> {
    let seal = |(id, entries): (i64, &[Entry])| {
        let bytes = postcard::to_stdvec(entries).map_err(Error::cryptography)?;
        Ok(Block { id, entries: keyring.seal_bytes(Place(tenant, id, ENTRIES), &bytes)? })
    };
    (start..).step_by(ENTRIES_PER_BLOCK).zip(entries.chunks(ENTRIES_PER_BLOCK)).map(seal).collect()
}

impl Reader {
    /// Reads the entries at these positions, and fails unless all of them are there.
    pub(super) async fn entries(&mut self, positions: Range<i64>) -> Result<Vec<Entry>> {
        let damaged = || Error::Damaged(Logs::NAME);
        let first = positions.start + 1 - ENTRIES_PER_BLOCK as i64;
        let near = Filter::all().at_least("id", &first).at_most("id", &(positions.end - 1));
        let mut found = Vec::new();
        for Block { id, entries } in self.all(near).await? {
            let bytes = self.keyring.open_bytes(Place(self.tenant, id, ENTRIES), &entries);
            let entries = bytes.ok().and_then(|it| postcard::from_bytes::<Vec<Entry>>(&it).ok());
            found.extend(
                (id..).zip(entries.unwrap_or_default()).filter(|(at, _)| positions.contains(at)),
            );
        }
        let is_whole = found.iter().map(|(position, _)| *position).eq(positions);
        is_whole.then(|| found.into_iter().map(|(_, entry)| entry).collect()).ok_or_else(damaged)
    }
}
