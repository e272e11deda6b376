//! Reading a request's body. An error names each wrong field and never quotes a value, which may be
//! a secret.

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::{Error, Segment};

use crate::{Code, FieldError, Flaw, Problem, parse_json, trim};

const MOST_ERRORS: usize = 20;

type WrongField = Error<serde_json::Error>;

/// Parses a JSON object, and reports its wrong fields together. An empty body counts as `{}`.
pub fn parse_body<T: DeserializeOwned>(body: &[u8]) -> Result<T, Problem> {
    let (text, value) = object_in(body)?;
    // From the text, since a `Value` has already lost a repeated key.
    read(text).map_err(|first| every_error(first, value, &|text| read::<T>(text).err()))
}

/// The only code that is compiled for each type of body.
fn read<T: DeserializeOwned>(text: &str) -> Result<T, WrongField> {
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text))
}

fn object_in(body: &[u8]) -> Result<(&str, Value), Problem> {
    let malformed =
        |why: String| Code::MalformedJson.because(format!("The body is not JSON: {why}."));
    let text = str::from_utf8(body)
        .map_err(|error| malformed(format!("it is not UTF-8 at byte {}", error.valid_up_to())))?;
    let text = Some(trim(text)).filter(|text| !text.is_empty()).unwrap_or("{}");
    match parse_json(text).map_err(malformed)? {
        object @ Value::Object(_) => Ok((text, object)),
        _ => Err(FieldError::invalid("body", "must be a JSON object").into()),
    }
}

/// serde stops at the first wrong field. Taking that out shows the next.
fn every_error(
    mut error: WrongField,
    mut value: Value,
    first_in: &dyn Fn(&str) -> Option<WrongField>,
) -> Problem {
    let mut errors: Vec<FieldError> = Vec::new();
    loop {
        let found = field_error(&error);
        if errors.iter().any(|seen| seen.field == found.field) {
            break;
        }
        let goes_on =
            !error.inner().to_string().starts_with("missing field") && remove(&mut value, &error);
        errors.push(found);
        match (goes_on && errors.len() < MOST_ERRORS).then(|| first_in(&value.to_string())) {
            Some(Some(next)) => error = next,
            _ => break,
        }
    }
    Problem::fields(Code::InvalidInput, errors)
}

fn remove<E>(value: &mut Value, error: &Error<E>) -> bool {
    let mut path = error.path().iter();
    let Some(Segment::Map { key }) = path.next_back() else { return false };
    let parent = path.try_fold(value, |value, segment| match segment {
        Segment::Map { key } => value.get_mut(key),
        Segment::Seq { index } => value.get_mut(index),
        _ => None,
    });
    parent.and_then(|parent| parent.as_object_mut()?.shift_remove(key)).is_some()
}

/// Turns serde's error into one that names the field.
pub fn field_error<E: ToString>(error: &Error<E>) -> FieldError {
    let message = error.inner().to_string();
    let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
    let path = format!("{:.200}", error.path().to_string());
    let named = |opening: &str| {
        let name = message.strip_prefix(opening)?.trim_matches(['`', ' ']);
        Some(if path == "." { name.to_owned() } else { format!("{path}.{name}") })
    };
    if let Some(field) = named("missing field") {
        Flaw::Required.at(field)
    } else if let Some(field) = named("duplicate field") {
        FieldError::invalid(field, "is given twice")
    } else if message.starts_with("unknown field") {
        Flaw::UnknownField.at(path)
    } else if let Some(flaw) = Flaw::opening(message) {
        FieldError { detail: message.to_owned(), ..flaw.at(path) }
    } else {
        match message.rsplit_once(", expected ").map(|(_, expected)| expected) {
            Some(it) if it.starts_with("struct ") => FieldError::invalid(path, "must be an object"),
            Some("a sequence") => FieldError::invalid(path, "must be a list"),
            Some(expected) => FieldError::invalid(path, format!("must be {expected}")),
            None => Flaw::Invalid.at(path),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fuzzed_body_is_refused_as_the_senders_mistake() {
        let manifest =
            serde_json::json!({"tools": {"allow": ["a.*"]}, "hitl": {"default": "auto"}});
        let sample = serde_json::json!({"name": "a", "hold_seconds": 5, "manifest": manifest});
        let read = |body: &[u8]| parse_body::<crate::NewAgent>(body).err();
        assert_eq!(read(sample.to_string().as_bytes()), None);
        let check = |body: &[u8]| match read(body) {
            Some(Problem { code: Code::InvalidInput, errors, .. }) => {
                assert!((1..=MOST_ERRORS).contains(&errors.len()));
            }
            other => assert!(other.is_none_or(|problem| problem.code == Code::MalformedJson)),
        };
        bawwab_fuzz::bytes(&[sample.to_string()], check);
        bawwab_fuzz::documents(&[sample], |body| check(body.to_string().as_bytes()));
    }
}
