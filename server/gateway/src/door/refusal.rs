//! Recording a refusal.

use bawwab_model::{Code, Problem, Rule, Run, Step, StepType, ToolCall};

use super::Door;
use crate::{admission::allowance::Stored, identity::Caller, result::Result};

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
        refusal: &Problem,
    ) -> Result<()> {
        let snapshot = self.config.snapshot(caller.tenant).await?;
        let (tool, mut redactor) =
            snapshot.config.describe(&call.tool).unwrap_or((&call.tool, None));
        let arguments = redactor.as_mut().map(|redactor| redactor.arguments(&call.arguments));
        // The guard quotes pieces of the statement, which may be what is redacted.
        let quotes_a_secret = refusal.rule.as_deref() == Some(&Rule::SqlGuard)
            && arguments.as_ref().is_some_and(bawwab_policy::is_redacted);
        let step = Step {
            code: Some(refusal.code),
            rule: refusal.rule.as_deref().cloned(),
            arguments,
            detail: (!quotes_a_secret).then(|| refusal.detail.clone()),
            traceparent: caller.traceparent(),
            ..Step::new(run.id, StepType::ToolRefused, tool, self.store.now())
        };
        self.record.record_within_allowance(caller, run, Stored::Refusal, step).await?;
        if refusal.code == Code::ScopeLocked {
            self.ask_about_tool(caller, run, &call.tool).await?;
        }
        Ok(())
    }
}

/// Whether a refusal goes on the record. The two that do not are no verdict on the call, and come
/// when more work for the store would do harm.
pub(super) fn is_recorded(refusal: &Problem) -> bool {
    !matches!(refusal.code, Code::Busy | Code::StoreUnavailable)
}
