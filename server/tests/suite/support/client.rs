//! Someone who sends requests, and what they get back.

use reqwest::{Method, RequestBuilder, header::HeaderMap, redirect};
use serde_json::Value;

use super::{Read, a_simulation};

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    pub url: String,
    headers: HeaderMap,
}

impl Client {
    #[expect(clippy::disallowed_methods, reason = "a test dials only its own servers")]
    pub fn stranger(url: &str) -> Self {
        let http = reqwest::Client::builder().no_proxy().redirect(redirect::Policy::none());
        let http = http.tls_certs_only([]).build().unwrap();
        Self { http, url: url.to_owned(), headers: HeaderMap::new() }
    }

    /// The same client, with one header added or replaced.
    pub fn with(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.insert(name, value.parse().unwrap());
        client
    }

    pub fn bearing(&self, token: &str) -> Self {
        self.with("authorization", &format!("Bearer {token}"))
    }

    pub async fn get(&self, path: &str) -> Reply {
        Reply::to(self.request("GET", path)).await
    }

    pub async fn delete(&self, path: &str) -> Reply {
        Reply::to(self.request("DELETE", path)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Reply {
        self.send("POST", path, body.to_string()).await
    }

    pub async fn put(&self, path: &str, body: Value) -> Reply {
        self.send("PUT", path, body.to_string()).await
    }

    pub async fn patch(&self, path: &str, body: Value) -> Reply {
        self.send("PATCH", path, body.to_string()).await
    }

    /// Any bytes, sent as JSON.
    pub async fn send(&self, method: &str, path: &str, body: impl Into<reqwest::Body>) -> Reply {
        let request = self.request(method, path).header("content-type", "application/json");
        Reply::to(request.body(body)).await
    }

    /// A console form, as a browser posts it.
    pub async fn submit(&self, path: &str, fields: &[(&str, &str)]) -> Reply {
        let form = "application/x-www-form-urlencoded";
        let request = self.request("POST", path).header("content-type", form);
        Reply::to(request.body(serde_urlencoded::to_string(fields).unwrap())).await
    }

    /// The `data` of a list that fits one page.
    pub async fn list(&self, path: &str) -> Value {
        let mut page = self.get(path).await.ok();
        assert_eq!(page["next_cursor"], Value::Null, "{path} has more than one page");
        page["data"].take()
    }

    /// The values that can follow `path`. Held calls and simulations have no list of their own.
    pub async fn listed_under(&self, path: &str, field: &str) -> Vec<String> {
        match path {
            "/v1/tool-calls" => self.list("/v1/approvals").await.each(field),
            "/v1/simulations" => vec![self.post(path, a_simulation()).await.ok().id()],
            _ => self.list(path).await.each(field),
        }
    }

    pub fn request(&self, method: &str, path: &str) -> RequestBuilder {
        let method: Method = method.parse().unwrap();
        self.http.request(method, format!("{}{path}", self.url)).headers(self.headers.clone())
    }
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

impl Reply {
    async fn to(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        // `text` may drop a byte-order mark.
        let body = String::from_utf8_lossy(&response.bytes().await.unwrap()).into_owned();
        Self { status, headers, body }
    }

    /// `null` if the body is not JSON.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_default()
    }

    #[track_caller]
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).unwrap_or_else(|| panic!("no {name} in {self:?}")).to_str().unwrap()
    }

    /// The body of a 200, 201 or 204.
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert!(matches!(self.status, 200 | 201 | 204), "{} {}", self.status, self.body);
        self.json()
    }

    /// The approval's id, from the 202 of a held call.
    #[track_caller]
    pub fn held(&self) -> String {
        assert_eq!(self.status, 202, "{}", self.body);
        self.json()["approval_id"].as_str().unwrap().to_owned()
    }

    /// The problem, which must have this code.
    #[track_caller]
    pub fn refused(&self, code: &str) -> Value {
        let problem = self.json();
        assert_eq!(problem["code"], code, "{} {}", self.status, self.body);
        assert_eq!(problem["status"], self.status);
        problem
    }

    /// The error of an `INVALID_INPUT` that names `field`.
    #[track_caller]
    pub fn invalid(&self, field: &str) -> Value {
        let problem = self.refused("INVALID_INPUT");
        let error = problem["errors"].as_array().unwrap().iter().find(|it| it["field"] == field);
        error.unwrap_or_else(|| panic!("`{field}` is not named in {problem}")).clone()
    }
}

/// The value of a hidden field of the form that is sent to `action`.
#[track_caller]
pub fn hidden(page: &Reply, action: &str, name: &str) -> String {
    let (_, form) = page.body.split_once(&format!(r#"action="{action}""#)).expect(action);
    let (form, _) = form.split_once("</form>").unwrap();
    let (_, value) = form.split_once(&format!(r#"name="{name}" value=""#)).expect(name);
    value.split('"').next().unwrap().to_owned()
}
