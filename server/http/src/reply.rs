//! What a handler returns, and how that becomes a response.

use axum::{
    http::{HeaderName, HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use bawwab_model::{Code, FieldError, Problem};
use serde::Serialize;

/// The result of a handler or an extractor.
pub type Done<T> = Result<T, Refusal>;
/// A 200 with a JSON body, or a refusal.
pub type Reply<T> = Done<Json<T>>;
/// A 201 with a JSON body, or a refusal.
pub type Created<T> = Done<(StatusCode, Json<T>)>;
/// A 204, or a refusal.
pub type Deleted = Done<StatusCode>;

/// Answers 200 with what an operation gave, or else its refusal.
pub fn ok<T>(done: Result<T, impl Into<Refusal>>) -> Reply<T> {
    done.map(Json).map_err(Into::into)
}

/// Answers 201 with what an operation made, or else its refusal.
pub fn created<T>(done: Result<T, Problem>) -> Created<T> {
    Ok((StatusCode::CREATED, Json(done?)))
}

/// Answers 204, or else the refusal.
pub fn deleted(done: Result<(), Problem>) -> Deleted {
    Ok(done.map(|()| StatusCode::NO_CONTENT)?)
}

/// Sends a `Problem` as `application/problem+json`.
pub struct Refusal(pub Problem);

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self(problem)
    }
}

impl From<FieldError> for Refusal {
    fn from(error: FieldError) -> Self {
        Self(error.into())
    }
}

impl From<bawwab_store::Error> for Refusal {
    fn from(error: bawwab_store::Error) -> Self {
        Self(error.into())
    }
}

/// Logs a fault of Bawwab's own with its causes, which the sender is not told.
pub fn log_if_internal(problem: &Problem) {
    if problem.code == Code::Internal {
        tracing::error!(error = format!("{problem:#}"), "a request failed");
    }
}

/// Makes the `Retry-After` header of a refusal that has one.
pub fn retry_after(problem: &Problem) -> Option<[(HeaderName, HeaderValue); 1]> {
    problem.retry_after_seconds.map(|seconds| [(header::RETRY_AFTER, seconds.into())])
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let code = self.0.code;
        log_if_internal(&self.0);
        let kind = [(header::CONTENT_TYPE, "application/problem+json")];
        let mut response =
            (code.status(), kind, retry_after(&self.0), Json(self.0)).into_response();
        if code == Code::Unauthenticated {
            response
                .headers_mut()
                .insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

/// A JSON body, of a request or of a response.
pub struct Json<T>(pub T);

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        axum::Json(self.0).into_response()
    }
}

/// Marks a response that is not kept for replays, since a retry can get it anew. Keeping those
/// would let an agent fill the store.
#[derive(Clone)]
pub struct Repeatable;

/// Tells caches and browsers not to keep a response, and to guess no type for it.
pub fn never_cached(mut response: Response) -> Response {
    let headers = response.headers_mut();
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}
