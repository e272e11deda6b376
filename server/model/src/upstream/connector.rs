//! Connectors: the definition of a connected system, and its lifecycle from draft to active.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{
    A2aSystem, AccountKind, Address, AgentId, AuthHeader, AuthPrefix, Comment, ConcurrentCalls,
    ConnectorId, ConnectorKind, DatabaseSystem, Endpoint, GitSettings, HealthReport, Name,
    OpenApiSystem, ScopeSettings, SecretName, Slug, Source, SystemFields, TimeoutSeconds, UserId,
    present, words,
};

words!(
    /// Where a connector is in its lifecycle. Agents can call its tools only while it is `active`.
    ConnectorStatus { Draft, Review, Active, Disabled }
);
words!(
    /// An action that changes a connector's status. `submit` puts a draft in review, from where
    /// `approve` activates it and `send_back` returns it to draft. `disable` and `enable` switch
    /// between active and disabled, and `rework` returns either to draft.
    LifecycleAction { Submit, Approve, SendBack, Disable, Enable, Rework }
);
words!(
    /// How Bawwab authenticates to a system. `bearer` and `oauth` send `Authorization: Bearer`, and
    /// `api_key` sends `X-Api-Key`. With `url`, the address itself is the credential. `password` is
    /// a database's login, or HTTP Basic for an imported API.
    AuthKind { None, ApiKey, Bearer, Oauth, Url, Password }
);
words!(
    /// How Bawwab reaches an MCP server: over HTTP, or by starting a process that the operator
    /// declared.
    #[derive(Default)]
    Transport {
        #[default]
        Http,
        Stdio,
    }
);

/// A connector of any kind, as it is stored.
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
    /// Rises with each change. In `If-Match`, it has a request refused if there has been another.
    pub version: u32,
}

