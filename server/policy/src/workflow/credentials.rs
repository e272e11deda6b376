//! Credentials that an admin has typed into a workflow step's inputs. They are taken out of the
//! workflow, so that they can be sealed and masked like any other.

use bawwab_model::{NodeAction, NodeInput, WorkflowNode};
use serde_json::{Value, json};
use std::{collections::BTreeMap, mem};

use crate::{
    Mask,
    embedded::PLACEHOLDER,
    recognise::{is_credential, is_secret_name, secrets_in},
};

/// Each credential as it was typed, a text or a number, under the name of its place.
pub type Typed = BTreeMap<String, Value>;
/// Replaces each credential with the placeholder, and returns them. A placeholder that stood there
/// already is returned too. A place's name ends in `destination`, so that a credential cannot
/// follow its workflow step elsewhere.
pub fn take_out(node: &mut WorkflowNode, destination: &str) -> Typed {
    let mut taken = Typed::new();
    edit_values(node, &mut |place, value, is_credential| {
        if is_credential || value == PLACEHOLDER {
            taken.insert(format!("{place}@{destination}"), mem::replace(value, PLACEHOLDER.into()));
        }
    });
    taken
}

/// Returns the workflow step as it was typed, or `None` if one of its credentials is not among
/// these.
pub fn put_back(node: &WorkflowNode, destination: &str, sealed: &Typed) -> Option<WorkflowNode> {
    let (mut node, mut is_whole) = (node.clone(), true);
    edit_values(&mut node, &mut |place, value, _| {
        if value == PLACEHOLDER {
            match sealed.get(&format!("{place}@{destination}")) {
                Some(typed) => value.clone_from(typed),
                None => is_whole = false,
            }
        }
    });
    is_whole.then_some(node)
}

/// Makes a mask that hides each of these credentials.
pub fn mask_for(sealed: &Typed) -> Mask {
    let mut mask = Mask::default();
    sealed.values().for_each(|value| mask.add(&text_of(value)));
    mask
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
/// Hides the credentials of a workflow's JSON, as an audit entry has it.
pub fn hide_in(workflow: &mut Value) {
    let nodes = workflow.get_mut("nodes").and_then(Value::as_array_mut);
    for stored in nodes.into_iter().flatten() {
        if let Ok(mut node) = serde_json::from_value::<WorkflowNode>(stored.clone())
            && !take_out(&mut node, "").is_empty()
        {
            *stored = json!(node);
        }
    }
}

/// Is given each text or number, its place, and whether it is a credential.
type Edit<'a> = dyn FnMut(&str, &mut Value, bool) + 'a;

fn edit_values(node: &mut WorkflowNode, edit: &mut Edit<'_>) {
    let is_secret = |name: &str, text: &str| is_secret_name(name) || !secrets_in(text).is_empty();
    let at = |part: &str| format!("{}.{part}", node.name);
    match &mut node.action {
        NodeAction::HttpRequest(http) => {
            for (name, input) in &mut http.query {
                let place = at(&format!("query.{name}"));
                Walk { is_credential, edit }.input(&place, name, input);
            }
            if let Some(body) = &mut http.body {
                Walk { is_credential: is_secret, edit }.input(&at("body"), "", body);
            }
        }
        NodeAction::Tool(tool) => {
            for (name, input) in &mut tool.arguments {
                let place = at(&format!("arguments.{name}"));
                Walk { is_credential: is_secret, edit }.input(&place, name, input);
            }
        }
    }
}

struct Walk<'a, 'b> {
    is_credential: fn(&str, &str) -> bool,
    edit: &'a mut Edit<'b>,
}

/// Keys are quoted, so that no two places have one name.
impl Walk<'_, '_> {
    fn input(&mut self, place: &str, name: &str, input: &mut NodeInput) {
        match input {
            NodeInput::Value(value) => self.value(place, name, value),
            NodeInput::Ref(_) => {}
            NodeInput::Object(fields) => {
                for (key, field) in fields {
                    self.input(&format!("{place}[{key:?}]"), key, field);
                }
            }
            NodeInput::List(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.input(&format!("{place}[{index}]"), name, item);
                }
            }
        }
    }

    fn value(&mut self, place: &str, name: &str, value: &mut Value) {
        match value {
            Value::String(_) | Value::Number(_) => {
                let text = text_of(value);
                (self.edit)(place, value, !text.is_empty() && (self.is_credential)(name, &text));
            }
            Value::Object(fields) => {
                for (key, field) in fields {
                    self.value(&format!("{place}[{key:?}]"), key, field);
                }
            }
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.value(&format!("{place}[{index}]"), name, item);
                }
            }
            _ => {}
        }
    }
}
