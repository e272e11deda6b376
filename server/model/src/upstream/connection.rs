//! Connections: one credential for a connector, and its health.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{
    ConnectionId, ConnectorId, Name, NodeId, OauthReport, Password, SecretName, SecretValue,
    present, words,
};

words!(
    /// Whether a connection or a trigger works. A connector with several connections reports
    /// whichever of their values comes first in this list.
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
    /// What a connection's health rests on. Reading an API's `document` shows nothing of the API.
    HealthBasis { Inspection, Call, Document }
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
        Settings,
        Vault,
    }
);

/// A connection's health, with the time and the error of its latest inspection.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct HealthReport {
    pub health: Health,
    /// Whether three sweep intervals have passed without an inspection.
    pub stale: bool,
    pub last_checked_at: Option<DateTime<Utc>>,
    /// What went wrong. It never includes the credential.
    pub last_error: Option<String>,
    pub last_error_code: Option<Fault>,
}

/// One credential for a connector, which belongs to an org unit or to the whole tenant.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Connection {
    pub id: ConnectionId,
    #[serde(rename = "mcp_server_id")]
    pub connector_id: ConnectorId,
    pub label: Option<Name>,
    /// The org unit that it belongs to. `null` when it is tenant-wide.
    pub node_id: Option<NodeId>,
    pub enabled: bool,
    pub secret: Option<SecretName>,
    /// Whether Bawwab created it for its connector. If so, it follows the connector's
    /// `default_secret`.
    pub automatic: bool,
    pub created_at: DateTime<Utc>,
    /// Rises with each change. In `If-Match`, it has a request refused if there has been another.
    pub version: u32,
}

/// A connection, with its health.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ConnectionReport {
    /// The same as `mcp_server_id`.
    pub connector_id: ConnectorId,
    #[serde(flatten)]
    pub connection: Connection,
    #[serde(flatten)]
    pub health: HealthReport,
    /// How many tools its last successful inspection found.
    pub tools_discovered: usize,
    /// Its OAuth sign-in. `null` unless its token came from signing in.
    pub oauth: Option<OauthReport>,
}

/// The credential for a connection, in the fields that the connector's `auth_kind` needs. Give
/// `token` for `bearer` and `oauth`, `api_key` for `api_key`, `url` for `url`, and `username` with
/// `password` for `password`.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Credentials {
    pub token: Option<SecretValue>,
    pub api_key: Option<SecretValue>,
    pub url: Option<SecretValue>,
    pub username: Option<Name>,
    pub password: Option<Password>,
}

/// A request to create a connection.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewConnection {
    /// The connector that it is for, which may be of any kind.
    pub connector_id: Option<ConnectorId>,
    /// An alternative name for `connector_id`.
    pub mcp_server_id: Option<ConnectorId>,
    pub label: Option<Name>,
    pub node_id: Option<NodeId>,
    /// `true` if left out.
    pub enabled: Option<bool>,
    pub credentials: Option<Credentials>,
    /// The name of a secret to use in place of `credentials`.
    pub secret: Option<SecretName>,
}

/// Changes to a connection. A field that is left out stays as it is.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ConnectionPatch {
    #[serde(default, deserialize_with = "present")]
    pub label: Option<Option<Name>>,
    #[serde(default, deserialize_with = "present")]
    pub node_id: Option<Option<NodeId>>,
    pub enabled: Option<bool>,
    /// Replaces the value of its secret.
    pub credentials: Option<Credentials>,
    pub secret: Option<SecretName>,
}

/// The query parameters that narrow a list of connections to those of one connector.
#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ConnectionFilter {
    pub connector_id: Option<ConnectorId>,
    /// The same as `connector_id`.
    pub mcp_server_id: Option<ConnectorId>,
}
