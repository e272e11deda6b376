//! Extractors for bodies, paths and queries. An error names each wrong field and never quotes a
//! value, which may be a secret.

use axum::{
    extract::{FromRequest, FromRequestParts, Request},
    http::request::Parts,
};
use bawwab_gateway::MemoryPermit;
use bawwab_http::{
    body::read_body,
    reply::{Done, Json, Refusal},
};
use bawwab_model::{
    Code, ExportQuery, FieldError, Flaw, NoFilter, Paging, Problem, parse_json, trim,
};
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::{Error, Segment};
use url::form_urlencoded;

use crate::Api;

const MOST_ERRORS: usize = 20;

type WrongField = Error<serde_json::Error>;

impl<T: DeserializeOwned> FromRequest<Api> for Json<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, api: &Api) -> Done<Self> {
        let (mut parts, body) = request.into_parts();
        let memory = MemoryPermit::from_request_parts(&mut parts, api).await?;
        let body = read_body(&memory, &parts, body).await?;
        Ok(Self(parse(&body)?))
    }
}

/// Parses a JSON object, and reports its wrong fields together. An empty body counts as `{}`.
pub fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Problem> {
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
        let found = describe(&error);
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

fn describe<E: ToString>(error: &Error<E>) -> FieldError {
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

/// Extracts the ids in the path. An id of the wrong shape names nothing, so it is a 404 like any
/// other.
pub struct Path<T>(pub T);

impl<T: DeserializeOwned + Send> FromRequestParts<Api> for Path<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, api: &Api) -> Done<Self> {
        let path = axum::extract::Path::from_request_parts(parts, api).await;
        Ok(Self(path.map_err(|_| Code::NotFound.because("Nothing has such an id."))?.0))
    }
}

/// Extracts the query, and names a wrong parameter in its error.
pub struct Query<T>(pub T);

impl<T: DeserializeOwned> FromRequestParts<Api> for Query<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &Api) -> Done<Self> {
        Ok(Self(parse_query(parts, |_| true)?))
    }
}

/// Extracts the query of a list: its page, and its filter.
pub struct List<F = NoFilter>(pub Paging, pub F);

impl<F: DeserializeOwned> FromRequestParts<Api> for List<F> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &Api) -> Done<Self> {
        let is_paging = |key: &str| key == "limit" || key == "cursor";
        Ok(Self(parse_query(parts, is_paging)?, parse_query(parts, |key| !is_paging(key))?))
    }
}

/// Extracts the query of an export: its format, and the filter of its list.
pub struct Export<F>(pub ExportQuery, pub F);

impl<F: DeserializeOwned> FromRequestParts<Api> for Export<F> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &Api) -> Done<Self> {
        let is_format = |key: &str| key == "format";
        Ok(Self(parse_query(parts, is_format)?, parse_query(parts, |key| !is_format(key))?))
    }
}

/// A parameter with no value counts as left out, which is how a form sends an empty filter.
fn parse_query<T: DeserializeOwned>(
    parts: &Parts,
    takes: impl Fn(&str) -> bool,
) -> Result<T, FieldError> {
    let pairs = form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
    let taken = pairs.filter(|(key, value)| takes(key) && !value.is_empty());
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(taken).finish();
    let deserializer =
        serde_urlencoded::Deserializer::new(form_urlencoded::parse(query.as_bytes()));
    serde_path_to_error::deserialize(deserializer).map_err(|error| describe(&error))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fuzzed_body_is_refused_as_the_senders_mistake() {
        let manifest =
            serde_json::json!({"tools": {"allow": ["a.*"]}, "hitl": {"default": "auto"}});
        let sample = serde_json::json!({"name": "a", "hold_seconds": 5, "manifest": manifest});
        let read = |body: &[u8]| parse::<bawwab_model::NewAgent>(body).err();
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
