//! Ids and the bodies of the REST API. Plain data: a value that parses is already clean.

mod activity;
mod address;
mod agent;
mod approval;
mod approval_policy;
mod attach;
mod audit;
mod call;
mod catalog;
mod connection;
mod connector;
mod database;
mod effective_config;
mod endpoint;
mod flaw;
#[cfg(test)]
mod fuzz;
mod git;
mod git_call;
mod git_name;
mod grant;
mod http_api;
mod id;
mod json;
mod kind;
mod manifest;
mod number;
mod oauth;
mod openapi;
mod org;
mod page;
mod pattern;
mod problem;
mod project;
mod remote_agent;
mod restore;
mod rule;
mod run;
mod scope;
mod secret;
mod sensitive;
mod sign_on;
mod stop;
mod tenant;
mod text;
mod time;
mod token;
mod tool;
mod trace;
mod trial;
mod trigger;
mod user;
mod webhook;
mod workflow;

pub use self::{
    activity::*, address::*, agent::*, approval::*, approval_policy::*, attach::*, audit::*,
    call::*, catalog::*, connection::*, connector::*, database::*, effective_config::*,
    endpoint::*, flaw::*, git::*, git_call::*, git_name::*, grant::*, http_api::*, id::*, json::*,
    kind::*, manifest::*, number::*, oauth::*, openapi::*, org::*, page::*, pattern::*, problem::*,
    project::*, remote_agent::*, restore::*, rule::*, run::*, scope::*, secret::*, sensitive::*,
    sign_on::*, stop::*, tenant::*, text::*, token::*, tool::*, trace::*, trial::*, trigger::*,
    user::*, webhook::*, workflow::*,
};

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
