//! The tools that Bawwab serves itself.

use bawwab_model::{
    ApprovalId, Builtin, Code, FieldError, Flaw, JsonObject, OfferedTool, Problem, Run, Slug, Step,
    StepType, ToolResult,
};
use bawwab_policy::{OwnTool, Redactor, Refusal, builtin};
use bawwab_store::Durability;
use serde_json::json;

use super::Door;
use crate::{
    admission::allowance::Stored, config::snapshot::Snapshot, identity::Caller,
    record::outcome::CallOutcome, result::Result,
};

impl Door {
    /// Serves a call to one of Bawwab's own tools.
    pub(super) async fn call_builtin(
        &self,
        caller: &Caller,
        run: &Run,
        snapshot: &Snapshot,
        tool: OwnTool,
        arguments: &JsonObject,
    ) -> Result<CallOutcome> {
        let input = tool.argument(arguments)?;
        let result = match tool {
            OwnTool::ApprovalWait => {
                return self.own_held_call(caller, input).await.map(CallOutcome::Held);
            }
            OwnTool::ScopeRequest => self.request_scope(caller, run, snapshot, input).await?,
            OwnTool::Listed(_) if !self.within_rate(snapshot, run) => {
                return Err(Refusal::rate_limited());
            }
            OwnTool::Listed(tool) => self.call_listed(caller, run, snapshot, tool, input).await?,
        };
        Ok(CallOutcome::Answered(Ok(result)))
    }

    async fn own_held_call(&self, caller: &Caller, id: &str) -> Result<ApprovalId> {
        let unknown = || invalid(Flaw::NotFound.at("arguments.approval_id"));
        let id = id.parse().map_err(|_| unknown())?;
        self.approvals.own_approval(caller, id).await?.map(|it| it.id).ok_or_else(unknown)
    }

    async fn call_listed(
        &self,
        caller: &Caller,
        run: &Run,
        snapshot: &Snapshot,
        tool: Builtin,
        input: &str,
    ) -> Result<ToolResult> {
        let step = |kind: StepType| Step {
            traceparent: caller.traceparent(),
            ..Step::new(run.id, kind, &tool.to_string(), self.store.now())
        };
        let shown = Redactor::default().text(input.to_owned());
        Ok(match tool {
            Builtin::RunNote => {
                let note = Step { detail: Some(shown), ..step(StepType::Note) };
                self.admission.allowances.spend(
                    run.agent_id,
                    Stored::Note,
                    note.size(),
                    self.store.now(),
                )?;
                self.store.record(caller.tenant, run, note, Durability::Committed).await?;
                ToolResult::default().with_text("Noted.")
            }
            Builtin::ToolsSearch => {
                let result = found(builtin::search(
                    snapshot.config.offer(run.agent_id, run.project_id),
                    input,
                ));
                let called =
                    Step { arguments: Some(json!({"query": shown})), ..step(StepType::ToolCalled) };
                for step in
                    [called, Step { result: Some(json!(result)), ..step(StepType::ToolResult) }]
                {
                    self.record.record_within_allowance(caller, run, Stored::Search, step).await?;
                }
                result
            }
        })
    }

    async fn request_scope(
        &self,
        caller: &Caller,
        run: &Run,
        snapshot: &Snapshot,
        connector: &str,
    ) -> Result<ToolResult> {
        let locked = snapshot.config.locked(run.agent_id, run.project_id);
        let slug = connector.parse::<Slug>().ok();
        let Some(connector) = locked.iter().find(|it| Some(&it.slug) == slug.as_ref()) else {
            let slugs: Vec<&str> = locked.iter().map(|it| &*it.slug).collect();
            let detail = format!("must be a locked connector: `{}`", slugs.join("`, `"));
            return Err(invalid(FieldError::invalid("arguments.connector", detail)));
        };
        self.approvals.ask_for_scope(caller, run, connector).await?;
        let words = format!(
            "A person has been asked what you may work on in `{}`. Its tools appear once they answer. Tell the user, and list the tools again later.",
            connector.slug
        );
        Ok(ToolResult::default().with_text(words))
    }
}

fn invalid(error: FieldError) -> Problem {
    Problem::fields(Code::InvalidArguments, vec![error])
}

fn found(tools: Vec<OfferedTool>) -> ToolResult {
    let found = json!({"tools": tools});
    ToolResult { structured_content: Some(found.clone()), ..ToolResult::default() }
        .with_text(found.to_string())
}
