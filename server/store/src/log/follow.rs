//! Reading the log in order, from a position.

use std::collections::HashMap;

use bawwab_model::{CallId, CallRecord};
use chrono::{DateTime, Utc};
use futures::TryStreamExt;

use super::{
    entries::Entry,
    head::{Log, Logs},
};
use crate::{Reader, Result, StoredCall};

const SCANNED_AT_ONCE: u32 = 8192;

/// One entry of the log, with its call as it is stored now.
pub struct Logged {
    pub position: i64,
    /// The name of its log and its index there, which no other entry has.
    pub name: String,
    pub call_id: CallId,
    pub at: DateTime<Utc>,
    /// `None` if the call has been purged, or cannot be read.
    pub call: Option<CallRecord>,
    /// Whether the entry is a step's, or its call has moved on since and so has a later entry.
    pub is_skipped: bool,
}

impl Reader {
    /// Returns the position that the log's next entry will have.
    pub async fn log_end(&mut self) -> Result<i64> {
        let log = self.head::<Logs>().await?.current;
        Ok(log.position(log.size))
    }

    /// Counts the entries at a position and after it.
    pub async fn entries_from(&mut self, position: i64) -> Result<u64> {
        let logs: Logs = self.head().await?;
        Ok(logs
            .all()
            .map(|log| {
                (log.position(log.size) - position).clamp(0, log.size.cast_signed()).unsigned_abs()
            })
            .sum())
    }

    /// Returns the earliest time of a call's entry at a position or after it.
    pub(crate) async fn earliest_from(&mut self, position: i64) -> Result<Option<DateTime<Utc>>> {
        let (mut position, mut earliest) = (position, i64::MAX);
        loop {
            let (_, start, entries) = self.next_entries(position, SCANNED_AT_ONCE).await?;
            if entries.is_empty() {
                return Ok(DateTime::from_timestamp(earliest, 0));
            }
            position = start + entries.len() as i64;
            let calls = entries.iter().filter(|it| it.stage.is_some());
            earliest = calls.map(|it| it.time).fold(earliest, i64::min);
        }
    }

    /// Reads up to `most` entries from a position, which may be the end of a closed log. Returns
    /// them after their log and the position of the first.
    async fn next_entries(&mut self, position: i64, most: u32) -> Result<(Log, i64, Vec<Entry>)> {
        let logs: Logs = self.head().await?;
        let Some(log) = logs.all().find(|log| log.size > 0 && position < log.position(log.size))
        else {
            return Ok((logs.current, position, Vec::new()));
        };
        let start = position.max(log.position(0));
        let end = log.position(log.size).min(start + i64::from(most));
        Ok((log.clone(), start, self.entries(start..end).await?))
    }

    /// Reads up to `most` entries from a position, with their calls.
    pub async fn logged_from(&mut self, position: i64, most: u32) -> Result<Vec<Logged>> {
        let (log, start, entries) = self.next_entries(position, most).await?;
        let ids: Vec<CallId> = entries.iter().map(Entry::call_id).collect();
        let calls = self.calls_even_if_altered(&ids).map_ok(|(id, call)| (id, call.ok()));
        let calls: HashMap<CallId, Option<StoredCall>> = calls.try_collect().await?;
        let logged = |(position, entry): (i64, Entry)| {
            let call = calls.get(&entry.call_id()).and_then(Option::as_ref);
            Logged {
                position,
                name: format!("{}/{}", log.origin, position - log.position(0)),
                call_id: entry.call_id(),
                at: DateTime::from_timestamp(entry.time, 0).unwrap_or_default(),
                is_skipped: entry.stage.is_none()
                    || call.is_some_and(|it| it.stage() != entry.stage),
                call: call.map(|it| it.record.clone()),
            }
        };
        Ok((start..).zip(entries).map(logged).collect())
    }
}
