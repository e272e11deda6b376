//! The arguments that an approver suggests when they reject a call.

use bawwab_model::{FieldError, JsonObject};
use bawwab_policy::is_redacted;
use bawwab_store::{Change, Correction, StoredApproval};

use super::Approvals;
use crate::result::Result;

impl Approvals {
    /// Checks and stores suggested arguments. One that is given as it was shown, redacted, stands
    /// for the agent's own value.
    pub(super) async fn suggest(
        &self,
        change: &mut Change,
        approval: &StoredApproval,
        mut exact: JsonObject,
    ) -> Result<()> {
        let (tenant, id) = (change.tenant(), approval.id);
        let asked: JsonObject =
            self.store.keyring.open_json(tenant, id, &change.exact_arguments(id).await?)?;
        let shown = change.shown_values(id).await?.arguments.unwrap_or_default();
        for (name, value) in exact.iter_mut().filter(|(_, value)| is_redacted(value)) {
            let why = "has a redacted part. Leave it as it is, or replace all of it";
            let own = asked.get(name).filter(|_| shown.get(name) == Some(&*value));
            *value =
                own.ok_or_else(|| FieldError::invalid(format!("arguments.{name}"), why))?.clone();
        }
        if exact == asked {
            return Err(FieldError::invalid(
                "arguments",
                "is the same as in the call, so change a value",
            )
            .into());
        }
        let snapshot = self.config.snapshot_in(change).await?;
        let redacted = snapshot.config.check_suggestion(&approval.tool, &exact)?;
        Ok(change.put_correction(id, &Correction { exact, redacted }).await?)
    }
}
