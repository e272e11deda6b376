//! Conditions on a call's arguments.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::{Display, EnumIter, EnumString};
use utoipa::ToSchema;

use crate::Name;

/// How a condition compares an argument with its value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, EnumIter)]
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Operator {
    #[serde(rename = "=")]
    #[strum(serialize = "=")]
    Equal,
    #[serde(rename = "!=")]
    #[strum(serialize = "!=")]
    NotEqual,
    #[serde(rename = "<")]
    #[strum(serialize = "<")]
    Less,
    #[serde(rename = "<=")]
    #[strum(serialize = "<=")]
    AtMost,
    #[serde(rename = ">")]
    #[strum(serialize = ">")]
    Greater,
    #[serde(rename = ">=")]
    #[strum(serialize = ">=")]
    AtLeast,
    In,
    StartsWith,
    EndsWith,
}

/// A test of one of a call's arguments, such as `amount > 100`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Condition {
    /// The argument's path, such as `amount` or `lines.*.price`.
    pub argument: Name,
    pub op: Operator,
    /// A number, a text, `true` or `false`. For `in`, a list of them.
    pub value: Value,
}

impl Ord for Condition {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_value = || self.value.to_string().cmp(&other.value.to_string());
        (&self.argument, self.op).cmp(&(&other.argument, other.op)).then_with(by_value)
    }
}

impl PartialOrd for Condition {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
