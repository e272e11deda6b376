//! One request, from its operation to its answer.

use std::marker::PhantomData;

use bawwab_model::{COMMENT_HEADER, JsonObject, Page, PageSize, ProposedChange};
use bytes::Bytes;
use futures::future::BoxFuture;
use http::{Method, Response, header};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::form_urlencoded;

use crate::{Client, Error};

/// A request whose answer is a `T`. Awaiting it sends it.
#[must_use = "a request is sent only when it is awaited"]
pub struct Request<T>(Untyped, PhantomData<fn() -> T>);

/// All that does not depend on the answer's type, so that it is compiled once.
#[derive(Clone)]
struct Untyped {
    client: Client,
    method: Method,
    path: String,
    query: Vec<(String, String)>,
    body: Bytes,
    version: Option<u32>,
    comment: Option<String>,
}

impl Client {
    pub(crate) fn request<T>(&self, method: Method, path: String) -> Request<T> {
        let (client, query, body) = (self.clone(), Vec::new(), Bytes::new());
        let (version, comment) = (None, None);
        Request(Untyped { client, method, path, query, body, version, comment }, PhantomData)
    }
}

impl<T> Request<T> {
    /// Adds a parameter to the query. The API ignores one that is empty.
    pub fn param(mut self, name: &str, value: impl ToString) -> Self {
        self.0.query.push((name.to_owned(), value.to_string()));
        self
    }

    /// Adds parameters to the query.
    pub fn params(mut self, params: impl IntoIterator<Item = (String, String)>) -> Self {
        self.0.query.extend(params);
        self
    }

    /// Has the request refused if its row is no longer at this version.
    pub fn if_match(mut self, version: impl Into<Option<u32>>) -> Self {
        self.0.version = version.into();
        self
    }

    /// Gives the audit entries that the request writes a comment.
    pub fn comment(mut self, comment: String) -> Self {
        self.0.comment = Some(comment);
        self
    }

    /// Reads the answer as another type, such as plain JSON.
    pub fn read_as<U>(self) -> Request<U> {
        Request(self.0, PhantomData)
    }

    /// Returns the path and the query, for a link.
    pub fn address(&self) -> String {
        self.0.address()
    }

    /// Describes the request without sending it, for a simulation.
    pub fn proposed(&self) -> ProposedChange {
        let Untyped { method, path, body, .. } = &self.0;
        ProposedChange {
            method: method.to_string(),
            path: path.clone(),
            body: serde_json::from_slice(body).ok(),
        }
    }

    pub(crate) fn with_body(mut self, fields: JsonObject) -> Self {
        self.0.body = Value::Object(fields).to_string().into();
        self
    }
}

impl<T: DeserializeOwned> Request<Page<T>> {
    /// Asks for the page that a cursor names, or with an empty one for the first.
    pub fn after(self, cursor: &str) -> Self {
        self.param("cursor", cursor)
    }

    /// Reads every page of the list.
    pub async fn all(self) -> Result<Vec<T>, Error> {
        let first = self.param("limit", PageSize::LARGEST).0;
        let (mut all, mut cursor) = (Vec::new(), Some(String::new()));
        while let Some(from) = cursor {
            let request = Self(first.clone(), PhantomData).after(&from).0;
            let page: Page<T> = request.read(&request.send().await?)?;
            all.extend(page.data);
            cursor = page.next_cursor;
        }
        Ok(all)
    }
}

impl<T: DeserializeOwned + 'static> IntoFuture for Request<T> {
    type Output = Result<T, Error>;
    type IntoFuture = BoxFuture<'static, Self::Output>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async move { self.0.read(&self.0.send().await?) })
    }
}

impl Untyped {
    fn address(&self) -> String {
        let query =
            form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.query).finish();
        if query.is_empty() { self.path.clone() } else { format!("{}?{query}", self.path) }
    }

    /// Returns the response, unless it is a refusal.
    async fn send(&self) -> Result<Response<Bytes>, Error> {
        let mut request = http::Request::builder().method(&self.method).uri(self.address());
        request = request.header(header::CONTENT_TYPE, "application/json");
        if let Some(version) = self.version {
            request = request.header(header::IF_MATCH, format!("\"{version}\""));
        }
        if let Some(comment) = &self.comment {
            request = request.header(COMMENT_HEADER, comment);
        }
        let request = request.body(self.body.clone()).map_err(|it| Error::Transport(it.into()))?;
        let response = self.client.0.send(request).await.map_err(Error::Transport)?;
        match response.status().is_success() {
            true => Ok(response),
            false => Err(Error::Refused(self.read(&response)?)),
        }
    }

    fn read<T: DeserializeOwned>(&self, response: &Response<Bytes>) -> Result<T, Error> {
        let json: &[u8] = if response.body().is_empty() { b"null" } else { response.body() };
        serde_json::from_slice(json).map_err(|source| Error::Foreign {
            path: self.path.clone(),
            status: response.status(),
            source,
        })
    }
}
