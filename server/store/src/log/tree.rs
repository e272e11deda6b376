//! Proofs from the stored tree. Only the hashes of large subtrees have rows. Those of small ones
//! are worked out from their leaves.

use std::{cell::RefCell, collections::HashMap};

use tlog_tiles::{Hash, HashReader, node_hash, split_stored_hash_index, stored_hash_index};

use super::head::{Log, Logs, Subtree};
use crate::{Error, Reader, Result, mapping::table::table, record::head::Head};

/// The lowest level whose hashes have rows: that of subtrees with 256 leaves.
const STORED_FROM: u8 = 8;

pub(super) struct HashRow {
    id: i64,
    hash: String,
}

table! { HashRow, "log_hashes", "hash", id: i64, hash }

impl HashRow {
    /// Returns the row of a subtree, if it is large enough to have one. `start` is the position of
    /// its log's first entry.
    pub fn of(start: i64, Subtree { level, number, hash }: Subtree) -> Option<Self> {
        (level >= STORED_FROM)
            .then(|| Self { id: row_id(start, level, number), hash: hash.to_string() })
    }
}

/// A log has fewer hashes than twice its leaves, so those of two logs never share an id.
fn row_id(start: i64, level: u8, number: u64) -> i64 {
    2 * start + stored_hash_index(level, number).cast_signed()
}

/// The hashes that have been read. It notes each other one that it is asked for.
#[derive(Default)]
pub(super) struct Hashes(RefCell<HashMap<u64, Hash>>);

impl HashReader for Hashes {
    fn read_hashes(&self, indexes: &[u64]) -> Result<Vec<Hash>, tlog_tiles::Error> {
        Ok(indexes.iter().map(|index| *self.0.borrow_mut().entry(*index).or_default()).collect())
    }
}

impl Reader {
    /// Runs one of the library's functions on a log. It cannot wait for the database, so it runs
    /// once to say which hashes it needs, and again with them.
    pub(super) async fn with_tree<T>(
        &mut self,
        log: &Log,
        compute: impl Fn(&Hashes) -> Result<T, tlog_tiles::Error>,
    ) -> Result<T> {
        let mut hashes = Hashes::default();
        compute(&hashes).map_err(Error::cryptography)?;
        for (index, hash) in hashes.0.get_mut() {
            let (level, number) = split_stored_hash_index(*index);
            *hash =
                self.subtree_hash(log, level, number).await?.ok_or(Error::Damaged(Logs::NAME))?;
        }
        compute(&hashes).map_err(Error::cryptography)
    }

    /// Whether these are rows of the tree.
    pub(super) async fn has_hashes(&mut self, rows: &[HashRow]) -> Result<bool> {
        for HashRow { id, hash } in rows {
            if self.find::<HashRow>(id).await?.is_none_or(|stored| stored.hash != *hash) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    async fn subtree_hash(&mut self, log: &Log, level: u8, number: u64) -> Result<Option<Hash>> {
        if level >= STORED_FROM {
            let row = self.find::<HashRow>(&row_id(log.position(0), level, number)).await?;
            return Ok(row.and_then(|row| Hash::parse_hash(&row.hash).ok()));
        }
        let leaves = log.position(number << level)..log.position((number + 1) << level);
        let mut hashes: Vec<Hash> =
            self.entries(leaves).await?.iter().map(|it| Hash(it.leaf)).collect();
        while hashes.len() > 1 {
            hashes =
                hashes.as_chunks().0.iter().map(|[left, right]| node_hash(*left, *right)).collect();
        }
        Ok(hashes.pop())
    }
}
