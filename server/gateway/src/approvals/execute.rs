//! Running an approved call: at most once, and only if it is still what was approved.

use std::{sync::Arc, time::Duration};

use bawwab_connectors::CallContext;
use bawwab_model::{
    Actor, ApprovalId, ApprovalStatus, Code, JsonObject, Problem, Requirement, Run, Step, StepType,
    TenantId, Token,
};
use bawwab_policy::{Authorized, Cleared, Gated, Request, approval};
use bawwab_store::{Change, LEASE, StoredApproval};
use chrono::TimeDelta;
use tokio::time::sleep;
use tracing::Instrument;

use super::{
    Approvals,
    transition::{audit, end, record, step_of},
};
use crate::{
    config::snapshot::Snapshot,
    dialog::Dialog,
    outbox::notice::Notice,
    result::Result,
    upstream::{
        failure::upstream_error,
        schedule::Freshness,
        send::{Sender, SentCall},
    },
};

/// The pause between tries to store what came of a call.
const STORE_AGAIN: Duration = Duration::from_millis(500);

impl Approvals {
    /// Runs an approved call in the background.
    pub(crate) fn start_approved(self: &Arc<Self>, tenant: TenantId, id: ApprovalId) {
        let this = self.clone();
        self.runtime.spawn("run an approved call", async move { this.execute(tenant, id).await });
    }

    /// Runs an approved call to completion, unless it is running on this instance already.
    pub(super) async fn execute(self: &Arc<Self>, tenant: TenantId, id: ApprovalId) -> Result<()> {
        if !self.running.lock().insert(id) {
            return Ok(());
        }
        let this = self.clone();
        let running = async move { this.claim_and_run(tenant, id).await };
        let span = tracing::info_span!("call", %tenant, approval = %id);
        let done = self.runtime.run_to_completion(running.instrument(span)).await;
        self.running.lock().remove(&id);
        done
    }

    async fn claim_and_run(&self, tenant: TenantId, id: ApprovalId) -> Result<()> {
        self.config.check_current_for(tenant)?;
        // The call may have waited for days, and its server need not have said what it changed.
        let waiting: StoredApproval = self.store.read(tenant).get(&id).await?;
        if waiting.paused_at.is_some() {
            return Ok(());
        }
        self.upstream.inspect(tenant, waiting.connection_id, Freshness::BegunNow).await?;

        let mut change = self.store.change(tenant, Actor::System).await?;
        let mut approval: StoredApproval = change.get(&id).await?;
        let is_due = approval.status == ApprovalStatus::Approved && approval.paused_at.is_none();
        if !is_due || self.runtime.stopping.is_cancelled() {
            return Ok(());
        }
        let snapshot = self.config.snapshot_in(&mut change).await?;
        let token = change.find::<Token>(&approval.token_id).await?;
        let arguments =
            self.store.keyring.open_json(tenant, id, &change.exact_arguments(id).await?)?;
        let gated = match self.check_again(tenant, &snapshot, &approval, token, arguments) {
            Ok(gated) => gated,
            Err(refusal) => return self.refuse(change, approval, refusal).await,
        };
        self.withdraw_ended(&mut change, &mut approval).await?;
        if approval.status == ApprovalStatus::Pending {
            return self.save(change, &approval).await;
        }
        let cleared = match gated.approved(&approval.requirements, &approval.decisions) {
            Ok(cleared) => cleared,
            Err(added) => return self.reopen(change, approval, added).await,
        };
        let (principal, tool) = (approval.principal(tenant), &cleared.call().permitted);
        match self.upstream.check_account(principal, &snapshot, tool).await {
            Err(refusal) if refusal.code == Code::AccountNeeded => {
                return self.refuse(change, approval, refusal).await;
            }
            checked => checked?,
        }
        let run: Run = change.get(&approval.run_id).await?;
        (approval.status, approval.due_at) = (ApprovalStatus::Running, change.now + LEASE);
        self.save(change, &approval).await?;
        self.run_claimed(tenant, &snapshot, &run, approval, cleared).await
    }

    /// Runs the door's checks again. An expired token does not count against the call, but a
    /// revoked one does.
    fn check_again(
        &self,
        tenant: TenantId,
        snapshot: &Snapshot,
        approval: &StoredApproval,
        token: Option<Token>,
        arguments: JsonObject,
    ) -> Result<Gated> {
        let cancelled = |why: &str| Code::ApprovalCancelled.because(why);
        token.ok_or_else(|| cancelled("The token that asked has been revoked."))?;
        let principal = approval.principal(tenant);
        let permitted =
            match snapshot.config.authorize(Request::new(principal, &approval.tool), None) {
                Ok(Authorized::Tool(tool)) => tool,
                Ok(Authorized::Builtin(_)) => return Err(cancelled("Its tool is gone.")),
                Err(refusal) if refusal.code == Code::Unauthenticated => {
                    let is_paused = refusal.rule.is_none();
                    return Err(cancelled(if is_paused {
                        "The agent is paused."
                    } else {
                        &refusal.detail
                    }));
                }
                Err(refusal) => return Err(refusal),
            };
        if permitted.destination() != approval.destination {
            return Err(cancelled(
                "Its connection, address or tool is not the one that was approved.",
            ));
        } else if self.upstream.comparison_has_lapsed(&permitted) {
            return Err(upstream_error(&permitted));
        }

        // It was counted against the rate limit when it was asked for.
        permitted.clear(arguments, || true)
    }

