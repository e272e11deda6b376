//! The tools that Bawwab serves itself.

use std::cmp::Reverse;

use bawwab_model::{Builtin, Connector, OfferedTool, ToolDefinition};
use serde_json::{Value, json};
use strum::IntoEnumIterator;

/// The full name of the tool that waits for the decision on a held call.
pub const APPROVAL_WAIT: &str = "approval.wait";
/// The full name of the tool that asks a person for a scope.
pub const SCOPE_REQUEST: &str = "scope.request";
const SEARCH_RESULTS: usize = 20;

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

/// Returns the tools whose name, title or description best match the query's words, best first.
pub fn search(mut tools: Vec<OfferedTool>, query: &str) -> Vec<OfferedTool> {
    let query = query.to_lowercase();
    let score = |tool: &OfferedTool| -> usize {
        let ToolDefinition { name, title, description, .. } = &tool.definition;
        let fields = [(Some(name), 3), (title.as_ref(), 2), (description.as_ref(), 1)];
        let score_of = |(text, weight): (Option<&String>, usize)| {
            let text = text.map(|text| text.to_lowercase()).unwrap_or_default();
            weight * query.split_whitespace().filter(|word| text.contains(word)).count()
        };
        fields.into_iter().map(score_of).sum()
    };
    tools.retain(|tool| named(&tool.wire_name).is_none() && score(tool) > 0);
    tools.sort_by_cached_key(|tool| Reverse(score(tool)));
    tools.truncate(SEARCH_RESULTS);
    tools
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
            let description = "Finds your tools by words in their names and descriptions.";
            with_one_argument(&name, description, builtin.argument(), true)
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
    }
}
