//! Connections: one credential for a connector, and its health.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{
    ConnectionId, ConnectorId, Name, NodeId, OauthReport, Password, SecretName, SecretValue,
    present, words,
};

words!(
    /// A badge for several connections shows whichever comes first here.
    Health {
        Disabled,
        NeedsCredentials,
        NeedsReauth,
        Broken,
        AwaitingFirstEvent,
        Connected,
        NeverChecked,
    }
);

words!(
    /// Why a system could not be used.
    Fault {
        CredentialRejected,
        CredentialUnusable,
        EgressRefused,
        Unreachable,
        Tls,
        Timeout,
        ServerError,
        Malformed,
    }
);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct HealthReport {
    pub health: Health,
    /// Three sweep intervals have passed without a check.
    pub stale: bool,
    pub last_checked_at: Option<DateTime<Utc>>,
    /// What went wrong, without the credential.
    pub last_error: Option<String>,
    pub last_error_code: Option<Fault>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Connection {
    pub id: ConnectionId,
    #[serde(rename = "mcp_server_id")]
    pub connector_id: ConnectorId,
    pub label: Option<Name>,
    /// `null` when it is tenant-wide.
    pub node_id: Option<NodeId>,
    pub enabled: bool,
    pub secret: Option<SecretName>,
    /// Made along with its connector, whose `default_secret` it follows.
    pub automatic: bool,
    pub created_at: DateTime<Utc>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ConnectionReport {
    /// The same as `mcp_server_id`.
    pub connector_id: ConnectorId,
    #[serde(flatten)]
    pub connection: Connection,
    #[serde(flatten)]
    pub health: HealthReport,
    /// How many tools its last successful check saw.
    pub tools_discovered: usize,
    /// `null` unless its token came from signing in.
    pub oauth: Option<OauthReport>,
}

/// `token` for auth `bearer` and `oauth`, `api_key` for `api_key`, `url` for `url`, and `username`
/// with `password` for `password`.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Credentials {
    pub token: Option<SecretValue>,
    pub api_key: Option<SecretValue>,
    pub url: Option<SecretValue>,
    pub username: Option<Name>,
    pub password: Option<Password>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewConnection {
    /// A connector of any kind.
    pub connector_id: Option<ConnectorId>,
    /// In place of `connector_id`.
    pub mcp_server_id: Option<ConnectorId>,
    pub label: Option<Name>,
    pub node_id: Option<NodeId>,
    /// `true` if left out.
    pub enabled: Option<bool>,
    pub credentials: Option<Credentials>,
    /// A secret's name, in place of `credentials`.
    pub secret: Option<SecretName>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ConnectionPatch {
    #[serde(default, deserialize_with = "present")]
    pub label: Option<Option<Name>>,
    #[serde(default, deserialize_with = "present")]
    pub node_id: Option<Option<NodeId>>,
    pub enabled: Option<bool>,
    /// Rotates its secret.
    pub credentials: Option<Credentials>,
    pub secret: Option<SecretName>,
}

#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ConnectionFilter {
    pub connector_id: Option<ConnectorId>,
    /// The same as `connector_id`.
    pub mcp_server_id: Option<ConnectorId>,
}
