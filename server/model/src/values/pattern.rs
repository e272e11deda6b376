//! The patterns by which rules name tools. `bawwab-policy` does the matching.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use utoipa::{
    PartialSchema, ToSchema,
    openapi::{ObjectBuilder, RefOr, Schema, Type},
};

use super::text;
use crate::{Flaw, Slug, trim};

/// A pattern that names tools: `*`, a prefix such as `shop.*`, or an exact name.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Pattern {
    Any,
    /// The text before the `*`, including the final dot or colon.
    Prefix(String),
    Exact(String),
}

impl Pattern {
    /// The characters that may end a prefix.
    pub const SEPARATORS: [char; 2] = ['.', ':'];

    /// Says whether it matches this name of a tool.
    pub fn matches(&self, name: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Prefix(prefix) => name.starts_with(prefix),
            Self::Exact(exact) => name == exact,
        }
    }

    /// Returns `<slug>.*`, the pattern for every tool of a connector.
    pub fn whole_connector(slug: &Slug) -> Self {
        Self::Prefix(format!("{slug}."))
    }

    /// Returns the text before the first dot, which may be a connector's slug.
    pub fn head(&self) -> Option<&str> {
        match self {
            Self::Any => None,
            Self::Prefix(text) | Self::Exact(text) => text.split_once('.').map(|(head, _)| head),
        }
    }
}

impl FromStr for Pattern {
    type Err = Flaw;

    fn from_str(typed: &str) -> Result<Self, Flaw> {
        let text = text::line(trim(typed), 300)?;
        match text.split_once('*') {
            None => Ok(Self::Exact(text.to_owned())),
            Some(("", "")) => Ok(Self::Any),
            Some((prefix, "")) if prefix.len() > 1 && prefix.ends_with(Self::SEPARATORS) => {
                Ok(Self::Prefix(prefix.to_owned()))
            }
            Some(_) => Err(Flaw::NotAPattern),
        }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => f.write_str("*"),
            Self::Prefix(prefix) => write!(f, "{prefix}*"),
            Self::Exact(name) => f.write_str(name),
        }
    }
}

text::as_string!(Pattern);

impl PartialSchema for Pattern {
    fn schema() -> RefOr<Schema> {
        let description = "A tool's name, a prefix followed by `.*` or `:*`, or `*`.";
        ObjectBuilder::new().schema_type(Type::String).description(Some(description)).into()
    }
}

impl ToSchema for Pattern {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_alone_or_after_a_final_dot_or_colon() {
        for good in ["*", "shop.*", "shop.orders.*", "shop.prompt:*", "shop.orders.get", "get"] {
            assert_eq!(good.parse::<Pattern>().unwrap().to_string(), good);
        }
        for bad in ["a*b", "shop*", "*.get", "shop.*.get", "**", ".*", "shop.**"] {
            assert_eq!(bad.parse::<Pattern>(), Err(Flaw::NotAPattern), "{bad}");
        }
    }
}
