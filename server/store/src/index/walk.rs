//! Going through the calls that fit a query, newest first. It reads a segment or a page only once
//! its calls could come next, so a page that soon fills costs the same however many calls there are.

use std::{
    collections::{BTreeSet, BinaryHeap, HashMap},
    fmt,
    str::FromStr,
};

use bawwab_model::{CallId, FieldError, RecordedOutcome, TenantId};
use chrono::{DateTime, Utc};
use futures::TryStreamExt;

use super::{
    Doc,
    pages::{Index, PAGES_AT_ONCE, PageTimes, Segment, Summary, segment_of},
    segment::{Bucket, DOCS_PER_PAGE, DocPage, bucket_of},
    terms::{Query, TermHasher},
};
use crate::{Reader, Result, Store, rows::reader::parse_time_cursor};

const FIRST_SEGMENTS: usize = 4;
const DOC_PAGES_AT_ONCE: usize = 32;

/// Where a search goes on: with the calls that sort before this.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cursor(i64, CallId);

/// The part of the record that a search covers.
#[derive(Debug, Clone, Copy, Default)]
pub struct Span {
    pub since: Option<DateTime<Utc>>,
    pub until: Option<DateTime<Utc>>,
    pub cursor: Option<Cursor>,
}

/// The calls that may fit a query. It sees the record at one moment, and keeps a connection to the
/// database until it is dropped.
pub struct Walk<'a> {
    /// Reads the record at the same moment.
    pub reader: Reader,
    query: &'a Query<'a>,
    hasher: TermHasher,
    span: Span,
    /// The segments that have not been read, with the one that ends last at the end.
    segments: Vec<Segment>,
    /// The summaries that have not been read.
    summaries: Vec<Summary>,
    pages: BinaryHeap<PageOfMatches>,
    docs: BinaryHeap<Doc>,
    /// How many segments and pages to read next. Each grows, since a search that has read much
    /// will likely read more.
    batch_sizes: (usize, usize),
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PageOfMatches {
    latest: i64,
    id: i64,
    /// Their numbers in the segment. `None` stands for all of the page's calls.
    matches: Option<Vec<u32>>,
}

impl Doc {
    /// Returns when the call started.
    pub fn started_at(&self) -> DateTime<Utc> {
        DateTime::from_timestamp_micros(self.micros).unwrap_or_default()
    }

    /// Returns the cursor of the calls that come after this one.
    pub fn cursor(&self) -> Cursor {
        Cursor(self.micros, self.id)
    }
}

impl Span {
    fn overlaps(&self, earliest: i64, latest: i64) -> bool {
        self.since.is_none_or(|since| since.timestamp_micros() <= latest)
            && self.until.is_none_or(|until| earliest <= until.timestamp_micros())
            && self.cursor.is_none_or(|Cursor(micros, _)| earliest <= micros)
    }

    fn has(&self, doc: &Doc) -> bool {
        self.overlaps(doc.micros, doc.micros) && self.cursor.is_none_or(|it| doc.cursor() < it)
    }
}

impl Store {
    /// Lists the running calls that fit a query, which the index may not have yet.
    pub(crate) async fn running_docs(
        &self,
        tenant: TenantId,
        query: &Query<'_>,
    ) -> Result<Vec<Doc>> {
        let (mut reader, mut docs) = (self.read(tenant), Vec::new());
        for ids in reader.running_calls().await?.chunks(DOCS_PER_PAGE) {
            let mut calls = reader.calls(ids);
            while let Some(call) = calls.try_next().await? {
                let (micros, id) = (call.record.started_at.timestamp_micros(), call.record.id);
                let doc = Doc { micros, id, position: -1, outcome: RecordedOutcome::Running };
                docs.extend(query.fits(&call).then_some(doc));
            }
        }
        Ok(docs)
    }
}

impl<'a> Walk<'a> {
    /// Starts a walk that also proposes the calls in `others`.
    pub(crate) async fn start(
        mut reader: Reader,
        query: &'a Query<'a>,
        span: Span,
        others: Vec<Doc>,
    ) -> Result<Self> {
        let Index { mut segments, summaries } = reader.head().await?;
        segments.retain(|it| span.overlaps(it.earliest, it.latest));
        segments.sort_by_key(|it| it.latest);
        let hasher = TermHasher::new(&reader.keyring, reader.tenant)?;
        let docs = others.into_iter().filter(|doc| span.has(doc)).collect();
        Ok(Self {
            reader,
            query,
            hasher,
            span,
            segments,
            summaries,
            pages: BinaryHeap::new(),
            docs,
            batch_sizes: (FIRST_SEGMENTS, 2),
        })
    }

