//! Bawwab's decisions, as pure functions: no I/O and no clock. Each returns the rules behind it, so
//! the tool list, the call, `effective-config` and the console cannot disagree.

mod aliases;
pub mod approval;
pub mod arguments;
pub mod attach;
pub mod bounds;
mod branches;
pub mod builtin;
pub mod catalog;
mod condition;
mod config;
mod controls;
pub mod credentials;
mod door;
mod drift;
pub mod egress;
pub mod embedded;
mod gate;
mod grant;
pub mod health;
pub mod hints;
pub mod limits;
mod lost;
mod mask;
pub mod mcp_json;
pub mod mistakes;
mod offer;
mod pattern;
mod recognise;
mod redact;
pub mod redirect;
mod refusal;
mod resource;
pub mod review;
mod schema;
pub mod scope;
pub mod search;
mod shorten;
mod spelling;
pub mod sql;
pub mod standing;
mod stop;
mod subschemas;
mod uri_template;
pub mod uses;
pub mod vault;
pub mod warnings;
pub mod words;
pub mod workflow;

#[cfg(test)]
mod properties;

pub use self::{
    config::{Config, ConnectionState, ConnectorState, LastInspection, Member, Parts, Rules},
    controls::ControlArguments,
    door::{
        Authorized, AuthorizedTool, Call, Cleared, Findings, Gated, Held, OwnTool, PastCall,
        Permitted, Replayed, Request, Route, check_behind, check_question,
    },
    mask::Mask,
    offer::Among,
    redact::{Redactor, is_redacted},
    refusal::Refusal,
    schema::Schema,
    shorten::CallPart,
    uri_template::UriTemplate,
};
