//! What Bawwab must know of a client. From 2026-07-28 each request says it. Before that only
//! `initialize` does, so the session's label carries it to later requests.

use bawwab_model::rpc::Request;
use serde_json::Value;
use uuid::Uuid;

use crate::{Inbound, SESSION_HEADER, revision::CAPABILITIES};

const CLIENT_INFO: &str = "io.modelcontextprotocol/clientInfo";
const OPENS_URLS: &str = "-url";
const RAISES_ERRORS: &str = "-raises";

/// How a client differs from others.
#[derive(Clone, Copy)]
pub struct Traits {
    /// It can open a page for its person.
    pub opens_urls: bool,
    /// It turns a result with `isError` into an exception. FastMCP's does, and pydantic-ai, which is
    /// built on it, ends its run at a tool's second one.
    pub raises_errors: bool,
}

impl Traits {
    /// Returns the traits of the client that sent a request.
    pub fn of(inbound: &Inbound, request: &Request) -> Self {
        let label = inbound.headers.get(SESSION_HEADER).and_then(|it| it.to_str().ok());
        let has = |mark: &str| label.is_some_and(|label| label.contains(mark));
        match request.meta(CAPABILITIES) {
            None => Self { opens_urls: has(OPENS_URLS), raises_errors: has(RAISES_ERRORS) },
            capabilities => Self::declared(capabilities, request.meta(CLIENT_INFO)),
        }
    }

    fn declared(capabilities: Option<&Value>, info: Option<&Value>) -> Self {
        Self {
            opens_urls: capabilities
                .and_then(|it| it.pointer("/elicitation/url"))
                .is_some_and(Value::is_object),
            raises_errors: info.and_then(|it| it.get("name")).is_some_and(|name| name == "fastmcp"),
        }
    }
}

/// Makes the label of the session that `initialize` opens.
pub fn session_label(greeting: &Request) -> String {
    let traits =
        Traits::declared(greeting.params.get("capabilities"), greeting.params.get("clientInfo"));
    let marks = [(traits.opens_urls, OPENS_URLS), (traits.raises_errors, RAISES_ERRORS)];
    let marks: String = marks.into_iter().filter_map(|(has, mark)| has.then_some(mark)).collect();
    format!("{}{marks}", Uuid::now_v7().simple())
}
