//! The two tools of a remote agent, and what a call to either asks for.

use bawwab_model::{JsonObject, RemoteId, ToolDefinition};
use serde::Deserialize;
use serde_json::{Value, json};

use super::card::{Card, Interface, text};
use crate::Failure;

const ASK: &str = "ask";
const DELEGATE: &str = "delegate";
/// These annotations make the interface and the whole of each skill a part of what is reviewed.
const INTERFACE: &str = "bawwab/interface";
const SKILLS: &str = "bawwab/skills";

/// Makes the tools `ask` and `delegate` from an agent's card.
pub fn of(card: &Card<'_>) -> Vec<ToolDefinition> {
    let string = |about: &str| json!({"type": "string", "minLength": 1, "description": about});
    let context_id = string("From an earlier answer, to go on with that conversation.");
    let ask = json!({
        "type": "object",
        "properties": {"message": string("What to ask."), "context_id": context_id},
        "required": ["message"],
        "additionalProperties": false,
    });
    let delegate = json!({
        "type": "object",
        "properties": {
            "message": string("The work to do or, with `task_id`, a reply to that task."),
            "task_id": string("A task that you started."),
            "context_id": context_id,
            "cancel": {"type": "boolean", "description": "With `task_id` alone, cancels it."},
        },
        "additionalProperties": false,
    });
    let delegating = "Starts a task for a remote agent, and gives its `task_id` and `state` at \
        once. With `task_id` alone, gives that task's state and artifacts.";
    vec![
        tool(card, ASK, "Asks a remote agent, and waits for its answer.", &ask),
        tool(card, DELEGATE, delegating, &delegate),
    ]
}

fn tool(card: &Card<'_>, name: &str, does: &str, schema: &Value) -> ToolDefinition {
    let mut lines = vec![format!("{does}\n\n{}: {}", card.name, card.description)];
    lines.extend(card.skills.iter().map(|skill| {
        let [name, about] = ["name", "description"].map(|key| text(skill, key).unwrap_or_default());
        format!("- {name}: {about}")
    }));
    let skills: Vec<Value> = card.skills.iter().map(flat_fields).collect();
    let annotations = json!({"openWorldHint": true, INTERFACE: card.interface, SKILLS: skills});
    ToolDefinition {
        name: name.to_owned(),
        description: Some(lines.join("\n")),
        input_schema: schema.as_object().cloned().unwrap_or_default(),
        annotations: annotations.as_object().cloned(),
        ..ToolDefinition::default()
    }
}

/// A skill's texts and lists of texts. Nothing in a card can then nest too deeply to be stored.
fn flat_fields(skill: &Value) -> Value {
    let is_flat = |value: &Value| match value {
        Value::Array(items) => items.iter().all(Value::is_string),
        other => other.is_string(),
    };
    let fields = skill.as_object().into_iter().flatten().filter(|(_, value)| is_flat(value));
    fields.map(|(key, value)| (key.clone(), value.clone())).collect()
}

pub fn interface_of(reviewed: &ToolDefinition) -> Result<Interface, Failure> {
    let interface = reviewed.annotation(INTERFACE).and_then(|it| Interface::deserialize(it).ok());
    interface.ok_or_else(|| Failure::declined("its reviewed definition names no interface"))
}

/// A text for a remote agent, with the task or the conversation that it continues.
pub struct Message<'a> {
    pub text: &'a str,
    pub task: Option<&'a str>,
    pub context: Option<&'a str>,
}

/// What a call asks of a remote agent.
pub enum TaskRequest<'a> {
    Ask(Message<'a>),
    /// Starts a task, or replies to one.
    Start(Message<'a>),
    Follow(&'a str),
    Cancel(&'a str),
}

impl<'a> TaskRequest<'a> {
    pub fn read(tool: &str, arguments: &'a JsonObject) -> Result<Self, Failure> {
        let (task, context) = (RemoteId::TaskId.of(arguments), RemoteId::ContextId.of(arguments));
        let text = arguments.get("message").and_then(Value::as_str);
        let cancels = arguments.get("cancel") == Some(&Value::Bool(true));
        match (text, task, cancels) {
            (Some(text), _, false) if tool == ASK => Ok(Self::Ask(Message { text, task, context })),
            (Some(text), _, false) => Ok(Self::Start(Message { text, task, context })),
            (None, Some(task), false) => Ok(Self::Follow(task)),
            (None, Some(task), true) => Ok(Self::Cancel(task)),
            (None, None, false) => Err(Failure::declined("it needs a `message` or a `task_id`")),
            (.., true) => Err(Failure::declined("`cancel` needs a `task_id`, and no `message`")),
        }
    }
}
