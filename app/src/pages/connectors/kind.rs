//! All that the pages need to know of a kind of connector: the fields that define one.

use super::{
    database::Database, mcp::Mcp, openapi::OpenApi, remote_agent::RemoteAgent, system::Kind,
};
use crate::pages::prelude::*;

pub fn of(kind: ConnectorKind) -> &'static dyn Kind {
    match kind {
        ConnectorKind::Mcp => &Mcp,
        ConnectorKind::Database => &Database,
        ConnectorKind::A2a => &RemoteAgent,
        ConnectorKind::Openapi => &OpenApi,
    }
}
