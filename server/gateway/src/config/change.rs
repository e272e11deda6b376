//! Reading and changing a tenant's stored configuration on a person's behalf.

use std::sync::Arc;

use bawwab_store::{Change, Reader};

use super::{ConfigService, snapshot::Snapshot};
use crate::{identity::Person, result::Result};

impl ConfigService {
    /// Opens a reader on the person's tenant, for stored rows that every member may read.
    pub fn read(&self, person: &Person) -> Reader {
        self.store.read(person.tenant)
    }

    /// Begins a change in the person's name, under the tenant's lock. Their access is confirmed
    /// under that lock, so it cannot end before the change commits.
    pub(crate) async fn change(&self, person: &Person) -> Result<Change> {
        in_name_of(person, self.store.change(person.tenant, person.actor()).await?).await
    }

    /// Begins a change of tokens in the person's name, which does not wait for the tenant's lock.
    pub(crate) async fn change_tokens(&self, person: &Person) -> Result<Change> {
        in_name_of(person, self.store.change_tokens(person.tenant, person.actor()).await?).await
    }

    /// Builds the snapshot that the change would give if it were committed now. No call sees it.
    pub(crate) async fn preview(&self, change: &mut Change) -> Result<Arc<Snapshot>> {
        change.raise_journaled_version().await?;
        let snapshot = self.snapshot_in(change).await?;
        change.previewed = Some(snapshot.clone());
        Ok(snapshot)
    }

    /// Commits a change that calls depend on, and swaps in its snapshot for the next call.
    pub(crate) async fn apply(self: &Arc<Self>, mut change: Change) -> Result<Arc<Snapshot>> {
        let snapshot = self.preview(&mut change).await?;
        self.apply_previewed(change, snapshot).await
    }

    /// Does what [`Self::apply`] does, for a change that has written no configuration since its
    /// preview.
    pub(crate) async fn apply_previewed(
        self: &Arc<Self>,
        mut change: Change,
        snapshot: Arc<Snapshot>,
    ) -> Result<Arc<Snapshot>> {
        // Here, so that no way of changing a tool or a connection can forget it.
        for standing in change.active_standing_approvals().await? {
            if let Some(ending) = snapshot.config.ending_of(&standing) {
                change.end_standing(&standing, ending).await?;
            }
        }
        let this = self.clone();
        self.runtime
            .run_to_completion(async move {
                let tenant = change.tenant();
                change.commit().await?;
                this.swap_in(tenant, &snapshot);
                Ok(snapshot)
            })
            .await
    }
}

async fn in_name_of(person: &Person, mut change: Change) -> Result<Change> {
    person.confirm(&mut change).await?;
    change.request_comment.clone_from(&person.comment);
    if let Some(precondition) = &person.precondition {
        precondition.check(&mut change).await?;
    }
    if let Some(key) = &person.idempotency_key {
        change.note_acted(key, None).await?;
    }
    Ok(change)
}
