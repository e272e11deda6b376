//! The names and values of a query or a form, in their order. A name may come more than once.

use std::{fmt, str::FromStr};

use axum::http::uri::PathAndQuery;
use bawwab_model::trim;
use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Params(pub Vec<(String, String)>);

impl Params {
    pub fn parse(encoded: &[u8]) -> Self {
        let pairs: Vec<(String, String)> =
            serde_urlencoded::from_bytes(encoded).unwrap_or_default();
        // A browser sends each line break that was typed as CRLF.
        Self(pairs.into_iter().map(|(name, value)| (name, value.replace("\r\n", "\n"))).collect())
    }

    /// Empty if it was not given.
    pub fn get(&self, name: &str) -> &str {
        self.0.iter().find(|(key, _)| key == name).map_or("", |(_, value)| value.as_str())
    }

    pub fn all(&self, name: &str) -> Vec<&str> {
        self.0.iter().filter(|(key, _)| key == name).map(|(_, value)| value.as_str()).collect()
    }

    /// `None` if it was left blank.
    pub fn given(&self, name: &str) -> Option<&str> {
        Some(self.get(name)).filter(|value| !trim(value).is_empty())
    }

    /// The entries of a field that has one on each line.
    pub fn lines(&self, name: &str) -> Vec<&str> {
        self.get(name).lines().map(trim).filter(|line| !line.is_empty()).collect()
    }

    pub fn has(&self, name: &str) -> bool {
        self.given(name).is_some()
    }

    pub fn parsed<T: FromStr>(&self, name: &str) -> Option<T> {
        self.get(name).parse().ok()
    }

    pub fn local_path(&self, name: &str) -> Option<PathAndQuery> {
        local(self.get(name))
    }

    /// Those of these that were not left blank, as a REST query.
    pub fn only(&self, names: &[&str]) -> Self {
        let is_kept = |name: &str, value: &str| names.contains(&name) && !trim(value).is_empty();
        Self(self.0.iter().filter(|(name, value)| is_kept(name, value)).cloned().collect())
    }

    /// These, with the days in `since` and `until` as times. Both days are included.
    pub fn with_whole_days(&self) -> Self {
        let mut asked = self.without(&["since", "until"]);
        for (bound, time) in [("since", "00:00:00"), ("until", "23:59:59.999999")] {
            match self.parsed::<NaiveDate>(bound) {
                Some(day) => asked = asked.and(bound, format!("{day}T{time}Z")),
                None => asked.0.extend(self.only(&[bound])),
            }
        }
        asked
    }

    pub fn without(&self, names: &[&str]) -> Self {
        Self(self.0.iter().filter(|(key, _)| !names.contains(&key.as_str())).cloned().collect())
    }

    pub fn with(&self, name: &str, value: impl ToString) -> Self {
        self.without(&[name]).and(name, value)
    }

    pub fn and(mut self, name: &str, value: impl ToString) -> Self {
        self.0.push((name.to_owned(), value.to_string()));
        self
    }

    /// `path`, with these as its query.
    pub fn at(&self, path: &str) -> String {
        if self.0.is_empty() { path.to_owned() } else { format!("{path}?{self}") }
    }
}

/// The words of a list that was typed on one line.
pub fn parted(line: &str) -> impl Iterator<Item = &str> {
    line.split([',', '،', ' ']).filter(|word| !trim(word).is_empty())
}

/// A path of this console. Anything else would make a redirect lead to another site.
fn local(address: &str) -> Option<PathAndQuery> {
    let is_local =
        |path: &str| path.starts_with('/') && !path.starts_with("//") && !path.contains('\\');
    address.parse::<PathAndQuery>().ok().filter(|it| is_local(it.path()))
}

/// Where to go back to: `address` if it is a path of this console.
pub fn local_or(address: &str, otherwise: &str) -> String {
    local(address).map_or_else(|| otherwise.to_owned(), |path| path.to_string())
}

impl IntoIterator for Params {
    type Item = (String, String);
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl fmt::Display for Params {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_urlencoded::to_string(&self.0).map_err(|_| fmt::Error)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_path_of_this_console_is_followed() {
        let followed = |to: &str| Params::default().and("next", to).local_path("next").is_some();
        assert!(followed("/approvals?history=true"));
        for foreign in ["//example.com", "/\\example.com", "/\t/example.com", "https://a.b", ""] {
            assert!(!followed(foreign), "{foreign}");
        }
    }

    #[test]
    fn a_range_of_one_day_covers_all_of_it() {
        let asked = Params::parse(b"since=2026-03-01&until=2026-03-01").with_whole_days();
        assert_eq!(asked.get("since"), "2026-03-01T00:00:00Z");
        assert_eq!(asked.get("until"), "2026-03-01T23:59:59.999999Z");
    }

    #[test]
    fn a_fuzzed_form_leads_to_no_other_site() {
        let console: bawwab_model::Address = "https://door.example".parse().unwrap();
        bawwab_fuzz::bytes(&["next=/a%2Fb?c=d+e&next=%2F&note=a%0D%0Ab"], |form| {
            if let Some(path) = Params::parse(form).local_path("next") {
                assert_eq!(console.join(path.as_str()).unwrap().host_str(), Some("door.example"));
            }
        });
    }
}
