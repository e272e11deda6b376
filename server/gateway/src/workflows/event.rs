//! Receiving a trigger's event. Its execution is on disk before its sender is answered.

use std::sync::Arc;

use bawwab_connectors::SignedEvent;
use bawwab_model::{
    Actor, Code, DEEPEST_JSON, EVENT, ExecutionId, ExecutionStatus, Principal, Receipt,
    SignatureScheme, TenantId, Trace, TriggerId, Workflow, WorkflowId, nesting, parse_json, trim,
};
use bawwab_store::{Change, Filter, StoredExecution, StoredTrigger};
use chrono::{DateTime, Utc};
use serde_json::{Value, json};
use url::form_urlencoded;

use super::{Workflows, step::label_of};
use crate::{auth::check_resumed, record::runs::add_run, result::Result};

const MOST_UNFINISHED: u32 = 500;

impl Workflows {
    /// Verifies a trigger's event, and starts an execution for it. A repeated delivery or a GitHub
    /// ping starts none.
    pub async fn receive(self: &Arc<Self>, id: TriggerId, signed: SignedEvent) -> Result<Receipt> {
        self.config.check_current()?;
        let found = self.store.locate::<StoredTrigger>(Filter::by("id", &id)).await?.pop();
        let (tenant, trigger) =
            found.ok_or_else(|| Code::NotFound.because("There is no such trigger."))?;
        // Verified before taking the tenant's lock, which a stranger must not be able to tie up.
        let secret = self.store.signing_secret(tenant, &trigger);
        let delivery = signed.verify(trigger.scheme, &secret, self.store.now())?;
        let delivery_hash = self.store.keyring.hash("delivery", &json!([id, delivery]));
        let event = parse(trigger.scheme, &signed.body)?;

        let mut change = self.store.change(tenant, Actor::System).await?;
        let trigger: StoredTrigger = change.get(&id).await?;
        if !trigger.enabled {
            return Err(Code::WrongStatus.because("This trigger is switched off."));
        }
        let same = Filter::by("delivery_hash", &delivery_hash);
        let earlier = change.first::<StoredExecution>(same).await?;
        let receipt = match earlier {
            Some(earlier) => Receipt { execution_id: Some(earlier.id), started: false },
            None if is_ping(trigger.scheme, &event) => {
                Receipt { execution_id: None, started: false }
            }
            None => {
                let trace = Trace::in_headers(&signed.headers);
                let queued = self.queue(&mut change, &trigger, delivery_hash, event, trace).await?;
                Receipt { execution_id: Some(queued), started: true }
            }
        };
        change.note_event(&trigger).await?;
        change.commit().await?;
        if let Some(execution) = receipt.execution_id.filter(|_| receipt.started) {
            self.start_execution(tenant, execution);
        }
        Ok(receipt)
    }

    async fn queue(
        &self,
        change: &mut Change,
        trigger: &StoredTrigger,
        delivery_hash: String,
        event: Value,
        trace: Option<Trace>,
    ) -> Result<ExecutionId> {
        let workflow: Workflow = change.get(&trigger.workflow_id).await?;
        // Refused here, the event is not used up, and its sender can deliver it again later.
        check_resumed(change).await?;
        let snapshot = self.config.snapshot_in(change).await?;
        let (agent_id, project_id) = (workflow.agent_id, workflow.project_id);
        let principal = Principal { tenant: change.tenant(), agent_id, project_id, user_id: None };
        for node in &workflow.nodes {
            snapshot.config.check_not_stopped(principal, label_of(node))?;
        }
        if workflow.nodes.is_empty() {
            return Err(Code::WrongStatus.because("This trigger's workflow has no nodes yet."));
        } else if change.count::<StoredExecution>(unfinished(workflow.id)).await? >= MOST_UNFINISHED
        {
            let why = format!("{MOST_UNFINISHED} executions of this workflow have not finished.");
            return Err(Code::RateLimited.because(why).retry_after(60));
        }
        // Nobody is shown the run's token. Revoking it stops the execution.
        let run = add_run(change, principal, None).await?.run;
        let id = ExecutionId::generate();
        let known = self.store.keyring.seal_json(change.tenant(), id, &json!({EVENT: event}))?;
        let execution = StoredExecution {
            id,
            workflow_id: workflow.id,
            trigger_id: trigger.id,
            delivery_hash,
            run_id: run.id,
            trace,
            status: ExecutionStatus::Queued,
            nodes: workflow.nodes,
            nodes_done: 0,
            known: Some(known),
            approval_id: None,
            code: None,
            created_at: change.now,
            due_at: change.now,
            finished_at: None,
        };
        change.put(&execution).await?;
        Ok(id)
    }

    fn start_execution(self: &Arc<Self>, tenant: TenantId, id: ExecutionId) {
        let this = self.clone();
        self.runtime
            .spawn("run a workflow", async move { this.advance_execution(tenant, id).await });
    }
}

/// Parses an event's JSON. GitHub's default is to send that as the one field of a form.
fn parse(scheme: SignatureScheme, body: &[u8]) -> Result<Value> {
    let malformed =
        |why: String| Code::MalformedJson.because(format!("The event is not JSON: {why}."));
    let text = match form_urlencoded::parse(body).next() {
        Some((field, payload)) if scheme == SignatureScheme::Github && field == "payload" => {
            payload
        }
        _ => str::from_utf8(body)
            .map_err(|error| malformed(format!("it is not UTF-8 at byte {}", error.valid_up_to())))?
            .into(),
    };
    let event = parse_json(trim(&text)).map_err(malformed)?;
    if nesting(&event) > DEEPEST_JSON {
        let why = format!("The event nests over {DEEPEST_JSON} deep.");
        return Err(Code::MalformedJson.because(why));
    }
    Ok(event)
}

/// Whether this is GitHub's ping. It goes by the body, since the header that names an event's kind
/// is not signed.
fn is_ping(scheme: SignatureScheme, event: &Value) -> bool {
    scheme == SignatureScheme::Github && event.get("zen").and(event.get("hook_id")).is_some()
}

/// Selects a workflow's executions that have not finished.
pub(crate) fn unfinished(workflow: WorkflowId) -> Filter {
    Filter::by("workflow_id", &workflow).and("finished_at", &None::<DateTime<Utc>>)
}
