//! Changing one tenant's rows. A change takes the tenant's lock, so what it reads stays true until
//! it commits. Only a change of tokens goes without.

use std::{
    collections::BTreeSet,
    ops::{Deref, DerefMut},
};

use bawwab_model::{Actor, Comment, TenantId};
use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    BearerKind, Column, Durability, Filter, Part, Reader, Result, State, Store, Table, Versioned,
    audit::{
        feed::{Audited, Listeners},
        head::Head,
    },
    auth::bearer::Issued,
    database::{Access, channel::Channel},
};

/// One actor's transaction on one tenant's rows, under the tenant's lock. It is also a [`Reader`].
/// Dropping it without a commit changes nothing.
pub struct Change {
    reader: Reader,
    /// The end of the audit chain. A change without the tenant's lock has none.
    pub(crate) head: Option<Head>,
    /// What it has written to, and not yet put in the journal.
    pub(crate) touched: BTreeSet<Part>,
    pub(crate) channel: Channel,
    listeners: Listeners,
    /// The audit entries that it has written.
    pub(crate) audited: Vec<Audited>,
    pub actor: Actor,
    pub now: DateTime<Utc>,
    /// Goes on the audit entries that this change writes.
    pub comment: Option<Comment>,
    /// Goes on them if `comment` is not set.
    pub request_comment: Option<Comment>,
}

impl Store {
    /// Begins a change, and waits for the tenant's lock.
    pub async fn change(&self, tenant: TenantId, actor: Actor) -> Result<Change> {
        let access = self.database.write(Durability::Synced).await?;
        self.change_in(access, tenant, actor).await
    }

    /// Begins a change that makes or revokes tokens, and does not wait for the tenant's lock. What
    /// it reads may change before it commits, unless it [locks](Change::lock) those rows. Its audit
    /// entries join the chain a moment later.
    pub async fn change_tokens(&self, tenant: TenantId, actor: Actor) -> Result<Change> {
        let access = self.database.write(Durability::Synced).await?;
        Ok(self.begin(access, tenant, actor, None))
    }

    pub(crate) async fn change_in(
        &self,
        mut access: Access,
        tenant: TenantId,
        actor: Actor,
    ) -> Result<Change> {
        let head = self.lock_head(&mut access, tenant).await?;
        let mut change = self.begin(access, tenant, actor, Some(head));
        change.chain_pending().await?;
        Ok(change)
    }

    fn begin(&self, access: Access, tenant: TenantId, actor: Actor, head: Option<Head>) -> Change {
        Change {
            reader: self.reader(tenant, access),
            head,
            touched: BTreeSet::new(),
            channel: self.channel.clone(),
            listeners: self.listeners.clone(),
            audited: Vec::new(),
            actor,
            now: self.clock.now(),
            comment: None,
            request_comment: None,
        }
    }
}

impl Change {
    /// Inserts a row, and audits that as `<noun>.create`.
    pub async fn create<T: Table + Serialize>(&mut self, row: &T) -> Result<()> {
        self.add(row).await?;
        self.audit(&format!("{}.create", T::NOUN), row.id(), None, Some(audited(row))).await
    }

    /// Creates a row that a new token opens, and returns the token. Only its hash is kept.
    pub async fn issue<T: Issued + Serialize>(
        &mut self,
        row: &mut T,
        kind: BearerKind,
    ) -> Result<String> {
        let (token, hash) = kind.mint(self.tenant)?;
        row.note_prefix(&token);
        let row = &*row;
        self.reader.access.insert(self.reader.tenant, row, Some(("hash", hash.cell())), "").await?;
        self.audit(&format!("{}.create", T::NOUN), row.id(), None, Some(audited(row))).await?;
        Ok(token)
    }

    /// Updates a row and raises its version, and audits that as `<noun>.update`.
    pub async fn update<T: Versioned + Serialize>(&mut self, row: &mut T) -> Result<()> {
        self.update_as(&format!("{}.update", T::NOUN), row).await
    }

    /// Updates a row and raises its version, and audits that as `action`.
    pub async fn update_as<T: Versioned + Serialize>(
        &mut self,
        action: &str,
        row: &mut T,
    ) -> Result<()> {
        let mut stored: T = self.get(row.id()).await?;
        *row.version_mut() = *stored.version_mut() + 1;
        self.update_unversioned(action, row).await
    }

