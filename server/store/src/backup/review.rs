//! The mark that a restore leaves on each tenant, until it has been audited and reviewed.

use bawwab_model::{Actor, Name, StandingStatus, TenantId};
use chrono::{DateTime, Utc};
use serde_json::json;

use crate::{
    BearerKind, Change, Clock, Column, Filter, Part, Reader, RestoreMode, Result, State, Store,
    TokenHash, database::Access, mapping::table::table,
};

/// The mark on a tenant whose data was restored from a backup.
pub struct Restore {
    /// When the restore was made.
    id: DateTime<Utc>,
    pub backup_made_at: DateTime<Utc>,
    /// The hash of the review link's token. `None` if the restore needs no review.
    link_hash: Option<TokenHash>,
    /// A restore may lack the key that the audit log needs, so the next start writes its entry.
    audited: bool,
}

table! {
    Restore, "restores", "restore",
    id: DateTime<Utc>, backup_made_at, link_hash, audited; |_| Part::Tenant
}

impl State for Restore {}

/// These may have been ended since the backup, and nobody could tell that from a list.
const END_ACCESS: [&str; 6] = [
    "DELETE FROM emails",
    "DELETE FROM password_resets",
    "DELETE FROM sessions",
    "UPDATE logins SET invitation_hash = NULL",
    "UPDATE restores SET link_hash = NULL",
    "UPDATE tokens SET expires_at = created_at WHERE run_id IS NOT NULL",
];

/// Each takes the current time as `$1`.
const HALT_WORK: [&str; 2] = [
    "UPDATE approvals SET paused_at = $1 WHERE status IN ('pending', 'approved')",
    "UPDATE executions SET status = 'outcome_unknown', code = 'OUTCOME_UNKNOWN', known = NULL,
        finished_at = $1 WHERE finished_at IS NULL",
];

/// Marks every tenant as restored. Returns the token of each review that must follow.
pub(crate) async fn mark(
    write: &mut Access,
    backup_made_at: DateTime<Utc>,
    mode: RestoreMode,
) -> Result<Vec<(Name, String)>> {
    let (now, mut links) = (Clock::default().now(), Vec::new());
    if mode == RestoreMode::Review {
        for sql in END_ACCESS {
            write.run(sql, vec![]).await?;
        }
        for sql in HALT_WORK {
            write.run(sql, vec![now.cell()]).await?;
        }
    }
    for row in write.fetch("SELECT id, name FROM tenants ORDER BY id", vec![]).await? {
        let tenant: TenantId = Column::read(&row, "id")?;
        let mut restore = Restore { id: now, backup_made_at, link_hash: None, audited: false };
        if mode == RestoreMode::Review {
            let (token, hash) = BearerKind::RestoreLink.mint(tenant)?;
            restore.link_hash = Some(hash);
            links.push((Column::read(&row, "name")?, token));
        }
        write.insert(tenant, &restore, None, "").await?;
    }
    Ok(links)
}

fn unreviewed() -> Filter {
    Filter::all().not("link_hash", &None::<TokenHash>)
}

impl Store {
    pub(crate) async fn audit_restores(&self) -> Result<()> {
        let unaudited = Filter::by("audited", &false);
        for (tenant, _) in self.locate::<Restore>(unaudited.clone()).await? {
            let mut change = self.change(tenant, Actor::Operator).await?;
            for restore in change.all::<Restore>(unaudited.clone()).await? {
                let details = json!({
                    "restored_at": restore.id,
                    "backup_made_at": restore.backup_made_at,
                    "needs_review": restore.link_hash.is_some(),
                });
                change.audit("tenant.restore", &tenant, None, Some(details)).await?;
                change.restart_log().await?;
                match restore.link_hash {
                    Some(_) => change.put(&Restore { audited: true, ..restore }).await?,
                    None => change.forget::<Restore>(Filter::by("id", &restore.id)).await?,
                }
            }
            // The backup does not know what their budgets have spent since.
            for standing in change.active_standing_approvals().await? {
                change.end_standing(&standing, StandingStatus::Restored).await?;
            }
            change.commit().await?;
        }
        Ok(())
    }
}

impl Reader {
    /// Whether the data was restored, and no server has started on it since.
    pub(crate) async fn is_just_restored(&mut self) -> Result<bool> {
        Ok(self.count::<Restore>(Filter::by("audited", &false)).await? > 0)
    }

    /// Whether the tenant is locked until someone reviews a restore.
    pub async fn awaits_review(&mut self) -> Result<bool> {
        Ok(self.count::<Restore>(unreviewed()).await? > 0)
    }
}

impl Change {
    /// Replaces the link of a restore that awaits its review, and returns the new token.
    pub async fn renew_restore_link(&mut self) -> Result<Option<String>> {
        let Some(restore) = self.first::<Restore>(unreviewed()).await? else { return Ok(None) };
        let (token, hash) = BearerKind::RestoreLink.mint(self.tenant)?;
        self.put(&Restore { link_hash: Some(hash), ..restore }).await?;
        Ok(Some(token))
    }
}
