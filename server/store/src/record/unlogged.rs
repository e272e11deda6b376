//! The queue of what has yet to join the log and the index. A call is queued in the transaction
//! that holds or ends it, and a step in the one that writes it, so no crash loses either.

use bawwab_model::{CallId, Code, RecordedOutcome, TenantId};
use serde::{Deserialize, Serialize};

use super::step_row::StepDigest;
use crate::{Keyring, Payload, Reader, Result, keys::payload::Place, mapping::table::table};

const CALLS: &str = "unlogged";

/// A state in which a call can stay for long, and so has an entry in the log.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Stage {
    Held,
    /// Its instance fell silent, and may yet report a result.
    CutOff,
    Ended,
}

impl Stage {
    /// Returns `None` for a call that is running.
    pub fn of(
        outcome: RecordedOutcome,
        code: Option<Code>,
        duration_ms: Option<u32>,
    ) -> Option<Self> {
        match (outcome, code, duration_ms) {
            (RecordedOutcome::Running, ..) => None,
            (RecordedOutcome::Held, ..) => Some(Self::Held),
            (RecordedOutcome::Unknown, Some(Code::OutcomeUnknown), None) => Some(Self::CutOff),
            _ => Some(Self::Ended),
        }
    }
}

/// A call that has reached a stage.
pub(crate) type Unlogged = (CallId, Stage);

/// Calls, and steps that have rows of their own.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Queued(pub Vec<Unlogged>, pub Vec<StepDigest>);

/// What one transaction queued.
pub(crate) struct UnloggedCalls {
    pub id: CallId,
    calls: Payload,
}

table! { UnloggedCalls, "unlogged_calls", "call", id: CallId, calls }

impl UnloggedCalls {
    pub fn seal(keyring: &Keyring, tenant: TenantId, queued: &Queued) -> Result<Self> {
        let id = CallId::generate();
        Ok(Self { id, calls: keyring.seal_payload(Place(tenant, id, CALLS), queued)? })
    }

    /// Returns nothing if the row was altered. Verifying the log then finds them missing from it.
    pub fn open(&self, reader: &Reader) -> Queued {
        let (tenant, place) = (reader.tenant, Place(reader.tenant, self.id, CALLS));
        reader.keyring.open_payload(place, &self.calls).unwrap_or_else(|error| {
            tracing::error!(%tenant, %error, "the queue of the call log was altered");
            Queued::default()
        })
    }
}

impl Reader {
    /// Queues calls for the log, in this transaction.
    pub(crate) async fn queue_for_log(&mut self, calls: &[Unlogged]) -> Result<()> {
        if !calls.is_empty() {
            self.queue(Queued(calls.to_vec(), Vec::new())).await?;
        }
        Ok(())
    }

    /// Queues steps for the log, in this transaction.
    pub(crate) async fn queue_steps_for_log(&mut self, steps: Vec<StepDigest>) -> Result<()> {
        self.queue(Queued(Vec::new(), steps)).await
    }

    async fn queue(&mut self, queued: Queued) -> Result<()> {
        let row = UnloggedCalls::seal(&self.keyring, self.tenant, &queued)?;
        self.access.insert(self.tenant, &row, None, "").await.map(drop)
    }
}
