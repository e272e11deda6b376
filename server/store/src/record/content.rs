//! What the record keeps sealed of a call or a step: all that an agent or a system wrote.

use std::fmt::Display;

use bawwab_model::CallRecord;
use bawwab_policy::CallPart;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Error, Keyring, Payload, Result, keys::payload::Place};

const LONGEST_TEXT: usize = 8 * 1024;
/// Many results are one text and nothing else. Such a text is stored as it is, after this byte.
const TEXT: u8 = b'\'';

/// The names are short, since every call stores them.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Content {
    #[serde(rename = "a", skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Value>,
    #[serde(rename = "r", skip_serializing_if = "Option::is_none")]
    pub result: Option<Value>,
    #[serde(rename = "d", skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    #[serde(rename = "t", skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
}

impl Content {
    /// Cuts what is too long for the record.
    pub fn shortened(mut self) -> Self {
        self.truncated |= self.arguments.as_mut().is_some_and(|it| CallPart::Arguments.shorten(it));
        self.truncated |= self.result.as_mut().is_some_and(|it| CallPart::Result.shorten(it));
        self.truncated |= self.detail.as_mut().is_some_and(shorten_text);
        self
    }

    /// Returns `None` if there is nothing to keep.
    pub fn seal(&self, keyring: &Keyring, place: Place<impl Display>) -> Result<Option<Payload>> {
        match self.only_text() {
            Some(text) => keyring.seal_bytes(place, &[&[TEXT], text.as_bytes()].concat()).map(Some),
            None if *self == Self::default() => Ok(None),
            None => keyring.seal_payload(place, self).map(Some),
        }
    }

    pub fn open(
        keyring: &Keyring,
        place: Place<impl Display>,
        payload: Option<&Payload>,
    ) -> Result<Self> {
        let Some(payload) = payload else { return Ok(Self::default()) };
        let opened = match keyring.open_bytes(place, payload)?.as_slice() {
            [TEXT, text @ ..] => str::from_utf8(text).ok().map(Self::of_text),
            json => serde_json::from_slice(json).ok(),
        };
        opened.ok_or(Error::Undecryptable)
    }

    fn of_text(text: &str) -> Self {
        let result = json!({"content": [{"type": "text", "text": text}]});
        Self { result: Some(result), ..Self::default() }
    }

    /// Returns the text from which [`Self::of_text`] would make exactly this.
    fn only_text(&self) -> Option<&str> {
        let Self { arguments: None, result: Some(result), detail: None, truncated: false } = self
        else {
            return None;
        };
        let blocks = result.as_object().filter(|it| it.len() == 1)?.get("content")?.as_array()?;
        let [Value::Object(block)] = blocks.as_slice() else { return None };
        let is_text = block.keys().eq(["type", "text"]) && block.get("type")? == "text";
        block.get("text")?.as_str().filter(|_| is_text)
    }
}

/// Cuts a text that is too long for the record, and returns whether it did.
pub(super) fn shorten_text(text: &mut String) -> bool {
    let is_over = text.len() > LONGEST_TEXT;
    text.truncate(text.floor_char_boundary(LONGEST_TEXT));
    is_over
}

/// Returns about how many of the agent's or the system's own bytes the record would keep of a call.
pub fn kept_size(call: &CallRecord) -> usize {
    let arguments = call.arguments.iter().map(|it| CallPart::Arguments.kept_length(it));
    let values = arguments.chain(call.result.iter().map(|it| CallPart::Result.kept_length(it)));
    let texts = call.detail.iter().chain([&call.tool]).map(|text| text.len().min(LONGEST_TEXT));
    values.chain(texts).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_result_that_its_text_gives_back_exactly_is_stored_as_that_text() {
        let block = json!({"type": "text", "text": "{\"a\": 1}"});
        let of = |result: Value| Content { result: Some(result), ..Content::default() };
        let plain = of(json!({"content": [block]}));
        let again = Content::of_text(plain.only_text().unwrap());
        assert_eq!(json!(again).to_string(), json!(plain).to_string());

        for other in [
            of(json!({"content": [block], "isError": true})),
            of(json!({"content": [block, block]})),
            of(json!({"content": [{"text": "a", "type": "text"}]})),
            of(json!({"content": [{"type": "note", "text": "a"}]})),
            of(json!({"content": [{"type": "text", "text": 1}]})),
            of(json!({"content": [{"type": "text", "text": "a", "_meta": {}}]})),
            Content { truncated: true, ..of(json!({"content": [block]})) },
        ] {
            assert_eq!(other.only_text(), None, "{other:?}");
        }
    }
}
