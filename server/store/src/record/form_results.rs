//! What a form of the console was answered with, such as a new token. It is kept sealed for a
//! minute, since the page that shows it may be served by another instance.

use bawwab_model::TenantId;
use chrono::{DateTime, TimeDelta, Utc};
use serde_json::Value;

use crate::{Column, Durability, Result, Sealed, Store, mapping::table::table};

const LIFE: TimeDelta = TimeDelta::minutes(1);
const LIVE: &str = "tenant_id = $1 AND id = $2 AND expires_at > $3";

struct FormResult {
    id: String,
    result: Sealed,
    was_shown: bool,
    expires_at: DateTime<Utc>,
}

table! { FormResult, "form_results", "form", id: String, result, was_shown, expires_at }

impl Store {
    /// Keeps a form's result. `form` must tell people apart.
    pub async fn keep_form_result(
        &self,
        tenant: TenantId,
        form: &Value,
        result: &Value,
    ) -> Result<()> {
        let id = self.keyring.hash("form", form);
        let result = self.keyring.seal_json(tenant, &id, result)?;
        let row = FormResult { id, result, was_shown: false, expires_at: self.now() + LIFE };
        let mut write = self.database.write(Durability::Committed).await?;
        write.upsert(tenant, &row).await?;
        write.commit().await
    }

    /// Returns a form's result, unless it has been shown since the form was last sent.
    pub async fn take_form_result(&self, tenant: TenantId, form: &Value) -> Result<Option<Value>> {
        let id = self.keyring.hash("form", form);
        let sql = format!(
            "UPDATE form_results SET was_shown = 1 WHERE {LIVE} AND was_shown = 0
            RETURNING result AS value"
        );
        let mut write = self.database.write(Durability::Committed).await?;
        let sealed: Option<Sealed> =
            write.value(sql, vec![tenant.cell(), id.cell(), self.now().cell()]).await?;
        write.commit().await?;
        sealed.map(|sealed| self.keyring.open_json(tenant, &id, &sealed)).transpose()
    }

    /// Deletes the results whose minute is over. It looks first, since there are seldom any.
    pub async fn forget_form_results(&self) -> Result<()> {
        let (over, now) = ("FROM form_results WHERE expires_at <= $1", vec![self.now().cell()]);
        if !self.database.read().fetch(format!("SELECT 1 {over}"), now.clone()).await?.is_empty() {
            self.database.write_one(&format!("DELETE {over}"), now).await?;
        }
        Ok(())
    }

    /// Lets a form's result be shown again. A browser drops the page of a double click's first half.
    pub async fn renew_form_result(&self, tenant: TenantId, form: &Value) -> Result<()> {
        let cells = vec![tenant.cell(), self.keyring.hash("form", form).cell(), self.now().cell()];
        let sql = format!("UPDATE form_results SET was_shown = 0 WHERE {LIVE}");
        self.database.write_one(&sql, cells).await.map(drop)
    }
}
