//! The tools that Bawwab serves itself.

use bawwab_model::{
    Builtin, Code, FieldError, Flaw, OfferedTool, Problem, Rule, Run, Slug, Step, StepType,
    ToolCall, ToolResult,
};
use bawwab_policy::{Redactor, Refusal, builtin};
use bawwab_store::Durability;
use serde_json::{Value, json};

use super::Door;
use crate::{
    admission::allowance::Kept, identity::Caller, record::outcome::Passage, result::Result,
};

impl Door {
    /// `None` if the call is not to a builtin.
    pub(super) async fn call_builtin(
        &self,
        caller: &Caller,
        run: &Run,
        call: &ToolCall,
    ) -> Result<Option<Passage>> {
        if builtin::is_named(builtin::APPROVAL_WAIT, &call.tool) {
            let unknown = || invalid(Flaw::NotFound.at("arguments.approval_id"));
            let id = text(call, "approval_id")?.parse().map_err(|_| unknown())?;
            self.approvals.own_approval(caller, id).await?.ok_or_else(unknown)?;
            return Ok(Some(Passage::Held(id)));
        }
        let snapshot = self.config.snapshot(caller.tenant).await?;
        snapshot.config.check_not_stopped(run.agent_id, &call.tool)?;
        if builtin::is_named(builtin::SCOPE_REQUEST, &call.tool) {
            return self.request_scope(caller, run, call).await.map(Some);
        }
        let Some(tool) = builtin::named(&call.tool) else { return Ok(None) };
        let config = &snapshot.config;
        config.permit_builtin(run.agent_id, tool).map_err(|refusal| refusal.explain(&call.tool))?;
        let input = text(call, tool.argument())?;
        if !config
            .agent(run.agent_id)
            .is_some_and(|agent| self.admission.rates.admit(agent, &self.store.clock))
        {
            return Err(Refusal::rate_limited());
        }

        let step = |kind: StepType| Step {
            traceparent: caller.traceparent(),
            ..Step::new(run.id, kind, &tool.to_string(), self.store.now())
        };
        let shown = Redactor::default().text(input.to_owned());
        let result = match tool {
            Builtin::RunNote => {
                let note = Step { detail: Some(shown), ..step(StepType::Note) };
                self.admission.allowances.spend(
                    run.agent_id,
                    Kept::Note,
                    note.size(),
                    self.store.now(),
                )?;
                self.store.record(caller.tenant, run, note, Durability::Committed).await?;
                ToolResult::default().with_text("Noted.")
            }
            Builtin::ToolsSearch => {
                let result =
                    found(builtin::search(config.offer(run.agent_id, run.project_id), input));
                let called =
                    Step { arguments: Some(json!({"query": shown})), ..step(StepType::ToolCalled) };
                for step in
                    [called, Step { result: Some(json!(result)), ..step(StepType::ToolResult) }]
                {
                    self.record.record_within_allowance(caller, run, Kept::Search, step).await?;
                }
                result
            }
        };
        Ok(Some(Passage::Answered(Ok(result))))
    }

    async fn request_scope(&self, caller: &Caller, run: &Run, call: &ToolCall) -> Result<Passage> {
        let snapshot = self.config.snapshot(caller.tenant).await?;
        let locked = snapshot.config.locked(run.agent_id, run.project_id);
        if locked.is_empty() {
            let unoffered = Refusal { code: Code::NotGranted, rule: Rule::DefaultDeny };
            return Err(unoffered.explain(&call.tool));
        }
        let slug = text(call, "connector")?.parse::<Slug>().ok();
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
        Ok(Passage::Answered(Ok(ToolResult::default().with_text(words))))
    }
}

fn text<'a>(call: &'a ToolCall, argument: &str) -> Result<&'a str> {
    let missing =
        || invalid(FieldError::invalid(format!("arguments.{argument}"), "must be a string"));
    call.arguments.get(argument).and_then(Value::as_str).ok_or_else(missing)
}

fn invalid(error: FieldError) -> Problem {
    Problem::fields(Code::InvalidArguments, vec![error])
}

fn found(tools: Vec<OfferedTool>) -> ToolResult {
    let found = json!({"tools": tools});
    ToolResult { structured_content: Some(found.clone()), ..ToolResult::default() }
        .with_text(found.to_string())
}
