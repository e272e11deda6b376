//! Keeps what a workflow's tools redact out of the record of its HTTP requests too.

use bawwab_model::{JsonObject, NodeAction, ToolResult, WorkflowNode};
use serde_json::Value;

use super::Known;
use crate::{Config, Redactor};

/// The values that the record must hide throughout one execution of a workflow.
pub struct Redactions(Vec<Redactor>);

impl Redactions {
    /// Collects what the workflow's tools redact. Also returns the event and the results so far, as
    /// the record may show them.
    pub fn of(nodes: &[WorkflowNode], known: &Known<'_>, config: &Config) -> (Self, JsonObject) {
        let (mut redactors, mut shown) = (Vec::new(), known.0.clone());
        for node in nodes {
            let NodeAction::Tool(tool) = &node.action else { continue };
            let Some(mut redactor) = config.redactor_of(&tool.name) else { continue };
            // A tool that is yet to run may have only some of its arguments.
            let inputs = tool.arguments.iter();
            let given = inputs.filter_map(|(key, it)| Some((key.clone(), known.value(it).ok()?)));
            redactor.arguments(&given.collect::<JsonObject>());
            if let Some(result) = shown.get_mut(&node.name.to_string()) {
                redactor.content(result);
            }
            redactors.push(redactor);
        }
        let redactions = Self(redactors);
        shown.values_mut().for_each(|value| *value = redactions.hide(value.take()));
        (redactions, shown)
    }

    /// Hides the redacted values wherever `value` repeats them.
    fn hide(&self, mut value: Value) -> Value {
        let mut own = Redactor::default();
        own.content(&mut value);
        self.0.iter().chain([&own]).for_each(|redactor| redactor.echoes(&mut value));
        value
    }

    /// Redacts an HTTP request for the record. What it hides here it also hides in the result.
    pub fn hide_in_request(&mut self, mut request: Value) -> Value {
        let mut own = Redactor::default();
        own.content(&mut request);
        self.0.push(own);
        self.hide(request)
    }
    /// Redacts an HTTP request's result for the record.
    pub fn hide_in_result(&self, result: &ToolResult) -> Value {
        self.hide(Redactor::default().result(result))
    }
}
