//! The questions that an MCP server puts to a person in the middle of a call, and the answers.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::JsonObject;

/// Questions that are put together, each under its key.
pub type Questions = BTreeMap<String, Elicitation>;
/// Answers, under the keys of their questions.
pub type Answers = BTreeMap<String, ElicitResult>;

/// The kinds of question that a client can put to its person.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ElicitationModes {
    pub form: bool,
    pub url: bool,
}

impl ElicitationModes {
    /// Every kind.
    pub const ALL: Self = Self { form: true, url: true };
    /// Why a question is not put to a client without its mode.
    pub const UNDECLARED: &str = "the agent's client does not take such questions";

    /// Reads a client's `elicitation` capability, in which naming no mode means forms.
    pub fn declared(capability: Option<&Value>) -> Self {
        let Some(Value::Object(modes)) = capability else { return Self::default() };
        let url = modes.get("url").is_some_and(Value::is_object);
        Self { form: modes.contains_key("form") || !url, url }
    }

    /// Writes the capabilities of a client with these modes.
    pub fn capabilities(self) -> JsonObject {
        let modes = [("form", self.form), ("url", self.url)].into_iter().filter(|(_, has)| *has);
        let modes: Value = modes.map(|(mode, _)| (mode, json!({}))).collect();
        self.any().then(|| ("elicitation".to_owned(), modes)).into_iter().collect()
    }

    /// Whether there is any.
    pub fn any(self) -> bool {
        self.form || self.url
    }

    /// Whether this question is of one of these kinds.
    pub fn take(self, question: &Elicitation) -> bool {
        if question.url.is_some() { self.url } else { self.form }
    }
}

/// One question: a form to fill in, or a page to open.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Elicitation {
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub requested_schema: Option<JsonObject>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
}

impl Elicitation {
    /// The method of the request that carries one.
    pub const METHOD: &str = "elicitation/create";

    /// Reads a request's parameters. Returns `None` unless they are a form or a web page.
    pub fn read(params: &JsonObject) -> Option<Self> {
        let text = |key: &str| params.get(key).and_then(Value::as_str);
        let (requested_schema, url) = match text("mode") {
            None | Some("form") => {
                (Some(params.get("requestedSchema")?.as_object()?.clone()), None)
            }
            Some("url") => {
                let scheme = url::Url::parse(text("url")?).ok()?.scheme().to_owned();
                (None, Some(text("url").filter(|_| scheme == "https" || scheme == "http")?))
            }
            Some(_) => return None,
        };
        let message = text("message")?.to_owned();
        Some(Self { message, requested_schema, url: url.map(str::to_owned) })
    }

    /// Lists the form's fields, with their schemas.
    pub fn fields(&self) -> impl Iterator<Item = (&String, &Value)> {
        let properties = self.requested_schema.as_ref().and_then(|it| it.get("properties"));
        properties.and_then(Value::as_object).into_iter().flatten()
    }

    /// Whether an answer can say no more than yes or no.
    pub fn only_confirms(&self) -> bool {
        self.fields().count() <= 1 && self.fields().all(|(_, schema)| is_flag(schema))
    }

    /// Drops from an answer what was not asked for.
    pub fn fitted(&self, mut answer: ElicitResult) -> ElicitResult {
        answer.content.take_if(|_| answer.action != ElicitAction::Accept || self.url.is_some());
        if let Some(content) = &mut answer.content {
            content.retain(|name, value| {
                self.fields().any(|(asked, schema)| {
                    asked == name && (value.is_boolean() || !is_flag(schema))
                })
            });
        }
        answer
    }
}

fn is_flag(schema: &Value) -> bool {
    schema.get("type").is_some_and(|kind| kind == "boolean")
}

/// What a person did with a question.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ElicitAction {
    Accept,
    Decline,
    #[default]
    Cancel,
}

/// A person's answer. The default is that of a question which was dismissed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ElicitResult {
    pub action: ElicitAction,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content: Option<JsonObject>,
}

impl ElicitResult {
    /// Reads an answer. Returns `None` if it is malformed.
    pub fn read(sent: &Value) -> Option<Self> {
        let action = ElicitAction::deserialize(sent.get("action")?).ok()?;
        let content = sent.get("content").filter(|it| !it.is_null());
        let content = content.map(|it| it.as_object().cloned().ok_or(())).transpose().ok()?;
        Some(Self { action, content })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fuzzed_question_is_a_form_or_a_web_page_and_gets_only_what_it_asked_for() {
        let schema =
            json!({"properties": {"sure": {"type": "boolean"}, "why": {"type": "string"}}});
        let answer = json!({"action": "accept", "content": {"sure": true, "why": "a", "more": 1}});
        let form = json!({"message": "Sure?", "requestedSchema": schema});
        let page = json!({"message": "Pay", "mode": "url", "url": "https://shop.example/pay"});
        let samples = [form, page].map(|asked| json!({"asked": asked, "answer": answer}));
        bawwab_fuzz::documents(&samples, |both| {
            let Some(question) = both["asked"].as_object().and_then(Elicitation::read) else {
                return;
            };
            assert_ne!(question.url.is_some(), question.requested_schema.is_some());
            if let Some(page) = &question.url {
                assert!(matches!(url::Url::parse(page).unwrap().scheme(), "http" | "https"));
            }
            let answer = question.fitted(ElicitResult::read(&both["answer"]).unwrap_or_default());
            for name in answer.content.unwrap_or_default().keys() {
                assert!(question.fields().any(|(asked, _)| asked == name), "{name}");
            }
        });
    }
}
