//! What is kept for remote agents and imported APIs, beside their connectors.

use bawwab_model::ConnectorId;
use chrono::{DateTime, Utc};

use crate::{Part, State, mapping::table::table};

/// A note that an agent was given the id of a remote task or context, or a link to a resource, and
/// so may name it.
pub struct RemoteClaim {
    /// The hash of who was given which id, and where.
    pub id: String,
    pub connector_id: ConnectorId,
    /// Set for a link.
    pub expires_at: Option<DateTime<Utc>>,
}

table! { RemoteClaim, "remote_claims", "connector", id: String, connector_id, expires_at }
impl State for RemoteClaim {}

/// An OpenAPI document that an admin pasted. Its connector has its fingerprint, which is what the
/// audit log shows.
pub struct PastedDocument {
    pub id: ConnectorId,
    pub source: String,
}

table! {
    PastedDocument, "pasted_documents", "connector", id: ConnectorId, source;
    |document| Part::Connector(document.id)
}
impl State for PastedDocument {}
