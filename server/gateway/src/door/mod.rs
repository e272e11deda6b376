//! The door: the one function that every call goes through, and the list that agrees with it.

mod builtin;
mod claim;
mod git;
mod per_token;
mod rate;
mod send;
mod transfer;
mod watch;

use std::{collections::HashSet, sync::Arc, time::Instant};

use bawwab_model::{
    ApprovalId, Code, HoldSeconds, OfferedTool, Problem, Rule, Run, Step, StepType, TenantId,
    ToolCall, ToolResult,
};
use bawwab_policy::{Gated, Permitted};

use crate::{
    Caller, Gateway, Relay, Result, allowance::Kept, approval::Recurrence, check::Freshness,
    snapshot::Snapshot,
};

pub use self::git::AdmittedGit;
pub(crate) use self::{
    per_token::PerToken,
    rate::Rates,
    send::{Occasion, Sent, explain, upstream_error},
};
/// What the door made of a call that it did not refuse.
pub enum Passage {
    Answered(Result<ToolResult>),
    /// The answer is this approval's outcome.
    Held(ApprovalId),
    /// The same call has ended already, as this approval.
    Replayed(ApprovalId),
}

/// These two are no verdict on the call, and come when more work for the store would do harm.
fn is_recorded(refusal: &Problem) -> bool {
    !matches!(refusal.code, Code::Busy | Code::StoreUnavailable)
}

impl Gateway {
    /// A held call that is not settled in time answers `APPROVAL_PENDING`.
    pub async fn call(&self, caller: &Caller, run: &Run, call: ToolCall) -> Result<ToolResult> {
        let passage = self.enter(caller, run, call, Relay::in_trace(caller.trace.clone())).await;
        self.answer(caller, passage, None).await
    }

    /// An error is a refusal, which is on the record and still names its rule.
    pub async fn enter(
        &self,
        caller: &Caller,
        run: &Run,
        call: ToolCall,
        relay: Relay,
    ) -> Result<Passage> {
        self.enter_keeping(caller.clone(), run.clone(), call, relay, ()).await
    }

    /// `kept` lasts as long as the call, which goes on when its caller has gone.
    pub async fn enter_keeping(
        &self,
        caller: Caller,
        run: Run,
        call: ToolCall,
        relay: Relay,
        kept: impl Send + 'static,
    ) -> Result<Passage> {
        let relay = Relay { room: caller.share.room(), ..relay };
        self.see_through(async move |gateway| {
            let began = Instant::now();
            let passage = match gateway.pass(&caller, &run, &call, &relay).await {
                Err(refusal) if is_recorded(&refusal) => {
                    gateway.record_refusal(&caller, &run, &call, &refusal).await.and(Err(refusal))
                }
                passage => passage,
            };
            gateway.note_passage(&caller, &run, &call.tool, &passage, began);
            drop(kept);
            passage
        })
        .await
    }

    /// What the agent is told.
    pub async fn answer(
        &self,
        caller: &Caller,
        passage: Result<Passage>,
        patience: Option<HoldSeconds>,
    ) -> Result<ToolResult> {
        match passage {
            Ok(Passage::Answered(answer)) => answer,
            Ok(Passage::Held(approval)) => self.collect(caller, approval, patience).await,
            Ok(Passage::Replayed(earlier)) => {
                let call = self.held_call(caller, earlier).await?;
                self.note_collected(caller, &call).await;
                call.replayed().outcome
            }
            Err(refusal) => {
                // Its rule would tell a tool that exists from one that does not.
                let rule = refusal.rule.filter(|_| refusal.code != Code::NotGranted);
                Err(Problem { rule, ..refusal })
            }
        }
    }

    /// The tools that pass checks 2 to 7, as they were reviewed.
    pub async fn tools(&self, caller: &Caller) -> Result<Vec<OfferedTool>> {
        let (tenant, agent) = (caller.tenant, caller.token.agent_id);
        let project = caller.token.project_id;
        let permitted = self.snapshot(tenant).await?.config.permitted(agent, project);
        let lapsed = permitted.iter().filter(|tool| self.should_check(tool));
        self.check_briefly(tenant, lapsed.map(Permitted::connection_id).collect::<HashSet<_>>())
            .await;
        Ok(self.snapshot(tenant).await?.config.offer(agent, project))
    }

    /// One of those, by its full name or its wire name. Builtins aside.
    pub async fn tool(&self, caller: &Caller, name: &str) -> Result<Option<OfferedTool>> {
        let snapshot = self.snapshot(caller.tenant).await?;
        let permitted =
            snapshot.config.permit(caller.token.agent_id, caller.token.project_id, name);
        Ok(permitted.ok().map(|tool| tool.offer()))
    }

    pub(crate) fn comparison_has_lapsed(&self, tool: &Permitted) -> bool {
        tool.owner().comparison_has_lapsed(tool.connection_id(), self.now())
    }

