//! Comparing a tenant's calls with its log, and the log with checkpoints that were kept elsewhere.

use std::collections::{HashMap, HashSet};

use bawwab_model::{AuditEntry, CallId, StepId, TenantId};
use futures::TryStreamExt;
use tlog_tiles::{Hash, tree_hash};

use super::{
    checkpoint::{AUDIT, Unproven, open_checkpoint},
    entries::Entry,
    head::{Log, Logs},
    statement::{Statements, identity_as_sent, identity_of},
    tree::HashRow,
};
use crate::{
    Column, Error, Filter, Reader, Result, Store, StoredCall,
    progress::Progress,
    record::unlogged::{Queued, Stage, UnloggedCalls},
};

const AT_ONCE: u64 = 512;

/// Something that is not as it was written.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, thiserror::Error)]
pub enum Tampering {
    #[error("the log's own {0} were altered or removed")]
    Log(&'static str),
    #[error("call {0} was edited")]
    Edited(CallId),
    #[error("call {0} was removed")]
    Removed(CallId),
    #[error("call {0} was added")]
    Added(String),
    #[error("step {0} was {1}")]
    Step(String, &'static str),
    #[error("the log was put back: it has {now} entries, and the checkpoint has {then}")]
    PutBack { now: u64, then: u64 },
    #[error("a restore closed the log at {now} entries, and the checkpoint has {then}")]
    Restored { now: u64, then: u64 },
    #[error("the log was put back or rewritten: its first {0} entries are not the checkpoint's")]
    Rewritten(u64),
    #[error("the audit log was put back or rewritten: it lacks the checkpoint's entry {0}")]
    AuditPutBack(i64),
    #[error("the checkpoint is not of this data: {0}")]
    ForeignCheckpoint(String),
}

/// What verifying a tenant's calls found.
#[derive(Debug, Default)]
pub struct CallsVerified {
    /// How many calls are stored as the log has them.
    pub intact: usize,
    pub purged: usize,
    /// How many calls are running, or were recorded too lately to be in the log.
    pub unlogged: usize,
    pub tampering: Vec<Tampering>,
}

struct Verifier {
    reader: Reader,
    statements: Statements,
    /// In seconds.
    purged_before: i64,
    /// The calls that are as one of their entries has them.
    intact: Vec<CallId>,
    /// The calls that were held or cut off, and are stored in another state now.
    changed: HashSet<CallId>,
    /// The calls that were cut off and differ now. One that was then held again may honestly do so.
    unlike_as_sent: HashSet<CallId>,
    /// The calls that are gone, and whose last entry so far does not end them, with that entry.
    unended: HashMap<CallId, Entry>,
    /// The entries of the steps that have yet to be found, by their ids.
    steps: HashMap<[u8; 16], Entry>,
    found: CallsVerified,
}

impl Store {
    /// Verifies a tenant's calls, and those of the `kept` checkpoints that name the tenant. Returns
    /// `None` if the data is from before there was a log.
    pub async fn verify_calls(
        &self,
        tenant: TenantId,
        kept: &[String],
    ) -> Result<Option<CallsVerified>> {
        let Some((logs, reader)) = self.open_logs(tenant).await? else {
            let tampering = vec![Tampering::Log("head and size")];
            let has_had_one = self.read(tenant).has_had_a_log().await?;
            return Ok(has_had_one.then(|| CallsVerified { tampering, ..Default::default() }));
        };
        let mut verifier = Verifier {
            statements: Statements::new(&reader)?,
            reader,
            purged_before: logs.purged_before.map_or(i64::MIN, |time| time.timestamp()),
            intact: Vec::new(),
            changed: HashSet::new(),
            unlike_as_sent: HashSet::new(),
            unended: HashMap::new(),
            steps: HashMap::new(),
            found: CallsVerified::default(),
        };
        match verifier.check(&logs, kept).await {
            Err(Error::Damaged(_)) => verifier.found.tampering.push(Tampering::Log("entries")),
            checked => checked?,
        }
        verifier.found.tampering.sort();
        verifier.found.tampering.dedup();
        Ok(Some(verifier.found))
    }

    /// Returns `None` if the tenant has no log that can be read.
    async fn open_logs(&self, tenant: TenantId) -> Result<Option<(Logs, Reader)>> {
        let tables = self.database.tables(&mut self.database.read()).await?;
        if tables.iter().all(|table| table.name != "record_heads") {
            return Ok(None);
        }
        let opened = async {
            self.read_record_secret().await?;
            let mut reader = self.read_at_once(tenant).await?;
            Ok((reader.head().await?, reader))
        };
        match opened.await {
            Err(Error::Damaged(_) | Error::Undecryptable) => Ok(None),
            opened => opened.map(Some),
        }
    }
}

impl Verifier {
    async fn check(&mut self, logs: &Logs, kept: &[String]) -> Result<()> {
        let progress = Progress::start(
            "entries of the call log checked",
            Some(logs.all().map(|it| it.size).sum()),
        );
        for log in logs.all() {
            self.check_log(log, &progress).await?;
        }
        self.found.tampering.extend(self.unlike_as_sent.drain().map(Tampering::Edited));
        for (id, entry) in std::mem::take(&mut self.unended) {
            // A purge never takes a call that waits.
            self.note_missing(
                id,
                entry.stage == Some(Stage::CutOff) && entry.time <= self.purged_before,
            );
        }
        let mut queued = HashSet::new();
        for row in self.reader.all::<UnloggedCalls>(Filter::all()).await? {
            let Queued(calls, steps) = row.open(&self.reader);
            queued.extend(calls.into_iter().map(|(id, _)| id));
            self.steps.extend(steps.into_iter().map(Entry::of_step).map(|it| (it.id, it)));
        }
        self.check_for_additions(&queued).await?;
        self.check_steps().await?;
        for checkpoint in kept {
            let found = compare(&mut self.reader, logs, checkpoint).await?;
            self.found.tampering.extend(found);
        }
        Ok(())
    }

    async fn check_log(&mut self, log: &Log, progress: &Progress) -> Result<()> {
        let mut rebuilt = log.emptied();
        while rebuilt.size < log.size {
            let end = log.size.min(rebuilt.size + AT_ONCE);
            let entries =
                self.reader.entries(log.position(rebuilt.size)..log.position(end)).await?;
            let mut hashes = Vec::new();
            for entry in &entries {
                rebuilt
                    .push(Hash(entry.leaf), |it| hashes.extend(HashRow::of(log.position(0), it)));
            }
            if !self.reader.has_hashes(&hashes).await? {
                self.found.tampering.push(Tampering::Log("hashes"));
            }
            progress.add(entries.len() as u64);
            self.check_entries(entries).await?;
        }
        self.found.tampering.extend((rebuilt != *log).then_some(Tampering::Log("entries")));
        Ok(())
    }

    async fn check_entries(&mut self, entries: Vec<Entry>) -> Result<()> {
        let (steps, entries): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|it| it.stage.is_none());
        self.steps.extend(steps.into_iter().map(|it| (it.id, it)));
        let ids: Vec<CallId> = entries.iter().map(Entry::call_id).collect();
        let unended = entries.iter().filter(|it| it.identity.is_some());
        let unended: HashSet<CallId> = unended.map(Entry::call_id).collect();
        let digests = |call: StoredCall| {
            let identities = unended
                .contains(&call.record.id)
                .then(|| [identity_of(&call), identity_as_sent(&call)]);
            Some((self.statements.leaf_of(&call).ok()?, identities))
        };
        let calls = self
            .reader
            .calls_even_if_altered(&ids)
            .map_ok(|(id, call)| (id, call.ok().and_then(digests)));
        let calls: HashMap<CallId, _> = calls.try_collect().await?;
        for (id, entry) in ids.into_iter().zip(entries) {
            let is_old = entry.time <= self.purged_before;
            if entry.stage == Some(Stage::Held) {
                self.unlike_as_sent.remove(&id);
            }
            match calls.get(&id) {
                Some(Some((leaf, _))) if *leaf == entry.leaf => self.intact.push(id),
                Some(Some((_, Some(own))))
                    if entry.identity.is_some_and(|it| own.contains(&it)) =>
                {
                    self.changed.insert(id);
                }
                Some(_) if entry.stage == Some(Stage::CutOff) => self.unlike_as_sent.extend([id]),
                Some(_) => self.found.tampering.push(Tampering::Edited(id)),
                None if entry.stage == Some(Stage::Ended) => {
                    self.unended.remove(&id);
                    self.note_missing(id, is_old);
                }
                None => drop(self.unended.insert(id, entry)),
            }
        }
        Ok(())
    }

    fn note_missing(&mut self, id: CallId, was_purged: bool) {
        match was_purged {
            true => self.found.purged += 1,
            false => self.found.tampering.push(Tampering::Removed(id)),
        }
    }

    /// Compares the steps that have rows of their own with their entries.
    async fn check_steps(&mut self) -> Result<()> {
        let (found, mut rows) = (&mut self.found.tampering, self.reader.step_digests());
        while let Some((text, digest)) = rows.try_next().await? {
            let id = text.parse::<StepId>().ok().filter(|id| id.to_string() == text);
            match id.and_then(|id| self.steps.remove(&CallId::from(id).to_bytes())) {
                Some(entry) if digest.is_some_and(|it| Entry::of_step(it).leaf == entry.leaf) => {}
                Some(_) => found.push(Tampering::Step(text, "edited")),
                None => found.push(Tampering::Step(text.escape_debug().to_string(), "added")),
            }
        }
        for entry in self.steps.values().filter(|it| it.time > self.purged_before) {
            found.push(Tampering::Step(entry.call_id().step_ids().0.to_string(), "removed"));
        }
        Ok(())
    }

    /// Finds the stored calls that no entry accounts for.
    async fn check_for_additions(&mut self, queued: &HashSet<CallId>) -> Result<()> {
        self.intact.sort_unstable();
        self.intact.dedup();
        self.found.intact = self.intact.len();
        let reported: HashSet<Tampering> = self.found.tampering.iter().cloned().collect();

        let sql = "SELECT id FROM calls WHERE tenant_id = $1".to_owned();
        let mut rows = self.reader.access.stream(sql, vec![self.reader.tenant.cell()]);
        let mut others = Vec::new();
        while let Some(row) = rows.try_next().await? {
            let text: String = Column::read(&row, "id")?;
            match text.parse::<CallId>().ok().filter(|id| id.to_string() == text) {
                Some(id)
                    if self.intact.binary_search(&id).is_ok()
                        || reported.contains(&Tampering::Edited(id)) => {}
                Some(id) if queued.contains(&id) => self.found.unlogged += 1,
                Some(id) => others.push(id),
                None => self.found.tampering.push(Tampering::Added(format!("{text:?}"))),
            }
        }
        drop(rows);
        let running = self.reader.running_calls().await?;
        for ids in others.chunks(AT_ONCE as usize) {
            let mut calls = self.reader.calls_even_if_altered(ids);
            while let Some((id, call)) = calls.try_next().await? {
                // Only Bawwab can seal arguments for an id.
                let is_ours =
                    call.is_ok_and(|it| it.stage().is_none() && it.record.arguments.is_some());
                match is_ours && running.contains(&id) {
                    true => self.found.unlogged += 1,
                    false if self.changed.contains(&id) => {
                        self.found.tampering.push(Tampering::Edited(id))
                    }
                    false => self.found.tampering.push(Tampering::Added(id.to_string())),
                }
            }
        }
        Ok(())
    }
}

/// Says how the data contradicts a checkpoint, if it does.
async fn compare(reader: &mut Reader, logs: &Logs, note: &str) -> Result<Option<Tampering>> {
    let checkpoint = match open_checkpoint(note, &reader.log_keys().await?) {
        Ok(checkpoint) => checkpoint,
        Err(why) => return Ok(Some(Tampering::ForeignCheckpoint(why.to_string()))),
    };
    let Some(log) = logs.all().find(|log| log.origin == checkpoint.origin()) else {
        return Ok(Some(Tampering::ForeignCheckpoint(Unproven::NotSigned.to_string())));
    };
    let (now, then) = (log.size, checkpoint.size());
    if now < then {
        return Ok(Some(if *log == logs.current && !reader.is_just_restored().await? {
            Tampering::PutBack { now, then }
        } else {
            Tampering::Restored { now, then }
        }));
    } else if reader.with_tree(log, |hashes| tree_hash(then, hashes)).await? != *checkpoint.hash() {
        return Ok(Some(Tampering::Rewritten(then)));
    }
    let audit =
        checkpoint.extension().lines().find_map(|line| line.strip_prefix(AUDIT)?.split_once(' '));
    let Some((Ok(sequence), hash)) = audit.map(|(sequence, hash)| (sequence.parse::<i64>(), hash))
    else {
        return Ok(None);
    };
    let entry = reader.first::<AuditEntry>(Filter::by("sequence", &sequence)).await?;
    Ok(entry.is_none_or(|entry| entry.hash != hash).then_some(Tampering::AuditPutBack(sequence)))
}
