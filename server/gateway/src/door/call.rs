//! A tool call's way through the door. MCP, REST, workflows and the Playground all enter here.
//!
//! A future is as large as its largest branch, and is copied at each step on its way. So here and
//! along the call's way, each branch that a plain call does not take is boxed.

use std::{pin::pin, sync::Arc, time::Instant};

use bawwab_connectors::CallContext;
use bawwab_model::{
    Code, HoldSeconds, JsonObject, Primitive, Problem, Rule, Run, ToolCall, ToolResult,
};
use bawwab_policy::{
    Authorized, AuthorizedTool, Cleared, ControlArguments, Findings, Gated, Request,
};
use tracing::Instrument;

use super::{Door, refusal::is_recorded};
use crate::{
    approvals::retry::Recurrence,
    config::snapshot::Snapshot,
    identity::Caller,
    record::outcome::CallOutcome,
    result::Result,
    upstream::{failure::upstream_error, remote_tasks::is_poll, schedule::Freshness, send::Sender},
};

impl Door {
    /// Checks a call, and then refuses it, holds it or sends it. An error is a refusal, which is on
    /// the record and still names its rule.
    ///
    /// The call goes on when its caller has gone. `guard` is dropped once it has ended.
    // Not `async`, which would have each caller's crate compile the whole door and carry its state.
    pub fn call(
        self: &Arc<Self>,
        caller: Caller,
        run: Run,
        call: ToolCall,
        context: CallContext,
        guard: Option<Arc<dyn Send + Sync>>,
    ) -> impl Future<Output = Result<CallOutcome>> + use<> {
        let this = self.clone();
        let deciding = async move {
            let _guard = guard;
            this.decide(&caller, &run, &call, context, None).await
        };
        self.runtime.run_to_completion(deciding)
    }

    /// Turns what [`Self::call`] returned into what the agent is told. It waits for a held call as
    /// long as `patience`, or else as long as the agent's requests stay open.
    pub async fn answer(
        &self,
        caller: &Caller,
        outcome: Result<CallOutcome>,
        patience: Option<HoldSeconds>,
    ) -> Result<ToolResult> {
        match outcome {
            Ok(CallOutcome::Answered(answer)) => answer,
            Ok(CallOutcome::Held(approval)) => {
                Box::pin(self.approvals.collect(caller, approval, patience)).await
            }
            Ok(CallOutcome::Replayed(earlier)) => {
                let call = Box::pin(self.approvals.held_call(caller, earlier)).await?;
                Box::pin(self.approvals.note_told(caller, &call)).await;
                call.replayed().outcome
            }
            Err(refusal) => {
                // Its rule would tell a tool that exists from one that does not.
                let rule = refusal.rule.filter(|_| refusal.code != Code::NotGranted);
                Err(Problem { rule, ..refusal })
            }
        }
    }

    /// Runs the checks in the call's own span, records a refusal, and counts the outcome.
    pub(super) async fn decide(
        &self,
        caller: &Caller,
        run: &Run,
        call: &ToolCall,
        context: CallContext,
        findings: Option<&mut Findings>,
    ) -> Result<CallOutcome> {
        let context = CallContext { reservation: caller.memory.reservation(), ..context };
        let began = Instant::now();
        let snapshot = self.config.snapshot(caller.tenant).await;
        let request = Request::new(caller.principal(), &call.tool);
        let unwrapped = snapshot.as_ref().ok().and_then(|it| it.config.unwrapped(request, call));
        let call = unwrapped.as_ref().unwrap_or(call);
        let checking = pin!(async {
            let mut snapshot = snapshot?;
            let renamed = snapshot.config.with_real_names(call);
            let call = renamed.as_ref().unwrap_or(call);
            match self.run_checks(caller, run, call, &mut snapshot, &context, findings).await {
                Err(refusal) if is_recorded(&refusal) => {
                    Box::pin(self.record_refusal(caller, run, call, &snapshot, &refusal)).await?;
                    Err(refusal)
                }
                outcome => outcome,
            }
        });
        let outcome = checking.instrument(caller.span(run)).await;
        self.record.note_outcome(caller, run, &call.tool, &outcome, began);
        outcome
    }

