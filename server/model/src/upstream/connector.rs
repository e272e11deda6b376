//! Connectors: the definition of a system, and its way through review.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{
    A2aSystem, Address, Comment, ConcurrentCalls, ConnectorId, ConnectorKind, DatabaseSystem,
    Endpoint, GitSettings, HealthReport, Name, OpenApiSystem, ScopeSettings, SecretName, Slug,
    Source, SystemFields, TimeoutSeconds, UserId, present, words,
};

words!(ConnectorStatus { Draft, Review, Active, Disabled });
words!(LifecycleAction { Submit, Approve, SendBack, Disable, Enable, Rework });
words!(AuthKind { None, ApiKey, Bearer, Oauth, Url, Password });
words!(
    #[derive(Default)]
    Transport {
        #[default]
        Http,
        Stdio,
    }
);

/// What every kind of connector has.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Connector {
    pub id: ConnectorId,
    pub slug: Slug,
    pub name: Name,
    pub status: ConnectorStatus,
    pub system: System,
    pub default_secret: Option<SecretName>,
    pub timeout_seconds: TimeoutSeconds,
    pub max_concurrent_calls: ConcurrentCalls,
    pub submitted_by: Option<UserId>,
    pub created_at: DateTime<Utc>,
}

/// Where a connector's calls go, and how. It changes only in `draft`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "there is one for each connector")]
pub enum System {
    Mcp(McpSystem),
    Database(DatabaseSystem),
    A2a(A2aSystem),
    Openapi(OpenApiSystem),
}

impl System {
    pub fn kind(&self) -> ConnectorKind {
        match self {
            Self::Mcp(_) => ConnectorKind::Mcp,
            Self::Database(_) => ConnectorKind::Database,
            Self::A2a(_) => ConnectorKind::A2a,
            Self::Openapi(_) => ConnectorKind::Openapi,
        }
    }

    pub fn source(&self) -> Source {
        self.kind().source()
    }

    pub fn mcp(&self) -> Option<&McpSystem> {
        if let Self::Mcp(mcp) = self { Some(mcp) } else { None }
    }

    pub fn database(&self) -> Option<&DatabaseSystem> {
        if let Self::Database(database) = self { Some(database) } else { None }
    }

    pub fn a2a(&self) -> Option<&A2aSystem> {
        if let Self::A2a(agent) = self { Some(agent) } else { None }
    }

    pub fn openapi(&self) -> Option<&OpenApiSystem> {
        if let Self::Openapi(api) = self { Some(api) } else { None }
    }

    /// Where it is, as people are shown it.
    pub fn place(&self) -> String {
        match self {
            Self::Mcp(mcp) => mcp.endpoint.to_string(),
            Self::Database(it) => format!("{}/{}", it.origin(), it.database),
            Self::A2a(agent) => agent.card_url.to_string(),
            Self::Openapi(api) => api.base_url.to_string(),
        }
    }

    /// `None` for a system that is not reached over HTTP.
    pub fn address(&self) -> Option<&Address> {
        match self {
            Self::Mcp(mcp) => mcp.endpoint.address(),
            Self::Database(_) => None,
            Self::A2a(agent) => Some(&agent.card_url),
            Self::Openapi(api) => Some(&*api.base_url),
        }
    }

    /// Where its credential goes, and so what a secret is bound to.
    pub fn origin(&self) -> String {
        match self {
            Self::Mcp(mcp) => mcp.endpoint.origin(),
            Self::Database(database) => database.origin(),
            Self::A2a(agent) => agent.card_url.origin(),
            Self::Openapi(api) => api.base_url.origin(),
        }
    }

    /// What its name and slug are made from when they are left out.
    pub fn label(&self) -> &str {
        match self {
            Self::Mcp(mcp) => mcp.endpoint.label(),
            Self::Database(it) => &it.database,
            Self::A2a(agent) => agent.card_url.host_str().unwrap_or_default(),
            Self::Openapi(api) => api.base_url.host_str().unwrap_or_default(),
        }
    }

    /// The sweep would start a process only to check it, and so keep it from ever being idle.
    pub fn is_swept(&self) -> bool {
        self.mcp().is_none_or(|mcp| mcp.transport != Transport::Stdio)
    }

