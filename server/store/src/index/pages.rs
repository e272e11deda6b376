//! Segments as they are stored. A segment's pages are, in order: the times at which its pages of
//! calls start and end, those pages, and its buckets of terms.

use std::{ops::Range, sync::Arc};

use bawwab_model::TenantId;
use serde::{Deserialize, Serialize};

use super::segment::{Contents, DOCS_PER_PAGE, Doc, DocPage};
use crate::{
    Column, Error, Filter, Keyring, Payload, Reader, Result, keys::payload::Place,
    mapping::table::table, record::head::Head,
};

const CONTENT: &str = "index page";
/// The low bits of a page's id, which number it within its segment.
const PAGE_BITS: u32 = 20;
pub(super) const PAGES_AT_ONCE: usize = 128;

/// A tenant's segments, in the order in which they were made.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Index {
    pub(super) segments: Vec<Segment>,
    pub(super) summaries: Vec<Summary>,
}

impl Head for Index {
    const NAME: &str = "index";
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Segment {
    /// The id of its first page.
    pub id: i64,
    pub docs: usize,
    /// How many pairs of a term and a call it has.
    pub size: usize,
    pub buckets: usize,
    /// When its first and its last call started, in microseconds.
    pub earliest: i64,
    pub latest: i64,
}

/// Says which fields some segments have.
#[derive(Serialize, Deserialize)]
pub(super) struct Summary {
    /// The id of its first page.
    pub id: i64,
    pub buckets: usize,
    /// The ids of its segments.
    pub segments: Vec<i64>,
}

/// When the first and the last call of each of a segment's pages started.
pub(super) type PageTimes = Vec<(i64, i64)>;

pub(super) struct PageRow {
    id: i64,
    content: Payload,
}

table! { PageRow, "index_pages", "page", id: i64, content }

/// A new segment, ready to be stored.
pub(crate) struct SealedSegment {
    segment: Segment,
    pages: Vec<PageRow>,
}

impl Segment {
    pub fn doc_page(&self, number: usize) -> i64 {
        self.id + 1 + number as i64
    }

    pub fn bucket(&self, number: usize) -> i64 {
        self.doc_page(self.docs.div_ceil(DOCS_PER_PAGE) + number)
    }
}

impl SealedSegment {
    /// Makes a segment of the calls that `keeps` accepts, if there are any. A large one takes long
    /// to sort, so that has a thread of its own.
    pub async fn of(
        keyring: Arc<Keyring>,
        tenant: TenantId,
        contents: Contents,
        keeps: impl Fn(&Doc) -> bool + Send + 'static,
    ) -> Result<Option<Self>> {
        let sealing = move || Self::seal(&keyring, tenant, &contents.sorted(keeps));
        tokio::task::spawn_blocking(sealing).await.map_err(Error::cryptography)?
    }

    fn seal(keyring: &Keyring, tenant: TenantId, contents: &Contents) -> Result<Option<Self>> {
        let span = |docs: &[Doc]| Some((docs.first()?.micros, docs.last()?.micros));
        let Some((earliest, latest)) = span(&contents.docs) else { return Ok(None) };
        let buckets = contents.buckets().map_err(damaged)?;
        let (id, docs, size) = (new_id(), contents.docs.len(), contents.size());
        let segment = Segment { id, docs, size, buckets: buckets.len(), earliest, latest };

        let times: PageTimes = contents.docs.chunks(DOCS_PER_PAGE).filter_map(span).collect();
        let docs =
            contents.docs.chunks(DOCS_PER_PAGE).map(|docs| postcard::to_stdvec(&DocPage::of(docs)));
        let all = [postcard::to_stdvec(&times)]
            .into_iter()
            .chain(docs)
            .chain(buckets.into_iter().map(Ok));
        Ok(Some(Self { segment, pages: seal_pages(keyring, tenant, id, all)? }))
    }
}

/// Returns an id for the first page of a segment or a summary.
pub(super) fn new_id() -> i64 {
    segment_of((rand::random::<u64>() >> 1).cast_signed())
}

pub(super) fn seal_pages(
    keyring: &Keyring,
    tenant: TenantId,
    first: i64,
    pages: impl Iterator<Item = postcard::Result<Vec<u8>>>,
) -> Result<Vec<PageRow>> {
    let seal = |(id, bytes): (i64, postcard::Result<Vec<u8>>)| {
        let content = keyring.seal_bytes(Place(tenant, id, CONTENT), &bytes.map_err(damaged)?)?;
        Ok(PageRow { id, content })
    };
    (first..).zip(pages).map(seal).collect()
}

impl Reader {
    /// Adds a segment to the index, in this transaction.
    pub(crate) async fn add_segment(&mut self, new: Option<SealedSegment>) -> Result<()> {
        self.replace_segments(&[], new).await.map(drop)
    }

