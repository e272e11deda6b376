//! Moving queued calls into the log and the index. The work is done outside any transaction, and
//! then committed unless another instance has got there first.

use std::collections::{BTreeSet, HashSet};

use bawwab_model::{CallId, CallRecord, TenantId};
use futures::TryStreamExt;
use tlog_tiles::{Hash, record_hash};

use super::{
    entries::{Entry, blocks_of},
    head::{Log, Logs},
    statement::Statements,
    tree::HashRow,
};
use crate::{
    Column, Durability, Filter, Query, Reader, Result, Span, Store, StoredCall, Walk,
    index::{Contents, Doc, SealedSegment, terms::TermHasher},
    record::{
        last_uses::Uses,
        unlogged::{Queued, Stage, Unlogged, UnloggedCalls},
    },
};

const ROWS_AT_ONCE: u32 = 500;
const CALLS_AT_ONCE: usize = 256;
/// A batch ends once it has so many calls, or so many pairs of a term and a call.
const LARGEST_BATCH: (usize, usize) = (4096, 1 << 18);

/// What one transaction adds.
struct Batch {
    statements: Statements,
    hasher: TermHasher,
    /// The log as it will be.
    log: Log,
    /// The rows of the queue that it uses up.
    queued: Vec<CallId>,
    entries: Vec<Entry>,
    hashes: Vec<HashRow>,
    contents: Contents,
    uses: Uses,
    /// The calls that have ended, without their values, if anything observes them.
    ended: Option<Vec<CallRecord>>,
}

impl Store {
    /// Logs every tenant's calls. One whose log is damaged does not keep the others waiting.
    pub async fn log_all_calls(&self) -> Result<()> {
        let sql = "SELECT id FROM tenants
            WHERE EXISTS (SELECT 1 FROM unlogged_calls WHERE tenant_id = tenants.id)";
        let mut logged = Ok(());
        for row in self.database.read().fetch(sql, vec![]).await? {
            logged = self.log_calls(Column::read(&row, "id")?).await.and(logged);
        }
        logged
    }

    /// Adds to the log and the index every call of the tenant's that has been held or has ended.
    pub async fn log_calls(&self, tenant: TenantId) -> Result<()> {
        let sql = "SELECT MAX(id) AS value FROM unlogged_calls WHERE tenant_id = $1";
        let last = self.database.read().value::<Option<CallId>>(sql, vec![tenant.cell()]).await?;
        let Some(last) = last.flatten() else { return Ok(()) };
        let turn = self.logging.lock().entry(tenant).or_default().clone();
        let _turn = turn.lock().await;
        loop {
            let mut reader = self.read(tenant);
            let log = reader.head::<Logs>().await?.current;
            let mut batch = Batch::after(&log, &reader, self.observer.get().is_some())?;
            batch.fill(&mut reader, last, self.now().timestamp()).await?;
            if batch.queued.is_empty() {
                return Ok(());
            }
            self.commit_batch(tenant, &log, batch).await?;
            self.compact_index(tenant).await?;
        }
    }

    /// Starts a search, which misses no call that was recorded before it.
    pub async fn search<'a>(
        &self,
        tenant: TenantId,
        query: &'a Query<'a>,
        span: Span,
    ) -> Result<Walk<'a>> {
        // In this order, so that a call which ends meanwhile is in one or the other.
        let running = self.running_docs(tenant, query).await?;
        self.log_calls(tenant).await?;
        Walk::start(self.read_at_once(tenant).await?, query, span, running).await
    }

    async fn commit_batch(&self, tenant: TenantId, before: &Log, batch: Batch) -> Result<()> {
        let segment =
            SealedSegment::of(self.keyring.clone(), tenant, batch.contents, |_| true).await?;
        let blocks =
            blocks_of(&self.keyring, tenant, before.position(before.size), &batch.entries)?;

        // Synced, or a power cut could take entries that a published checkpoint covers.
        let mut write = self.reader(tenant, self.database.write(Durability::Synced).await?);
        let logs: Logs = write.head_to_change().await?;
        if logs.current != *before {
            return Ok(());
        }
        for ids in batch.queued.chunks(ROWS_AT_ONCE as usize) {
            let (which, cells) = write.own(Filter::with_ids(ids)).conditions();
            write.access.run(format!("DELETE FROM unlogged_calls WHERE {which}"), cells).await?;
        }
        write.access.insert_all(tenant, &blocks, "").await?;
        write.access.insert_all(tenant, &batch.hashes, "").await?;
        write.add_segment(segment).await?;
        batch.uses.save(&mut write).await?;
        write.save_head(&Logs { current: batch.log, ..logs }).await?;
        write.access.commit().await?;

        if let Some((observe, ended)) = self.observer.get().zip(batch.ended) {
            ended.iter().for_each(|call| observe(tenant, call));
        }
        Ok(())
    }
}

