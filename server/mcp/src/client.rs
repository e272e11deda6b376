//! What Bawwab must know of a client. From 2026-07-28 each request says it. Before that only
//! `initialize` does, so the session's label carries it to later requests.

use bawwab_model::{ElicitationModes, rpc::Request};
use serde_json::Value;
use uuid::Uuid;

use crate::{
    Inbound, SESSION_HEADER,
    revision::{CAPABILITIES, Revision},
};

const CLIENT_INFO: &str = "io.modelcontextprotocol/clientInfo";
const FILLS_FORMS: &str = "-form";
const OPENS_URLS: &str = "-url";
const RAISES_ERRORS: &str = "-raises";

/// How a client differs from others.
#[derive(Clone, Copy)]
pub struct Traits {
    /// The questions that it can put to its person.
    pub elicits: ElicitationModes,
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
            None => Self {
                elicits: ElicitationModes { form: has(FILLS_FORMS), url: has(OPENS_URLS) },
                raises_errors: has(RAISES_ERRORS),
            },
            capabilities => Self::declared(capabilities, request.meta(CLIENT_INFO)),
        }
    }

    /// Returns the questions that a request's client takes, as far as its revision has them.
    pub fn modes(inbound: &Inbound, revision: Revision, request: &Request) -> ElicitationModes {
        let declared = Self::of(inbound, request).elicits;
        match revision {
            Revision::March2025 => ElicitationModes::default(),
            Revision::June2025 => ElicitationModes { url: false, ..declared },
            Revision::November2025 | Revision::July2026 => declared,
        }
    }

    fn declared(capabilities: Option<&Value>, info: Option<&Value>) -> Self {
        Self {
            elicits: ElicitationModes::declared(capabilities.and_then(|it| it.get("elicitation"))),
            raises_errors: info.and_then(|it| it.get("name")).is_some_and(|name| name == "fastmcp"),
        }
    }
}

/// Makes the label of the session that `initialize` opens.
pub fn session_label(greeting: &Request) -> String {
    let traits =
        Traits::declared(greeting.params.get("capabilities"), greeting.params.get("clientInfo"));
    let marks = [
        (traits.elicits.form, FILLS_FORMS),
        (traits.elicits.url, OPENS_URLS),
        (traits.raises_errors, RAISES_ERRORS),
    ];
    let marks: String = marks.into_iter().filter_map(|(has, mark)| has.then_some(mark)).collect();
    format!("{}{marks}", Uuid::now_v7().simple())
}
