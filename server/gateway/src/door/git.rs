//! git's way through the door. It has two halves, since a refused push is still read to its end.

use std::{sync::Arc, time::Instant};

use bawwab_connectors::{ByteStream, GitRequest, Target};
use bawwab_model::{Code, GitAction, GitCall, GitService, Problem, Run, Step, StepType};
use bawwab_store::Recorded;
use serde_json::Value;

use super::{Door, refusal::is_recorded, transfer::Transfer};
use crate::{
    admission::allowance::Kept,
    identity::Caller,
    result::Result,
    runtime::labels::{Kind, Outcome},
    upstream::failure::explain,
};

/// A request of git's that has passed every check and is on the record.
pub struct AdmittedGit {
    caller: Caller,
    run: Run,
    target: Target,
    recorded: Recorded,
    transfer: Transfer,
    began: Instant,
}

impl Door {
    /// Marks the updates of a push that rewrite history, and gives its body back. It reads nothing,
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
        let cleared = snapshot.config.clear_git(run.agent_id, run.project_id, call, |_| true);
        let target = cleared.and_then(|it| snapshot.target(it.call().permitted.connection_id()));
        let Ok(target) = target else {
            // Unexamined, it counts as forced, in case the rules change before it is admitted.
            if let GitAction::Push(push) = &mut call.action {
                push.updates.iter_mut().for_each(|update| update.forced = update.moves_a_ref());
            }
            return (body, Ok(()));
        };

        let access = self.record.audit_credential_access(
            caller.tenant,
            caller.actor(),
            run.id,
            target.connection_id,
        );
        if target.git_credential.is_some()
            && let Err(problem) = access.await
        {
            return (body, Err(problem));
        }
        let weigh = |bytes: usize| caller.share.try_add(bytes);
        let (body, found) =
            self.connectors.find_forced(target, call, body, pack_start, &weigh).await;
        (body, found.map_err(|failure| explain(&failure)))
    }

    /// An error is a refusal, which is on the record.
    pub async fn admit_git(
        self: &Arc<Self>,
        caller: &Caller,
        run: &Run,
        call: &GitCall,
    ) -> Result<AdmittedGit> {
        let (caller, run, call) = (caller.clone(), run.clone(), call.clone());
        let this = self.clone();
        self.runtime
            .run_to_completion(async move {
                let began = Instant::now();
                let mut refusal = match this.pass_git(&caller, &run, &call, began).await {
                    Ok(admitted) => return Ok(admitted),
                    Err(refusal) => refusal,
                };
                if is_recorded(&refusal) {
                    let step = this.git_step(&run, StepType::GitRefused, &call);
                    refusal = this.record_git_refusal(&caller, &run, step, refusal).await;
                }
                let outcome = Outcome::Code(refusal.code);
                this.record.note_call(Kind::Git, &caller, &run, &call.tool(), outcome, began);
                if refusal.code == Code::ScopeLocked {
                    this.ask_about_tool(&caller, &run, &call.tool()).await?;
                }
                Err(refusal)
            })
            .await
    }

    /// Records a request that could not be read, and answers with what the agent is told.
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
        let step = Step::new(run.id, StepType::GitRefused, &tool, self.store.now());
        let refusal = self.record_git_refusal(caller, run, step, refusal).await;
        self.record.note_call(Kind::Git, caller, run, &tool, Outcome::Code(refusal.code), began);
        refusal
    }

    /// The host's answer, as it comes. A failure says nothing of the MCP server's health.
    pub async fn send_git(&self, admitted: AdmittedGit, request: GitRequest) -> Result<ByteStream> {
        let AdmittedGit { caller, run, target, recorded, transfer, began } = &admitted;
        let tool = recorded.call().permitted.full_name();
        let trace = caller.trace.as_ref();
        let GitRequest { headers, body } = request;
        let body = body.map(|body| transfer.while_allowed(body));
        let has_own_secret = target.system.git().is_some_and(|git| git.secret.is_some());
        let sent = Instant::now();
        let answer = if body.is_some() || has_own_secret {
            self.connectors.git(target, recorded, GitRequest { headers, body }, trace).await
        } else {
            // Only the request for refs can be sent twice, and it comes before every other.
            let send = move |to: Arc<Target>| {
                let request = GitRequest { headers: headers.clone(), body: None };
                async move { self.connectors.git(&to, recorded, request, trace).await }
            };
            self.upstream.with_fresh_token(target, send).await.1
        };
        self.runtime.metrics.time_upstream(Kind::Git, sent.elapsed());
        let problem = match answer {
            Ok(answer) => {
                self.record.note_call(Kind::Git, caller, run, tool, Outcome::Ok, *began);
                return Ok(transfer.while_allowed(answer));
            }
            Err(mut failure) => {
                let action = recorded.git().map(|call| &call.action);
                failure.may_have_run &= matches!(action, Some(GitAction::Push(_)));
                explain(&failure)
            }
        };
        self.record.note_call(Kind::Git, caller, run, tool, Outcome::Code(problem.code), *began);
        let step = Step {
            code: Some(problem.code),
            detail: Some(problem.detail.clone()),
            connection_id: Some(target.connection_id),
            traceparent: caller.traceparent(),
            ..Step::new(run.id, StepType::ToolResult, tool, self.store.now())
        };
        self.store.record(target.tenant, run, step, recorded.durability()).await?;
        Err(problem)
    }

    async fn pass_git(
        self: &Arc<Self>,
        caller: &Caller,
        run: &Run,
        call: &GitCall,
        began: Instant,
    ) -> Result<AdmittedGit> {
        let snapshot = self.config.snapshot(caller.tenant).await?;
        let cleared = snapshot.config.clear_git(run.agent_id, run.project_id, call, |agent| {
            self.admission.rates.admit(agent, &self.store.clock)
        })?;
        let connection = cleared.call().permitted.connection_id();
        let target = snapshot.target(connection)?.clone();
        caller.share.count_against(target.connector_id)?;
        if target.git_credential.is_some() {
            self.record
                .audit_credential_access(caller.tenant, caller.actor(), run.id, connection)
                .await?;
        }
        let kind = match call.action {
            GitAction::ListRefs(_) | GitAction::Fetch => StepType::GitFetch,
            GitAction::Push(_) => StepType::GitPush,
        };
        let step = Step {
            connection_id: Some(connection),
            traceparent: caller.traceparent(),
            ..self.git_step(run, kind, call)
        };
        let recorded = self.store.record_call(caller.tenant, run, step, cleared).await?;
        let transfer = Transfer::new(self, caller, run, call);
        Ok(AdmittedGit {
            caller: caller.clone(),
            run: run.clone(),
            target,
            recorded,
            transfer,
            began,
        })
    }

    fn git_step(&self, run: &Run, kind: StepType, call: &GitCall) -> Step {
        let arguments = Some(Value::Object(call.arguments()));
        Step { arguments, ..Step::new(run.id, kind, &call.tool(), self.store.now()) }
    }

    async fn record_git_refusal(
        &self,
        caller: &Caller,
        run: &Run,
        step: Step,
        refusal: Problem,
    ) -> Problem {
        let step = Step {
            code: Some(refusal.code),
            rule: refusal.rule.as_deref().cloned(),
            detail: Some(refusal.detail.clone()),
            traceparent: caller.traceparent(),
            ..step
        };
        let recorded = self.record.record_within_allowance(caller, run, Kept::Refusal, step).await;
        recorded.err().unwrap_or(refusal)
    }
}
