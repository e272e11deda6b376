//! How deep and how wide JSON from elsewhere may be, and what it costs to hold.

use serde::Serialize;
use serde_json::Value;

/// The parser gives up at 128 levels, and what is stored is wrapped in a few more than it came with.
pub const DEEPEST_JSON: usize = 100;
/// Two bytes of text can make a value, which takes over a hundred once it is parsed.
pub const MOST_JSON_VALUES: usize = 1_000_000;

pub fn nesting(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(nesting).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(nesting).max().unwrap_or(0),
        _ => 0,
    }
}

/// How many values the text would parse to, found without making any.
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

pub fn has_too_many_values(text: &[u8]) -> bool {
    text.len() > MOST_JSON_VALUES && count_values(text) > MOST_JSON_VALUES
}

/// An error says why the text is not taken.
pub fn parse_json(text: &str) -> Result<Value, String> {
    if has_too_many_values(text.as_bytes()) {
        return Err(format!("it has over {MOST_JSON_VALUES} values"));
    }
    serde_json::from_str(text).map_err(|error| {
        let too_deep = format!("it nests over {DEEPEST_JSON} deep");
        error.to_string().replace("recursion limit exceeded", &too_deep)
    })
}

/// An estimate of the memory, in bytes, that JSON takes with all its copies on the way through.
pub fn weight(bytes: usize, values: usize) -> usize {
    8 * bytes + 512 * values
}

/// The length of a value's JSON text.
pub fn json_length(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |text| text.len())
}