    /// Runs the checks, and then holds or sends the call. An error is a refusal: nothing was sent
    /// or held. `snapshot` is left as the one that decided.
    async fn run_checks(
        &self,
        caller: &Caller,
        run: &Run,
        call: &ToolCall,
        snapshot: &mut Arc<Snapshot>,
        context: &CallContext,
        mut findings: Option<&mut Findings>,
    ) -> Result<CallOutcome> {
        let request = Request::new(caller.principal(), &call.tool);
        let tool = match self.authorize(request, snapshot, findings.as_deref_mut()).await? {
            Authorized::Builtin(tool) => {
                return Box::pin(self.call_builtin(caller, run, snapshot, tool, &call.arguments))
                    .await;
            }
            Authorized::Tool(tool) => tool,
        };
        let (arguments, controls) = self.read_arguments(caller, call, &tool).await?;
        snapshot.config.check_completion(caller.principal(), &tool, &arguments)?;
        self.upstream.check_account(caller.principal(), snapshot, &tool).await?;
        let cannot_wait = context.subscription.is_some()
            || tool.tool().definition.primitive == Some(Primitive::Completions);
        let gated = tool.clear(arguments, || self.within_rate(snapshot, run))?;
        if let Some(findings) = findings {
            findings.note(&gated);
        }
        let held = match gated {
            Gated::Hold(_) if cannot_wait => {
                let why = "This would need approval, which a subscription or a completion cannot wait for.";
                return Err(Code::ToolBlocked.because(why));
            }
            Gated::Hold(held) => held,
            Gated::Run(cleared) => {
                let recurrence = match cannot_wait {
                    true => Recurrence::New,
                    false => {
                        let call = cleared.call();
                        self.approvals.recurrence(caller, run, snapshot, call, &controls).await?
                    }
                };
                match recurrence {
                    Recurrence::New => {
                        return self.send(caller, run, snapshot, cleared, context).await;
                    }
                    Recurrence::Answered(outcome) => return Ok(*outcome),
                    Recurrence::MustWait => cleared.hold_as_repeat(),
                }
            }
        };
        Box::pin(self.approvals.hold(caller, run, snapshot, &held, controls)).await
    }

    /// Authorizes a request. If the comparison of the server's tools has lapsed, it inspects the
    /// connection and authorizes again, on the snapshot that follows.
    async fn authorize(
        &self,
        request: Request<'_>,
        snapshot: &mut Arc<Snapshot>,
        mut findings: Option<&mut Findings>,
    ) -> Result<Authorized> {
        let tenant = request.principal.tenant;
        let mut authorized = snapshot.config.authorize(request, findings.as_deref_mut())?;
        if let Authorized::Tool(tool) = &authorized
            && self.upstream.should_inspect(tool)
        {
            Box::pin(self.upstream.inspect(tenant, tool.connection_id(), Freshness::EndedNow))
                .await?;
            *snapshot = self.config.snapshot(tenant).await?;
            authorized = snapshot.config.authorize(request, findings)?;
        }
        match &authorized {
            Authorized::Tool(tool) if self.upstream.comparison_has_lapsed(tool) => {
                Err(upstream_error(tool))
            }
            _ => Ok(authorized),
        }
    }

    /// Separates the arguments for the system from the control arguments. It also runs the checks
    /// that `policy` cannot, since they need the request or the store.
    async fn read_arguments(
        &self,
        caller: &Caller,
        call: &ToolCall,
        tool: &AuthorizedTool,
    ) -> Result<(JsonObject, ControlArguments)> {
        if call.repeats_a_key && tool.scope().is_some() {
            let why = "The request repeats a key, so its scope is unclear. Give each key once.";
            return Err(Code::OutOfScope.because(why).by(Rule::Scope));
        }
        if !tool.always_waits() {
            caller.memory.count_against(tool.owner().connector.id)?;
        }
        let mut arguments = call.arguments.clone();
        let mut controls = tool.take_controls(&mut arguments);
        controls.reason = call.reason.clone().or(controls.reason);
        // A person who presses the button means a new call.
        controls.repeat |= is_poll(tool, &arguments) || caller.requested_by.is_some();
        self.upstream.check_claims(caller.principal(), tool, &arguments).await?;
        Ok((arguments, controls))
    }

    /// Counts one call, if the run's agent or person is within their calls per minute.
    pub(super) fn within_rate(&self, snapshot: &Snapshot, run: &Run) -> bool {
        let agent = snapshot.config.agent(run.agent_id);
        agent.is_some_and(|agent| self.admission.rates.admit(agent, run.user_id, &self.store.clock))
    }

    async fn send(
        &self,
        caller: &Caller,
        run: &Run,
        snapshot: &Snapshot,
        cleared: Cleared,
        context: &CallContext,
    ) -> Result<CallOutcome> {
        if let Some(key) = &caller.idempotency_key {
            Box::pin(self.store.note_sending(caller.tenant, key)).await?;
        }
        let sender = Sender {
            tenant: caller.tenant,
            actor: caller.actor(),
            run,
            token: Some(caller.token.id),
            approval: None,
            dialog: caller.dialog.clone(),
        };
        self.upstream.call(sender, snapshot, cleared, context).await.map(CallOutcome::Answered)
    }
}