/// The settings that say where a connector's calls go and how, for each kind of connector.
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
    /// Returns the kind of connector.
    pub fn kind(&self) -> ConnectorKind {
        match self {
            Self::Mcp(_) => ConnectorKind::Mcp,
            Self::Database(_) => ConnectorKind::Database,
            Self::A2a(_) => ConnectorKind::A2a,
            Self::Openapi(_) => ConnectorKind::Openapi,
        }
    }

    /// Returns the `source` by which grants and approval policies match this system's tools.
    pub fn source(&self) -> Source {
        self.kind().source()
    }

    /// Returns the settings of an MCP server, or `None` for another kind.
    pub fn mcp(&self) -> Option<&McpSystem> {
        if let Self::Mcp(mcp) = self { Some(mcp) } else { None }
    }

    /// Returns the settings of a database, or `None` for another kind.
    pub fn database(&self) -> Option<&DatabaseSystem> {
        if let Self::Database(database) = self { Some(database) } else { None }
    }

    /// Returns the settings of a remote agent, or `None` for another kind.
    pub fn a2a(&self) -> Option<&A2aSystem> {
        if let Self::A2a(agent) = self { Some(agent) } else { None }
    }

    /// Returns the settings of an imported API, or `None` for another kind.
    pub fn openapi(&self) -> Option<&OpenApiSystem> {
        if let Self::Openapi(api) = self { Some(api) } else { None }
    }

    /// Returns the system's location, as text to show people.
    pub fn place(&self) -> String {
        match self {
            Self::Mcp(mcp) => mcp.endpoint.to_string(),
            Self::Database(it) => format!("{}/{}", it.origin(), it.database),
            Self::A2a(agent) => agent.card_url.to_string(),
            Self::Openapi(api) => api.base_url.to_string(),
        }
    }

    /// Returns the system's URL, or `None` if it is not reached over HTTP.
    pub fn address(&self) -> Option<&Address> {
        match self {
            Self::Mcp(mcp) => mcp.endpoint.address(),
            Self::Database(_) => None,
            Self::A2a(agent) => Some(&agent.card_url),
            Self::Openapi(api) => Some(&*api.base_url),
        }
    }

    /// Returns the origin that the credential is sent to, and that its secret is bound to.
    pub fn origin(&self) -> String {
        match self {
            Self::Mcp(mcp) => mcp.endpoint.origin(),
            Self::Database(database) => database.origin(),
            Self::A2a(agent) => agent.card_url.origin(),
            Self::Openapi(api) => api.base_url.origin(),
        }
    }

    /// Returns the text from which the connector's default name and slug are made.
    pub fn label(&self) -> &str {
        match self {
            Self::Mcp(mcp) => mcp.endpoint.label(),
            Self::Database(it) => &it.database,
            Self::A2a(agent) => agent.card_url.host_str().unwrap_or_default(),
            Self::Openapi(api) => api.base_url.host_str().unwrap_or_default(),
        }
    }

    /// Says whether the periodic sweep inspects this system. It skips stdio servers, since it would
    /// start a process only to inspect it, and would keep that process from ever being idle.
    pub fn is_swept(&self) -> bool {
        self.mcp().is_none_or(|mcp| mcp.transport != Transport::Stdio)
    }

    /// Whether only calls show its health, as for an API with no check.
    pub fn is_shown_only_by_calls(&self) -> bool {
        self.openapi().is_some_and(|api| api.check_operation.is_none())
    }

    /// Returns the settings that decide where calls go, how they sign in and what they may reach.
    pub fn wiring(&self) -> Self {
        match self.clone() {
            Self::Openapi(api) => Self::Openapi(OpenApiSystem { check_operation: None, ..api }),
            other => other,
        }
    }

    /// Returns how Bawwab authenticates to the system.
    pub fn auth_kind(&self) -> AuthKind {
        match self {
            Self::Mcp(mcp) => mcp.auth_kind,
            Self::Database(_) => AuthKind::Password,
            Self::A2a(agent) => agent.auth_kind,
            Self::Openapi(api) => api.auth_kind,
        }
    }

    /// Returns its `auth_header` and its `auth_prefix`.
    pub fn auth_format(&self) -> (Option<&AuthHeader>, Option<&AuthPrefix>) {
        match self {
            Self::Mcp(McpSystem { auth_header, auth_prefix, .. })
            | Self::A2a(A2aSystem { auth_header, auth_prefix, .. })
            | Self::Openapi(OpenApiSystem { auth_header, auth_prefix, .. }) => {
                (auth_header.as_ref(), auth_prefix.as_ref())
            }
            Self::Database(_) => (None, None),
        }
    }

    /// Says whether calls are sent with the account of the person who makes them.
    pub fn is_personal(&self) -> bool {
        let account = self.mcp().map(|mcp| mcp.account).or(self.openapi().map(|api| api.account));
        account == Some(AccountKind::Personal)
    }

    /// Says where a person's credential would be sent, and how. Their account works only while this
    /// is what it was when they connected it.
    pub fn account_destination(&self) -> String {
        let remote = self.git().map_or("", |git| git.remote.address().as_str());
        // Another header may be one that the system echoes or logs.
        let header = self.auth_format().0.map(|name| format!(" {name}")).unwrap_or_default();
        format!("{} {} {remote}{header}", self.auth_kind(), self.place())
    }

    /// Returns the scope settings, or `None` if the connector is not scoped.
    pub fn scope(&self) -> Option<&ScopeSettings> {
        self.mcp()?.scope.as_ref()
    }
}

/// Where an MCP server is, and how Bawwab calls it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct McpSystem {
    pub transport: Transport,
    /// The server's URL, or a stdio server's name. With the `auth_kind` `url` this is only the
    /// origin, because the rest is the credential.
    pub endpoint: Endpoint,
    pub auth_kind: AuthKind,
    /// The header that carries the token or key, in place of the usual one of its kind.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub auth_header: Option<AuthHeader>,
    /// What goes before the token or key, in place of `Bearer` or nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub auth_prefix: Option<AuthPrefix>,
    /// Whether calls use a connection's credential, or each person's own.
    #[serde(default)]
    pub account: AccountKind,
    pub headers: BTreeMap<String, String>,
    /// The key of the catalog entry that it was installed from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub catalog: Option<Slug>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<ScopeSettings>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub git: Option<GitSettings>,
}

