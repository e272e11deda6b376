//! One request to an HTTP API, under its base URL.

mod answer;
mod auth;
mod request;

use std::time::Duration;

use bawwab_model::{BaseUrl, HttpMethod, Trace, trace_headers};
use bawwab_policy::Mask;
use reqwest::{
    Method,
    header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderValue},
};

use crate::{Egress, Failure};

pub(crate) use self::answer::is_json;
pub use self::{
    answer::HttpAnswer,
    auth::Auth,
    request::{HttpBody, HttpRequest},
};
/// Says where an API's requests go, and which credential they present.
#[derive(Clone)]
pub struct HttpApi {
    pub base_url: BaseUrl,
    pub auth: Option<Auth>,
    /// For the whole exchange, the answer's body included.
    pub timeout: Duration,
}

impl Egress {
    /// Sends the request at most once, and follows no redirect. Any status is an answer.
    pub async fn request(
        &self,
        api: &HttpApi,
        request: &HttpRequest,
        trace: Option<&Trace>,
    ) -> Result<HttpAnswer, Failure> {
        let (mut headers, mut mask) = (trace_headers(trace), Mask::default());
        headers.insert(ACCEPT, HeaderValue::from_static("application/json, */*;q=0.5"));
        if let Some(auth) = &api.auth {
            let (name, value) = auth.header()?;
            mask = auth.mask()?;
            headers.insert(name, value);
        }
        let answer = self.exchange(api, request, headers).await;
        let mut answer = answer.map_err(|failure| failure.masked(&mask))?;
        mask.json(&mut answer.body);
        Ok(answer)
    }

    async fn exchange(
        &self,
        api: &HttpApi,
        request: &HttpRequest,
        headers: HeaderMap,
    ) -> Result<HttpAnswer, Failure> {
        let url = request.url_under(&api.base_url)?;
        let method = match request.method {
            HttpMethod::Get => Method::GET,
            HttpMethod::Post => Method::POST,
            HttpMethod::Put => Method::PUT,
            HttpMethod::Patch => Method::PATCH,
            HttpMethod::Delete => Method::DELETE,
        };
        let client = self.unredirected_client_for(&url).await?;
        let mut sending = client.request(method, url).headers(headers).timeout(api.timeout);
        if let Some(HttpBody { media_type, bytes }) = &request.body {
            sending = sending.header(CONTENT_TYPE, media_type).body(bytes.clone());
        }
        let response = sending.send().await.map_err(|error| Failure::from(&error))?;
        HttpAnswer::read(response, HttpAnswer::MOST_MIB).await
    }
}
