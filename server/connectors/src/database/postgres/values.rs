//! PostgreSQL's text forms, to and from JSON.

use std::{iter::Peekable, str::Chars};

use serde_json::Value;

use crate::database::{session::Error, value};

const BOOL: u32 = 16;
const BYTEA: u32 = 17;
const INT8: u32 = 20;
const INT2: u32 = 21;
const INT4: u32 = 23;
const JSON: u32 = 114;
const FLOAT4: u32 = 700;
const FLOAT8: u32 = 701;
const TIMESTAMP: u32 = 1114;
const TIMESTAMPTZ: u32 = 1184;
const JSONB: u32 = 3802;

const MOST_DIMENSIONS: usize = 6;

pub fn scalar(text: &str, kind: u32) -> Value {
    match kind {
        BOOL => (text == "t").into(),
        INT2 | INT4 | INT8 => value::exact(text),
        FLOAT4 | FLOAT8 => value::float(text),
        JSON | JSONB => value::json(text),
        BYTEA => match text.strip_prefix("\\x").map(hex::decode) {
            Some(Ok(bytes)) => value::bytes(&bytes),
            _ => text.into(),
        },
        TIMESTAMP => text.replacen(' ', "T", 1).into(),
        TIMESTAMPTZ => {
            let text = text.replacen(' ', "T", 1);
            match text.rsplit_once(['+', '-']) {
                Some((moment, "00")) => format!("{moment}Z").into(),
                Some((_, hours)) if hours.len() == 2 => format!("{text}:00").into(),
                _ => text.into(),
            }
        }
        _ => text.into(),
    }
}

/// Reads an array's text as a JSON list. An array that does not start at 1 stays text, which shows
/// its bounds.
pub fn array(text: &str, element: u32) -> Value {
    list(&mut text.chars().peekable(), element, MOST_DIMENSIONS).unwrap_or_else(|| text.into())
}

fn list(chars: &mut Peekable<Chars<'_>>, element: u32, dimensions: usize) -> Option<Value> {
    chars.next_if_eq(&'{')?;
    let mut items = Vec::new();
    while chars.next_if_eq(&'}').is_none() {
        items.push(match *chars.peek()? {
            '{' => list(chars, element, dimensions.checked_sub(1)?)?,
            '"' => scalar(&quoted(chars)?, element),
            _ => {
                let next = || chars.next_if(|c| !matches!(c, ',' | '}'));
                let bare: String = std::iter::from_fn(next).collect();
                if bare == "NULL" { Value::Null } else { scalar(&bare, element) }
            }
        });
        chars.next_if_eq(&',');
    }
    Some(items.into())
}

fn quoted(chars: &mut Peekable<Chars<'_>>) -> Option<String> {
    chars.next();
    let mut text = String::new();
    loop {
        match chars.next()? {
            '"' => return Some(text),
            '\\' => text.push(chars.next()?),
            c => text.push(c),
        }
    }
}

/// Writes a parameter as an `E` string, which reads the same under every setting of the server.
pub fn literal(param: &Value, kind: &str) -> Result<String, Error> {
    let text = if param.is_array() && kind.ends_with("[]") {
        Some(member(param))
    } else {
        value::text(param)
    };
    match text {
        None => Ok("NULL".to_owned()),
        Some(text) if text.contains('\0') => {
            Err(Error::refused("PostgreSQL takes no NUL character in a parameter"))
        }
        Some(text) => Ok(format!("E'{}'", text.replace('\\', "\\\\").replace('\'', "''"))),
    }
}

fn member(param: &Value) -> String {
    if let Value::Array(items) = param {
        return format!("{{{}}}", items.iter().map(member).collect::<Vec<_>>().join(","));
    }
    match value::text(param) {
        Some(text) => format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
        None => "NULL".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const TEXT: u32 = 25;

    #[test]
    fn values_keep_their_meaning() {
        assert_eq!(scalar("9007199254740991", INT8), json!(9_007_199_254_740_991_i64));
        assert_eq!(scalar("9007199254740993", INT8), "9007199254740993");
        assert_eq!(scalar("NaN", FLOAT8), "NaN");
        assert_eq!(scalar("\\x00ff", BYTEA), "AP8=");
        assert_eq!(scalar("2026-01-02 03:04:05.6+00", TIMESTAMPTZ), "2026-01-02T03:04:05.6Z");
    }

    #[test]
    fn arrays_keep_their_shape() {
        assert_eq!(array("{{1,NULL},{3,4}}", INT4), json!([[1, null], [3, 4]]));
        assert_eq!(array(r#"{"a,\"}","NULL","",ب}"#, TEXT), json!(["a,\"}", "NULL", "", "ب"]));
        assert_eq!(array("{}", TEXT), json!([]));
        assert_eq!(array("[0:1]={1,2}", INT4), "[0:1]={1,2}");
    }

    #[test]
    fn a_parameter_cannot_leave_its_literal() {
        assert_eq!(literal(&json!(r"\'); --"), "text").unwrap(), r"E'\\''); --'");
        assert_eq!(literal(&json!(["a\"", null]), "text[]").unwrap(), r#"E'{"a\\"",NULL}'"#);
        assert_eq!(literal(&json!([1]), "jsonb").unwrap(), "E'[1]'");
        assert!(literal(&json!("a\0"), "text").is_err());
    }

    #[test]
    fn fuzzed_text_reads_back_from_an_array() {
        bawwab_fuzz::texts(&[r#"{{1,NULL},{"a,\"}",ب}}"#], |text| {
            let read = array(text, TEXT);
            assert!(read.is_array() || read == text);
            assert_eq!(array(&member(&json!([text])), TEXT), json!([text]));
        });
    }
}
