//! The tools that Bawwab serves itself.

use bawwab_model::{Builtin, Connector, JsonObject, OfferedTool, ToolCall, ToolDefinition};
use serde_json::{Value, json};
use strum::IntoEnumIterator;

use crate::{Config, Request};

/// The full name of the tool that waits for the decision on a held call.
pub const APPROVAL_WAIT: &str = "approval.wait";
/// The full name of the tool that asks a person for a scope.
pub const SCOPE_REQUEST: &str = "scope.request";

/// Whether `asked` is the builtin `name`, by its full name or its wire name.
pub fn is_named(name: &str, asked: &str) -> bool {
    asked == name || asked == wire_name(name)
}

/// Whether `asked` is a builtin that changes nothing when it is called again, so that its result
/// need not be kept for a retry.
pub fn is_repeatable(asked: &str) -> bool {
    [APPROVAL_WAIT, SCOPE_REQUEST].iter().any(|name| is_named(name, asked))
        || named(asked) == Some(Builtin::ToolsSearch)
}
/// Finds a builtin that a manifest can list, by its full name or its wire name.
pub fn named(asked: &str) -> Option<Builtin> {
    Builtin::iter().find(|builtin| is_named(&builtin.to_string(), asked))
}

impl Config {
    /// Returns the call that a call of `tools.call` stands for, if the agent has that builtin and
    /// the arguments fit it. The door then knows only that call.
    pub fn unwrapped(&self, request: Request<'_>, call: &ToolCall) -> Option<ToolCall> {
        let is_wrapper = |name: &str| matches!(name, "tools.call" | "tools_call");
        let name = call.arguments.get("name").filter(|_| is_wrapper(&call.tool))?.as_str()?;
        self.authorize(request, None).ok().filter(|_| !is_wrapper(name))?;
        let mut arguments = match call.arguments.get("arguments") {
            None | Some(Value::Null) => JsonObject::new(),
            Some(Value::Object(arguments)) => arguments.clone(),
            Some(_) => return None,
        };
        for (key, value) in &call.arguments {
            match key.as_str() {
                "name" | "arguments" => {}
                "_reason" | "_repeat" => drop(arguments.insert(key.clone(), value.clone())),
                // Dropping it would run the tool without an argument that the agent meant it to have.
                _ => return None,
            }
        }
        Some(ToolCall { tool: name.to_owned(), arguments, reason: call.reason.clone(), ..*call })
    }
}

pub(crate) fn approval_wait() -> OfferedTool {
    let description = "Returns the result of a call that answered APPROVAL_PENDING. If it answers APPROVAL_PENDING too, that call is still not done: tell the user, and ask again in a later turn.";
    with_one_argument(APPROVAL_WAIT, description, "approval_id", true)
}

/// Defines `scope.request` for these locked connectors. Returns `None` if there are none.
pub(crate) fn scope_request(locked: &[&Connector]) -> Option<OfferedTool> {
    let slugs: Vec<&str> = locked.iter().map(|connector| &*connector.slug).collect();
    let description = format!(
        "Asks a person what you may work on in a locked system. Its tools appear once they answer. Locked now: {}.",
        slugs.join(", ")
    );
    let mut tool = with_one_argument(SCOPE_REQUEST, &description, "connector", false);
    let properties = json!({"connector": {"type": "string", "enum": slugs}});
    tool.definition.input_schema.insert("properties".to_owned(), properties);
    (!slugs.is_empty()).then_some(tool)
}

pub(crate) fn offer(builtin: Builtin) -> OfferedTool {
    let name = builtin.to_string();
    match builtin {
        Builtin::ToolsSearch => {
            let description = "Finds your tools. Say in a few words what you need to do, and get the best matches first. Give a tool's exact name to get its whole definition.";
            with_one_argument(&name, description, builtin.argument(), true)
        }
        Builtin::ToolsCall => {
            let description = "Calls a tool that `tools_search` found. You have more tools than are listed, so search before you say that something cannot be done.";
            let mut tool = with_one_argument(&name, description, builtin.argument(), false);
            let properties = json!({
                "name": {"type": "string", "description": "The tool's name."},
                "arguments": {"type": "object", "description": "As its input_schema describes.", "additionalProperties": true},
            });
            tool.definition.input_schema.insert("properties".to_owned(), properties);
            // It does whatever the tool that it calls does.
            tool.definition.annotations = None;
            tool
        }
        Builtin::RunNote => {
            let description = "Adds a line to the record of this run, for the people who read it.";
            with_one_argument(&name, description, builtin.argument(), false)
        }
    }
}

fn wire_name(name: &str) -> String {
    name.replace('.', "_")
}

fn with_one_argument(
    name: &str,
    description: &str,
    argument: &str,
    read_only: bool,
) -> OfferedTool {
    let object = |value: Value| value.as_object().cloned();
    let schema = json!({
        "type": "object",
        "properties": {argument: {"type": "string"}},
        "required": [argument],
    });
    OfferedTool {
        definition: ToolDefinition {
            name: name.to_owned(),
            description: Some(description.to_owned()),
            input_schema: object(schema).unwrap_or_default(),
            annotations: object(json!({"readOnlyHint": read_only, "destructiveHint": false})),
            ..ToolDefinition::default()
        },
        wire_name: wire_name(name),
        requires_approval: false,
        is_named_by_us: true,
        is_unlisted: false,
    }
}
