//! The catalog: well-known systems, and what Bawwab has decided about their tools.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    Address, AuthKind, ConcurrentCalls, GitSettings, JsonObject, Name, ScopeSettings, SecretName,
    Slug, System, TimeoutSeconds, ToolPolicy, words,
};

words!(
    /// Why the catalog decides as it does about a tool.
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
    /// The key of the entry that it was installed from.
    pub fn catalog(&self) -> Option<&Slug> {
        self.mcp()?.catalog.as_ref()
    }
}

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

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CatalogDecision {
    pub reason: CatalogReason,
    /// With none, it is about each tool that declares any of the `arguments`.
    #[serde(default)]
    pub tools: Vec<String>,
    pub policy: Option<ToolPolicy>,
    #[serde(default)]
    pub unscoped: bool,
    /// A JSON Schema for each argument that is limited. `false` closes it.
    #[serde(default)]
    #[schema(value_type = Object)]
    pub arguments: JsonObject,
    /// The argument that is held to the connector's push branches.
    pub branch: Option<String>,
}

/// What the catalog's decisions come to for one tool, as its server declares it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Advice {
    pub policy: ToolPolicy,
    /// A review that leaves out `limits` takes these.
    #[schema(value_type = Option<Object>)]
    pub limits: Option<JsonObject>,
    pub unscoped: bool,
    pub reasons: Vec<CatalogReason>,
}

impl Advice {
    /// Not even a reviewer can let it run freely.
    pub fn always_waits(&self) -> bool {
        self.reasons.contains(&CatalogReason::Merges)
    }

    /// The loosest policy that attaching may give it.
    pub fn floor(&self) -> ToolPolicy {
        match self.policy {
            ToolPolicy::Block => ToolPolicy::Block,
            _ if self.always_waits() => ToolPolicy::Approve,
            _ => ToolPolicy::Read,
        }
    }
}

/// What is left out comes from the entry.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CatalogInstall {
    /// The entry's key if left out.
    pub slug: Option<Slug>,
    pub name: Option<Name>,
    /// On another origin, it does not get the entry's git settings.
    pub endpoint: Option<Address>,
    pub auth_kind: Option<AuthKind>,
    pub headers: Option<BTreeMap<String, String>>,
    /// Under another slug than the key, `<slug>-token` if left out.
    pub default_secret: Option<SecretName>,
    pub scope: Option<ScopeSettings>,
    pub git: Option<GitSettings>,
    #[serde(default)]
    pub timeout_seconds: TimeoutSeconds,
    #[serde(default)]
    pub max_concurrent_calls: ConcurrentCalls,
}
