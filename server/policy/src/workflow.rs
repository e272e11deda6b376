//! A workflow's inputs: checked when it is saved, and filled in with values when it runs.

pub mod credentials;
mod record;

use std::collections::BTreeMap;

use bawwab_model::{
    Code, EVENT, FieldError, Flaw, HttpMethod, HttpNode, JsonObject, NodeAction, NodeInput,
    Problem, ToolResult, WorkflowNode, parse_json, trim,
};
use percent_encoding::percent_decode_str;
use serde_json::Value;

pub use self::record::Redactions;

const MOST_STEPS: usize = 20;

/// Validates a workflow's steps: each name is used once, and each reference leads to the event or
/// to an earlier step.
pub fn check(nodes: &[WorkflowNode]) -> Result<(), FieldError> {
    if nodes.len() > MOST_STEPS {
        return Err(FieldError::invalid("nodes", format!("may have {MOST_STEPS} entries at most")));
    }
    let mut earlier = Earlier::default();
    for (place, node) in nodes.iter().enumerate() {
        let at = |field: &str| format!("nodes[{place}].{field}");
        if &*node.name == EVENT {
            return Err(Flaw::Reserved.at(at("name")));
        }
        match &node.action {
            NodeAction::HttpRequest(http) => {
                earlier.check_http(http, &at("action.http_request"))?
            }
            NodeAction::Tool(tool) => {
                earlier.check_each(&tool.arguments, &at("action.tool.arguments"))?;
            }
        }
        if earlier.0.insert(&node.name, &node.action).is_some() {
            return Err(FieldError::invalid(at("name"), "is the name of an earlier node"));
        }
    }
    Ok(())
}

#[derive(Default)]
struct Earlier<'a>(BTreeMap<&'a str, &'a NodeAction>);

impl Earlier<'_> {
    fn check_http(&self, http: &HttpNode, at: &str) -> Result<(), FieldError> {
        let path = format!("{at}.path");
        for segment in segments(&http.path) {
            match segment {
                Segment::Reference(reference) => self.check_reference(reference, &path)?,
                Segment::Text(text) if is_plain(text) => {}
                Segment::Text(_) => return Err(Flaw::NotAPath.at(path)),
            }
        }
        self.check_each(&http.query, &format!("{at}.query"))?;
        match &http.body {
            Some(_) if http.method == HttpMethod::Get => {
                Err(FieldError::invalid(format!("{at}.body"), "cannot be sent with GET"))
            }
            Some(body) => self.check(body, &format!("{at}.body")),
            None => Ok(()),
        }
    }

    fn check_each(&self, inputs: &BTreeMap<String, NodeInput>, at: &str) -> Result<(), FieldError> {
        inputs.iter().try_for_each(|(key, input)| self.check(input, &format!("{at}.{key:.64}")))
    }

    fn check(&self, input: &NodeInput, at: &str) -> Result<(), FieldError> {
        match input {
            NodeInput::Value(_) => Ok(()),
            NodeInput::Ref(reference) => self.check_reference(reference, at),
            NodeInput::Object(fields) => self.check_each(fields, at),
            NodeInput::List(items) => items.iter().try_for_each(|item| self.check(item, at)),
        }
    }

    fn check_reference(&self, reference: &str, at: &str) -> Result<(), FieldError> {
        let mut keys = reference.split('.');
        let source = keys.next().unwrap_or_default();
        let leads_somewhere = match self.0.get(source) {
            Some(NodeAction::HttpRequest(_)) => {
                matches!(keys.next(), None | Some("status" | "body"))
            }
            Some(NodeAction::Tool(_)) => true,
            None => source == EVENT,
        };
        match leads_somewhere && keys.all(|key| !key.is_empty()) {
            true => Ok(()),
            false => Err(Flaw::NotAReference.at(at)),
        }
    }
}

enum Segment<'a> {
    Text(&'a str),
    Reference(&'a str),
}

fn segments(path: &str) -> impl Iterator<Item = Segment<'_>> {
    path.strip_prefix('/').unwrap_or(path).split_terminator('/').map(|part| {
        match part.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
            Some(reference) if !reference.contains(['{', '}']) => {
                Segment::Reference(trim(reference))
            }
            _ => Segment::Text(part),
        }
    })
}

fn is_plain(segment: &str) -> bool {
    let decoded = percent_decode_str(segment).decode_utf8_lossy();
    !segment.contains(['{', '}', '?', '#', '\\']) && !matches!(&*decoded, "" | "." | "..")
}

/// The event and the results so far, each under its name. What comes out of it is a value, and is
/// never read again for references.
pub struct Known<'a>(pub &'a JsonObject);

