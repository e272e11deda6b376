//! Running one workflow step. Whatever refuses it is recorded on the run.

use std::time::{Duration, Instant};

use bawwab_connectors::{CallContext, HttpApi, HttpBody, HttpRequest};
use bawwab_model::{
    AgentStatus, BaseUrl, CallRecord, Code, HttpCredentialId, HttpNode, NodeAction, Run, StepType,
    TenantId, Token, ToolCall, ToolResult, WorkflowNode,
};
use bawwab_policy::{
    Mask,
    workflow::{Known, Redactions},
};
use bawwab_store::{Durability, StoredExecution};
use serde_json::{Value, json};
use tracing::Instrument;

use super::Workflows;
use crate::{
    identity::Caller,
    record::calls::decided_by,
    record::outcome::CallOutcome,
    result::Result,
    runtime::labels::{Kind, Outcome},
    upstream::failure::explain,
};

/// Stands on the record where a tool's name would. No tool has it, since it has no dot.
const HTTP_REQUEST: &str = "http_request";
const HTTP_TIMEOUT: Duration = Duration::from_secs(20);

/// A workflow step with its inputs filled in.
enum Ready {
    Tool(ToolCall),
    Http(Box<ReadyRequest>),
}

struct ReadyRequest {
    credential: HttpCredentialId,
    api: HttpApi,
    request: HttpRequest,
    /// What the record says of it.
    arguments: Value,
    redactions: Redactions,
    /// Hides the credentials that were typed into the workflow.
    mask: Mask,
}

impl Workflows {
    /// Runs the workflow step that an execution is at. If its call is held, this returns
    /// `APPROVAL_PENDING`.
    pub(super) async fn run_step(
        &self,
        tenant: TenantId,
        execution: &StoredExecution,
    ) -> Result<ToolResult> {
        let run: Run = self.store.read(tenant).get(&execution.run_id).await?;
        match self.prepare_step(tenant, &run, execution).await {
            Ok((caller, Ready::Http(ready))) => {
                let began = Instant::now();
                let answer =
                    self.send_request(&caller, &run, &ready).instrument(caller.span(&run)).await;
                self.record.note_call(
                    Kind::Http,
                    &caller,
                    &run,
                    HTTP_REQUEST,
                    Outcome::of(&answer),
                    began,
                );
                answer
            }
            Ok((caller, Ready::Tool(call))) => {
                let context = CallContext::in_trace(caller.trace.clone());
                match self.door.call(caller, run, call, context, None).await? {
                    CallOutcome::Answered(answer) => answer,
                    CallOutcome::Held(id) | CallOutcome::Replayed(id) => {
                        Err(Code::ApprovalPending.because("A person must approve it.").of(id))
                    }
                }
            }
            Err(refusal) => {
                let call = self.record.new_call(&run, label(execution), execution.trace.as_ref());
                let (kind, refused) = (StepType::ToolRefused, call.refused(&refusal));
                self.store.record_call(tenant, &run, kind, refused, Durability::Committed).await?;
                Err(refusal)
            }
        }
    }

    async fn prepare_step(
        &self,
        tenant: TenantId,
        run: &Run,
        execution: &StoredExecution,
    ) -> Result<(Caller, Ready)> {
        let caller = self.caller_for(tenant, run, execution).await?;
        let node =
            execution.current_step().ok_or_else(|| Code::Internal.because("No node is left."))?;
        let known = self.known_to(tenant, execution)?;
        let known = Known(&known);
        let (node, mask) = self.open_step(tenant, execution.workflow_id, node).await?;
        let ready = match &node.action {
            NodeAction::HttpRequest(http) => {
                let ready =
                    self.prepare_request(tenant, http, &execution.nodes, &known, mask).await?;
                Ready::Http(Box::new(ready))
            }
            NodeAction::Tool(tool) => {
                let call = ToolCall {
                    repeats_a_key: false,
                    tool: tool.name.to_string(),
                    arguments: known.object(&tool.arguments)?,
                    reason: Some(format!(
                        "An event reached the node `{}` of a workflow.",
                        node.name
                    )),
                };
                self.check_declared(&caller, run, &call).await?;
                Ready::Tool(call)
            }
        };
        Ok((caller, ready))
    }

    /// Refuses an argument that the tool does not declare. A server would ignore one that it has
    /// renamed, and act without it.
    async fn check_declared(&self, caller: &Caller, run: &Run, call: &ToolCall) -> Result<()> {
        let snapshot = self.config.latest_snapshot(caller.tenant).await?;
        // The door refuses the rest, and says why.
        let Ok(permitted) = snapshot.config.permit(run.principal(caller.tenant), &call.tool) else {
            return Ok(());
        };
        let mut arguments = call.arguments.clone();
        permitted.take_controls(&mut arguments);
        match bawwab_policy::arguments::undeclared(&permitted.tool().definition, &arguments) {
            None => Ok(()),
            Some(name) => Err(Code::InvalidArguments.because(format!(
                "The node gives `{name:.100}`, which its tool does not take. Change the node."
            ))),
        }
    }