    pub fn auth_kind(&self) -> AuthKind {
        match self {
            Self::Mcp(mcp) => mcp.auth_kind,
            Self::Database(_) => AuthKind::Password,
            Self::A2a(agent) => agent.auth_kind,
            Self::Openapi(api) => api.auth_kind,
        }
    }

    /// `None` for a system that is not scoped.
    pub fn scope(&self) -> Option<&ScopeSettings> {
        self.mcp()?.scope.as_ref()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct McpSystem {
    pub transport: Transport,
    /// With auth `url`, only the origin: the rest is the credential.
    pub endpoint: Endpoint,
    pub auth_kind: AuthKind,
    pub headers: BTreeMap<String, String>,
    /// The key of the catalog's entry that it was installed from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub catalog: Option<Slug>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<ScopeSettings>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub git: Option<GitSettings>,
}

words!(
    /// Something that a reviewer should weigh.
    ReviewFlag { PlainHttp, NoScopeArgument, PlainDatabase, Superuser }
);

/// A connector of any kind, and how it is doing.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ConnectorReport {
    pub id: ConnectorId,
    pub slug: Slug,
    pub name: Name,
    pub status: ConnectorStatus,
    #[serde(flatten, with = "SystemFields")]
    #[schema(value_type = SystemFields)]
    pub system: System,
    pub default_secret: Option<SecretName>,
    pub timeout_seconds: TimeoutSeconds,
    pub max_concurrent_calls: ConcurrentCalls,
    /// That of its connection that most needs attention.
    #[serde(flatten)]
    pub health: HealthReport,
    pub flags: Vec<ReviewFlag>,
    /// The credentials in its headers or addresses that members could read before they were
    /// sealed. Each stays here until it is replaced.
    pub credentials_to_rotate: Vec<String>,
    /// How many tools are reviewed.
    pub tool_count: usize,
    /// How many tools the server has added, changed or dropped since they were reviewed.
    pub held_for_review: usize,
    pub reviewed_at: Option<DateTime<Utc>>,
    /// Who last submitted it for review.
    pub submitted_by: Option<UserId>,
    pub created_at: DateTime<Utc>,
}

#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ConnectorFilter {
    pub slug: Option<Slug>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewMcpServer {
    /// Made from the host if left out. It never changes.
    pub slug: Option<Slug>,
    /// The host if left out.
    pub name: Option<Name>,
    #[serde(default)]
    pub transport: Transport,
    pub endpoint: Endpoint,
    pub auth_kind: AuthKind,
    /// Sent with each request. One that is a credential by its name or its shape is sealed, and
    /// reads back as `********`, which keeps it when it is sent again.
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
    /// With it, the connector serves only inside a project.
    pub scope: Option<ScopeSettings>,
    /// Makes it a git remote too.
    pub git: Option<GitSettings>,
    /// Only installing sets it.
    #[serde(skip)]
    pub catalog: Option<Slug>,
    /// The secret of its tenant-wide connection. It may be set later.
    pub default_secret: Option<SecretName>,
    #[serde(default)]
    pub timeout_seconds: TimeoutSeconds,
    /// A call past it waits for 2 s, and is then refused unsent.
    #[serde(default)]
    pub max_concurrent_calls: ConcurrentCalls,
}

/// Only `name`, `timeout_seconds` and `max_concurrent_calls` change outside `draft`.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct McpServerPatch {
    pub name: Option<Name>,
    pub endpoint: Option<Endpoint>,
    pub auth_kind: Option<AuthKind>,
    pub headers: Option<BTreeMap<String, String>>,
    #[serde(default, deserialize_with = "present")]
    pub scope: Option<Option<ScopeSettings>>,
    #[serde(default, deserialize_with = "present")]
    pub git: Option<Option<GitSettings>>,
    #[serde(default, deserialize_with = "present")]
    pub default_secret: Option<Option<SecretName>>,
    pub timeout_seconds: Option<TimeoutSeconds>,
    pub max_concurrent_calls: Option<ConcurrentCalls>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Lifecycle {
    pub action: LifecycleAction,
    pub comment: Option<Comment>,
}
