//! Merging small segments, and taking purged calls out of the index.

use std::collections::HashSet;

use bawwab_model::{CallId, TenantId};
use chrono::{DateTime, Utc};

use super::{
    Contents, Doc,
    pages::{Index, SealedSegment, Segment},
};
use crate::{Column, Durability, Filter, Reader, Result, Store};

/// A segment of this size is merged no more. A larger one would keep SQLite's calls waiting longer
/// while it is written, and a smaller one would give each search more to read.
const FULL: usize = 1 << 19;
const MERGED_AT_ONCE: usize = 8;
const IDS_AT_ONCE: usize = 500;

impl Store {
    /// Does what is due once a segment has been added.
    pub(crate) async fn compact_index(&self, tenant: TenantId) -> Result<()> {
        self.merge_segments(tenant).await?;
        self.summarise(tenant, FULL).await
    }

    /// Merges the tenant's newest segments, if enough of about one size have gathered.
    async fn merge_segments(&self, tenant: TenantId) -> Result<()> {
        let mut reader = self.read_at_once(tenant).await?;
        let due = due_for_merging(&reader.head::<Index>().await?.segments);
        if due.is_empty() {
            return Ok(());
        }
        let (docs, size) = (due.iter().map(|it| it.docs), due.iter().map(|it| it.size));
        let mut contents = Contents::with_capacity(docs.sum(), size.sum());
        for segment in &due {
            contents.append(reader.contents(segment).await?);
        }
        drop(reader);
        self.rewrite(tenant, &due, contents, |_| true).await
    }

    /// Takes out of the index every call that started before `before` and is no longer stored.
    pub(crate) async fn trim_index(&self, tenant: TenantId, before: DateTime<Utc>) -> Result<()> {
        let (before, mut seen) = (before.timestamp_micros(), HashSet::new());
        loop {
            let mut reader = self.read_at_once(tenant).await?;
            let mut segments = reader.head::<Index>().await?.segments.into_iter();
            let Some(segment) = segments.find(|it| it.earliest < before && seen.insert(it.id))
            else {
                return Ok(());
            };
            let contents = reader.contents(&segment).await?;
            let old = contents.docs.iter().filter(|doc| doc.micros < before).map(|doc| doc.id);
            let gone = missing(&mut reader, old.collect()).await?;
            drop(reader);
            if !gone.is_empty() {
                // If a merge took the segment first, a later turn finds the one that it made.
                self.rewrite(tenant, &[segment], contents, move |doc| !gone.contains(&doc.id))
                    .await?;
            }
        }
    }

    async fn rewrite(
        &self,
        tenant: TenantId,
        old: &[Segment],
        contents: Contents,
        keeps: impl Fn(&Doc) -> bool + Send + 'static,
    ) -> Result<()> {
        let new = SealedSegment::of(self.keyring.clone(), tenant, contents, keeps).await?;
        let mut write = self.reader(tenant, self.database.write(Durability::Committed).await?);
        write.replace_segments(old, new).await?;
        write.access.commit().await
    }
}

/// Picks the newest segments that are not full, as far back as none dwarfs those after it. So a
/// call is rewritten a few times at most, however slowly calls come.
fn due_for_merging(segments: &[Segment]) -> Vec<Segment> {
    let (mut due, mut size) = (Vec::new(), 0);
    for segment in segments.iter().rev().filter(|segment| segment.size < FULL) {
        if size >= FULL || due.len() > 1 && segment.size > 2 * size {
            break;
        }
        due.push(*segment);
        size += segment.size;
    }
    if due.len() >= MERGED_AT_ONCE || size >= FULL { due } else { Vec::new() }
}

async fn missing(reader: &mut Reader, ids: Vec<CallId>) -> Result<HashSet<CallId>> {
    let mut missing: HashSet<CallId> = ids.iter().copied().collect();
    for ids in ids.chunks(IDS_AT_ONCE) {
        let (which, cells) = reader.own(Filter::with_ids(ids)).conditions();
        for row in reader.access.fetch(format!("SELECT id FROM calls WHERE {which}"), cells).await?
        {
            missing.remove(&Column::read(&row, "id")?);
        }
    }
    Ok(missing)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn segments_stay_few_and_are_seldom_rewritten_at_any_pace() {
        for largest in [10, 1000, 100_000, 1_000_000] {
            let (mut segments, mut added, mut rewritten) = (Vec::new(), 0, 0);
            let of = |id, size| Segment { id, docs: 1, size, buckets: 1, earliest: 0, latest: 0 };
            for id in 0..3000 {
                let size = 1 + (id as usize * 7919).pow(2) % 10_007 * largest / 10_007;
                segments.push(of(id, size));
                let due = due_for_merging(&segments);
                let merged: usize = due.iter().map(|it| it.size).sum();
                segments.retain(|it| !due.contains(it));
                segments.extend((merged > 0).then(|| of(id, merged)));
                (added, rewritten) = (added + size, rewritten + merged);
                assert!(segments.iter().filter(|it| it.size < FULL).count() < 40, "{largest}");
            }
            assert!(rewritten < 10 * added, "{largest}: {rewritten} for {added}");
        }
    }
}
