//! Ids and the bodies of the REST API. Plain data: a value that parses is already clean.

mod approvals;
mod auth;
mod config;
mod door;
#[cfg(test)]
mod fuzz;
mod outbox;
mod record;
pub mod rpc;
mod upstream;
mod values;
mod workflows;

pub use self::{
    approvals::{decision::*, held_call::*, standing::*},
    auth::{
        client::*, consent::*, oauth_error::*, restore::*, scim::*, sign_on::*, tenant::*,
        token::*, user::*,
    },
    config::{
        agent::*, approval_policy::*, attach::*, effective_config::*, grant::*, manifest::*,
        mentions::*, org::*, project::*, rule::*, scope::*, stop::*, warning::*,
    },
    door::{call::*, elicitation::*, git_call::*, trial::*},
    outbox::*,
    record::{
        activity::*, audit::*, call::*, proof::*, run::*, search::*, simulation::*, story::*,
        stream::*, suggestion::*,
    },
    upstream::{
        account::*, catalog::*, connection::*, connector::*, database::*, endpoint::*, git::*,
        git_name::*, http_api::*, import::*, kind::*, oauth::*, openapi::*, primitive::*,
        remote_agent::*, secret::*, tool::*,
    },
    values::{
        address::*, amount::*, body::*, condition::*, flaw::*, header::*, id::*, json::*,
        number::*, page::*, pattern::*, problem::*, sensitive::*, text::*, time::*, trace::*,
    },
    workflows::{definition::*, trigger::*},
};

/// A JSON object, whose keys keep their order.
pub type JsonObject = serde_json::Map<String, serde_json::Value>;

/// Tells a field that a `PATCH` sets to `null` from one that it leaves out.
fn present<'de, T, D>(deserializer: D) -> Result<Option<T>, D::Error>
where
    T: serde::Deserialize<'de>,
    D: serde::Deserializer<'de>,
{
    T::deserialize(deserializer).map(Some)
}

/// Declares an enum whose variants are snake_case words in JSON, in the store and in Fluent keys.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($body:tt)* }) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
        #[derive(strum::Display, strum::EnumString, strum::EnumIter)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        $(#[$meta])*
        pub enum $name { $($body)* }
    };
}
use words;
