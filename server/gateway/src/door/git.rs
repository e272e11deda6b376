//! git's way through the door. Admitting and sending are separate steps, since a refused push is
//! still read to its end.

use std::{sync::Arc, time::Instant};

use bawwab_connectors::{ByteStream, GitRequest, Target};
use bawwab_model::{CallRecord, Code, GitAction, GitCall, GitService, Problem, Run, StepType};
use bawwab_store::Recorded;
use tracing::Instrument;

use super::{Door, refusal::is_recorded, transfer::Transfer};
use crate::{
    admission::allowance::Stored,
    config::snapshot::Snapshot,
    identity::Caller,
    record::calls::decided_by,
    result::Result,
    runtime::labels::{Kind, Outcome},
};

/// A git request that has passed every check and is on the record.
pub struct AdmittedGit {
    caller: Caller,
    run: Run,
    target: Arc<Target>,
    recorded: Recorded,
    record: CallRecord,
    transfer: Transfer,
    began: Instant,
}

impl Door {
    /// Marks the updates of a push that rewrite history, and returns its body. It reads nothing,
    /// and asks the host nothing, for a push that the door will refuse anyway.
    pub async fn find_forced(
        &self,
        caller: &Caller,
        run: &Run,
        call: &mut GitCall,
        body: ByteStream,
        pack_start: usize,
    ) -> (ByteStream, Result<()>) {
        let snapshot = match self.config.snapshot(caller.tenant).await {
            Ok(snapshot) => snapshot,
            Err(problem) => return (body, Err(problem)),
        };
        let cleared = snapshot.config.clear_git(caller.principal(), call, || true);
        let target = match &cleared {
            Ok(it) => self
                .upstream
                .target_for(caller.principal(), &snapshot, &it.call().permitted)
                .await
                .ok(),
            Err(_) => None,
        };
        let Some(target) = &target else {
            // Unexamined, it counts as forced, in case the rules change before it is admitted.
            if let GitAction::Push(push) = &mut call.action {
                push.updates.iter_mut().for_each(|update| update.forced = update.moves_a_ref());
            }
            return (body, Ok(()));
        };

        if let Err(problem) = self.upstream.audit_git_credential(caller, run, target).await {
            return (body, Err(problem));
        }
        self.upstream.find_forced(caller, target, call, body, pack_start).await
    }

    /// Runs the checks on a git request, and records it. An error is a refusal, which is on the
    /// record.
    pub async fn admit_git(
        self: &Arc<Self>,
        caller: &Caller,
        run: &Run,
        call: &GitCall,
    ) -> Result<AdmittedGit> {
        let (caller, run, call) = (caller.clone(), run.clone(), call.clone());
        let this = self.clone();
        let span = caller.span(&run);
        let admitting = async move {
            let began = Instant::now();
            let snapshot = this.config.snapshot(caller.tenant).await?;
            let mut refusal = match this.check_git(&caller, &run, &call, &snapshot, began).await {
                Ok(admitted) => return Ok(admitted),
                Err(refusal) => refusal,
            };
            let tool = call.tool();
            if is_recorded(&refusal) {
                let refused = this.refused_call(&caller, &run, &tool, Some(&snapshot), &refusal);
                let refused = CallRecord { arguments: Some(call.arguments().into()), ..refused };
                refusal = this.record_git_refusal(&caller, &run, refused, refusal).await;
            }
            this.record.note_call(
                Kind::Git,
                &caller,
                &run,
                &tool,
                Outcome::Code(refusal.code),
                began,
            );
            if refusal.code == Code::ScopeLocked {
                this.ask_about_tool(&caller, &run, &tool).await?;
            }
            Err(refusal)
        };
        self.runtime.run_to_completion(admitting.instrument(span)).await
    }

    /// Records a request that could not be read, and returns what the agent is told.
    pub async fn refuse_git(
        &self,
        caller: &Caller,
        run: &Run,
        connector: &str,
        service: Option<GitService>,
        refusal: Problem,
    ) -> Problem {
        let began = Instant::now();
        let tool = format!("{connector:.100}.{}", service.map_or("git", GitService::tool));
        let refused = self.refused_call(caller, run, &tool, None, &refusal);
        let refusal = self.record_git_refusal(caller, run, refused, refusal).await;
        self.record.note_call(Kind::Git, caller, run, &tool, Outcome::Code(refusal.code), began);
        refusal
    }

    /// Sends a request that was admitted, and returns the host's answer as a stream.
    pub async fn send_git(
        self: &Arc<Self>,
        admitted: AdmittedGit,
        request: GitRequest,
    ) -> Result<ByteStream> {
        let (this, span) = (self.clone(), admitted.caller.span(&admitted.run));
        // In a task of its own, so that the outcome is recorded even if git hangs up.
        let sending = async move {
            let AdmittedGit { caller, run, target, recorded, record, transfer, began } = &admitted;
            let request = GitRequest {
                body: request.body.map(|body| transfer.while_allowed(body)),
                ..request
            };
            let answer =
                this.upstream.send_git(caller, run, target, recorded, record, request).await;
            let outcome =
                answer.as_ref().map_or_else(|problem| Outcome::Code(problem.code), |_| Outcome::Ok);
            let tool = recorded.call().permitted.full_name();
            this.record.note_call(Kind::Git, caller, run, tool, outcome, *began);
            answer.map(|bytes| transfer.while_allowed(bytes))
        };
        self.runtime.run_to_completion(sending.instrument(span)).await
    }

    async fn check_git(
        self: &Arc<Self>,
        caller: &Caller,
        run: &Run,
        call: &GitCall,
        snapshot: &Snapshot,
        began: Instant,
    ) -> Result<AdmittedGit> {
        let within_rate = || self.within_rate(snapshot, run);
        let cleared = snapshot.config.clear_git(caller.principal(), call, within_rate)?;
        let target = self
            .upstream
            .target_for(caller.principal(), snapshot, &cleared.call().permitted)
            .await?;
        caller.memory.count_against(target.connector_id)?;
        self.upstream.audit_git_credential(caller, run, &target).await?;
        let mut record = self.record.new_call_by(caller, run, &call.tool());
        record.account_id = target.account.as_ref().map(|account| account.id);
        let record = decided_by(record, snapshot, Some(&cleared.call().permitted));
        let started = CallRecord { arguments: Some(call.arguments().into()), ..record.clone() };
        let kind = match call.action {
            GitAction::ListRefs(_) | GitAction::Fetch => StepType::GitFetch,
            GitAction::Push(_) => StepType::GitPush,
        };
        let recorded = self.store.record_start(caller.tenant, run, kind, started, cleared).await?;
        let transfer = Transfer::new(self, caller, call);
        Ok(AdmittedGit {
            caller: caller.clone(),
            run: run.clone(),
            target,
            recorded,
            record,
            transfer,
            began,
        })
    }

    async fn record_git_refusal(
        &self,
        caller: &Caller,
        run: &Run,
        refused: CallRecord,
        refusal: Problem,
    ) -> Problem {
        let (what, kind) = (Stored::Refusal, StepType::GitRefused);
        let recorded = self.record.record_within_allowance(caller, run, what, kind, refused).await;
        recorded.err().unwrap_or(refusal)
    }
}
