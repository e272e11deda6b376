//! Summaries, which let a search skip the full segments that have nothing for it.
//!
//! A summary is stored like a segment's buckets. Its terms are the pairs of fields that occur in one
//! call, and their lists name segments in place of calls. Words are left out, since they are many.

use std::collections::{BTreeSet, HashMap, HashSet};

use bawwab_model::TenantId;

use super::{
    Contents,
    pages::{Index, Segment, Summary, damaged, new_id, seal_pages, segment_of},
    segment::{Bucket, bucket_of, posting, split},
    terms::{HASH_BITS, Query, TermHasher, is_field},
};
use crate::{Durability, Error, Reader, Result, Store};

const SEGMENTS_IN_ONE: usize = 8;

impl Store {
    /// Summarises the oldest segments of at least this size, if enough of them have no summary.
    pub(super) async fn summarise(&self, tenant: TenantId, smallest: usize) -> Result<()> {
        let mut reader = self.read_at_once(tenant).await?;
        let due = reader.head::<Index>().await?.due_for_summary(smallest);
        if due.len() < SEGMENTS_IN_ONE {
            return Ok(());
        }
        let mut postings = Vec::new();
        for (number, segment) in (0..).zip(&due) {
            let contents = reader.contents(segment).await?;
            let pairs = tokio::task::spawn_blocking(move || pairs_in(&contents)).await;
            let pairs = pairs.map_err(Error::cryptography)?;
            postings.extend(pairs.into_iter().map(|pair| posting(pair, number)));
        }
        drop(reader);
        postings.sort_unstable();
        let buckets = Contents { docs: Vec::new(), postings }.buckets().map_err(damaged)?;
        let segments = due.iter().map(|it| it.id).collect();
        let summary = Summary { id: new_id(), buckets: buckets.len(), segments };
        let pages = seal_pages(&self.keyring, tenant, summary.id, buckets.into_iter().map(Ok))?;

        let mut write = self.reader(tenant, self.database.write(Durability::Committed).await?);
        let mut index: Index = write.head_to_change().await?;
        // Otherwise another instance has summarised or replaced some of them.
        if index.due_for_summary(smallest) == due {
            write.access.insert_all(tenant, &pages, "").await?;
            index.summaries.push(summary);
            write.save_head(&index).await?;
        }
        write.access.commit().await
    }
}

impl Index {
    fn due_for_summary(&self, smallest: usize) -> Vec<Segment> {
        let done: HashSet<&i64> = self.summaries.iter().flat_map(|it| &it.segments).collect();
        let due = self.segments.iter().filter(|it| it.size >= smallest && !done.contains(&it.id));
        due.take(SEGMENTS_IN_ONE).copied().collect()
    }
}

impl Reader {
    /// Returns the ids of those of the summaries' segments in which no call fits the query.
    pub(super) async fn ruled_out(
        &mut self,
        summaries: &[Summary],
        query: &Query<'_>,
        hasher: TermHasher,
    ) -> Result<HashSet<i64>> {
        let mut pairs = BTreeSet::new();
        may_fit(query, hasher, &[], &mut |pair| {
            pairs.insert(pair);
            0
        });
        let pairs = Vec::from_iter(pairs);
        let buckets = summaries.iter().flat_map(|summary| {
            pairs.iter().map(|pair| summary.id + bucket_of(*pair, summary.buckets) as i64)
        });
        let mut lists = HashMap::<i64, HashMap<u64, Vec<u32>>>::new();
        let find = |id: i64, bytes: &[u8]| {
            postcard::from_bytes::<Bucket<'_>>(bytes)?
                .find(&pairs, lists.entry(segment_of(id)).or_default())
        };
        self.read_pages(&Vec::from_iter(BTreeSet::from_iter(buckets)), find).await?;

        let mut ruled_out = HashSet::new();
        for summary in summaries {
            let lists = lists.remove(&summary.id).unwrap_or_default();
            let mut having = |pair| lists.get(&pair).into_iter().flatten().map(|it| 1 << it).sum();
            let possible = may_fit(query, hasher, &[], &mut having);
            let others = (0..).zip(&summary.segments).filter(|(bit, _)| possible >> bit & 1 == 0);
            ruled_out.extend(others.map(|(_, id)| id));
        }
        Ok(ruled_out)
    }
}

