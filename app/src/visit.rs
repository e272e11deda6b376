//! One request to the console: who sent it, in which language, and what they typed.

use std::{ops::Deref, sync::Arc};

use axum::{
    Router,
    http::{HeaderMap, Uri, header, uri::PathAndQuery},
};
use bawwab_client::{Client, body};
use bawwab_model::{
    Address, Code, ConnectorId, Language, Problem, ReviewedTool, Session, SessionPatch, UserId,
    Warning,
};
use chrono::{DateTime, Utc};
use cookie::Cookie;
use leptos::{nonce::Nonce, prelude::expect_context};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{language::negotiate, params::Params, rest::InProcess};

pub const LANGUAGE_COOKIE: &str = "bawwab_language";
/// The hidden field that holds the version of the row that a form was filled from.
pub const FORM_VERSION: &str = "_version";
/// The field that the button to try a form first sends.
pub const TRY_FIRST: &str = "_try";

/// A handler's first argument. The REST API is reached through it.
#[derive(Clone)]
pub struct Visit {
    client: Client,
    pub transport: InProcess,
    /// Tells this showing of a page from any other, so that each of its forms acts once.
    pub form_key: String,
    pub session: Option<Session>,
    pub language: Language,
    pub public_url: Address,
    pub now: DateTime<Utc>,
    pub path: String,
    pub query: Params,
    /// The fields of the form that was sent.
    pub typed: Params,
    /// Set when a form's page is shown again in answer to it.
    pub outcome: Option<Arc<Outcome>>,
    /// The key of a message to show, unless a redirect has brought one.
    pub notice: Option<&'static str>,
    /// Whether the page is the response to a `POST`, which a reload would send again.
    pub answers_a_form: bool,
}

pub struct Outcome {
    /// Where the form was sent.
    pub action: String,
    pub result: Result<Value, Problem>,
}

impl Visit {
    pub async fn begin(
        api: Router,
        public_url: Address,
        now: DateTime<Utc>,
        uri: &Uri,
        headers: &HeaderMap,
    ) -> Self {
        let transport = InProcess::as_browser(api, headers);
        let client = Client::new(transport.clone());
        // A page that needs a session asks the API again, and so shows why there is none.
        let session = client.read_session().await.ok();
        let query = Params::parse(uri.query().unwrap_or_default().as_bytes());

        let asked: Option<Language> = query.parsed("lang");
        let saved = session.as_ref().and_then(|session| session.user.language);
        if session.is_some() && asked.is_some() && asked != saved {
            // Refused for a link from another site, which then sets the language of this page only.
            let _ = client.update_session(body!(SessionPatch { language: asked })).await;
        }
        let remembered = cookie(headers, LANGUAGE_COOKIE).and_then(|it| it.parse().ok());
        let accepted = headers.get(header::ACCEPT_LANGUAGE).and_then(|it| it.to_str().ok());
        let language = asked.or(saved).or(remembered);
        Self {
            client,
            transport,
            form_key: Nonce::new().to_string(),
            session,
            language: language.unwrap_or_else(|| negotiate(accepted.unwrap_or_default())),
            public_url,
            now,
            path: uri.path().to_owned(),
            query,
            typed: Params::default(),
            outcome: None,
            notice: None,
            answers_a_form: false,
        }
    }

    /// The same visit at another page, or else at the overview.
    pub fn at(&self, page: Option<&PathAndQuery>) -> Self {
        let path = page.map_or("/", PathAndQuery::path).to_owned();
        let query = page.and_then(PathAndQuery::query).unwrap_or_default();
        Self { path, query: Params::parse(query.as_bytes()), ..self.clone() }
    }

    /// This page's path and query.
    pub fn address(&self) -> String {
        self.query.without(&["lang"]).at(&self.path)
    }

    pub fn user_id(&self) -> Option<UserId> {
        self.session.as_ref().map(|session| session.user.id)
    }

    /// For what to offer. What is allowed is the API's to say.
    pub fn is_admin(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.roles.is_admin())
    }

    /// Whether they are an admin or an auditor.
    pub fn reads_record(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.reads_record)
    }

    /// For a page that has nothing to show to others.
    pub fn needs_admin(&self) -> Result<(), Problem> {
        match self.session {
            None => Err(Code::Unauthenticated.because("Sign in.")),
            Some(_) if self.is_admin() => Ok(()),
            Some(_) => Err(Code::Forbidden.because("This needs the role `admin`.")),
        }
    }

    /// Returns a client for a request that another site was meant to cause, and that carries its
    /// own proof of that.
    pub fn without_origin(&self) -> Client {
        Client::new(self.transport.without_origin())
    }

    pub async fn reviewed_tools(&self, id: ConnectorId) -> Result<Vec<ReviewedTool>, Problem> {
        Ok(self.read_integration_tool_policy(id).await?.tools)
    }

    /// Lists the likely mistakes in an agent, an org unit, a workflow or a webhook.
    pub async fn warnings(&self, target: impl ToString) -> Result<Vec<Warning>, Problem> {
        Ok(self.list_warnings().param("target", target).await?.data)
    }

    /// Whether the form was sent to be tried on past calls, and not to be saved.
    pub fn is_trying(&self) -> bool {
        self.typed.has(TRY_FIRST)
    }

    /// Returns the version of the row that the form which was sent had been filled from.
    pub fn seen(&self) -> Option<u32> {
        self.typed.parsed(FORM_VERSION)
    }

    /// Returns what the API issued to the form that this page answers.
    pub fn issued<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_value(self.outcome.as_ref()?.result.as_ref().ok()?.clone()).ok()
    }

    /// What the form sent to `action` was answered with, if that is why this page is shown.
    pub fn shown(&self, action: &str) -> Option<&Value> {
        self.outcome.as_ref().filter(|it| it.action == action)?.result.as_ref().ok()
    }
}

/// The visit whose page is being rendered.
pub fn visit() -> Arc<Visit> {
    expect_context()
}

pub fn cookie<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let lines = headers.get_all(header::COOKIE).into_iter().filter_map(|it| it.to_str().ok());
    lines.flat_map(Cookie::split_parse).flatten().find(|it| it.name() == name)?.value_raw()
}

impl Deref for Visit {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}