impl Batch {
    fn after(log: &Log, reader: &Reader, is_observed: bool) -> Result<Self> {
        Ok(Self {
            statements: Statements::new(reader)?,
            hasher: TermHasher::new(&reader.keyring, reader.tenant)?,
            log: log.clone(),
            queued: Vec::new(),
            entries: Vec::new(),
            hashes: Vec::new(),
            contents: Contents::default(),
            uses: Uses::default(),
            ended: is_observed.then(Vec::new),
        })
    }

    /// Takes rows of the queue, up to the row `last`, until it is full.
    async fn fill(&mut self, reader: &mut Reader, last: CallId, now: i64) -> Result<()> {
        loop {
            let next = Filter::all().at_most("id", &last).limit(ROWS_AT_ONCE);
            let next = self.queued.last().into_iter().fold(next, Filter::past);
            let rows: Vec<UnloggedCalls> = reader.all(next).await?;
            let mut calls = BTreeSet::new();
            for (row, rest) in rows.iter().zip((0..rows.len()).rev()) {
                let Queued(own, steps) = row.open(reader);
                calls.extend(own);
                steps.into_iter().for_each(|step| self.push(Entry::of_step(step)));
                self.queued.push(row.id);
                if calls.len() >= CALLS_AT_ONCE || rest == 0 {
                    self.add_all(reader, std::mem::take(&mut calls), now).await?;
                    if self.entries.len() >= LARGEST_BATCH.0
                        || self.contents.size() >= LARGEST_BATCH.1
                    {
                        return Ok(());
                    }
                }
            }
            if rows.len() < ROWS_AT_ONCE as usize {
                return Ok(());
            }
        }
    }

    async fn add_all(
        &mut self,
        reader: &mut Reader,
        queued: BTreeSet<Unlogged>,
        now: i64,
    ) -> Result<()> {
        let ids: Vec<CallId> = queued.iter().map(|(id, _)| *id).collect();
        let mut read = HashSet::new();
        let mut calls = reader.calls_even_if_altered(&ids);
        while let Some((id, call)) = calls.try_next().await? {
            let Ok(call) = call else { continue };
            read.insert(id);
            // One that has moved on was queued again as it did, or will be when it ends.
            if let Some(stage) = call.stage().filter(|stage| queued.contains(&(id, *stage))) {
                self.add(call, stage)?;
            }
        }
        // Someone has removed or spoilt these already. Their entries fit no call, which shows that.
        for (id, _) in queued.iter().filter(|(id, _)| !read.contains(id)) {
            let (id, leaf) = (id.to_bytes(), record_hash(&id.to_bytes()).0);
            self.push(Entry { id, stage: Some(Stage::Ended), time: now, leaf, identity: None });
        }
        Ok(())
    }

    fn add(&mut self, mut call: StoredCall, stage: Stage) -> Result<()> {
        let CallRecord { id, started_at, outcome, .. } = call.record;
        let (micros, position) = (started_at.timestamp_micros(), self.log.position(self.log.size));
        self.contents.add(Doc { micros, id, position, outcome }, &self.hasher.hashes_of(&call));
        self.uses.add(&call.record);
        self.push(self.statements.entry_of(&call, stage)?);
        if let Some(ended) = self.ended.as_mut().filter(|_| stage != Stage::Held) {
            call.record.conceal_from_outsiders();
            ended.push(call.record);
        }
        Ok(())
    }

    fn push(&mut self, entry: Entry) {
        let start = self.log.position(0);
        self.log.push(Hash(entry.leaf), |subtree| self.hashes.extend(HashRow::of(start, subtree)));
        self.entries.push(entry);
    }
}
