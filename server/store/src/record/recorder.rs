//! The one writer of calls. It commits whatever has queued as one transaction, so a durable record
//! costs little more for many calls than for one.

use std::{
    collections::{BTreeMap, HashSet},
    iter,
    sync::Arc,
    time::Duration,
};

use bawwab_model::{Run, RunId, TenantId};
use tokio::{
    sync::{mpsc, oneshot},
    task::yield_now,
    time::timeout,
};

use super::{
    call_row::CallRow,
    calls::OR_END_CALL,
    leases::RunningCalls,
    steps::OR_TOUCH_RUN,
    unlogged::{Queued, Unlogged, UnloggedCalls},
};
use crate::{
    Error, Keyring, Result,
    database::{BatchWriter, Database, Insert},
    mapping::{column::Cell, table::row_of},
};

const QUEUE: usize = 1024;
const BATCH: usize = 256;
/// How often the writer lets others run before a commit, while that brings it more rows.
const GATHERINGS: usize = 3;
/// So many rows are worth a commit. Waiting for more would leave no call to work during it.
const ENOUGH: usize = 10;
/// After a pause this long, the writer gives its connections back.
const LULL: Duration = Duration::from_millis(100);

/// What a write must survive once it has returned.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Durability {
    /// Survives a killed process, be it Bawwab or its database.
    Committed,
    /// Survives a power cut.
    Synced,
}

#[derive(Clone)]
pub(crate) struct Recorder(mpsc::Sender<Entry>);

struct Entry {
    tenant: TenantId,
    /// The run, as of this write.
    run: Run,
    call: Vec<Cell>,
    unlogged: Option<Unlogged>,
    durability: Durability,
    done: oneshot::Sender<Result<()>>,
}

impl Recorder {
    pub fn start(database: Database, keyring: Arc<Keyring>, running: RunningCalls) -> Self {
        let (sender, queue) = mpsc::channel(QUEUE);
        tokio::spawn(write_all(database, keyring, running, queue));
        Self(sender)
    }

    /// Returns once the row is committed.
    pub(super) async fn record(
        &self,
        tenant: TenantId,
        run: Run,
        call: CallRow,
        durability: Durability,
    ) -> Result<()> {
        let (done, committed) = oneshot::channel();
        let entry = Entry {
            tenant,
            run,
            call: row_of(tenant, &call),
            unlogged: call.unlogged(),
            durability,
            done,
        };
        drop(call);
        self.0.send(entry).await.map_err(|_| Error::RecorderStopped)?;
        committed.await.map_err(|_| Error::RecorderStopped)?
    }
}

async fn write_all(
    database: Database,
    keyring: Arc<Keyring>,
    running: RunningCalls,
    mut queue: mpsc::Receiver<Entry>,
) {
    let mut batch = Vec::new();
    while queue.recv_many(&mut batch, BATCH).await > 0 {
        let mut writer =
            Writer { batch_writer: database.batch_writer(), second: 0, touched: HashSet::new() };
        while !batch.is_empty() {
            gather(&mut queue, &mut batch, &running).await;
            let outcome = writer.commit(&keyring, &mut batch).await;
            for entry in batch.drain(..) {
                // Whoever has stopped waiting still has their call on the record.
                let _ = entry.done.send(outcome.clone());
            }
            let _ = timeout(LULL, queue.recv_many(&mut batch, BATCH)).await;
        }
    }
}

/// Lets the calls that are ready to run add their rows first. A lone call waits for nothing.
async fn gather(queue: &mut mpsc::Receiver<Entry>, batch: &mut Vec<Entry>, running: &RunningCalls) {
    for _ in 0..GATHERINGS {
        let before = batch.len();
        if before >= ENOUGH.min(running.count()) {
            break;
        }
        yield_now().await;
        batch.extend(iter::from_fn(|| queue.try_recv().ok()).take(BATCH - before));
        if batch.len() == before {
            break;
        }
    }
}

struct Writer<'a> {
    batch_writer: BatchWriter<'a>,
    /// A run's row is written once a second, which spares most commits a statement.
    second: i64,
    touched: HashSet<RunId>,
}

impl Writer<'_> {
    async fn commit(&mut self, keyring: &Keyring, batch: &mut [Entry]) -> Result<()> {
        let unlogged = unlogged_rows(keyring, batch)?;
        // In the order of their ids, so that two instances never wait for each other's runs.
        let mut runs = BTreeMap::new();
        for Entry { tenant, run, .. } in &*batch {
            if self.second != run.last_active_at.timestamp() {
                self.second = run.last_active_at.timestamp();
                self.touched.clear();
            }
            if self.touched.insert(run.id) {
                runs.insert(run.id, row_of(*tenant, run));
            }
        }
        let calls = batch.iter_mut().map(|entry| std::mem::take(&mut entry.call));
        let mut statements = Insert::of::<Run>(runs.into_values(), OR_TOUCH_RUN);
        statements.extend(Insert::of::<CallRow>(calls, OR_END_CALL));
        statements.extend(Insert::of::<UnloggedCalls>(unlogged, ""));

        let durability = batch.iter().map(|entry| entry.durability).max();
        let written =
            self.batch_writer.write(durability.unwrap_or(Durability::Synced), statements).await;
        written.inspect_err(|_| self.touched.clear())
    }
}

/// Makes one row for each tenant, with those of its calls that are ready for the log.
fn unlogged_rows(keyring: &Keyring, batch: &[Entry]) -> Result<Vec<Vec<Cell>>> {
    let mut by_tenant = BTreeMap::<TenantId, Vec<Unlogged>>::new();
    for (tenant, call) in batch.iter().filter_map(|it| Some((it.tenant, it.unlogged?))) {
        by_tenant.entry(tenant).or_default().push(call);
    }
    let row = |(tenant, calls): (TenantId, Vec<Unlogged>)| {
        Ok(row_of(tenant, &UnloggedCalls::seal(keyring, tenant, &Queued(calls, Vec::new()))?))
    };
    by_tenant.into_iter().map(row).collect()
}
