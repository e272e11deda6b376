//! Recording a call, sending it, and recording its result.

use std::{sync::Arc, time::Instant};

use bawwab_connectors::{CallContext, Failure, Target};
use bawwab_model::{
    Actor, CallRecord, Code, Problem, Run, StepType, TenantId, TokenId, ToolResult,
};
use bawwab_policy::{Cleared, Permitted, Redactor, credentials};
use bawwab_store::{Durability, Recorded, StoredApproval};
use parking_lot::Mutex;

use super::{
    Upstream,
    elicitor::Elicitor,
    failure::{explain, last_inspection, without_query},
};
use crate::{
    config::snapshot::Snapshot, dialog::Dialog, record::calls::decided_by, result::Result,
    runtime::labels::Kind,
};

/// On whose behalf a call is sent, and on which run it is recorded.
#[derive(Clone)]
pub(crate) struct Sender<'a> {
    pub tenant: TenantId,
    pub actor: Actor,
    pub run: &'a Run,
    /// The token that the call came with. A person's own request has none.
    pub token: Option<TokenId>,
    /// Set if people approved the call.
    pub approval: Option<&'a StoredApproval>,
    /// Set if the server may ask questions.
    pub dialog: Option<Arc<Dialog>>,
}

/// What came of a call that was recorded.
pub(crate) struct SentCall {
    pub answer: Result<ToolResult>,
    /// How the call ended, which must be committed before anyone has the answer.
    pub ended: CallRecord,
    recorded: Recorded,
    /// Whether Bawwab kept the call back after recording it, so that it can be sent later.
    pub was_withheld: bool,
}

impl Upstream {
    /// Records a call, sends it and records its result. The outer error means that it was not sent.
    pub(crate) async fn call(
        self: &Arc<Self>,
        sender: Sender<'_>,
        snapshot: &Snapshot,
        cleared: Cleared,
        context: &CallContext,
    ) -> Result<Result<ToolResult>> {
        let (tenant, run) = (sender.tenant, sender.run);
        let SentCall { answer, ended, recorded, .. } =
            self.send(sender, snapshot, cleared, context).await?;
        Ok(self.record_end(tenant, run, ended, recorded.durability()).await.and(answer))
    }

    /// Commits how a call that was sent has ended. If that fails, its outcome is unknown.
    pub(crate) async fn record_end(
        &self,
        tenant: TenantId,
        run: &Run,
        ended: CallRecord,
        durability: Durability,
    ) -> Result<()> {
        self.store.record_end(tenant, run, ended, durability).await.map_err(|error| {
            self.runtime.metrics.record_failures.inc();
            tracing::error!(%error, "cannot record a call's result");
            Code::OutcomeUnknown.because("The call was sent, but its answer could not be recorded. Do not repeat it before you have checked what happened.")
        })
    }