/// Returns a bit for each segment in which a call with the `given` fields may fit the query.
/// `having` gives the same for the segments that have a pair.
fn may_fit(
    query: &Query<'_>,
    hasher: TermHasher,
    given: &[u64],
    having: &mut impl FnMut(u64) -> u32,
) -> u32 {
    let parts = match query {
        Query::Has(_) => std::slice::from_ref(query),
        Query::All(parts) => parts,
        Query::Any(parts) => {
            return parts.iter().fold(0, |any, it| any | may_fit(it, hasher, given, having));
        }
    };
    let (mut fields, mut possible) = (given.to_vec(), u32::MAX);
    for part in parts {
        if let Query::Has(term) = part
            && let field = hasher.hash(*term)
            && is_field(field)
        {
            possible = fields.iter().fold(possible, |all, other| all & having(pair(field, *other)));
            fields.push(field);
        }
    }
    if let ([], [only]) = (given, fields.as_slice()) {
        possible &= having(pair(*only, *only));
    }
    let nested = parts.iter().filter(|it| !matches!(it, Query::Has(_)));
    nested.fold(possible, |all, it| all & may_fit(it, hasher, &fields, having))
}

/// Lists the pairs of fields that some call has. Each field is also paired with itself.
fn pairs_in(contents: &Contents) -> HashSet<u64> {
    let mut calls = vec![Vec::new(); contents.docs.len()];
    for (hash, number) in contents.postings.iter().map(|it| split(*it)) {
        if let Some(fields) = calls.get_mut(number as usize).filter(|_| is_field(hash)) {
            fields.push(hash);
        }
    }
    let mut pairs = HashSet::new();
    for fields in HashSet::<Vec<u64>>::from_iter(calls) {
        for (place, one) in fields.iter().enumerate() {
            pairs.extend(fields.iter().skip(place).map(|other| pair(*one, *other)));
        }
    }
    pairs
}

/// Makes one hash of two, in either order. They are keyed already, so they need only be mixed.
fn pair(one: u64, other: u64) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    (one.min(other).wrapping_mul(ODD) ^ one.max(other)).wrapping_mul(ODD) >> (u64::BITS - HASH_BITS)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        Span, Term, Walk,
        index::testing::{add_segment, with_empty_index},
    };

    const TOOLS: [&str; 3] = ["a", "b", "c"];
    const OUTCOMES: [&str; 3] = ["succeeded", "failed", "refused"];

    /// Every segment has every tool and every outcome, but only one in six has `a` failing.
    fn terms_of(call: usize) -> [Term<'static>; 3] {
        let (tool, shift) = (call % 3, usize::from(call / 3 % 6 == 1));
        [Term::Tool(TOOLS[tool]), Term::Outcome(OUTCOMES[(tool + shift) % 3]), Term::Word("x")]
    }

    fn fits(query: &Query<'_>, call: usize) -> bool {
        match query {
            Query::Has(term) => terms_of(call).contains(term),
            Query::All(parts) => parts.iter().all(|it| fits(it, call)),
            Query::Any(parts) => parts.iter().any(|it| fits(it, call)),
        }
    }

    #[tokio::test]
    async fn summaries_rule_out_only_segments_without_a_match_and_go_with_a_purge() {
        let (folder, tenant) = (tempfile::tempdir().unwrap(), TenantId::generate());
        let store = with_empty_index(folder.path(), tenant).await;
        let (mut reader, hasher) = (store.read(tenant), TermHasher::new(&store.keyring, tenant));
        for first in (0..78).step_by(3) {
            let calls = (first..first + 3).map(|call| (call as i64, terms_of(call)));
            add_segment(&store, tenant, calls).await;
            store.summarise(tenant, 0).await.unwrap();
        }
        let (index, hasher) = (reader.head::<Index>().await.unwrap(), hasher.unwrap());

        let (tool, outcome) = (|it| Query::Has(Term::Tool(it)), |it| Query::Has(Term::Outcome(it)));
        let either = Query::Any(vec![outcome("failed"), outcome("refused")]);
        for (query, skipped) in [
            (tool("a"), 0),
            (tool("d"), 24),
            (Query::Has(Term::Word("x")), 0),
            (Query::All(vec![tool("a"), outcome("refused")]), 24),
            (Query::All(vec![tool("a"), Query::Has(Term::Word("x")), outcome("failed")]), 20),
            (Query::All(vec![either, tool("a")]), 20),
            (Query::Any(vec![tool("d"), Query::All(vec![])]), 0),
        ] {
            let ruled_out = reader.ruled_out(&index.summaries, &query, hasher).await.unwrap();
            assert_eq!(ruled_out.len(), skipped, "{query:?}");
            let walk = Walk::start(store.read(tenant), &query, Span::default(), Vec::new()).await;
            let found = walk.unwrap().take(usize::MAX).await.unwrap();
            let expected = (0..78).rev().filter(|call| fits(&query, *call));
            assert!(found.iter().map(|it| it.micros as usize).eq(expected), "{query:?}");
        }

        store.trim_index(tenant, store.now()).await.unwrap();
        let pages = reader.access.fetch("SELECT id FROM index_pages", vec![]).await.unwrap();
        assert!(pages.is_empty() && reader.head::<Index>().await.unwrap().summaries.is_empty());
    }
}
