//! What the record keeps sealed of a call or a step: all that an agent or a system wrote.

use std::fmt::Display;

use bawwab_model::CallRecord;
use bawwab_policy::CallPart;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Keyring, Payload, Result, keys::payload::Place};

const LONGEST_TEXT: usize = 8 * 1024;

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
        (*self != Self::default()).then(|| keyring.seal_payload(place, self)).transpose()
    }

    pub fn open(
        keyring: &Keyring,
        place: Place<impl Display>,
        payload: Option<&Payload>,
    ) -> Result<Self> {
        payload.map_or_else(|| Ok(Self::default()), |it| keyring.open_payload(place, it))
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
