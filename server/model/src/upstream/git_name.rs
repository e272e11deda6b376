//! The names of git's branches and repositories.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    Flaw, trim,
    values::text::{as_string, line},
};

/// A branch name in which `*` matches any text, including `/`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String")]
pub struct BranchPattern(String);

impl BranchPattern {
    /// Returns the default `push_branches`.
    pub fn usual() -> Vec<Self> {
        ["agent/*", "feature/*"].map(|text| Self(text.to_owned())).into()
    }

    /// Returns the default `force_branches`.
    pub fn usually_forceable() -> Vec<Self> {
        vec![Self("agent/*".to_owned())]
    }

    /// Returns the pattern's text, which has no `refs/heads/` prefix.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for BranchPattern {
    type Err = Flaw;

    fn from_str(typed: &str) -> Result<Self, Flaw> {
        let text = line(trim(typed), 200)?;
        let branch = trim(text.strip_prefix("refs/heads/").unwrap_or(text));
        match is_ref_name(&branch.replace('*', "x")) && !branch.starts_with("refs/") {
            true => Ok(Self(branch.to_owned())),
            false => Err(Flaw::NotABranch),
        }
    }
}

impl fmt::Display for BranchPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

as_string!(BranchPattern);

/// Says whether a ref's name is valid, by the rules of `git check-ref-format`.
pub fn is_ref_name(name: &str) -> bool {
    let is_part =
        |part: &str| !part.is_empty() && !part.starts_with('.') && !part.ends_with(".lock");
    name.split('/').all(is_part)
        && !name.contains(|c: char| c.is_control() || " ~^:?*[\\".contains(c))
        && !name.contains("..")
        && !name.contains("@{")
        && !name.ends_with('.')
}

/// A repository's path on its host, such as `acme/web`. It can contain only plain names, so it
/// cannot redirect a request when it is put in a URL.
#[derive(Debug, Clone, PartialEq)]
pub struct Repository(String);

impl FromStr for Repository {
    type Err = Flaw;

    fn from_str(path: &str) -> Result<Self, Flaw> {
        let is_name = |segment: &str| {
            segment.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
                // On GitLab a project's path ends at `/-/`.
                && !segment.chars().all(|c| ".-".contains(c))
                && !segment.to_ascii_lowercase().ends_with(".git")
        };
        match line(path, 255)?.split('/').all(is_name) {
            true => Ok(Self(path.to_owned())),
            false => Err(Flaw::Invalid),
        }
    }
}

impl fmt::Display for Repository {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
