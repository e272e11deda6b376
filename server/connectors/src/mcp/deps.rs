//! What all MCP sessions share.

use std::sync::Arc;

use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::declared::StdioServers;
use crate::{egress::Egress, notices::Notices};

/// Gives each session the services, the task tracker and the stop signal that all of them share.
pub struct SessionDeps {
    pub egress: Egress,
    pub stdio_servers: StdioServers,
    pub notices: Arc<Notices>,
    pub tasks: TaskTracker,
    pub closing: CancellationToken,
}
