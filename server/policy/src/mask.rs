//! Hides a known value wherever a system echoes it.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    mem::take,
};

use base64::{
    Engine,
    prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD},
};
use bawwab_model::ToolResult;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::Value;
use url::{Position, Url, form_urlencoded};

pub(crate) const HIDDEN: &str = "[redacted]";

/// A shorter value occurs in ordinary words, and hiding it there would give it away.
const SHORTEST_VALUE: usize = 4;
/// A shorter part of an address is a word such as `mcp`, and no key.
const SHORTEST_ADDRESS_PART: usize = 8;
/// The base64 of a shorter value occurs by chance.
const SHORTEST_IN_BASE64: usize = 8;
/// Spellings times bytes. Past that, a value is hidden whole and is not searched.
const LONGEST_SEARCH: usize = 1 << 31;
/// More than a credential has, whose responses are never too long to search.
const FEW_SPELLINGS: usize = 256;

/// A set of secret values to hide, each in every spelling that a system could echo.
#[derive(Default)]
pub struct Mask {
    /// Longest first, so that a whole is hidden before its parts.
    spellings: BTreeSet<(Reverse<usize>, String)>,
    /// Values too short to search for within words, such as a card's security code.
    codes: BTreeSet<String>,
}

impl Mask {
    /// Hides `value` as it is, and as JSON, a URL or base64 would carry it.
    pub fn add(&mut self, value: &str) {
        if value.len() < SHORTEST_VALUE {
            return;
        }
        let quoted = Value::from(value).to_string();
        let escaped = quoted.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let spellings = [
            value.to_owned(),
            escaped.unwrap_or(value).to_owned(),
            utf8_percent_encode(value, NON_ALPHANUMERIC).to_string(),
            form_urlencoded::byte_serialize(value.as_bytes()).collect(),
            BASE64_STANDARD_NO_PAD.encode(value),
        ];
        let all = spellings.into_iter().chain(within_base64(value));
        self.spellings.extend(all.map(|spelling| (Reverse(spelling.len()), spelling)));
    }

    /// Like [`Self::add`], but a value of three characters is hidden too, where it stands as a
    /// word.
    pub(crate) fn add_even_if_short(&mut self, value: &str) {
        match value.len() == SHORTEST_VALUE - 1 {
            true => drop(self.codes.insert(value.to_owned())),
            false => self.add(value),
        }
    }

    /// Hides everything after the origin of an address that is itself a credential.
    pub fn add_address(&mut self, address: &Url) {
        let secret_part = &address[Position::BeforePath..];
        let query_values = address.query_pairs().map(|(_, value)| value);
        let segments =
            address.path().split('/').map(|part| percent_decode_str(part).decode_utf8_lossy());
        for part in segments.chain(query_values).chain([secret_part.into()]) {
            if part.len() >= SHORTEST_ADDRESS_PART {
                self.add(&part);
            }
        }
    }

    /// Replaces each known value in `text` with `[redacted]`.
    pub fn text(&self, text: &mut String) {
        // All are found before any is hidden, since a value may be a part of `HIDDEN` itself.
        let mut found = BTreeMap::new();
        for spelling in self.spellings().filter(|spelling| text.contains(*spelling)) {
            for (start, _) in text.match_indices(spelling) {
                found.entry(start).or_insert(start + spelling.len());
            }
        }
        for (start, word) in self.codes_in(text) {
            found.entry(start).or_insert(start + word.len());
        }
        if found.is_empty() {
            return;
        }
        let (mut shown, mut rest) = (String::new(), 0);
        for (start, end) in found {
            if let Some(between) = text.get(rest..start) {
                shown.extend([between, HIDDEN]);
            }
            rest = end.max(rest);
        }
        shown.push_str(text.get(rest..).unwrap_or_default());
        *text = shown;
    }

    /// Overwrites each known value with `*`. That keeps the length, for text inside a frame that
    /// states it.
    pub fn bytes(&self, bytes: &mut [u8]) {
        for spelling in self.spellings().map(str::as_bytes) {
            for start in 0..bytes.len() {
                let found = bytes.get_mut(start..start + spelling.len());
                if let Some(found) = found.filter(|found| **found == *spelling) {
                    found.fill(b'*');
                }
            }
        }
    }

    /// Hides the known values in every part of a tool's result.
    pub fn result(&self, result: &mut ToolResult) {
        let ToolResult { content, structured_content, is_error: _, meta, others, connector: _ } =
            result;
        content.iter_mut().chain(structured_content).for_each(|value| self.json(value));
        *meta = meta.take().map(|meta| self.fields(meta));
        *others = self.fields(take(others));
    }

    /// Hides the known values in a JSON value's keys, strings and numbers. A value that would take
    /// too long to search is hidden whole.
    pub fn json(&self, value: &mut Value) {
        let count = self.spellings.len();
        if count > FEW_SPELLINGS && count.saturating_mul(length(value)) > LONGEST_SEARCH {
            *value = HIDDEN.into();
        } else if count > 0 || !self.codes.is_empty() {
            self.search(value);
        }
    }