    fn should_check(&self, tool: &Permitted) -> bool {
        self.comparison_has_lapsed(tool)
            && !self.checks.is_backing_off(tool.connection_id(), self.now())
    }

    /// An error is a refusal: nothing was sent or held.
    async fn pass(
        &self,
        caller: &Caller,
        run: &Run,
        call: &ToolCall,
        relay: &Relay,
    ) -> Result<Passage> {
        if let Some(passage) = self.call_builtin(caller, run, call).await? {
            return Ok(passage);
        }
        let (snapshot, permitted) = self.permit(caller.tenant, run, &call.tool).await?;
        let agent = snapshot
            .config
            .agent(run.agent_id)
            .ok_or(Code::NotGranted.because("The agent is gone."))?;
        if call.repeats_a_key && permitted.scope().is_some() {
            let why = "The request repeats a key, so its scope is unclear. Give each key once.";
            return Err(Code::OutOfScope.because(why).by(Rule::Scope));
        }
        if permitted.requirements().is_empty() {
            caller.share.count_against(permitted.owner().connector.id)?;
        }
        let mut arguments = call.arguments.clone();
        let mut asides = permitted.take_asides(&mut arguments);
        asides.reason = call.reason.clone().or(asides.reason);
        // A person who presses the button means a new call.
        asides.repeat |= claim::is_poll(&permitted, &arguments) || caller.requested_by.is_some();
        self.check_claims(caller.tenant, run.principal(), &permitted, &arguments).await?;

        match permitted
            .clear(arguments, agent, |agent| self.rates.admit(agent, &self.store.clock))?
        {
            Gated::Hold(held) => self.hold(caller, run, &held, asides).await,
            Gated::Run(cleared) => {
                match self.recurrence(caller, run, &snapshot, cleared.call(), &asides).await? {
                    Recurrence::Answered(passage) => return Ok(passage),
                    Recurrence::MustWait => {
                        return Box::pin(self.hold(caller, run, &cleared.hold_as_repeat(), asides))
                            .await;
                    }
                    Recurrence::New => {}
                }
                if let Some(key) = &caller.idempotency_key {
                    self.store.note_sending(caller.tenant, key).await?;
                }
                let occasion = Occasion::Asked(relay);
                let Sent { answer, step, durability, .. } = self
                    .send(caller.tenant, caller.actor(), run, &snapshot, cleared, occasion)
                    .await?;
                Ok(Passage::Answered(
                    match self.store.record(caller.tenant, run, step, durability).await {
                        Ok(()) => answer,
                        Err(error) => Err(self.unrecorded(&error)),
                    },
                ))
            }
        }
    }

    /// Checks 2 to 7, under a comparison of the server's tools that has not lapsed.
    async fn permit(
        &self,
        tenant: TenantId,
        run: &Run,
        name: &str,
    ) -> Result<(Arc<Snapshot>, Permitted)> {
        let attempt = async || -> Result<_> {
            let snapshot = self.snapshot(tenant).await?;
            snapshot.config.check_not_stopped(run.agent_id, name)?;
            let permitted = snapshot.config.permit(run.agent_id, run.project_id, name);
            Ok((snapshot, permitted.map_err(|refusal| refusal.explain(&format!("{name:.300}")))?))
        };
        let (mut snapshot, mut permitted) = attempt().await?;
        if self.should_check(&permitted) {
            self.check(tenant, permitted.connection_id(), Freshness::EndedNow).await?;
            (snapshot, permitted) = attempt().await?;
        }
        match self.comparison_has_lapsed(&permitted) {
            true => Err(upstream_error(&permitted)),
            false => Ok((snapshot, permitted)),
        }
    }

    /// Asks people for a scope on the connector that has this locked tool.
    pub(crate) async fn ask_about_tool(
        &self,
        caller: &Caller,
        run: &Run,
        tool: &str,
    ) -> Result<()> {
        let snapshot = self.snapshot(caller.tenant).await?;
        match snapshot.config.owner_of(tool) {
            Some(owner) => self.ask_for_scope(caller, run, &owner.connector).await,
            None => Ok(()),
        }
    }

    /// Arguments are kept only where a reviewed schema says what to redact. A locked scope is also
    /// put to people.
    async fn record_refusal(
        &self,
        caller: &Caller,
        run: &Run,
        call: &ToolCall,
        refusal: &Problem,
    ) -> Result<()> {
        let snapshot = self.snapshot(caller.tenant).await?;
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
            ..Step::new(run.id, StepType::ToolRefused, tool, self.now())
        };
        self.record_within_allowance(caller, run, Kept::Refusal, step).await?;
        if refusal.code == Code::ScopeLocked {
            self.ask_about_tool(caller, run, &call.tool).await?;
        }
        Ok(())
    }
}