    /// Makes a caller that acts as the run's agent. As with an approved call, a revoked token is
    /// refused and an expired one is not.
    async fn caller_for(
        &self,
        tenant: TenantId,
        run: &Run,
        execution: &StoredExecution,
    ) -> Result<Caller> {
        let token = self.store.read(tenant).find::<Token>(&run.token_id).await?;
        let token = token.ok_or_else(|| Code::NotGranted.because("The run's token is revoked."))?;
        let snapshot = self.config.latest_snapshot(tenant).await?;
        snapshot.config.check_not_stopped(run.principal(tenant), label(execution))?;
        let agent =
            snapshot.config.agent(run.agent_id).filter(|it| it.status == AgentStatus::Active);
        let agent = agent.ok_or_else(|| Code::NotGranted.because("The agent is paused."))?;
        let (step_mark, trace) = (Some(mark(execution)), execution.trace.clone());
        // A workflow step is claimed only once, so its memory permit is never refused as busy.
        Ok(Caller {
            step_mark,
            trace,
            ..Caller::new(tenant, token.into(), agent.name.clone(), Default::default())
        })
    }

    async fn prepare_request(
        &self,
        tenant: TenantId,
        node: &HttpNode,
        nodes: &[WorkflowNode],
        known: &Known<'_>,
        mask: Mask,
    ) -> Result<ReadyRequest> {
        let credential = node.http_credential_id;
        let api =
            self.upstream.http_api(&mut self.store.read(tenant), credential, HTTP_TIMEOUT).await?;
        let (request, ..) = fill(node, known, &api.base_url)?;
        let snapshot = self.config.latest_snapshot(tenant).await?;
        let (mut redactions, shown) = Redactions::of(nodes, known, &snapshot.config);
        let (body, url) = match fill(node, &Known(&shown), &api.base_url) {
            Ok((_, url, body)) => (body, url),
            // It refers to a part of something that is redacted whole.
            Err(_) => (None, api.base_url.to_string()),
        };
        let mut arguments =
            redactions.hide_in_request(json!({"method": request.method, "url": url, "body": body}));
        mask.json(&mut arguments);
        Ok(ReadyRequest { credential, api, request, arguments, redactions, mask })
    }

    /// Sends an HTTP request, and records it before and after, like a tool's call.
    async fn send_request(
        &self,
        caller: &Caller,
        run: &Run,
        ready: &ReadyRequest,
    ) -> Result<ToolResult> {
        let call = self.record.new_call_by(caller, run, HTTP_REQUEST);
        let call = decided_by(call, &*self.config.snapshot(caller.tenant).await?, None);
        let started = CallRecord { arguments: Some(ready.arguments.clone()), ..call.clone() };
        let _lease = self.store.lease(call.id);
        let mut change = self.store.change(caller.tenant, caller.actor()).await?;
        change.note_credential_access(run, ready.credential).await?;
        change.record_call(run, Some(StepType::ToolCalled), started).await?;
        change.commit().await?;

        let began = Instant::now();
        let trace = self.record.trace_within(call.id, caller.trace.as_ref());
        let answer = self.egress.request(&ready.api, &ready.request, trace.as_ref()).await;
        self.runtime.metrics.time_upstream(Kind::Http, began.elapsed());
        // Only the record is masked, since later workflow steps must get what the system answered.
        let show = |result: &ToolResult| {
            let mut shown = ready.redactions.hide_in_result(result);
            ready.mask.json(&mut shown);
            shown
        };
        let answer =
            answer.and_then(|it| it.into_result(ready.request.method)).map_err(|failure| {
                let mut failure = failure.quoting(show);
                ready.mask.text(&mut failure.detail);
                explain(&failure)
            });
        let shown = answer.as_ref().ok().map(show);
        let ended = call.ended(answer.as_ref(), began.elapsed(), self.store.now());
        let ended = CallRecord { result: shown, ..ended };
        self.upstream.record_end(caller.tenant, run, ended, Durability::Synced).await.and(answer)
    }
}

/// Returns a unique mark for the workflow step that an execution is at.
pub(super) fn mark(execution: &StoredExecution) -> String {
    format!(" {} {}", execution.id, execution.nodes_done)
}

/// Returns the tool name under which an execution's current workflow step is recorded.
pub(super) fn label(execution: &StoredExecution) -> &str {
    execution.current_step().map_or(HTTP_REQUEST, label_of)
}

/// Returns the tool name under which a workflow step is recorded.
pub(super) fn label_of(node: &WorkflowNode) -> &str {
    match &node.action {
        NodeAction::Tool(tool) => &tool.name,
        NodeAction::HttpRequest(_) => HTTP_REQUEST,
    }
}

/// Builds a workflow step's request, and its URL and body for the record.
fn fill(
    node: &HttpNode,
    known: &Known<'_>,
    base: &BaseUrl,
) -> Result<(HttpRequest, String, Option<Value>)> {
    let body = node.body.as_ref().map(|body| known.value(body)).transpose()?;
    let segments = known.segments(&node.path)?;
    let request = HttpRequest {
        method: node.method,
        trailing_slash: node.path.ends_with('/') && !segments.is_empty(),
        segments,
        query: known.query(&node.query)?,
        body: body.as_ref().map(HttpBody::json),
    };
    let url = request.url_under(base).map_err(|failure| {
        Code::InvalidArguments.because(format!("The request was not sent: {failure}."))
    })?;
    Ok((request, url.into(), body))
}
