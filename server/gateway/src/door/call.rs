//! A tool call's way through the door.

use std::{sync::Arc, time::Instant};

use bawwab_connectors::Relay;
use bawwab_model::{Code, HoldSeconds, Problem, Rule, Run, TenantId, ToolCall, ToolResult};
use bawwab_policy::{Gated, Permitted};

use super::{Door, refusal::is_recorded};
use crate::{
    approvals::retry::Recurrence,
    config::snapshot::Snapshot,
    identity::Caller,
    record::outcome::Passage,
    result::Result,
    upstream::{
        failure::upstream_error,
        remote_tasks::is_poll,
        schedule::Freshness,
        send::{Occasion, Sent},
    },
};

impl Door {
    /// A held call that is not settled in time answers `APPROVAL_PENDING`.
    pub async fn call(
        self: &Arc<Self>,
        caller: &Caller,
        run: &Run,
        call: ToolCall,
    ) -> Result<ToolResult> {
        let passage = self.enter(caller, run, call, Relay::in_trace(caller.trace.clone())).await;
        self.answer(caller, passage, None).await
    }

    /// An error is a refusal, which is on the record and still names its rule.
    pub async fn enter(
        self: &Arc<Self>,
        caller: &Caller,
        run: &Run,
        call: ToolCall,
        relay: Relay,
    ) -> Result<Passage> {
        self.enter_keeping(caller.clone(), run.clone(), call, relay, ()).await
    }

    /// `kept` lasts as long as the call, which goes on when its caller has gone.
    pub async fn enter_keeping(
        self: &Arc<Self>,
        caller: Caller,
        run: Run,
        call: ToolCall,
        relay: Relay,
        kept: impl Send + 'static,
    ) -> Result<Passage> {
        let relay = Relay { room: caller.share.room(), ..relay };
        let this = self.clone();
        self.runtime
            .run_to_completion(async move {
                let began = Instant::now();
                let passage = match this.pass(&caller, &run, &call, &relay).await {
                    Err(refusal) if is_recorded(&refusal) => {
                        this.record_refusal(&caller, &run, &call, &refusal).await.and(Err(refusal))
                    }
                    passage => passage,
                };
                this.record.note_outcome(&caller, &run, &call.tool, &passage, began);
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
            Ok(Passage::Held(approval)) => self.approvals.collect(caller, approval, patience).await,
            Ok(Passage::Replayed(earlier)) => {
                let call = self.approvals.held_call(caller, earlier).await?;
                self.approvals.note_collected(caller, &call).await;
                call.replayed().outcome
            }
            Err(refusal) => {
                // Its rule would tell a tool that exists from one that does not.
                let rule = refusal.rule.filter(|_| refusal.code != Code::NotGranted);
                Err(Problem { rule, ..refusal })
            }
        }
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
        asides.repeat |= is_poll(&permitted, &arguments) || caller.requested_by.is_some();
        self.upstream.check_claims(caller.tenant, run.principal(), &permitted, &arguments).await?;

        match permitted
            .clear(arguments, agent, |agent| self.admission.rates.admit(agent, &self.store.clock))?
        {
            Gated::Hold(held) => self.approvals.hold(caller, run, &held, asides).await,
            Gated::Run(cleared) => {
                match self
                    .approvals
                    .recurrence(caller, run, &snapshot, cleared.call(), &asides)
                    .await?
                {
                    Recurrence::Answered(passage) => return Ok(passage),
                    Recurrence::MustWait => {
                        return Box::pin(self.approvals.hold(
                            caller,
                            run,
                            &cleared.hold_as_repeat(),
                            asides,
                        ))
                        .await;
                    }
                    Recurrence::New => {}
                }
                if let Some(key) = &caller.idempotency_key {
                    self.store.note_sending(caller.tenant, key).await?;
                }
                let occasion = Occasion::Asked(relay);
                let Sent { answer, step, durability, .. } = self
                    .upstream
                    .send(caller.tenant, caller.actor(), run, &snapshot, cleared, occasion)
                    .await?;
                Ok(Passage::Answered(
                    match self.store.record(caller.tenant, run, step, durability).await {
                        Ok(()) => answer,
                        Err(error) => Err(self.upstream.unrecorded(&error)),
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
            let snapshot = self.config.snapshot(tenant).await?;
            snapshot.config.check_not_stopped(run.agent_id, name)?;
            let permitted = snapshot.config.permit(run.agent_id, run.project_id, name);
            Ok((snapshot, permitted.map_err(|refusal| refusal.explain(&format!("{name:.300}")))?))
        };
        let (mut snapshot, mut permitted) = attempt().await?;
        if self.upstream.should_inspect(&permitted) {
            self.upstream.inspect(tenant, permitted.connection_id(), Freshness::EndedNow).await?;
            (snapshot, permitted) = attempt().await?;
        }
        match self.upstream.comparison_has_lapsed(&permitted) {
            true => Err(upstream_error(&permitted)),
            false => Ok((snapshot, permitted)),
        }
    }
}
