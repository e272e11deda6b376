//! Taking an execution from one workflow step to the next.
//!
//! A step is claimed on disk, under the tenant's lock, before it runs, and no claim is ever given
//! back. So none runs twice, even if instances die or race.

use bawwab_model::{
    Actor, Code, ExecutionId, ExecutionStatus, JsonObject, Run, Step, StepType, TenantId,
    ToolResult, traceparent,
};
use bawwab_policy::workflow::value_of;
use bawwab_store::{Change, Filter, GRACE, LEASE, StoredApproval, StoredExecution};
use futures::future::join_all;

use super::{
    Workflows,
    step::{label, mark},
};
use crate::result::Result;

impl Workflows {
    /// Advances every execution that is due.
    pub(crate) async fn do_due_work(&self) -> Result<()> {
        let due = self.store.due_executions().await?;
        let advances: Vec<_> =
            due.into_iter().map(|(tenant, id)| self.advance_execution(tenant, id)).collect();
        join_all(advances).await.into_iter().collect()
    }

    /// Runs workflow steps until one waits or the execution ends.
    pub(super) async fn advance_execution(&self, tenant: TenantId, id: ExecutionId) -> Result<()> {
        while let Some(claimed) = self.claim_step(tenant, id).await? {
            self.running.lock().insert(mark(&claimed));
            let outcome = self.run_step(tenant, &claimed).await;
            let stored = self.store_outcome(tenant, &claimed, outcome).await;
            self.running.lock().remove(&mark(&claimed));
            stored?;
        }
        Ok(())
    }

    /// Claims the execution's next workflow step. Returns `None` unless it is now this task's to
    /// run.
    async fn claim_step(
        &self,
        tenant: TenantId,
        id: ExecutionId,
    ) -> Result<Option<StoredExecution>> {
        let mut change = self.store.change(tenant, Actor::System).await?;
        let unfinished = |it: &StoredExecution| it.finished_at.is_none();
        let Some(mut execution) = change.find::<StoredExecution>(&id).await?.filter(unfinished)
        else {
            return Ok(None);
        };
        let is_in_hand = self.running.lock().contains(&mark(&execution));
        match (execution.status, execution.approval_id) {
            (ExecutionStatus::Running, _) if is_in_hand => execution.due_at = change.now + LEASE,
            (ExecutionStatus::Running, _) if execution.due_at + GRACE <= change.now => {
                let outcome = self.outcome_after_crash(&mut change, &execution).await?;
                self.conclude_step(&change, &mut execution, outcome)?;
            }
            (ExecutionStatus::Waiting, Some(approval)) => {
                let approval: StoredApproval = change.get(&approval).await?;
                let outcome = self.approvals.outcome(&mut change, &approval).await?;
                self.conclude_step(&change, &mut execution, outcome)?;
            }
            _ => {}
        }
        // A refusal would end the execution, which another instance can still take further.
        let can_run =
            !self.runtime.stopping.is_cancelled() && self.config.check_current_for(tenant).is_ok();
        let is_ours = execution.status == ExecutionStatus::Queued && can_run;
        if is_ours {
            (execution.status, execution.due_at) = (ExecutionStatus::Running, change.now + LEASE);
        }
        change.put(&execution).await?;
        change.commit().await?;
        Ok(is_ours.then_some(execution))
    }

    async fn store_outcome(
        &self,
        tenant: TenantId,
        claimed: &StoredExecution,
        outcome: Result<ToolResult>,
    ) -> Result<()> {
        let mut change = self.store.change(tenant, Actor::System).await?;
        // Another instance may have given this one up for dead.
        let still_ours = Filter::by("id", &claimed.id)
            .and("status", &ExecutionStatus::Running)
            .and("nodes_done", &claimed.nodes_done);
        if let Some(mut execution) = change.first::<StoredExecution>(still_ours).await? {
            self.conclude_step(&change, &mut execution, outcome)?;
            change.put(&execution).await?;
        }
        Ok(change.commit().await?)
    }

    /// Works out what came of a workflow step whose instance died. If its call was held, the
    /// approval says. Otherwise the outcome is unknown.
    async fn outcome_after_crash(
        &self,
        change: &mut Change,
        execution: &StoredExecution,
    ) -> Result<Result<ToolResult>> {
        let of_run = Filter::by("run_id", &execution.run_id).newest_first();
        let latest = change.first::<StoredApproval>(of_run).await?;
        if let Some(held) = latest.filter(|it| it.call_hash.ends_with(&mark(execution))) {
            return self.approvals.outcome(change, &held).await;
        }
        let why = "Bawwab stopped while this node was running. It may have run, and nothing will retry it.";
        // The instance may have died before the call was recorded, or after it had ended.
        if !change.end_running_calls(execution.run_id).await? {
            let run: Run = change.get(&execution.run_id).await?;
            let step = Step {
                code: Some(Code::OutcomeUnknown),
                detail: Some(why.to_owned()),
                traceparent: traceparent(execution.trace.as_ref()),
                ..Step::new(run.id, StepType::ToolResult, label(execution), change.now)
            };
            change.record_step(&run, step).await?;
        }
        Ok(Err(Code::OutcomeUnknown.because(why)))
    }

    /// Moves the execution past its workflow step, or makes it wait, or ends it.
    fn conclude_step(
        &self,
        change: &Change,
        execution: &mut StoredExecution,
        outcome: Result<ToolResult>,
    ) -> Result<()> {
        use ExecutionStatus::*;
        (execution.status, execution.code) = match outcome {
            Ok(result) if result.is_error == Some(true) => (Failed, Some(Code::UpstreamError)),
            Ok(result) => {
                let mut known = self.known_to(change.tenant(), execution)?;
                known.extend(
                    execution.current_step().map(|it| (it.name.to_string(), value_of(result))),
                );
                let sealed = self.store.keyring.seal_json(change.tenant(), execution.id, &known)?;
                (execution.known, execution.approval_id) = (Some(sealed), None);
                execution.nodes_done += 1;
                (if execution.current_step().is_some() { Queued } else { Succeeded }, None)
            }
            Err(problem) => {
                execution.approval_id = problem.approval_id;
                match problem.code {
                    Code::ApprovalPending => (Waiting, None),
                    Code::OutcomeUnknown | Code::UpstreamTimeout => {
                        (OutcomeUnknown, Some(problem.code))
                    }
                    code => (Failed, Some(code)),
                }
            }
        };
        execution.due_at = change.now;
        if !matches!(execution.status, Queued | Waiting) {
            (execution.known, execution.finished_at) = (None, Some(change.now));
        }
        Ok(())
    }

    /// Decrypts the values that an execution knows: its event, and the results of its earlier
    /// steps.
    pub(super) fn known_to(
        &self,
        tenant: TenantId,
        execution: &StoredExecution,
    ) -> Result<JsonObject> {
        let sealed = execution.known.as_ref();
        let sealed = sealed.ok_or_else(|| Code::Internal.because("The execution has ended."))?;
        Ok(self.store.keyring.open_json(tenant, execution.id, sealed)?)
    }
}
