//! Recording a refusal.

use bawwab_model::{CallRecord, Code, Problem, Rule, Run, StepType, ToolCall};
use bawwab_policy::Redactor;

use super::Door;
use crate::{
    admission::allowance::Stored, config::snapshot::Snapshot, identity::Caller,
    record::calls::decided_by, result::Result,
};

const LONGEST_NAME: usize = 300;

impl Door {
    /// Asks people for a scope on the connector that has this locked tool.
    pub(super) async fn ask_about_tool(
        &self,
        caller: &Caller,
        run: &Run,
        tool: &str,
    ) -> Result<()> {
        let snapshot = self.config.snapshot(caller.tenant).await?;
        match snapshot.config.owner_of(tool) {
            Some(owner) => self.approvals.ask_for_scope(caller, run, &owner.connector).await,
            None => Ok(()),
        }
    }

    /// Records a refused call, and asks people for a scope if it was locked. Arguments are kept
    /// only where a reviewed schema says what to redact.
    pub(super) async fn record_refusal(
        &self,
        caller: &Caller,
        run: &Run,
        call: &ToolCall,
        snapshot: &Snapshot,
        refusal: &Problem,
    ) -> Result<()> {
        let (tool, mut redactor) =
            snapshot.config.describe(&call.tool).unwrap_or((&call.tool, None));
        let arguments = redactor.as_mut().map(|redactor| redactor.arguments(&call.arguments));
        // The guard quotes pieces of the statement, which may be what is redacted.
        let quotes_a_secret = refusal.rule.as_deref() == Some(&Rule::SqlGuard)
            && arguments.as_ref().is_some_and(bawwab_policy::is_redacted);
        let refused = self.refused_call(caller, run, tool, Some(snapshot), refusal);
        let detail = refused.detail.filter(|_| !quotes_a_secret);
        let (kind, refused) = (StepType::ToolRefused, CallRecord { arguments, detail, ..refused });
        self.record.record_within_allowance(caller, run, Stored::Refusal, kind, refused).await?;
        if refusal.code == Code::ScopeLocked {
            self.ask_about_tool(caller, run, &call.tool).await?;
        }
        Ok(())
    }

    /// Makes the record of a refused call. It names the grant even if a later check refused.
    pub(super) fn refused_call(
        &self,
        caller: &Caller,
        run: &Run,
        tool: &str,
        snapshot: Option<&Snapshot>,
        refusal: &Problem,
    ) -> CallRecord {
        // The name is stored in the clear, and may be any text if there is no such tool.
        let shown =
            format!("{:.LONGEST_NAME$}", Redactor::default().text(format!("{tool:.10000}")));
        let mut call = self.record.new_call_by(caller, run, &shown);
        if let Some(snapshot) = snapshot {
            let permitted = snapshot.config.permit(caller.principal(), tool);
            call = decided_by(call, snapshot, permitted.ok().as_ref());
        }
        call.refused(refusal)
    }
}

/// Whether a refusal goes on the record. The two that do not are no verdict on the call, and come
/// when more work for the store would do harm.
pub(super) fn is_recorded(refusal: &Problem) -> bool {
    !matches!(refusal.code, Code::Busy | Code::StoreUnavailable)
}
