//! Extractors for bodies, paths and queries.

use axum::{
    extract::{FromRequest, FromRequestParts, Request},
    http::request::Parts,
};
use bawwab_gateway::MemoryPermit;
use bawwab_http::{
    body::read_body,
    reply::{Done, Json, Refusal},
};
use bawwab_model::{Code, ExportQuery, FieldError, NoFilter, Paging, field_error, parse_body};
use serde::de::DeserializeOwned;
use url::form_urlencoded;

use crate::Api;

impl<T: DeserializeOwned> FromRequest<Api> for Json<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, api: &Api) -> Done<Self> {
        let (mut parts, body) = request.into_parts();
        let memory = MemoryPermit::from_request_parts(&mut parts, api).await?;
        let body = read_body(&memory, &parts, body).await?;
        Ok(Self(parse_body(&body)?))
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
    serde_path_to_error::deserialize(deserializer).map_err(|error| field_error(&error))
}