    fn codes_in<'t>(&self, text: &'t str) -> Vec<(usize, &'t str)> {
        if self.codes.is_empty() {
            return Vec::new();
        }
        let mut end = 0;
        let words = text.split_inclusive(|c: char| !c.is_alphanumeric()).map(|piece| {
            let start = end;
            end += piece.len();
            (start, piece.trim_end_matches(|c: char| !c.is_alphanumeric()))
        });
        words.filter(|(_, word)| self.codes.contains(*word)).collect()
    }

    fn spellings(&self) -> impl Iterator<Item = &str> {
        self.spellings.iter().map(|(_, spelling)| spelling.as_str())
    }

    fn search(&self, value: &mut Value) {
        let shows = |text: &str| {
            self.codes.contains(text) || self.spellings().any(|spelling| text.contains(spelling))
        };
        match value {
            Value::String(text) => self.text(text),
            Value::Number(number) if shows(number.as_str()) => *value = HIDDEN.into(),
            Value::Array(items) => items.iter_mut().for_each(|item| self.search(item)),
            Value::Object(fields) if fields.keys().any(|key| shows(key)) => {
                *fields = self.fields(take(fields));
            }
            Value::Object(fields) => fields.values_mut().for_each(|field| self.search(field)),
            _ => {}
        }
    }

    fn fields<M>(&self, fields: M) -> M
    where
        M: IntoIterator<Item = (String, Value)> + FromIterator<(String, Value)>,
    {
        let hide = |(mut key, mut field): (String, Value)| {
            self.text(&mut key);
            self.search(&mut field);
            (key, field)
        };
        fields.into_iter().map(hide).collect()
    }
}

/// What the base64 of any longer text has where that holds `value`, as in `Bearer <value>`. There
/// is one for each place that the value can have among three bytes, and for each alphabet.
fn within_base64(value: &str) -> Vec<String> {
    let mut spellings = Vec::new();
    for offset in (0..3).filter(|_| value.len() >= SHORTEST_IN_BASE64) {
        let shifted = [&vec![0; offset], value.as_bytes()].concat();
        // The digits at either end also hold bits of its neighbours.
        let own = (offset * 8).div_ceil(6)..shifted.len() * 8 / 6;
        for alphabet in [BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD] {
            spellings.extend(alphabet.encode(&shifted).get(own.clone()).map(str::to_owned));
        }
    }
    spellings
}

/// Beginning a search costs about as much as searching 32 bytes.
fn length(value: &Value) -> usize {
    let own: usize = match value {
        Value::String(text) => text.len(),
        Value::Number(number) => number.as_str().len(),
        Value::Array(items) => items.iter().map(length).sum(),
        Value::Object(fields) => fields.iter().map(|(key, field)| key.len() + length(field)).sum(),
        Value::Null | Value::Bool(_) => 0,
    };
    32 + own
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_is_hidden_however_it_is_echoed() {
        let mut mask = Mask::default();
        mask.add("s3/cr\"et");
        mask.add("20418");
        let mut echo = json!({
            "s3/cr\"et": ["Bearer s3/cr\"et", "{\"t\":\"s3/cr\\\"et\"}", "?t=s3%2Fcr%22et", "czMvY3IiZXQ="],
            "pin": 20418,
            "other": 7,
        });
        mask.json(&mut echo);
        let hidden = json!({
            "[redacted]": ["Bearer [redacted]", "{\"t\":\"[redacted]\"}", "?t=[redacted]", "[redacted]="],
            "pin": "[redacted]",
            "other": 7,
        });
        assert_eq!(echo, hidden);
    }

    #[test]
    fn a_secret_address_keeps_only_its_origin() {
        let mut mask = Mask::default();
        mask.add_address(&"https://example.com/s/AbCdEfGh12/mcp?key=ZyXwVuTs98".parse().unwrap());
        let mut text =
            "https://example.com/s/AbCdEfGh12/mcp?key=ZyXwVuTs98 mcp AbCdEfGh12 ZyXwVuTs98"
                .to_owned();
        mask.text(&mut text);
        assert_eq!(text, "https://example.com[redacted] mcp [redacted] [redacted]");
    }

    #[test]
    fn values_that_overlap_each_other_or_the_marker_are_each_hidden_once() {
        let mut mask = Mask::default();
        ["[red", "cted", "secret", "crete"].into_iter().for_each(|value| mask.add(value));
        let mut text = "a secrete b [red".to_owned();
        mask.text(&mut text);
        assert_eq!(text, "a [redacted] b [redacted]");
    }

    #[test]
    fn what_is_too_long_to_search_for_so_many_values_is_hidden_whole() {
        let mut mask = Mask::default();
        (10_000..15_000).for_each(|number| mask.add(&format!("{number}")));
        let (mut short, mut long) = (json!(["is 12345"]), json!(["x".repeat(1 << 20)]));
        mask.json(&mut short);
        mask.json(&mut long);
        assert_eq!((short, long), (json!(["is [redacted]"]), json!(HIDDEN)));
    }
}
