//! The REST API, called in process as whoever sent the page's request. It is the console's only
//! way to anything, so roles and origins are checked in one place.

use std::sync::{Arc, Mutex, PoisonError};

use axum::{
    Router,
    body::{Body, Bytes, to_bytes},
    http::{HeaderMap, HeaderValue, Request, Response, header},
};
use bawwab_client::{Transport, TransportError};
use futures::future::BoxFuture;
use tower::ServiceExt;

/// Carries requests to a router in this process, with the same headers on each.
#[derive(Clone)]
pub struct InProcess {
    api: Router,
    headers: HeaderMap,
    cookies: Arc<Mutex<Vec<HeaderValue>>>,
}

impl InProcess {
    /// Makes a transport whose requests say who is calling with these headers.
    pub fn new(api: Router, headers: HeaderMap) -> Self {
        Self { api, headers, cookies: Arc::default() }
    }

    /// Calls as the browser that sent these headers.
    pub(crate) fn as_browser(api: Router, sent: &HeaderMap) -> Self {
        let is_forwarded =
            |name: &str| matches!(name, "cookie" | "host" | "origin" | "sec-fetch-site");
        let forwarded = sent.iter().filter(|(name, _)| is_forwarded(name.as_str()));
        Self::new(api, forwarded.map(|(name, value)| (name.clone(), value.clone())).collect())
    }

    pub(crate) fn without_origin(&self) -> Self {
        let mut rest = self.clone();
        rest.headers.remove("origin");
        rest.headers.remove("sec-fetch-site");
        rest
    }

    pub(crate) fn is_from_another_site(&self) -> bool {
        let site = self.headers.get("sec-fetch-site");
        site.is_some_and(|site| site == "cross-site" || site == "same-site")
    }

    /// Returns the cookies that the API has set, which must reach the browser.
    pub(crate) fn cookies(&self) -> Vec<HeaderValue> {
        self.cookies.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Transport for InProcess {
    fn send(
        &self,
        mut request: Request<Bytes>,
    ) -> BoxFuture<'_, Result<Response<Bytes>, TransportError>> {
        request.headers_mut().extend(self.headers.clone());
        Box::pin(async move {
            let Ok(response) = self.api.clone().oneshot(request.map(Body::from)).await;
            let (parts, body) = response.into_parts();
            let set = parts.headers.get_all(header::SET_COOKIE).into_iter().cloned();
            self.cookies.lock().unwrap_or_else(PoisonError::into_inner).extend(set);
            Ok(Response::from_parts(parts, to_bytes(body, usize::MAX).await?))
        })
    }
}
