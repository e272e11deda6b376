//! Finding an edit or a gap in a tenant's audit chain.

use bawwab_model::TenantId;

use super::head::Head;
use crate::{Filter, Result, Store, Table, mapping::table::table, progress::Progress};

/// An entry exactly as it is stored, which is what its hash covers.
struct Link {
    id: String,
    sequence: i64,
    action: String,
    actor: String,
    target: String,
    at: i64,
    before: Option<String>,
    after: Option<String>,
    comment: Option<String>,
    hash: String,
}

table! {
    Link, "audit_log", "audit_entry",
    id: String, sequence, action, actor, target, at, before, after, comment, hash
}

/// How an audit chain is broken, with the sequence number at which it breaks.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Break {
    #[error("entry {0} is missing")]
    Missing(i64),
    #[error("entry {0} was altered")]
    Altered(i64),
    #[error("entries after {0} were removed, or the chain's end was altered")]
    Cut(i64),
}

/// The number of entries, or the first place where the chain is broken.
pub type Verified = Result<i64, Break>;

impl Store {
    /// Recomputes the tenant's audit chain, and reports its length or its first break.
    pub async fn verify_audit_log(&self, tenant: TenantId) -> Result<Verified> {
        let mut reader = self.read_at_once(tenant).await?;
        let stored = self.read_head(&mut reader.access, tenant).await?;

        let progress = Progress::start("audit entries checked", stored.sequence.try_into().ok());
        let mut head = Head::default();
        loop {
            let batch = Filter::all().ordered_by("sequence").past(&head.sequence).limit(1000);
            let links: Vec<Link> = reader.all(batch).await?;
            if links.is_empty() {
                let end = head.sequence;
                return Ok(if head == stored { Ok(end) } else { Err(Break::Cut(end)) });
            }
            for link in links {
                progress.add(1);
                head = head.next(&self.keyring, tenant, link.cells());
                if link.sequence != head.sequence {
                    return Ok(Err(Break::Missing(head.sequence)));
                } else if link.hash != head.hash {
                    return Ok(Err(Break::Altered(head.sequence)));
                }
            }
        }
    }
}
