//! The tools that Bawwab serves itself.

use bawwab_model::{
    ApprovalId, Builtin, CallRecord, Code, FieldError, Flaw, JsonObject, Problem, Run, Slug,
    StepType, ToolResult,
};
use bawwab_policy::{OwnTool, Redactor, Refusal};
use bawwab_store::{Durability, kept_size};
use serde_json::json;

use super::Door;
use crate::{
    admission::allowance::Stored,
    config::snapshot::Snapshot,
    identity::Caller,
    record::{calls::decided_by, outcome::CallOutcome},
    result::Result,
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
        let call = self.record.new_call_by(caller, run, &tool.to_string());
        let call = decided_by(call, snapshot, None).served();
        let shown = Redactor::default().text(input.to_owned());
        Ok(match tool {
            Builtin::RunNote => {
                let (note, now) = (CallRecord { detail: Some(shown), ..call }, self.store.now());
                self.admission.allowances.spend(
                    run.quota(),
                    Stored::Note,
                    kept_size(&note),
                    now,
                )?;
                let (kind, durability) = (StepType::Note, Durability::Committed);
                self.store.record_call(caller.tenant, run, kind, note, durability).await?;
                ToolResult::default().with_text("Noted.")
            }
            // The door has taken every well-formed call of it for the call that it names.
            Builtin::ToolsCall => {
                let detail = "must be only `name`, of another tool, and that tool's `arguments` as an object";
                return Err(invalid(FieldError::invalid("arguments", detail)));
            }
            Builtin::ToolsSearch => {
                let result = snapshot.config.search_tools(caller.principal(), input);
                let arguments = Some(json!({"query": shown}));
                let search = CallRecord { arguments, result: Some(json!(result)), ..call };
                let kind = StepType::ToolCalled;
                self.record
                    .record_within_allowance(caller, run, Stored::Search, kind, search)
                    .await?;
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
        let locked = snapshot.config.locked(caller.principal());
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
