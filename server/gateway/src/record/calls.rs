//! Starting a call's record with what decided the call.

use bawwab_model::{CallRecord, Run, Trace, traceparent};
use bawwab_policy::Permitted;
use tracing::{Span, field};

use super::Record;
use crate::config::snapshot::Snapshot;

impl Record {
    /// Starts the record of a call, and gives its id to the call's span. Nothing is stored yet.
    pub(crate) fn new_call(&self, run: &Run, tool: &str, trace: Option<&Trace>) -> CallRecord {
        let call = CallRecord::new(run, tool, self.store.now());
        Span::current().record("id", field::display(call.id));
        CallRecord { traceparent: traceparent(trace), ..call }
    }
}

/// Adds what decided a call: the configuration, and the grant, definition and connection that it
/// gave the agent, if it gave any.
pub(crate) fn decided_by(
    call: CallRecord,
    snapshot: &Snapshot,
    permitted: Option<&Permitted>,
) -> CallRecord {
    // git's tools are Bawwab's own, and have no fingerprint.
    let fingerprint = permitted.map(|it| &it.tool().fingerprint).filter(|it| !it.is_empty());
    CallRecord {
        config_version: Some(snapshot.version),
        fingerprint: fingerprint.cloned(),
        grant_id: permitted.map(Permitted::grant_id),
        connection_id: permitted.map(Permitted::connection_id),
        ..call
    }
}
