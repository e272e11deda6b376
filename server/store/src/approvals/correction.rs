//! The arguments that a rejection suggests.

use bawwab_model::{ApprovalId, JsonObject};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Change, Column, Payload, Reader, Result};

const COLUMN: &str = "correction";

/// Suggested arguments, as the agent is given them and as people are shown them.
#[derive(Serialize, Deserialize)]
pub struct Correction {
    pub exact: JsonObject,
    pub redacted: Value,
}

impl Change {
    /// Seals and stores the correction of a held call.
    pub async fn put_correction(&mut self, id: ApprovalId, correction: &Correction) -> Result<()> {
        let sealed = self.seal_of_approval(id, COLUMN, Some(correction))?;
        let sql = "UPDATE approvals SET correction = $3 WHERE tenant_id = $1 AND id = $2";
        let cells = vec![self.tenant.cell(), id.cell(), sealed.cell()];
        self.access.run(sql, cells).await.map(drop)
    }
}

impl Reader {
    /// Reads the correction of a held call, if its rejection had one.
    pub async fn correction(&mut self, id: ApprovalId) -> Result<Option<Correction>> {
        let sealed: Option<Payload> = self.approval_column(COLUMN, id).await?;
        self.open_of_approval(id, COLUMN, sealed.as_ref())
    }
}
