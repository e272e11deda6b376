//! The settings that let an MCP connector also serve as a git remote.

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
    /// A git operation. Each is checked as a tool, `<slug>.git.fetch` or `<slug>.git.push`.
    GitService { Fetch, Push }
);

impl GitService {
    /// Returns the operation's tool name, without the connector's slug.
    pub fn tool(self) -> &'static str {
        match self {
            Self::Fetch => "git.fetch",
            Self::Push => "git.push",
        }
    }

    /// Says whether a full tool name is `<slug>.git.fetch` or `<slug>.git.push`.
    pub fn is_named(full_name: &str) -> bool {
        let own = full_name.split_once('.').map(|(_, own)| own);
        own == Some(Self::Fetch.tool()) || own == Some(Self::Push.tool())
    }

    /// Returns the operation's name in git's protocol.
    pub fn program(self) -> &'static str {
        match self {
            Self::Fetch => "git-upload-pack",
            Self::Push => "git-receive-pack",
        }
    }
}

/// The settings that let agents fetch and push with git through an MCP connector.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct GitSettings {
    pub remote: GitRemote,
    pub credential_style: CredentialStyle,
    /// The branches that a push may create or update. `agent/*` and `feature/*` if left out.
    #[serde(default = "BranchPattern::usual")]
    pub push_branches: Vec<BranchPattern>,
    /// The `push_branches` whose history a push may also rewrite. `agent/*` if left out.
    #[serde(default = "BranchPattern::usually_forceable")]
    pub force_branches: Vec<BranchPattern>,
    /// The secret for git to use in place of the connection's credential. Its value may be set
    /// later.
    pub secret: Option<SecretName>,
}

impl System {
    /// Returns the git settings, if the connector is also a git remote.
    pub fn git(&self) -> Option<&GitSettings> {
        self.mcp()?.git.as_ref()
    }

    /// Returns the name of the secret that git uses in place of the connection's credential.
    pub fn git_secret(&self) -> Option<&SecretName> {
        self.git()?.secret.as_ref()
    }

    /// Says whether the connector has a git remote that is sent no credential.
    pub fn has_anonymous_git(&self) -> bool {
        self.auth_kind() == AuthKind::None && self.git().is_some_and(|git| git.secret.is_none())
    }
}

/// A template for the addresses of a host's repositories, such as `https://github.com/{repo}.git`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String", into = "String")]
#[schema(value_type = String)]
pub struct GitRemote(Address);

impl GitRemote {
    /// The placeholder `/{repo}`, percent-encoded as it is in a parsed URL.
    const SLOT: &str = "/%7Brepo%7D";

    /// Returns the template as an address, with the placeholder still in its path.
    pub fn address(&self) -> &Address {
        &self.0
    }

    /// Builds the URL of `leaf`, such as `info/refs`, in a repository.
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

/// How a git host takes the credential: as a bearer token, or as a user's password in HTTP Basic.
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