impl Known<'_> {
    /// Returns an input's value, with its references filled in.
    pub fn value(&self, input: &NodeInput) -> Result<Value, Problem> {
        match input {
            NodeInput::Value(value) => Ok(value.clone()),
            NodeInput::Ref(reference) => self.at(reference).cloned(),
            NodeInput::Object(fields) => self.object(fields).map(Value::Object),
            NodeInput::List(items) => items.iter().map(|item| self.value(item)).collect(),
        }
    }

    /// Fills in each of the named inputs.
    pub fn object(&self, inputs: &BTreeMap<String, NodeInput>) -> Result<JsonObject, Problem> {
        inputs.iter().map(|(key, input)| Ok((key.clone(), self.value(input)?))).collect()
    }

    /// Splits a URL's path into decoded segments, with their references filled in.
    pub fn segments(&self, path: &str) -> Result<Vec<String>, Problem> {
        let filled = segments(path).map(|segment| match segment {
            Segment::Text(text) => Ok(percent_decode_str(text).decode_utf8_lossy().into_owned()),
            Segment::Reference(reference) => in_url(reference, self.at(reference)?),
        });
        filled.collect()
    }

    /// Fills in a URL's query parameters. A list gives its parameter once for each item.
    pub fn query(
        &self,
        inputs: &BTreeMap<String, NodeInput>,
    ) -> Result<Vec<(String, String)>, Problem> {
        let mut pairs = Vec::new();
        for (name, value) in self.object(inputs)? {
            for item in value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice) {
                pairs.push((name.clone(), in_url(&name, item)?));
            }
        }
        Ok(pairs)
    }

    fn at(&self, reference: &str) -> Result<&Value, Problem> {
        let mut keys = reference.split('.');
        let source = keys.next().and_then(|source| self.0.get(source));
        let found = source.and_then(|source| keys.try_fold(source, inside));
        found.ok_or_else(|| Code::InvalidArguments.because(format!("There is no `{reference}`.")))
    }
}

fn inside<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
    match value {
        Value::Array(items) => items.get(key.parse::<usize>().ok()?),
        _ => value.get(key),
    }
}

fn in_url(name: &str, value: &Value) -> Result<String, Problem> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        _ => Err(Code::InvalidArguments.because(format!(
            "`{name}` goes in a URL, so it must be text, a number or a boolean."
        ))),
    }
}

/// Returns what later workflow steps can refer to in a result: its structured content, or else its
/// text, parsed if it is JSON.
pub fn value_of(result: ToolResult) -> Value {
    let text = result.content.iter().find_map(|block| block.get("text")?.as_str());
    let read = |text: &str| parse_json(text).unwrap_or_else(|_| text.into());
    result.structured_content.or_else(|| text.map(read)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_reference_gives_the_value_with_its_type_and_is_not_read_again() {
        let known = json!({"event": {"ids": [7, "a/b"], "note": {"ref": "event.ids"}}});
        let known = Known(known.as_object().unwrap());
        let input = json!({"list": [{"ref": "event.ids.0"}, {"ref": "event.note"}]});
        let value = known.value(&serde_json::from_value(input).unwrap()).unwrap();
        assert_eq!(value, json!([7, {"ref": "event.ids"}]));
        assert_eq!(known.segments("/a%20b/{event.ids.1}/").unwrap(), ["a b", "a/b"]);
        assert!(known.segments("/").unwrap().is_empty());
        for path in ["/{event.ids.2}", "/{event.note}"] {
            assert_eq!(known.segments(path).unwrap_err().code, Code::InvalidArguments);
        }
    }

    #[test]
    fn a_fuzzed_workflow_that_passes_has_no_path_that_climbs() {
        let request = json!({
            "http_credential_id": "hcr_0199c82cc0007000800000000000000a", "method": "POST",
            "path": "/a/%62/{event.ids.0}", "query": {"q": {"ref": "event.ids"}},
            "body": {"object": {"all": {"list": [{"ref": "event"}, {"value": 1}]}}},
        });
        let sample = json!([{"name": "order", "action": {"http_request": request}}]);
        let passed = |nodes: &Value| {
            let nodes = serde_json::from_str::<Vec<WorkflowNode>>(&nodes.to_string()).ok();
            nodes.filter(|nodes| check(nodes).is_ok()).unwrap_or_default()
        };
        assert_eq!(passed(&sample).len(), 1);
        let known = json!({"event": {"ids": [7]}});
        let known = Known(known.as_object().unwrap());
        bawwab_fuzz::documents(&[sample], |nodes| {
            for node in passed(nodes) {
                let NodeAction::HttpRequest(http) = node.action else { continue };
                let _ = (known.query(&http.query), http.body.map(|body| known.value(&body)));
                let segments = known.segments(&http.path).unwrap_or_default();
                assert!(segments.iter().all(|it| !matches!(it.as_str(), "" | "." | "..")));
            }
        });
    }
}