    async fn refuse(
        &self,
        mut change: Change,
        mut approval: StoredApproval,
        refusal: Problem,
    ) -> Result<()> {
        let Problem { code, detail, rule, .. } = refusal.clone();
        if code == Code::UpstreamError {
            end(&mut approval, &change, ApprovalStatus::Failed, refusal)?;
        } else {
            let cause =
                if code == Code::ApprovalCancelled { detail } else { format!("{code}: {detail}") };
            let why = Code::ApprovalCancelled
                .because(format!("This call was approved, but did not run. {cause}"));
            end(&mut approval, &change, ApprovalStatus::Cancelled, why)?;
        }
        let refused = Step {
            code: Some(code),
            rule: rule.map(|rule| *rule),
            ..step_of(&approval, &change, StepType::ToolRefused)?
        };
        record(&mut change, refused).await?;
        audit(&mut change, "approval.finish", &approval).await?;
        self.outbox.announce(&mut change, Notice::decided(&approval)).await?;
        self.save(change, &approval).await
    }

    /// Makes the call pending again, since rules that were added while it waited must be met too.
    async fn reopen(
        &self,
        mut change: Change,
        mut approval: StoredApproval,
        added: Vec<Requirement>,
    ) -> Result<()> {
        let rule = added.first().map(|asked| asked.rule.clone());
        approval.requirements.extend(approval::open(&added, change.now));
        approval.status = ApprovalStatus::Pending;
        approval.due_at =
            approval::due_at(&approval.requirements, &approval.decisions).unwrap_or(change.now);
        let requested = Step { rule, ..step_of(&approval, &change, StepType::ApprovalRequested)? };
        record(&mut change, requested).await?;
        audit(&mut change, "approval.reopen", &approval).await?;
        self.outbox.announce(&mut change, Notice::requested(&approval)).await?;
        self.save(change, &approval).await
    }

    async fn run_claimed(
        &self,
        tenant: TenantId,
        snapshot: &Snapshot,
        run: &Run,
        approval: StoredApproval,
        cleared: Cleared,
    ) -> Result<()> {
        let actor = Actor::Agent { id: approval.agent_id, name: approval.agent_name.clone() };
        let sender = Sender {
            tenant,
            actor,
            run,
            token: Some(approval.token_id),
            approval: Some(&approval),
            dialog: approval.elicitation_modes.map(|modes| Dialog::of_approval(approval.id, modes)),
        };
        // It runs whatever its agent does, so nobody follows or cancels it.
        let context = CallContext::in_trace(approval.trace.clone());
        let sent = self.upstream.send(sender, snapshot, cleared, &context).await;

        // Only this task knows the outcome, so it outwaits a database that is restarting.
        loop {
            let stored = match &sent {
                Ok(sent) if sent.was_withheld => {
                    self.release(tenant, run, approval.id, Some(sent)).await
                }
                Ok(sent) => self.finish(tenant, run, approval.clone(), sent).await,
                Err(_) => self.release(tenant, run, approval.id, None).await,
            };
            match stored {
                Err(problem)
                    if problem.code == Code::StoreUnavailable
                        && !self.runtime.stopping.is_cancelled() =>
                {
                    sleep(STORE_AGAIN).await
                }
                stored => return stored,
            }
        }
    }

    async fn finish(
        &self,
        tenant: TenantId,
        run: &Run,
        mut approval: StoredApproval,
        sent: &SentCall,
    ) -> Result<()> {
        let SentCall { answer, ended, .. } = sent;
        let mut change = self.store.change(tenant, Actor::System).await?;
        let stored: StoredApproval = change.get(&approval.id).await?;
        approval.status = match answer {
            Ok(result) if result.is_error != Some(true) => ApprovalStatus::Succeeded,
            Err(problem) if !matches!(problem.code, Code::UpstreamError | Code::AccountNeeded) => {
                ApprovalStatus::OutcomeUnknown
            }
            _ => ApprovalStatus::Failed,
        };
        if stored.status == approval.status {
            // An earlier try was committed, though its answer was lost.
            return Ok(());
        }
        if let Ok(result) = answer {
            change.put_result(approval.id, result, ended.result.as_ref()).await?;
        }
        approval.set_detail(&change, ended.detail.as_ref())?;
        approval.account_id = ended.account_id;
        (approval.code, approval.finished_at) = (ended.code, Some(change.now));
        change.record_call(run, Some(StepType::ToolCalled), ended.clone()).await?;
        audit(&mut change, "approval.finish", &approval).await?;
        self.save(change, &approval).await
    }

    /// Releases a call that was claimed and never sent. It stays approved, and a timer starts it
    /// again.
    async fn release(
        &self,
        tenant: TenantId,
        run: &Run,
        id: ApprovalId,
        withheld: Option<&SentCall>,
    ) -> Result<()> {
        let mut change = self.store.change(tenant, Actor::System).await?;
        let mut approval: StoredApproval = change.get(&id).await?;
        if approval.status != ApprovalStatus::Running {
            return Ok(());
        }
        let snapshot = self.config.snapshot_in(&mut change).await?;
        let is_stopped =
            snapshot.config.check_not_stopped(approval.principal(tenant), &approval.tool).is_err();
        approval.paused_at = is_stopped.then_some(change.now);
        (approval.status, approval.due_at) = (ApprovalStatus::Approved, change.now);
        if let Some(SentCall { answer, ended, .. }) = withheld {
            let wait = answer.as_ref().err().and_then(|problem| problem.retry_after_seconds);
            approval.due_at += TimeDelta::seconds(wait.unwrap_or(0).into());
            change.record_withheld(run, ended.clone()).await?;
        }
        self.save(change, &approval).await
    }
}
