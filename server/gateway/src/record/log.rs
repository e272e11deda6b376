//! What the operator is told of calls: a count of each, and at `debug` a line.

use std::time::Instant;

use bawwab_model::{Code, Run, TenantId};
use bawwab_policy::builtin;
use tracing::field;

use super::{Record, outcome::CallOutcome};
use crate::{
    identity::Caller,
    result::Result,
    runtime::{
        labels::{Kind, Outcome},
        metrics::milliseconds,
    },
};

impl Record {
    /// Counts and logs what the door made of a tool call.
    pub(crate) fn note_outcome(
        &self,
        caller: &Caller,
        run: &Run,
        tool: &str,
        outcome: &Result<CallOutcome>,
        began: Instant,
    ) {
        let outcome = match outcome {
            Ok(CallOutcome::Answered(answer)) => Outcome::of(answer),
            Ok(CallOutcome::Held(_)) => Outcome::Code(Code::ApprovalPending),
            Ok(CallOutcome::Replayed(_)) => Outcome::Replayed,
            Err(failure) if failure.code == Code::Internal => {
                tracing::error!(error = format!("{failure:#}"), "a call failed");
                Outcome::Code(failure.code)
            }
            Err(refusal) => Outcome::Code(refusal.code),
        };
        self.note_call(self.kind_of(caller.tenant, tool), caller, run, tool, outcome, began);
    }

    /// Counts a call of any kind in the metrics, and logs it at `debug`.
    pub(crate) fn note_call(
        &self,
        kind: Kind,
        caller: &Caller,
        run: &Run,
        tool: &str,
        outcome: Outcome,
        began: Instant,
    ) {
        let took = began.elapsed();
        self.runtime.metrics.count_call(kind, outcome, took);
        tracing::debug!(
            tenant = %caller.tenant,
            agent = %run.agent_id,
            run = %run.id,
            %kind,
            // A name that no tool has is the agent's own text, which may contain anything.
            tool = (kind == Kind::Http || self.is_tool(caller.tenant, tool)).then(|| field::display(tool)),
            code = %outcome,
            duration_ms = milliseconds(took),
            trace_id = caller.trace.as_ref().map(|trace| field::display(trace.id())),
            "call"
        );
    }

    fn kind_of(&self, tenant: TenantId, tool: &str) -> Kind {
        let snapshots = self.config.snapshots.all();
        let owner = snapshots.get(&tenant).and_then(|it| it.config.owner_of(tool));
        owner.map_or(Kind::None, |owner| Kind::Connector(owner.connector.system.kind()))
    }

    fn is_tool(&self, tenant: TenantId, name: &str) -> bool {
        self.kind_of(tenant, name) != Kind::None
            || builtin::named(name).is_some()
            || builtin::is_named(builtin::APPROVAL_WAIT, name)
            || builtin::is_named(builtin::SCOPE_REQUEST, name)
    }
}
