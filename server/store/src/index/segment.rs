//! A segment in memory: building one, joining several, and the form of its pages.

use std::collections::HashMap;

use bawwab_model::{CallId, RecordedOutcome};
use serde::{Deserialize, Serialize};

use super::terms::HASH_BITS;

/// The bits of a posting that hold the number of its call.
const NUMBER_BITS: u32 = u64::BITS - HASH_BITS;
pub(super) const DOCS_PER_PAGE: usize = 512;
const POSTINGS_PER_BUCKET: usize = 1024;

/// A call as the index lists it. They sort by their starts, and a call's later entry comes last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Doc {
    /// When it started, in microseconds.
    pub(crate) micros: i64,
    pub id: CallId,
    /// The position of its entry in the log.
    pub(crate) position: i64,
    /// Its outcome when it was indexed.
    pub outcome: RecordedOutcome,
}

/// Some calls, and the terms of each.
#[derive(Default)]
pub(crate) struct Contents {
    pub(super) docs: Vec<Doc>,
    /// Each is a term's hash, and then the number of a call in `docs` that has the term.
    pub(super) postings: Vec<u64>,
}

/// A page of calls. Each has its time and its position as the difference from the one before.
#[derive(Serialize, Deserialize)]
pub(super) struct DocPage(Vec<(i64, [u8; 16], i64, RecordedOutcome)>);

/// The terms whose hashes fall in one range. Each has its hash as the difference from the one
/// before, and then its packed list of calls. Only a list that is asked for is unpacked.
#[derive(Serialize, Deserialize)]
pub(super) struct Bucket<'a>(#[serde(borrow)] Vec<(u64, &'a [u8])>);

impl Contents {
    pub(super) fn with_capacity(docs: usize, size: usize) -> Self {
        Self { docs: Vec::with_capacity(docs), postings: Vec::with_capacity(size) }
    }

    pub fn add(&mut self, doc: Doc, hashes: &[u64]) {
        let number = self.docs.len() as u32;
        self.docs.push(doc);
        self.postings.extend(hashes.iter().map(|hash| posting(*hash, number)));
    }

    /// Returns how many pairs of a term and a call it has.
    pub fn size(&self) -> usize {
        self.postings.len()
    }

    pub(super) fn append(&mut self, other: Self) {
        let offset = self.docs.len() as u64;
        self.postings.extend(other.postings.into_iter().map(|posting| posting + offset));
        self.docs.extend(other.docs);
    }

    /// Keeps the calls that `keeps` accepts, and sorts them and their postings.
    pub(super) fn sorted(self, keeps: impl Fn(&Doc) -> bool) -> Self {
        let mut numbers = vec![None; self.docs.len()];
        let mut kept: Vec<(Doc, usize)> =
            self.docs.into_iter().zip(0..).filter(|(doc, _)| keeps(doc)).collect();
        kept.sort();
        for (new, (_, old)) in (0..).zip(&kept) {
            numbers.get_mut(*old).into_iter().for_each(|number| *number = Some(new));
        }
        let renumber = |old: u64| {
            let (hash, old) = split(old);
            numbers.get(old as usize)?.map(|new| posting(hash, new))
        };
        let mut postings: Vec<u64> = self.postings.into_iter().filter_map(renumber).collect();
        postings.sort_unstable();
        Self { docs: kept.into_iter().map(|(doc, _)| doc).collect(), postings }
    }

    /// Packs the postings, which must be sorted, into buckets.
    pub(super) fn buckets(&self) -> postcard::Result<Vec<Vec<u8>>> {
        let count = self.postings.len().div_ceil(POSTINGS_PER_BUCKET);
        let mut terms =
            self.postings.chunk_by(|one, next| split(*one).0 == split(*next).0).peekable();
        let hash_of = |term: &[u64]| term.first().map_or(0, |posting| split(*posting).0);
        let pack = |bucket: usize| {
            let (mut lists, mut last) = (Vec::new(), 0);
            while let Some(term) = terms.next_if(|term| bucket_of(hash_of(term), count) == bucket) {
                lists.push((
                    hash_of(term) - std::mem::replace(&mut last, hash_of(term)),
                    pack_list(term)?,
                ));
            }
            postcard::to_stdvec(&Bucket(
                lists.iter().map(|(step, list)| (*step, list.as_slice())).collect(),
            ))
        };
        (0..count).map(pack).collect()
    }

    /// Adds the postings of a stored bucket.
    pub(super) fn add_bucket(&mut self, bucket: &[u8]) -> postcard::Result<()> {
        for (hash, list) in postcard::from_bytes::<Bucket<'_>>(bucket)?.lists() {
            let numbers = unpack_list(list)?.into_iter();
            self.postings.extend(numbers.map(|number| posting(hash, number)));
        }
        Ok(())
    }
}

impl DocPage {
    pub fn of(docs: &[Doc]) -> Self {
        let mut last = (0, 0);
        let pack = |doc: &Doc| {
            let (micros, position) = std::mem::replace(&mut last, (doc.micros, doc.position));
            (doc.micros - micros, doc.id.to_bytes(), doc.position - position, doc.outcome)
        };
        Self(docs.iter().map(pack).collect())
    }

    pub fn docs(self) -> Vec<Doc> {
        let (mut micros, mut position) = (0, 0);
        let unpack = |(later, id, further, outcome)| {
            (micros, position) = (micros + later, position + further);
            Doc { micros, id: CallId::from(id), position, outcome }
        };
        self.0.into_iter().map(unpack).collect()
    }
}

impl<'a> Bucket<'a> {
    /// Adds to `found` the numbers of the calls that have each of these terms. `hashes` is sorted.
    pub fn find(self, hashes: &[u64], found: &mut HashMap<u64, Vec<u32>>) -> postcard::Result<()> {
        for (hash, list) in self.lists().filter(|(hash, _)| hashes.binary_search(hash).is_ok()) {
            found.insert(hash, unpack_list(list)?);
        }
        Ok(())
    }

    fn lists(self) -> impl Iterator<Item = (u64, &'a [u8])> {
        self.0.into_iter().scan(0, |hash, (step, list)| {
            *hash += step;
            Some((*hash, list))
        })
    }
}

/// Returns which of a segment's buckets has a term.
pub(super) fn bucket_of(hash: u64, buckets: usize) -> usize {
    ((hash * buckets as u64) >> HASH_BITS) as usize
}

pub(super) fn posting(hash: u64, number: u32) -> u64 {
    hash << NUMBER_BITS | u64::from(number)
}

pub(super) fn split(posting: u64) -> (u64, u32) {
    (posting >> NUMBER_BITS, (posting % (1 << NUMBER_BITS)) as u32)
}

/// Stores each number as its difference from the one before, which mostly takes one byte.
fn pack_list(postings: &[u64]) -> postcard::Result<Vec<u8>> {
    let mut last = 0;
    let steps = postings.iter().map(|it| split(*it).1 - std::mem::replace(&mut last, split(*it).1));
    postcard::to_stdvec(&steps.collect::<Vec<u32>>())
}

fn unpack_list(list: &[u8]) -> postcard::Result<Vec<u32>> {
    let (mut numbers, mut last) = (postcard::from_bytes::<Vec<u32>>(list)?, 0);
    for number in &mut numbers {
        last += *number;
        *number = last;
    }
    Ok(numbers)
}
