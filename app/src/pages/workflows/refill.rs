//! From a saved node back to its form. A node made over REST may have inputs that no control can
//! show, so an edit changes only what was changed in the form.

use std::collections::BTreeMap;

use super::inputs::{ARGUMENTS, BODY, QUERY, Rows, reference_field};
use crate::pages::{
    agents::playground::schema::{Argument, Scalar, Shape},
    prelude::*,
};

type Inputs = BTreeMap<String, NodeInput>;

/// Returns what the form's fields hold for a node. `tool` describes the arguments of its tool.
pub fn fields(node: &WorkflowNode, tool: Option<&Argument>) -> Params {
    let fields = Params::default().and("name", &node.name);
    match (&node.action, tool.map(|whole| &whole.shape)) {
        (NodeAction::Tool(call), Some(Shape::Group(members))) => {
            arguments(fields, members, &call.arguments)
        }
        (NodeAction::Tool(call), _) => rows(fields, ARGUMENTS, &call.arguments),
        (NodeAction::HttpRequest(http), _) => {
            let fields = fields.and("method", http.method).and("path", &http.path);
            let fields = rows(fields, QUERY, &http.query);
            match &http.body {
                Some(NodeInput::Object(body)) => rows(fields, BODY, body),
                _ => fields,
            }
        }
    }
}

fn arguments(fields: Params, members: &[Argument], inputs: &Inputs) -> Params {
    members.iter().fold(fields, |fields, member| match (inputs.get(&member.key), &member.shape) {
        (Some(NodeInput::Object(inner)), Shape::Group(members)) => {
            arguments(fields, members, inner)
        }
        (_, Shape::Group(_)) => fields,
        (Some(NodeInput::Ref(reference)), _) => fields.and(&reference_field(member), reference),
        (Some(NodeInput::Value(value)), shape) if !member.sensitive => {
            let texts = as_typed(value, shape).unwrap_or_default();
            texts.into_iter().fold(fields, |fields, text| fields.and(&member.field, text))
        }
        _ => fields,
    })
}

/// Returns what a control sends for a value, if it can hold that.
fn as_typed(value: &Value, shape: &Shape) -> Option<Vec<String>> {
    let one = |value: &Value, kind: &Scalar| match (kind, value) {
        (Scalar::Text, Value::String(text)) => Some(text.clone()),
        (Scalar::Number, Value::Number(number)) => Some(number.to_string()),
        (Scalar::Among(options), _) if options.contains(value) => Some(value.to_string()),
        _ => None,
    };
    match shape {
        Shape::One(kind) => Some(vec![one(value, kind)?]),
        Shape::List(kind) => {
            let items: Vec<String> =
                value.as_array()?.iter().map(|it| one(it, kind)).collect::<Option<_>>()?;
            Some(if matches!(kind, Scalar::Among(_)) { items } else { vec![items.join("\n")] })
        }
        Shape::Group(_) | Shape::Json => None,
    }
}

fn rows(fields: Params, (prefix, count): Rows, inputs: &Inputs) -> Params {
    let shown = inputs.iter().filter_map(|(key, input)| match input {
        NodeInput::Ref(reference) => Some((key, "ref".to_owned(), reference.to_string())),
        NodeInput::Value(Value::String(text)) if !text.contains('\n') => {
            Some((key, "text".to_owned(), text.clone()))
        }
        NodeInput::Value(Value::Number(number)) => {
            Some((key, "number".to_owned(), number.to_string()))
        }
        NodeInput::Value(Value::Bool(truth)) => Some((key, truth.to_string(), String::new())),
        _ => None,
    });
    shown.take(count).enumerate().fold(fields, |fields, (at, (key, kind, value))| {
        let name = |part: &str| format!("{prefix}-{at}-{part}");
        fields.and(&name("key"), key).and(&name("kind"), kind).and(&name("value"), value)
    })
}

/// Applies to a `saved` action the changes from what its form had `shown` to what it `sent`.
pub fn merged(saved: &NodeAction, shown: &Value, mut sent: Value) -> Value {
    let (place, saved) = match saved {
        NodeAction::Tool(call) => ("/tool", json!({"arguments": call.arguments})),
        NodeAction::HttpRequest(http) => {
            ("/http_request", json!({"query": http.query, "body": http.body}))
        }
    };
    for (name, saved) in saved.as_object().into_iter().flatten() {
        let pointer = format!("{place}/{name}");
        if let Some((shown, sent)) = shown.pointer(&pointer).zip(sent.pointer_mut(&pointer)) {
            *sent =
                if name == "body" { input(saved, shown, sent) } else { inputs(saved, shown, sent) };
        }
    }
    sent
}

/// `null` stands for no input.
fn input(saved: &Value, shown: &Value, sent: &Value) -> Value {
    let members = |input: &Value| input.get("object").cloned().unwrap_or_default();
    match saved.get("object") {
        _ if shown == sent => saved.clone(),
        Some(saved) => match inputs(saved, &members(shown), &members(sent)) {
            Value::Object(left) if left.is_empty() => sent.clone(),
            merged => json!({"object": merged}),
        },
        None => sent.clone(),
    }
}

fn inputs(saved: &Value, shown: &Value, sent: &Value) -> Value {
    let keys = [saved, sent].into_iter().filter_map(Value::as_object).flat_map(JsonObject::keys);
    let merged = keys.map(|key| {
        let [saved, shown, sent] =
            [saved, shown, sent].map(|it| it.get(key).unwrap_or(&Value::Null));
        (key, input(saved, shown, sent))
    });
    merged.filter(|(_, input)| !input.is_null()).collect()
}

#[cfg(test)]
mod tests {
    use super::{inputs, json};

    #[test]
    fn an_edit_keeps_what_the_form_could_not_show() {
        let (one, two, list) = (json!({"value": 1}), json!({"value": 2}), json!({"list": []}));
        let saved = json!({"a": one, "b": one, "c": list, "d": {"object": {"e": list, "f": one}}});
        let shown = json!({"a": one, "b": one, "d": {"object": {"f": one}}});
        let sent = json!({"a": two, "g": two});
        let kept = json!({"a": two, "c": list, "d": {"object": {"e": list}}, "g": two});
        assert_eq!(inputs(&saved, &shown, &sent), kept);
    }
}
