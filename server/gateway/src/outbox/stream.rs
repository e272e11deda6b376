//! Sending the record to streams. A cursor moves only once the receiver has taken a batch, so an
//! outage loses nothing, and a crash repeats one batch at most.

use bawwab_model::{AuditEntry, Stream, StreamEvent, TenantId, json_length};
use bawwab_store::{Filter, Logged, Reader, StreamCursor};
use chrono::TimeDelta;
use futures::future::join_all;
use serde_json::json;

use super::{LEASE, Outbox};
use crate::result::Result;

/// A batch ends at so many calls, or once its events have so many bytes.
const LARGEST_BATCH: [usize; 2] = [2000, 1 << 20];
const READ_AT_ONCE: u32 = 128;
const LONGEST_PAUSE: TimeDelta = TimeDelta::minutes(1);

impl Outbox {
    /// Sends each stream what it lacks, unless another instance is at it.
    pub(crate) async fn send_streams(&self) -> Result<()> {
        let due = self
            .store
            .locate::<StreamCursor>(Filter::all().at_most("due_at", &self.store.now()))
            .await?;
        join_all(due.into_iter().map(|(tenant, cursor)| self.catch_up(tenant, cursor)))
            .await
            .into_iter()
            .collect()
    }

    async fn catch_up(&self, tenant: TenantId, mut cursor: StreamCursor) -> Result<()> {
        let mut reader = self.store.read(tenant);
        while let Some(stream) = reader.find::<Stream>(&cursor.id).await?.filter(|it| it.enabled) {
            // After a restore, it may be a stream that was removed since the backup.
            if self.runtime.stopping.is_cancelled()
                || reader.unsent(&cursor).await? == 0
                || reader.awaits_review().await?
            {
                break;
            }
            let claimed = StreamCursor { due_at: self.store.now() + LEASE, ..cursor.clone() };
            if !self.store.move_cursor(tenant, &cursor, &claimed).await? {
                break;
            }
            cursor = self.send_batch(&mut reader, &stream, &claimed).await?;
            if !self.store.move_cursor(tenant, &claimed, &cursor).await? || cursor.failures > 0 {
                break;
            }
        }
        Ok(())
    }

    /// Returns the cursor as it is afterwards.
    async fn send_batch(
        &self,
        reader: &mut Reader,
        stream: &Stream,
        cursor: &StreamCursor,
    ) -> Result<StreamCursor> {
        let (events, next) = next_batch(reader, stream, cursor.clone()).await?;
        if events.is_empty() {
            return Ok(StreamCursor { due_at: self.store.now(), ..next });
        }
        let credentials = reader.stream_credentials(stream.id).await?;
        let sent = self
            .egress
            .send_events(reader.tenant(), stream, &credentials, &events, self.store.now())
            .await;
        let now = self.store.now();
        Ok(match sent {
            Ok(last_error) => StreamCursor {
                failures: 0,
                last_error,
                last_sent_at: Some(now),
                due_at: now,
                ..next
            },
            Err(failure) => {
                self.runtime.note_failed_job("send to a stream", &failure.detail);
                let pause = TimeDelta::seconds(1 << cursor.failures.min(10)).min(LONGEST_PAUSE);
                StreamCursor {
                    failures: cursor.failures + 1,
                    last_error: Some(failure.detail),
                    due_at: now + pause,
                    ..cursor.clone()
                }
            }
        })
    }
}

/// Reads the events that follow a cursor, and returns them with the cursor that follows them.
async fn next_batch(
    reader: &mut Reader,
    stream: &Stream,
    mut cursor: StreamCursor,
) -> Result<(Vec<StreamEvent>, StreamCursor)> {
    // Each failure halves it, in case the receiver finds it too large.
    let [most, largest] = LARGEST_BATCH.map(|limit| (limit >> cursor.failures.min(20)).max(1));
    let (mut events, mut size) = (Vec::new(), 0);
    for entry in reader.audit_entries_after(cursor.audit_sequence, READ_AT_ONCE).await? {
        if size <= largest / 2 {
            (cursor.audit_sequence, size) = (entry.sequence, size + json_length(&entry));
            events.push(audit_event(&entry));
        }
    }
    loop {
        let logged = reader.logged_from(cursor.next_position, READ_AT_ONCE).await?;
        let is_last = logged.is_empty();
        for logged in logged {
            if events.len() >= most || size >= largest {
                return Ok((events, cursor));
            }
            cursor.next_position = logged.position + 1;
            let event = call_event(logged, stream.include_payloads);
            size += event.as_ref().map_or(0, json_length);
            events.extend(event);
        }
        if is_last {
            return Ok((events, cursor));
        }
    }
}

fn audit_event(entry: &AuditEntry) -> StreamEvent {
    StreamEvent { id: entry.id.to_string(), kind: "audit", at: entry.at, data: json!(entry) }
}

fn call_event(
    Logged { name, call_id, at, call, is_skipped, .. }: Logged,
    has_payloads: bool,
) -> Option<StreamEvent> {
    if is_skipped {
        return None;
    }
    let Some(mut call) = call else {
        return Some(StreamEvent {
            id: name,
            kind: "call.missing",
            at,
            data: json!({"id": call_id}),
        });
    };
    if !has_payloads {
        call.conceal_from_outsiders();
    }
    let at = call.ended_at.unwrap_or(call.started_at);
    Some(StreamEvent { id: name, kind: "call", at, data: json!(call) })
}
