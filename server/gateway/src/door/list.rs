//! The tools that an agent is shown, which are those that the door would let it call.

use std::collections::HashSet;

use bawwab_model::OfferedTool;
use bawwab_policy::Permitted;

use super::Door;
use crate::{identity::Caller, result::Result};

impl Door {
    /// Lists the tools that this caller may use, with their reviewed definitions.
    pub async fn tools(&self, caller: &Caller) -> Result<Vec<OfferedTool>> {
        let (tenant, principal) = (caller.tenant, caller.principal());
        let permitted = self.config.snapshot(tenant).await?.config.permitted(principal);
        let lapsed = permitted.iter().filter(|tool| self.upstream.should_inspect(tool));
        self.upstream
            .inspect_briefly(tenant, lapsed.map(Permitted::connection_id).collect::<HashSet<_>>())
            .await;
        Ok(self.config.snapshot(tenant).await?.config.offer(principal))
    }

    /// Finds a tool that this caller may use, by its full name or its wire name. It does not find
    /// builtins.
    pub async fn tool(&self, caller: &Caller, name: &str) -> Result<Option<OfferedTool>> {
        let snapshot = self.config.snapshot(caller.tenant).await?;
        let permitted = snapshot.config.permit(caller.principal(), name);
        Ok(permitted.ok().map(|tool| tool.offer()))
    }

    /// Whether a connector's tool of this full name or wire name is among the caller's.
    pub async fn may_call(&self, caller: &Caller, name: &str) -> Result<bool> {
        let snapshot = self.config.snapshot(caller.tenant).await?;
        Ok(snapshot.config.permit(caller.principal(), name).is_ok())
    }
}