    /// Puts one segment in place of others. It returns `false`, and changes nothing, if another
    /// instance has replaced any of them first.
    pub(super) async fn replace_segments(
        &mut self,
        old: &[Segment],
        new: Option<SealedSegment>,
    ) -> Result<bool> {
        let mut index: Index = self.head_to_change().await?;
        if !old.iter().all(|segment| index.segments.contains(segment)) {
            return Ok(false);
        }
        let place =
            index.segments.iter().position(|it| old.contains(it)).unwrap_or(index.segments.len());
        index.segments.retain(|segment| !old.contains(segment));
        for segment in old {
            self.delete_pages(segment.id..segment.bucket(segment.buckets)).await?;
            if let Some(at) =
                index.summaries.iter().position(|it| it.segments.contains(&segment.id))
            {
                let Summary { id, buckets, .. } = index.summaries.remove(at);
                self.delete_pages(id..id + buckets as i64).await?;
            }
        }
        if let Some(SealedSegment { segment, pages }) = new {
            self.access.insert_all(self.tenant, &pages, "").await?;
            index.segments.insert(place, segment);
        }
        self.save_head(&index).await.and(Ok(true))
    }

    async fn delete_pages(&mut self, ids: Range<i64>) -> Result<()> {
        let sql = "DELETE FROM index_pages WHERE tenant_id = $1 AND id >= $2 AND id < $3";
        let cells = vec![self.tenant.cell(), ids.start.cell(), ids.end.cell()];
        self.access.run(sql, cells).await.map(drop)
    }

    /// Reads pages, and passes each to `take` with its id. `ids` has each once.
    pub(super) async fn read_pages(
        &mut self,
        ids: &[i64],
        mut take: impl FnMut(i64, &[u8]) -> postcard::Result<()>,
    ) -> Result<()> {
        for ids in ids.chunks(PAGES_AT_ONCE) {
            let rows: Vec<PageRow> = self.all(Filter::with_ids(ids)).await?;
            if rows.len() != ids.len() {
                return Err(Error::Damaged(Index::NAME));
            }
            for PageRow { id, content } in rows {
                let bytes = self.keyring.open_bytes(Place(self.tenant, id, CONTENT), &content);
                take(id, &bytes.map_err(damaged)?).map_err(damaged)?;
            }
        }
        Ok(())
    }

    /// Reads a whole segment.
    pub(super) async fn contents(&mut self, segment: &Segment) -> Result<Contents> {
        let mut contents = Contents::with_capacity(segment.docs, segment.size);
        let ids: Vec<i64> = (segment.doc_page(0)..segment.bucket(segment.buckets)).collect();
        self.read_pages(&ids, |id, bytes| match id < segment.bucket(0) {
            true => {
                postcard::from_bytes(bytes).map(|page: DocPage| contents.docs.extend(page.docs()))
            }
            false => contents.add_bucket(bytes),
        })
        .await?;
        Ok(contents)
    }
}

/// Returns the id of the segment or the summary that has a page.
pub(super) fn segment_of(page: i64) -> i64 {
    page >> PAGE_BITS << PAGE_BITS
}

pub(super) fn damaged(_: impl std::error::Error) -> Error {
    Error::Damaged(Index::NAME)
}
