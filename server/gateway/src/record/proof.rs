//! The log of calls, as members and strangers may see it.

use bawwab_model::{Address, CallLog, TenantId};
use bawwab_store::SignedLog;

use super::Record;
use crate::{identity::Person, result::Result};

/// Where anyone can fetch a tenant's public keys. The tenant's id follows it.
pub const LOG_KEYS_PATH: &str = "/.well-known/bawwab-log-keys";

impl Record {
    /// Returns a signed checkpoint of the tenant's log, with the keys that check it.
    pub async fn call_log(&self, person: &Person, public_url: &Address) -> Result<CallLog> {
        let SignedLog { origin, size, checkpoint } = self.store.checkpoint(person.tenant).await?;
        let keys_url = public_url.link(&format!("{LOG_KEYS_PATH}/{}", person.tenant));
        Ok(CallLog {
            origin,
            size,
            checkpoint,
            keys: self.log_keys(person.tenant).await?,
            keys_url,
        })
    }

    /// Lists the public keys of a tenant's logs.
    pub async fn log_keys(&self, tenant: TenantId) -> Result<Vec<String>> {
        let mut reader = self.store.read(tenant);
        // It fails as not found if there is no such tenant.
        reader.version().await?;
        Ok(reader.log_keys().await?)
    }
}
