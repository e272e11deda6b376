//! CORS, for clients that run in a browser. No cookie counts here, so any page may read its own
//! answers. `origin` decides whether it gets more than a refusal.

use axum::{
    extract::Request,
    http::{HeaderValue, Method, StatusCode, header},
    response::{IntoResponse, Response},
};

const ANY: HeaderValue = HeaderValue::from_static("*");
const EXPOSED: HeaderValue =
    HeaderValue::from_static("www-authenticate, mcp-session-id, retry-after");

/// Answers a preflight, or else has `serve` answer. It is no layer, since that would cost every
/// call, and nearly none comes from a browser.
pub async fn with_cors<F: Future<Output: IntoResponse>>(
    request: Request,
    serve: impl FnOnce(Request) -> F,
) -> Response {
    let headers = request.headers();
    let is_from_a_page = headers.contains_key(header::ORIGIN);
    if is_from_a_page && request.method() == Method::OPTIONS {
        let allowed = [
            (header::ACCESS_CONTROL_ALLOW_ORIGIN, ANY),
            (header::ACCESS_CONTROL_ALLOW_METHODS, HeaderValue::from_static("GET, POST, DELETE")),
            (
                header::ACCESS_CONTROL_ALLOW_HEADERS,
                headers.get(header::ACCESS_CONTROL_REQUEST_HEADERS).cloned().unwrap_or(ANY),
            ),
            (header::ACCESS_CONTROL_MAX_AGE, HeaderValue::from_static("600")),
        ];
        return (StatusCode::NO_CONTENT, allowed).into_response();
    }
    let mut response = serve(request).await.into_response();
    if is_from_a_page {
        response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, ANY);
        response.headers_mut().insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, EXPOSED);
    }
    response
}
