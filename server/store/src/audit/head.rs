//! The head of a tenant's audit chain. Its hash covers every entry, so its seal vouches for them
//! all. The seal is always under the newest key, so a key that has been replaced forges nothing.

use bawwab_model::TenantId;
use serde_json::json;

use crate::{
    Column, Error, Keyring, Result, Store, database::Access, keys::secret_key::SecretKey,
    mapping::column::Cell,
};

const COLUMNS: &str = "audit_sequence, audit_hash, audit_seal";
/// No entry has this hash, so none that follows it can ever be verified.
const BROKEN: &str = "broken";

#[derive(Default, PartialEq)]
pub(crate) struct Head {
    pub sequence: i64,
    pub hash: String,
}

impl Head {
    /// The head after an entry, given as its stored cells, of which the last is its own hash.
    pub fn next(&self, keyring: &Keyring, tenant: TenantId, mut cells: Vec<Cell>) -> Self {
        cells.pop();
        let hash = keyring.hash("audit entry", &json!([tenant, self.hash, cells]));
        Self { sequence: self.sequence + 1, hash }
    }

    pub async fn save(&self, write: &mut Access, tenant: TenantId, key: &SecretKey) -> Result<()> {
        let seal = self.seal(tenant, key);
        let cells = vec![tenant.cell(), self.sequence.cell(), self.hash.cell(), seal.cell()];
        let sql = format!("UPDATE tenants SET ({COLUMNS}) = ($2, $3, $4) WHERE id = $1");
        write.run(sql, cells).await.map(drop)
    }

    fn seal(&self, tenant: TenantId, key: &SecretKey) -> String {
        key.hash("audit head", &json!([tenant, self.sequence, self.hash]))
    }
}

impl Store {
    pub(crate) async fn read_head(&self, access: &mut Access, tenant: TenantId) -> Result<Head> {
        self.head_by(format!("SELECT {COLUMNS} FROM tenants WHERE id = $1"), access, tenant).await
    }

    /// Reads the head and takes the tenant's lock, until the transaction ends.
    pub(crate) async fn lock_head(&self, write: &mut Access, tenant: TenantId) -> Result<Head> {
        let sql = format!("UPDATE tenants SET version = version WHERE id = $1 RETURNING {COLUMNS}");
        self.head_by(sql, write, tenant).await
    }

    /// A head whose seal is wrong gives way to a gap. To go on from it would seal the forgery.
    async fn head_by(&self, sql: String, access: &mut Access, tenant: TenantId) -> Result<Head> {
        let row = access.fetch(sql, vec![tenant.cell()]).await?.pop();
        let row = row.ok_or(Error::NotFound("tenant"))?;
        let head = Head {
            sequence: Column::read(&row, "audit_sequence")?,
            hash: Column::read(&row, "audit_hash")?,
        };
        let seal: String = Column::read(&row, "audit_seal")?;
        if seal != head.seal(tenant, self.keyring.keys().newest()) {
            // A rotation may have begun since this instance last looked.
            self.follow_keys_in(access).await?;
            if seal != head.seal(tenant, self.keyring.keys().newest()) {
                tracing::error!(%tenant, "the end of the audit log was altered");
                return Ok(Head { sequence: head.sequence + 1, hash: BROKEN.to_owned() });
            }
        }
        Ok(head)
    }
}