    /// Records a call and sends it. The caller must record the result, since an approved call
    /// commits that together with its approval's status. An error means that the call was not sent.
    pub(crate) async fn send(
        self: &Arc<Self>,
        sender: Sender<'_>,
        snapshot: &Snapshot,
        cleared: Cleared,
        context: &CallContext,
    ) -> Result<SentCall> {
        let Sender { tenant, actor, run, token, approval, dialog } = sender;
        let permitted = cleared.call().permitted.clone();
        let principal = run.principal(tenant);
        let target = &self.target_for(principal, snapshot, &permitted).await?;
        if target.credential.is_some() {
            self.record.audit_credential_access(actor, run, target).await?;
        }

        let acquire = self.connectors.acquire(target, principal.quota(), context).await;
        let _permit = acquire.map_err(|failure| explain(&failure))?;
        // A stop may have been made while the call waited for its permit.
        self.config
            .snapshot(tenant)
            .await?
            .config
            .check_may_proceed(principal, permitted.full_name())?;
        if context.cancelled.is_cancelled() {
            return Err(
                Code::UpstreamError.because("The agent cancelled the call before it was sent.")
            );
        }
        let mut record = self.record.new_call(run, permitted.full_name(), context.trace.as_ref());
        record.token_id = token;
        record.account_id = target.account.as_ref().map(|account| account.id);
        if let Some(approval) = approval {
            (record.id, record.approval_id) = (approval.call_id, Some(approval.id));
        }
        let record = decided_by(record, snapshot, Some(&permitted));
        let mut redactor = Redactor::new(permitted.tool());
        let arguments = Some(redactor.arguments(&cleared.call().arguments));
        let (kind, started) = (StepType::ToolCalled, CallRecord { arguments, ..record.clone() });
        let recorded = self.store.record_start(tenant, run, kind, started, cleared).await?;

        let (config, tool) = (self.config.clone(), permitted.clone());
        let may_proceed = move || match config.snapshots.get(tenant) {
            Some(snapshot) => snapshot.config.check_may_proceed(principal, tool.full_name()),
            None => Ok(()),
        };
        let trace = self.record.trace_within(record.id, context.trace.as_ref());
        let redactor = Arc::new(Mutex::new(redactor));
        let asker = dialog.filter(|_| target.system.mcp().is_some()).map(|dialog| {
            let (upstream, redactor) = (self.clone(), redactor.clone());
            let (run, call, record) = (run.clone(), recorded.call().clone(), record.clone());
            Arc::new(Elicitor { upstream, dialog, principal, run, call, record, redactor }) as _
        });
        let context = CallContext {
            last_check: Some(Arc::new(may_proceed)),
            trace,
            asker,
            ..context.clone()
        };
        let began = Instant::now();
        let (call, context) = (&recorded, &context);
        let send =
            move |to: Arc<Target>| async move { self.connectors.call(&to, call, context).await };
        let (target, mut answer) = self.with_fresh_token(target, send).await;
        match &mut answer {
            _ if !permitted.tool().mask_credentials => {}
            Ok(result) => credentials::mask_result(result),
            Err(failure) => credentials::mask_text(&mut failure.detail),
        }
        let slug = &permitted.owner().connector.slug;
        match &mut answer {
            Ok(result) => result.connector = Some(slug.clone()),
            Err(Failure { page: Some(_), detail, .. }) => {
                detail.insert_str(0, &format!("[{slug}] "))
            }
            Err(_) => {}
        }
        let (took, mut redactor) = (began.elapsed(), std::mem::take(&mut *redactor.lock()));
        self.runtime.metrics.time_upstream(Kind::Connector(target.system.kind()), took);
        if let Ok(result) = &answer
            && let Err(error) =
                self.keep_claims(recorded.principal(), recorded.call(), result).await
        {
            tracing::warn!(%error, "cannot store whose a remote task is");
        }

        let shown = answer.as_ref().err().map(|failure| {
            let failure = failure.quoting(|answer| redactor.result(answer));
            let page = failure.page.as_ref().map(|url| Box::new(without_query(url).to_owned()));
            Failure { detail: redactor.text(failure.detail), page, ..failure }
        });
        let answer = answer.map_err(|failure| failure.quoting(|answer| serde_json::json!(answer)));
        let account_needed = self.observe_call(&target, &permitted, shown.as_ref()).await;
        let problem = shown.as_ref().filter(|_| account_needed.is_none()).map(explain);
        let answer = answer.map_err(|failure| account_needed.unwrap_or_else(|| explain(&failure)));
        let outcome = answer.as_ref().map_err(|exact| problem.as_ref().unwrap_or(exact));
        let ended = CallRecord {
            result: answer.as_ref().ok().map(|result| redactor.result(result)),
            ..record.ended(outcome, took, self.store.now())
        };
        Ok(SentCall {
            was_withheld: shown.is_some_and(|failure| failure.withheld.is_some()),
            answer,
            ended,
            recorded,
        })
    }

    /// Stores what a call showed of its account, or else of its connection's health. Returns
    /// `ACCOUNT_NEEDED` if that is why it failed.
    async fn observe_call(
        &self,
        target: &Target,
        tool: &Permitted,
        failure: Option<&Failure>,
    ) -> Option<Problem> {
        if let Some(account) = &target.account {
            return self
                .observe_account(target.tenant, &tool.owner().connector, account, failure)
                .await;
        }
        if let Err(error) = self.observe(target, last_inspection(tool), failure).await {
            tracing::warn!(%error, "cannot store a connection's health");
        }
        None
    }

    /// Closes the upstream sessions that are idle. One stays while a held call is yet to run in it.
    pub(crate) async fn close_idle_sessions(&self) -> Result<()> {
        if self.connectors.note_idle(self.store.now()) {
            self.connectors
                .close_idle(self.store.now(), &self.store.principals_with_held_calls().await?);
        }
        Ok(())
    }
}