    /// Raises a row's version, for a change to the rows that belong to it.
    pub async fn raise_version_of<T: Versioned>(&mut self, id: &T::Id) -> Result<()> {
        let mut row: T = self.get(id).await?;
        *row.version_mut() += 1;
        self.touch(&row);
        self.reader.access.update(self.reader.tenant, &row).await
    }

    /// Updates a row as it is given, and audits that as `action`.
    pub async fn update_unversioned<T: Table + Serialize>(
        &mut self,
        action: &str,
        row: &T,
    ) -> Result<()> {
        let before: T = self.get(row.id()).await?;
        self.touch(&before);
        self.touch(row);
        self.reader.access.update(self.reader.tenant, row).await?;
        self.audit(action, row.id(), Some(audited(&before)), Some(audited(row))).await
    }

    /// Deletes a row, and audits that as `<noun>.delete`.
    pub async fn delete<T: Table + Serialize>(&mut self, row: &T) -> Result<()> {
        self.remove::<T>(Filter::by("id", row.id())).await?;
        self.audit(&format!("{}.delete", T::NOUN), row.id(), Some(audited(row)), None).await
    }

    /// Deletes the row with this id and audits that, or fails if there is none.
    pub async fn delete_by_id<T: Table + Serialize>(&mut self, id: &T::Id) -> Result<()> {
        let row: T = self.get(id).await?;
        self.delete(&row).await
    }

    /// Deletes the rows that match, and audits each.
    pub async fn delete_all<T: Table + Serialize>(&mut self, filter: Filter) -> Result<()> {
        for row in self.all::<T>(filter).await? {
            self.delete(&row).await?;
        }
        Ok(())
    }

    /// Replaces some rows as one act, with one audit entry on `target`.
    pub async fn replace<T: Table + Serialize>(
        &mut self,
        action: &str,
        target: &(impl ToString + Sync),
        before: &[T],
        after: &[T],
    ) -> Result<()> {
        for row in before {
            self.remove::<T>(Filter::by("id", row.id())).await?;
        }
        for row in after {
            self.add(row).await?;
        }
        self.audit(action, target, Some(json!(before)), Some(json!(after))).await
    }

    /// Keeps the rows that match from being changed or deleted until this change ends, and returns
    /// how many there are.
    pub async fn lock<T: Table>(&mut self, filter: Filter) -> Result<u64> {
        let (conditions, cells) = self.own(filter).conditions();
        self.access.run(format!("UPDATE {} SET id = id WHERE {conditions}", T::NAME), cells).await
    }

    /// Inserts or replaces a [`State`] row, with no audit entry.
    pub async fn put<T: State>(&mut self, row: &T) -> Result<()> {
        self.upsert(row).await
    }

    pub(crate) async fn upsert<T: Table>(&mut self, row: &T) -> Result<()> {
        self.touch(row);
        self.reader.access.upsert(self.reader.tenant, row).await?;
        self.reseal(row).await
    }

    /// Deletes the [`State`] rows that match, with no audit entry.
    pub async fn forget<T: State>(&mut self, filter: Filter) -> Result<()> {
        self.remove::<T>(filter).await
    }

    /// Commits the change, and tells this instance what it audited.
    pub async fn commit(mut self) -> Result<()> {
        self.journal_touched().await?;
        self.reader.access.commit().await?;
        self.audited.iter().for_each(|entry| self.listeners.hear(entry));
        Ok(())
    }

    async fn add<T: Table>(&mut self, row: &T) -> Result<()> {
        self.touch(row);
        self.reader.access.insert(self.reader.tenant, row, None, "").await.map(drop)
    }

    async fn remove<T: Table>(&mut self, filter: Filter) -> Result<()> {
        if T::PART.is_some() {
            for row in self.all::<T>(filter.clone()).await? {
                self.touch(&row);
            }
        }
        let (conditions, cells) = self.own(filter).conditions();
        let sql = format!("DELETE FROM {} WHERE {conditions}", T::NAME);
        self.access.run(sql, cells).await.map(drop)
    }
}

/// Returns a row as the audit log shows it. Its version would be part of every difference.
pub(crate) fn audited(row: &impl Serialize) -> Value {
    let mut shown = json!(row);
    shown.as_object_mut().and_then(|fields| fields.shift_remove("version"));
    shown
}

impl Deref for Change {
    type Target = Reader;

    fn deref(&self) -> &Reader {
        &self.reader
    }
}

impl DerefMut for Change {
    fn deref_mut(&mut self) -> &mut Reader {
        &mut self.reader
    }
}
