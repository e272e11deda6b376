//! HTTP and HTTPS addresses.

use std::{fmt, ops::Deref, str::FromStr};

use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;

use super::text::{as_string, line};
use crate::{Flaw, trim};

/// An `http` or `https` URL of up to 2,000 characters, with no user name or password. A fragment is
/// dropped.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String", into = "String")]
#[schema(value_type = String, format = "uri")]
pub struct Address(Url);

impl Address {
    /// Returns the scheme, host and port, as in `https://example.com:8443`.
    pub fn origin(&self) -> String {
        self.0.origin().ascii_serialization()
    }

    /// Says whether `address` has this origin and a path at or under this one.
    pub fn holds(&self, address: &Self) -> bool {
        let rest = address.path().strip_prefix(self.path().trim_end_matches('/'));
        self.origin() == address.origin()
            && rest.is_some_and(|it| it.is_empty() || it.starts_with('/'))
    }

    /// Returns this address without its path and query.
    pub fn root(&self) -> Self {
        let mut url = self.0.clone();
        url.set_path("");
        url.set_query(None);
        Self(url)
    }

    /// Replaces the path and the query, and keeps the origin.
    pub fn set_path_and_query(&mut self, path: &str, query: Option<&str>) {
        self.0.set_path(path);
        self.0.set_query(query);
    }

    /// Appends `path` to this origin, to link to Bawwab from its public URL.
    pub fn link(&self, path: &str) -> String {
        format!("{}{path}", self.origin())
    }
}

impl FromStr for Address {
    type Err = Flaw;

    fn from_str(typed: &str) -> Result<Self, Flaw> {
        let mut url = Url::parse(line(trim(typed), 2000)?).map_err(|_| Flaw::NotAnAddress)?;
        url.set_fragment(None);
        // Encoding has made it longer, and it is stored as it is now.
        line(url.as_str(), 2000)?;
        let has_login = !url.username().is_empty() || url.password().is_some();
        match url.scheme() {
            "http" | "https" if !has_login => Ok(Self(url)),
            _ => Err(Flaw::NotAnAddress),
        }
    }
}

impl Deref for Address {
    type Target = Url;

    fn deref(&self) -> &Url {
        &self.0
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

as_string!(Address);
