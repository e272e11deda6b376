//! A remote agent's task or message, in one shape for both versions.

use bawwab_model::ToolResult;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::card::{list, text};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum State {
    #[serde(alias = "TASK_STATE_SUBMITTED")]
    Submitted,
    #[serde(alias = "TASK_STATE_WORKING")]
    Working,
    #[serde(alias = "TASK_STATE_INPUT_REQUIRED", alias = "input-required")]
    InputRequired,
    #[serde(alias = "TASK_STATE_AUTH_REQUIRED", alias = "auth-required")]
    AuthRequired,
    #[serde(alias = "TASK_STATE_COMPLETED")]
    Completed,
    #[serde(alias = "TASK_STATE_CANCELED")]
    Canceled,
    #[serde(alias = "TASK_STATE_FAILED")]
    Failed,
    #[serde(alias = "TASK_STATE_REJECTED")]
    Rejected,
    #[serde(other)]
    Unknown,
}

/// What a remote agent said: a task and its state, or a plain message.
#[derive(Debug, PartialEq, Serialize)]
pub struct Answer {
    state: State,
    task_id: Option<String>,
    context_id: Option<String>,
    /// The parts of the agent's message.
    message: Vec<Value>,
    artifacts: Vec<Artifact>,
}

#[derive(Debug, PartialEq, Serialize)]
struct Artifact {
    name: Option<String>,
    description: Option<String>,
    parts: Vec<Value>,
}

impl Answer {
    /// Reads a task or a message. 1.0 wraps the result of `SendMessage`, and no other.
    pub fn read(result: &Value) -> Option<Self> {
        let it = result.get("task").or(result.get("message")).unwrap_or(result);
        let context_id = owned(it, "contextId");
        let Some(status) = it.get("status") else {
            return it.get("parts").map(|_| Self {
                state: State::Completed,
                task_id: owned(it, "taskId"),
                context_id,
                message: parts(it),
                artifacts: Vec::new(),
            });
        };
        let state = status.get("state").and_then(|state| State::deserialize(state).ok());
        let artifacts = list(it, "artifacts").iter().map(|artifact| Artifact {
            name: owned(artifact, "name"),
            description: owned(artifact, "description"),
            parts: parts(artifact),
        });
        Some(Self {
            state: state.unwrap_or(State::Unknown),
            task_id: Some(owned(it, "id")?),
            context_id,
            message: status.get("message").map(parts).unwrap_or_default(),
            artifacts: artifacts.collect(),
        })
    }

    pub fn unfinished_task(&self) -> Option<&str> {
        self.task_id.as_deref().filter(|_| matches!(self.state, State::Submitted | State::Working))
    }

    /// Turns the answer into a tool result. Some clients show a model only the text, so the last
    /// text has the state and the ids.
    pub fn into_result(self) -> ToolResult {
        let Self { state, task_id, context_id, message, artifacts } = &self;
        let parts = message.iter().chain(artifacts.iter().flat_map(|artifact| &artifact.parts));
        let texts = parts.map(|it| text(it, "text").map_or_else(|| it.to_string(), str::to_owned));
        let standing = json!({"state": state, "task_id": task_id, "context_id": context_id});
        let result = ToolResult {
            structured_content: Some(json!(self)),
            is_error: matches!(state, State::Failed | State::Rejected).then_some(true),
            ..ToolResult::default()
        };
        texts.chain([standing.to_string()]).fold(result, |result, text| result.with_text(text))
    }
}

fn owned(object: &Value, key: &str) -> Option<String> {
    text(object, key).map(str::to_owned)
}

/// Each part with the fields of 1.0. A file's URL is passed on, and never fetched.
fn parts(holder: &Value) -> Vec<Value> {
    const PLACES: [(&str, &[&str]); 6] = [
        ("text", &["/text"]),
        ("data", &["/data"]),
        ("url", &["/url", "/file/uri"]),
        ("raw", &["/raw", "/file/bytes"]),
        ("filename", &["/filename", "/file/name"]),
        ("mediaType", &["/mediaType", "/file/mimeType"]),
    ];
    let current = |part: &Value| -> Value {
        let found = PLACES.into_iter().filter_map(|(field, places)| {
            Some((field, places.iter().find_map(|place| part.pointer(place))?.clone()))
        });
        found.collect()
    };
    list(holder, "parts").iter().map(current).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_reads_the_same_in_both_versions() {
        let earlier = json!({
            "kind": "task", "id": "t", "contextId": "c",
            "status": {"state": "input-required", "message": {"parts": [{"kind": "text", "text": "?"}]}},
            "artifacts": [{"parts": [{"kind": "file", "file": {"bytes": "aGk=", "name": "a"}}]}],
        });
        let current = json!({"task": {
            "id": "t", "contextId": "c",
            "status": {"state": "TASK_STATE_INPUT_REQUIRED", "message": {"parts": [{"text": "?"}]}},
            "artifacts": [{"parts": [{"raw": "aGk=", "filename": "a"}]}],
        }});
        let answer = Answer::read(&earlier).unwrap();
        assert_eq!(answer.state, State::InputRequired);
        assert_eq!(Some(answer), Answer::read(&current));
    }

    #[test]
    fn a_task_that_failed_is_an_error_and_anything_else_is_no_answer() {
        let failed = Answer::read(&json!({"id": "t", "status": {"state": "failed"}})).unwrap();
        assert_eq!(failed.into_result().is_error, Some(true));
        for result in [json!(null), json!({}), json!({"status": {"state": "working"}})] {
            assert_eq!(Answer::read(&result), None);
        }
    }

    #[test]
    fn a_fuzzed_answer_ends_with_its_state() {
        let parts = json!({"parts": [{"text": "a"}, {"file": {"uri": "b"}}, {"data": {}}]});
        let status = json!({"state": "working", "message": parts});
        let task = json!({"task": {"id": "t", "status": status, "artifacts": [parts]}});
        bawwab_fuzz::documents(&[task, json!({"message": parts})], |result| {
            if let Some(answer) = Answer::read(result) {
                let last = answer.into_result().content.pop().unwrap();
                assert!(last["text"].as_str().unwrap().starts_with(r#"{"state":"#));
            }
        });
    }
}
