//! The catalog: ready-made connectors for well-known systems, with decisions about their tools.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    AccountKind, Address, AuthHeader, AuthKind, AuthPrefix, ConcurrentCalls, GitSettings,
    JsonObject, Name, ScopeSettings, SecretName, Slug, System, TimeoutSeconds, ToolPolicy, words,
};

words!(
    /// The reason for one of the catalog's decisions about a tool.
    CatalogReason {
        Merges,
        WritesToBranch,
        WritesToAnyBranch,
        LeavesScope,
        ClimbsOut,
        SearchesElsewhere,
        RunsCommands,
        HasNoScope,
        TellsIdentity,
        NeedsClosedArgument,
        NoLongerFits,
    }
);

impl System {
    /// Returns the key of the catalog entry that the connector was installed from.
    pub fn catalog(&self) -> Option<&Slug> {
        self.mcp()?.catalog.as_ref()
    }
}

/// A ready-made connector for a well-known system, with decisions about its tools.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CatalogEntry {
    pub key: Slug,
    pub name: Name,
    pub endpoint: Address,
    pub auth_kind: AuthKind,
    pub default_secret: SecretName,
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
    pub scope: ScopeSettings,
    pub git: GitSettings,
    pub decisions: Vec<CatalogDecision>,
}

/// A catalog entry's decision on the policy or the limits of some of its tools.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CatalogDecision {
    pub reason: CatalogReason,
    /// The tools that it applies to. If empty, it applies to each tool that declares any of the
    /// `arguments`.
    #[serde(default)]
    pub tools: Vec<String>,
    pub policy: Option<ToolPolicy>,
    #[serde(default)]
    pub unscoped: bool,
    /// A JSON Schema for each argument that is limited. `false` refuses the argument altogether.
    #[serde(default)]
    #[schema(value_type = Object)]
    pub arguments: JsonObject,
    /// The argument that must name one of the connector's `push_branches`.
    pub branch: Option<String>,
}

/// The policy and limits that the catalog recommends for one tool, as its server declares it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Advice {
    pub policy: ToolPolicy,
    /// The limits that apply if a review leaves out `limits`.
    #[schema(value_type = Option<Object>)]
    pub limits: Option<JsonObject>,
    pub unscoped: bool,
    pub reasons: Vec<CatalogReason>,
}

impl Advice {
    /// Says whether the tool's calls always need approval, so that no review can make it `read`.
    pub fn always_waits(&self) -> bool {
        self.reasons.contains(&CatalogReason::Merges)
    }

    /// Returns the loosest policy that attaching may give the tool.
    pub fn floor(&self) -> ToolPolicy {
        match self.policy {
            ToolPolicy::Block => ToolPolicy::Block,
            _ if self.always_waits() => ToolPolicy::Approve,
            _ => ToolPolicy::Read,
        }
    }
}

/// A request to create a connector from a catalog entry. Fields that are left out come from the
/// entry.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CatalogInstall {
    /// The connector's slug: the entry's key if left out.
    pub slug: Option<Slug>,
    pub name: Option<Name>,
    /// The server's URL. If it is on another origin than the entry's, the connector does not get
    /// the entry's git settings.
    pub endpoint: Option<Address>,
    pub auth_kind: Option<AuthKind>,
    /// The header that carries the token or key, in place of the usual one of its kind.
    pub auth_header: Option<AuthHeader>,
    /// What goes before the token or key, in place of `Bearer` or nothing.
    pub auth_prefix: Option<AuthPrefix>,
    /// Whether calls use a connection's credential, or each person's own.
    #[serde(default)]
    pub account: AccountKind,
    pub headers: Option<BTreeMap<String, String>>,
    /// The name of the connector's secret. If left out it is the entry's, or `<slug>-token` when
    /// the slug differs from the entry's key.
    pub default_secret: Option<SecretName>,
    pub scope: Option<ScopeSettings>,
    pub git: Option<GitSettings>,
    #[serde(default)]
    pub timeout_seconds: TimeoutSeconds,
    #[serde(default)]
    pub max_concurrent_calls: ConcurrentCalls,
}
