//! The small values that request and response bodies are made of, such as ids, text and numbers.

pub(crate) mod address;
pub(crate) mod amount;
pub(crate) mod body;
pub(crate) mod condition;
pub(crate) mod flaw;
pub(crate) mod header;
pub(crate) mod id;
pub(crate) mod json;
pub(crate) mod number;
pub(crate) mod page;
pub(crate) mod pattern;
pub(crate) mod problem;
pub(crate) mod sensitive;
pub(crate) mod text;
pub(crate) mod time;
pub(crate) mod trace;