    /// Returns up to `most` of the next calls, each once and with its latest entry.
    pub async fn take(&mut self, most: usize) -> Result<Vec<Doc>> {
        let mut taken = Vec::new();
        while taken.len() < most {
            let segment = self.segments.last().map(|it| it.latest);
            let page = self.pages.peek().map(|it| it.latest);
            if self.docs.peek().map(|doc| doc.micros) > segment.max(page) {
                let next = self.docs.pop();
                while self.docs.peek().map(Doc::cursor) == next.as_ref().map(Doc::cursor) {
                    self.docs.pop();
                }
                taken.extend(next);
            } else if segment > page {
                self.read_segments().await?;
            } else if page.is_some() {
                self.read_doc_pages().await?;
            } else {
                break;
            }
        }
        Ok(taken)
    }

    /// Counts the unread segments that end no earlier than the newest call found so far. The page
    /// may be full before any other is needed.
    fn segments_ahead(&self) -> usize {
        let found = self.docs.peek().map(|it| it.micros).max(self.pages.peek().map(|it| it.latest));
        self.segments.len() - self.segments.partition_point(|it| Some(it.latest) < found)
    }

    /// Drops ruled-out segments until the next so many are worth reading.
    async fn skip_segments(&mut self, count: usize) -> Result<()> {
        for ahead in std::iter::successors(Some(count), |it| it.checked_mul(8)) {
            let next = Vec::from_iter(self.segments.iter().rev().take(ahead).map(|it| it.id));
            let is_due = |it: &mut Summary| it.segments.iter().any(|id| next.contains(id));
            let due: Vec<Summary> = self.summaries.extract_if(.., is_due).collect();
            let ruled_out = self.reader.ruled_out(&due, self.query, self.hasher).await?;
            self.segments.retain(|it| !ruled_out.contains(&it.id));
            let kept = next.iter().filter(|id| !ruled_out.contains(id)).count();
            if kept >= count || next.len() < ahead {
                break;
            }
        }
        Ok(())
    }

    async fn read_segments(&mut self) -> Result<()> {
        let count = self.batch_sizes.0.min(self.segments_ahead());
        // Most searches are over after the first few, and then need no summary.
        if count > FIRST_SEGMENTS {
            self.skip_segments(count).await?;
        }
        let hashes =
            BTreeSet::from_iter(self.query.terms().into_iter().map(|it| self.hasher.hash(it)));
        let hashes = Vec::from_iter(hashes);
        let count = count.min(PAGES_AT_ONCE.div_ceil(hashes.len().max(1)));
        self.batch_sizes.0 = 4 * count;
        let segments = self.segments.split_off(self.segments.len().saturating_sub(count));

        let buckets = segments
            .iter()
            .flat_map(|it| hashes.iter().map(|hash| it.bucket(bucket_of(*hash, it.buckets))));
        let mut lists = HashMap::<i64, HashMap<u64, Vec<u32>>>::new();
        let find = |id: i64, bytes: &[u8]| {
            postcard::from_bytes::<Bucket<'_>>(bytes)?
                .find(&hashes, lists.entry(segment_of(id)).or_default())
        };
        self.reader.read_pages(&Vec::from_iter(BTreeSet::from_iter(buckets)), find).await?;

        let mut matching = HashMap::new();
        for segment in segments {
            let matches = self.matches(self.query, &lists.remove(&segment.id).unwrap_or_default());
            if matches.as_ref().is_none_or(|it| !it.is_empty()) {
                matching.insert(segment.id, (segment, matches));
            }
        }
        let (ids, span, pages) =
            (Vec::from_iter(matching.keys().copied()), self.span, &mut self.pages);
        let queue = |id: i64, bytes: &[u8]| {
            let times: PageTimes = postcard::from_bytes(bytes)?;
            if let Some((segment, matches)) = matching.remove(&id) {
                pages.extend(pages_of(&segment, &times, matches.as_deref(), span));
            }
            Ok(())
        };
        self.reader.read_pages(&ids, queue).await
    }

