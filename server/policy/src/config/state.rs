//! What is known of a connector and its connections.

use bawwab_model::{
    AuthKind, Connection, ConnectionId, Connector, Fault, HealthBasis, JsonObject, ReviewFlag,
    Tool, ToolDefinition,
};
use chrono::{DateTime, Utc};
use serde_json::{Value, json};

use crate::review::digest;

/// A connector with its reviewed tools, and its connections, oldest first.
#[derive(Debug, Clone)]
pub struct ConnectorState {
    pub connector: Connector,
    pub tools: Vec<Tool>,
    pub connections: Vec<ConnectionState>,
}

/// A connection, with what is known of its credential and its latest inspection.
#[derive(Debug, Clone)]
pub struct ConnectionState {
    pub connection: Connection,
    /// When its secret was set, if that has a value which may be sent to this connector.
    pub credential_set_at: Option<DateTime<Utc>>,
    /// Whether the git remote needs no credential, or has one that may be sent to it.
    pub serves_git: bool,
    pub last_inspection: Option<LastInspection>,
}

/// The result of inspecting a system through one connection: its health and its tools.
#[derive(Debug, Clone, PartialEq)]
pub struct LastInspection {
    pub id: ConnectionId,
    pub checked_at: DateTime<Utc>,
    pub fault: Option<Fault>,
    pub error: Option<String>,
    pub basis: HealthBasis,
    /// When `tools` was read. A failed inspection leaves both as they were.
    pub compared_at: Option<DateTime<Utc>>,
    pub tools: Vec<ToolDefinition>,
    /// Found along with `tools`.
    pub flags: Vec<ReviewFlag>,
}

impl ConnectorState {
    /// Finds one of the connector's connections.
    pub fn connection(&self, id: ConnectionId) -> Option<&ConnectionState> {
        self.connections.iter().find(|state| state.connection.id == id)
    }

    /// Whether the connection has a credential for this connector, or needs none.
    pub fn has_credential(&self, state: &ConnectionState) -> bool {
        self.connector.system.auth_kind() == AuthKind::None || state.credential_set_at.is_some()
    }

    /// Whether a call or an inspection can be made through the connection.
    pub fn is_usable(&self, state: &ConnectionState) -> bool {
        state.connection.enabled && self.has_credential(state)
    }

    /// Returns a digest of where a tool's calls go through this connection.
    pub(crate) fn destination(&self, connection: ConnectionId, tool: &Tool) -> String {
        let (system, state) = (&self.connector.system, self.connection(connection));
        let secret = state.map(|state| &state.connection.secret);
        let secret_address = state
            .filter(|_| system.auth_kind() == AuthKind::Url)
            .map(|state| state.credential_set_at);
        let (is_personal, mut system) = (system.is_personal(), json!(system));
        // No held call is a push, so this says nothing of where one goes.
        if let Some(Value::Object(git)) = system.pointer_mut("/mcp/git") {
            git.remove("force_branches");
        }
        // Calls that were held before there were personal accounts must keep their digests.
        for kind in system.as_object_mut().into_iter().flat_map(JsonObject::values_mut) {
            kind.as_object_mut().filter(|_| !is_personal).map(|it| it.shift_remove("account"));
        }
        digest(json!([connection, secret, secret_address, system, tool.fingerprint]))
    }

    /// Lists the connections that are switched on and have any credential that they need.
    pub fn usable(&self) -> impl Iterator<Item = &ConnectionState> {
        self.connections.iter().filter(|state| self.is_usable(state))
    }
}

impl ConnectionState {
    /// The server's tools when they were last read, if they ever were.
    pub fn live_tools(&self) -> Option<&[ToolDefinition]> {
        let inspection = self.last_inspection.as_ref()?;
        inspection.compared_at.map(|_| inspection.tools.as_slice())
    }
}
