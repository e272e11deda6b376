//! Reading the log in order, from a position.

use std::collections::HashMap;

use bawwab_model::{CallId, CallRecord};
use chrono::{DateTime, Utc};
use futures::TryStreamExt;

use super::{entries::Entry, head::Logs};
use crate::{Reader, Result, StoredCall};

/// One entry of the log, with its call as it is stored now.
pub struct Logged {
    pub position: i64,
    /// The name of its log and its index there, which no other entry has.
    pub name: String,
    pub call_id: CallId,
    pub at: DateTime<Utc>,
    /// `None` if the call has been purged, or cannot be read.
    pub call: Option<CallRecord>,
    /// Whether the call has moved on since, and so has a later entry.
    pub is_outdated: bool,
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

    /// Reads up to `most` entries from a position, which may be the end of a closed log.
    pub async fn logged_from(&mut self, position: i64, most: u32) -> Result<Vec<Logged>> {
        let logs: Logs = self.head().await?;
        let Some(log) = logs.all().find(|log| log.size > 0 && position < log.position(log.size))
        else {
            return Ok(Vec::new());
        };
        let start = position.max(log.position(0));
        let entries =
            self.entries(start..log.position(log.size).min(start + i64::from(most))).await?;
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
                is_outdated: call.is_some_and(|it| it.stage() != Some(entry.stage)),
                call: call.map(|it| it.record.clone()),
            }
        };
        Ok((start..).zip(entries).map(logged).collect())
    }
}