    async fn read_doc_pages(&mut self) -> Result<()> {
        let count = self.batch_sizes.1.min(DOC_PAGES_AT_ONCE);
        self.batch_sizes.1 = 4 * count;
        let next = std::iter::from_fn(|| self.pages.pop()).take(count);
        let mut wanted: HashMap<i64, Option<Vec<u32>>> =
            next.map(|it| (it.id, it.matches)).collect();
        let (ids, span, heap) = (Vec::from_iter(wanted.keys().copied()), self.span, &mut self.docs);
        let queue = |id: i64, bytes: &[u8]| {
            let mut docs = postcard::from_bytes::<DocPage>(bytes)?.docs();
            if let Some(numbers) = wanted.remove(&id).flatten() {
                docs = numbers
                    .iter()
                    .filter_map(|it| docs.get(*it as usize % DOCS_PER_PAGE).copied())
                    .collect();
            }
            heap.extend(docs.into_iter().filter(|doc| span.has(doc)));
            Ok(())
        };
        self.reader.read_pages(&ids, queue).await
    }

    /// Returns the sorted numbers of a segment's calls that fit, or `None` if all do.
    fn matches(&self, query: &Query<'_>, lists: &HashMap<u64, Vec<u32>>) -> Option<Vec<u32>> {
        match query {
            Query::Has(term) => {
                Some(lists.get(&self.hasher.hash(*term)).cloned().unwrap_or_default())
            }
            Query::All(parts) => {
                parts.iter().filter_map(|it| self.matches(it, lists)).reduce(common)
            }
            Query::Any(parts) => {
                let mut any = parts
                    .iter()
                    .map(|it| self.matches(it, lists))
                    .collect::<Option<Vec<_>>>()?
                    .concat();
                any.sort();
                any.dedup();
                Some(any)
            }
        }
    }
}

fn pages_of(
    segment: &Segment,
    times: &PageTimes,
    matches: Option<&[u32]>,
    span: Span,
) -> Vec<PageOfMatches> {
    let page = |(number, (earliest, latest)): (usize, &(i64, i64))| {
        let matches = matches.map(|all| {
            let start_of =
                |page: usize| all.partition_point(|it| (*it as usize) < page * DOCS_PER_PAGE);
            all.get(start_of(number)..start_of(number + 1)).unwrap_or_default()
        });
        (span.overlaps(*earliest, *latest) && matches != Some(&[])).then(|| PageOfMatches {
            latest: *latest,
            id: segment.doc_page(number),
            matches: matches.map(<[u32]>::to_vec),
        })
    };
    times.iter().enumerate().filter_map(page).collect()
}

/// Returns the numbers that two sorted lists share.
fn common(mut one: Vec<u32>, other: Vec<u32>) -> Vec<u32> {
    let mut others = other.into_iter().peekable();
    one.retain(|number| {
        while others.next_if(|it| it < number).is_some() {}
        others.peek() == Some(number)
    });
    one
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.0, self.1)
    }
}

impl FromStr for Cursor {
    type Err = FieldError;

    fn from_str(text: &str) -> Result<Self, FieldError> {
        parse_time_cursor(text).map(|(micros, id)| Self(micros, id))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        Term,
        index::testing::{add_segment, with_empty_index},
    };

    #[tokio::test]
    async fn a_page_reads_the_segments_that_overlap_it_and_no_older_one() {
        let (folder, tenant) = (tempfile::tempdir().unwrap(), TenantId::generate());
        let store = with_empty_index(folder.path(), tenant).await;
        let older = (0..20).map(|it| [3 * it, 3 * it + 1, 3 * it + 2]);
        let overlapping = (60..65).map(|it| [it, it + 5, it + 10]);
        for times in older.chain(overlapping) {
            add_segment(&store, tenant, times.map(|it| (it, [Term::Tool("a")]))).await;
        }
        let query = Query::Has(Term::Tool("a"));
        let walk = Walk::start(store.read(tenant), &query, Span::default(), Vec::new()).await;
        let mut walk = walk.unwrap();

        let page = walk.take(10).await.unwrap();
        assert_eq!(walk.segments.len(), 20);

        let rest = walk.take(usize::MAX).await.unwrap();
        assert!(page.iter().chain(&rest).map(|it| it.micros).eq((0..75).rev()));
    }
}