words!(
    /// A risk that a connector's reviewer should weigh. `plain_http` and `plain_database` mean
    /// unencrypted traffic beyond loopback. `no_scope_argument` means that a scoped connector has a
    /// tool that its scope cannot confine. `superuser` means that a database login is a superuser.
    ReviewFlag { PlainHttp, NoScopeArgument, PlainDatabase, Superuser }
);

/// A connector of any kind, with its health and the state of its review.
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
    /// The health of the connection that most needs attention.
    #[serde(flatten)]
    pub health: HealthReport,
    pub flags: Vec<ReviewFlag>,
    /// The places in its headers or addresses with a credential that members could read before it
    /// was encrypted. Each stays listed until the credential is replaced.
    pub credentials_to_rotate: Vec<String>,
    /// How many tools are reviewed.
    pub tool_count: usize,
    /// How many tools the server has added, changed or dropped since they were reviewed.
    pub held_for_review: usize,
    pub reviewed_at: Option<DateTime<Utc>>,
    /// Who last submitted it for review.
    pub submitted_by: Option<UserId>,
    pub created_at: DateTime<Utc>,
    /// Rises with each change. In `If-Match`, it has a request refused if there has been another.
    pub version: u32,
}

/// The query parameters that narrow a list of connectors.
#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ConnectorFilter {
    pub slug: Option<Slug>,
    /// Lists only those that this agent uses: its published manifest lists a reviewed tool of
    /// theirs, and a grant allows it.
    pub agent_id: Option<AgentId>,
}

/// A request to create a connector for an MCP server.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewMcpServer {
    /// The connector's slug, which never changes. Made from the host if left out.
    pub slug: Option<Slug>,
    /// The connector's name: the host if left out.
    pub name: Option<Name>,
    #[serde(default)]
    pub transport: Transport,
    pub endpoint: Endpoint,
    pub auth_kind: AuthKind,
    /// The header that carries the token or key, in place of the usual one of its kind.
    pub auth_header: Option<AuthHeader>,
    /// What goes before the token or key, in place of `Bearer` or nothing.
    pub auth_prefix: Option<AuthPrefix>,
    /// Whether calls use a connection's credential, or each person's own.
    #[serde(default)]
    pub account: AccountKind,
    /// Headers to send with each request. A value that looks like a credential, by its name or its
    /// shape, is encrypted and reads back as `********`. Send that back to keep the value.
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
    /// Makes the connector scoped, so that it works only inside a project.
    pub scope: Option<ScopeSettings>,
    /// Makes the connector a git remote too.
    pub git: Option<GitSettings>,
    /// The key of the catalog entry being installed. A request cannot set it.
    #[serde(skip)]
    pub catalog: Option<Slug>,
    /// The name of the secret for its tenant-wide connection. It may be set later.
    pub default_secret: Option<SecretName>,
    #[serde(default)]
    pub timeout_seconds: TimeoutSeconds,
    /// The most calls under way at once, on each instance. A further call waits up to 2 s, and is
    /// then refused without being sent.
    #[serde(default)]
    pub max_concurrent_calls: ConcurrentCalls,
}

/// Changes to an MCP server's connector. Unless it is a `draft`, only `name`, `timeout_seconds` and
/// `max_concurrent_calls` can change.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct McpServerPatch {
    pub name: Option<Name>,
    pub endpoint: Option<Endpoint>,
    pub auth_kind: Option<AuthKind>,
    #[serde(default, deserialize_with = "present")]
    pub auth_header: Option<Option<AuthHeader>>,
    #[serde(default, deserialize_with = "present")]
    pub auth_prefix: Option<Option<AuthPrefix>>,
    pub account: Option<AccountKind>,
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

/// A request to change a connector's status.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Lifecycle {
    pub action: LifecycleAction,
    pub comment: Option<Comment>,
}
