//! Starting a call's record with what decided the call.

use bawwab_model::{CallId, CallRecord, Run, Trace, traceparent};
use bawwab_policy::Permitted;
use tracing::{Span, field};

use super::Record;
use crate::{config::snapshot::Snapshot, identity::Caller};

impl Record {
    /// Starts the record of a call, and gives its id to the call's span. Nothing is stored yet.
    pub(crate) fn new_call(&self, run: &Run, tool: &str, trace: Option<&Trace>) -> CallRecord {
        let call = CallRecord::new(run, tool, self.store.now());
        Span::current().record("id", field::display(call.id));
        CallRecord { traceparent: traceparent(trace), ..call }
    }

    /// Returns the trace to send with a call. If calls' spans are exported, the system's own are
    /// children of those.
    pub(crate) fn trace_within(&self, call: CallId, trace: Option<&Trace>) -> Option<Trace> {
        let is_exported = self.store.observer.get().is_some();
        trace.map(|trace| if is_exported { trace.within(call.span_id()) } else { trace.clone() })
    }

    /// Starts the record of a caller's call. Its token need not be the one that opened the run.
    pub(crate) fn new_call_by(&self, caller: &Caller, run: &Run, tool: &str) -> CallRecord {
        CallRecord {
            token_id: Some(caller.token.id),
            ..self.new_call(run, tool, caller.trace.as_ref())
        }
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
