//! The sealed row from which a tenant's log or index is reached. It says what the other rows must
//! be, so none of them can be removed unnoticed.

use serde::{Serialize, de::DeserializeOwned};

use crate::{Column, Error, Payload, Reader, Result, keys::payload::Place, mapping::table::table};

const STATE: &str = "head";

/// The state of something that a tenant has one of.
pub(crate) trait Head: Serialize + DeserializeOwned + Sync {
    /// What it is the head of.
    const NAME: &str;
}

pub(crate) struct HeadRow {
    id: String,
    state: Payload,
}

table! { HeadRow, "record_heads", "head", id: String, state }

impl Reader {
    pub(crate) async fn head<H: Head>(&mut self) -> Result<H> {
        let row = self.find::<HeadRow>(&H::NAME.to_owned()).await?;
        let place = Place(self.tenant, H::NAME, STATE);
        let head = row.and_then(|row| self.keyring.open_payload(place, &row.state).ok());
        head.ok_or(Error::Damaged(H::NAME))
    }

    /// Reads a head, and keeps others from changing it until this transaction ends.
    pub(crate) async fn head_to_change<H: Head>(&mut self) -> Result<H> {
        let sql = "UPDATE record_heads SET id = id WHERE tenant_id = $1 AND id = $2";
        self.access.run(sql, vec![self.tenant.cell(), H::NAME.to_owned().cell()]).await?;
        self.head().await
    }

    pub(crate) async fn save_head<H: Head>(&mut self, head: &H) -> Result<()> {
        let state = self.keyring.seal_payload(Place(self.tenant, H::NAME, STATE), head)?;
        self.access.upsert(self.tenant, &HeadRow { id: H::NAME.to_owned(), state }).await
    }
}
