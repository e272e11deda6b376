//! Limits on the depth and size of untrusted JSON, and estimates of its memory.

use std::{borrow::Cow, io};

use serde::Serialize;
use serde_json::Value;

/// The deepest nesting allowed in untrusted JSON. The parser gives up at 128 levels, and storing a
/// value wraps it in a few more.
pub const DEEPEST_JSON: usize = 100;
/// The most values allowed in one JSON text. A limit on bytes is not enough, since two bytes of
/// text can parse to a value of over a hundred bytes.
pub const MOST_JSON_VALUES: usize = 1_000_000;

/// Returns how many levels of arrays and objects a value has.
pub fn nesting(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(nesting).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(nesting).max().unwrap_or(0),
        _ => 0,
    }
}

/// Counts the values in a JSON text without parsing it, so that counting takes no memory.
pub fn count_values(text: &[u8]) -> usize {
    let (mut values, mut last) = (1, b' ');
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        match byte {
            b' ' | b'\t' | b'\r' | b'\n' => continue,
            b',' | b'[' | b'{' => values += 1,
            b']' | b'}' if matches!(last, b'[' | b'{') => values -= 1,
            b'"' => {
                while bytes.find(|byte| matches!(byte, b'"' | b'\\')) == Some(b'\\') {
                    bytes.next();
                }
            }
            _ => {}
        }
        last = byte;
    }
    values
}

/// Says whether a JSON text has more than [`MOST_JSON_VALUES`] values.
pub fn has_too_many_values(text: &[u8]) -> bool {
    text.len() > MOST_JSON_VALUES && count_values(text) > MOST_JSON_VALUES
}

/// Parses untrusted JSON, unless it has too many values. The error is a reason to show the sender.
/// It does not enforce [`DEEPEST_JSON`], for which callers use [`nesting`].
pub fn parse_json(text: &str) -> Result<Value, String> {
    if has_too_many_values(text.as_bytes()) {
        return Err(format!("it has over {MOST_JSON_VALUES} values"));
    }
    serde_json::from_str(text).map_err(|error| {
        let too_deep = format!("it nests over {DEEPEST_JSON} deep");
        error.to_string().replace("recursion limit exceeded", &too_deep)
    })
}

/// Replaces each `\u` escape that is half of a character with that of U+FFFD. JavaScript writes one
/// when it cuts a text inside an emoji, and no Rust string can hold it.
pub fn without_half_characters(json: &str) -> Cow<'_, str> {
    let unit = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut mended, mut next) = (Cow::Borrowed(json), 0);
    for (at, _) in json.match_indices('\\') {
        match unit(at) {
            _ if at < next => {}
            Some(0xd800..=0xdbff) if matches!(unit(at + 6), Some(0xdc00..=0xdfff)) => {
                next = at + 12
            }
            Some(0xd800..=0xdfff) => mended.to_mut().replace_range(at..at + 6, "\\ufffd"),
            _ => next = at + 2,
        }
    }
    mended
}

/// Estimates the bytes of memory that JSON takes, counting the copies made while it is handled.
pub fn weight(bytes: usize, values: usize) -> usize {
    8 * bytes + 512 * values
}

/// Returns the length in bytes of a value's JSON text, or 0 if it cannot be serialised.
pub fn json_length(value: &impl Serialize) -> usize {
    let mut counter = Counter(0);
    serde_json::to_writer(&mut counter, value).map_or(0, |()| counter.0)
}

struct Counter(usize);

impl io::Write for Counter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
