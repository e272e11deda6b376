//! The settings that make a connector a git remote too.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::{
    PartialSchema, ToSchema,
    openapi::{ObjectBuilder, RefOr, Schema, Type},
};

use crate::{
    Address, AuthKind, BranchPattern, Flaw, Repository, SecretName, System, trim,
    values::text::{as_string, line},
    words,
};

words!(
    /// What git does through the door. Each is a tool, `<slug>.git.fetch` or `<slug>.git.push`.
    GitService { Fetch, Push }
);

impl GitService {
    /// Its name among the connector's tools.
    pub fn tool(self) -> &'static str {
        match self {
            Self::Fetch => "git.fetch",
            Self::Push => "git.push",
        }
    }

    /// Whether a tool's full name is that of one of the two.
    pub fn is_named(full_name: &str) -> bool {
        let own = full_name.split_once('.').map(|(_, own)| own);
        own == Some(Self::Fetch.tool()) || own == Some(Self::Push.tool())
    }

    /// Its name in git's protocol.
    pub fn program(self) -> &'static str {
        match self {
            Self::Fetch => "git-upload-pack",
            Self::Push => "git-receive-pack",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct GitSettings {
    pub remote: GitRemote,
    pub credential_style: CredentialStyle,
    /// The branches that a push may create or update. `agent/*` and `feature/*` if left out.
    #[serde(default = "BranchPattern::usual")]
    pub push_branches: Vec<BranchPattern>,
    /// Of those, the branches whose history a push may rewrite. `agent/*` if left out.
    #[serde(default = "BranchPattern::usually_forceable")]
    pub force_branches: Vec<BranchPattern>,
    /// Where git needs another credential than the connection's. It may be set later.
    pub secret: Option<SecretName>,
}

impl System {
    pub fn git(&self) -> Option<&GitSettings> {
        self.mcp()?.git.as_ref()
    }

    pub fn git_secret(&self) -> Option<&SecretName> {
        self.git()?.secret.as_ref()
    }

    /// Whether its git remote is reached with no credential at all.
    pub fn has_anonymous_git(&self) -> bool {
        self.auth_kind() == AuthKind::None && self.git().is_some_and(|git| git.secret.is_none())
    }
}

/// The address of any repository on a host, such as `https://github.com/{repo}.git`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String", into = "String")]
#[schema(value_type = String)]
pub struct GitRemote(Address);

impl GitRemote {
    /// `/{repo}`, as a parsed URL spells it.
    const SLOT: &str = "/%7Brepo%7D";

    pub fn address(&self) -> &Address {
        &self.0
    }

    /// Where `leaf`, such as `info/refs`, is in this repository.
    pub fn url(&self, repository: &Repository, leaf: &str) -> Url {
        let path = self.0.path().replace(Self::SLOT, &format!("/{repository}"));
        let mut url = Url::clone(&self.0);
        url.set_path(&format!("{}/{leaf}", path.trim_end_matches('/')));
        url
    }
}

impl FromStr for GitRemote {
    type Err = Flaw;

    fn from_str(typed: &str) -> Result<Self, Flaw> {
        let address: Address = typed.parse()?;
        match (address.path().matches(Self::SLOT).count(), address.query()) {
            (1, None) => Ok(Self(address)),
            _ => Err(Flaw::NotARemote),
        }
    }
}

impl fmt::Display for GitRemote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.as_str().replace(Self::SLOT, "/{repo}"))
    }
}

as_string!(GitRemote);

/// How the host takes the credential: `bearer`, or `basic:<user>` as that user's password.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum CredentialStyle {
    Basic { user: String },
    Bearer,
}

impl FromStr for CredentialStyle {
    type Err = Flaw;

    fn from_str(typed: &str) -> Result<Self, Flaw> {
        let text = line(trim(typed), 200)?;
        match text.split_once(':').map(|(scheme, user)| (trim(scheme), trim(user))) {
            None if text.eq_ignore_ascii_case("bearer") => Ok(Self::Bearer),
            Some((scheme, user))
                if scheme.eq_ignore_ascii_case("basic")
                    && !user.is_empty()
                    && !user.contains(':') =>
            {
                Ok(Self::Basic { user: user.to_owned() })
            }
            _ => Err(Flaw::NotACredentialStyle),
        }
    }
}

impl fmt::Display for CredentialStyle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Basic { user } => write!(f, "basic:{user}"),
            Self::Bearer => f.write_str("bearer"),
        }
    }
}

as_string!(CredentialStyle);

impl PartialSchema for CredentialStyle {
    fn schema() -> RefOr<Schema> {
        let about = "`bearer`, or `basic:<user>` to send the credential as that user's password.";
        ObjectBuilder::new().schema_type(Type::String).description(Some(about)).into()
    }
}

impl ToSchema for CredentialStyle {}

#[cfg(test)]
mod tests {
    use super::*;

    fn cleaned<T: FromStr<Err = Flaw> + ToString>(typed: &str) -> Result<String, Flaw> {
        typed.parse::<T>().map(|value| value.to_string())
    }

    #[test]
    fn typed_settings_give_the_clean_value_or_their_flaw() {
        let remote = cleaned::<GitRemote>;
        assert_eq!(
            remote(" HTTPS://Host.test/{repo}.git\n").unwrap(),
            "https://host.test/{repo}.git"
        );
        for bad in
            ["https://h.test/a.git", "https://h.test/{repo}/{repo}", "https://h.test/{repo}?a"]
        {
            assert_eq!(remote(bad), Err(Flaw::NotARemote), "{bad}");
        }
        assert_eq!(cleaned::<CredentialStyle>("Basic: oauth2 ").unwrap(), "basic:oauth2");
        assert_eq!(cleaned::<CredentialStyle>("basic"), Err(Flaw::NotACredentialStyle));
        assert_eq!(cleaned::<BranchPattern>("refs/heads/agent/* ").unwrap(), "agent/*");
        assert_eq!(cleaned::<BranchPattern>("refs/tags/*"), Err(Flaw::NotABranch));
        assert_eq!(cleaned::<BranchPattern>("agent/*, fix/*"), Err(Flaw::NotABranch));
    }

    #[test]
    fn a_repository_only_fills_its_place_in_the_remote() {
        let remote: GitRemote = "https://host.test/scm/{repo}.git".parse().unwrap();
        let url = remote.url(&"acme/.web_2".parse().unwrap(), "info/refs");
        assert_eq!(url.as_str(), "https://host.test/scm/acme/.web_2.git/info/refs");
        for bad in
            ["", "/a", "a//b", "a/../b", "%2e%2e/b", "a?b", "a#b", "a\\b", "a.git/b", "a/-/b"]
        {
            assert!(bad.parse::<Repository>().is_err(), "{bad}");
        }
    }
}
