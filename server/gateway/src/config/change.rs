//! Reading and changing a tenant's stored configuration on a person's behalf.

use std::sync::Arc;

use bawwab_store::{Change, Reader};

use super::{ConfigService, snapshot::Snapshot};
use crate::{identity::Person, result::Result};

impl ConfigService {
    /// What every member may read, as it is stored.
    pub fn read(&self, person: &Person) -> Reader {
        self.store.read(person.tenant)
    }

    /// Whatever took the person's access away had its turn before this one, or has it afterwards.
    pub(crate) async fn change(&self, person: &Person) -> Result<Change> {
        let mut change = self.store.change(person.tenant, person.actor()).await?;
        person.confirm(&mut change).await?;
        if let Some(key) = &person.idempotency_key {
            change.note_acted(key, None).await?;
        }
        Ok(change)
    }

    /// The configuration as it would be if the change were committed now. The door hears nothing.
    pub(crate) async fn preview(&self, change: &mut Change) -> Result<Arc<Snapshot>> {
        change.raise_journaled_version().await?;
        self.snapshot_in(change).await
    }

    /// Commits a change that the door must hear of. It applies from the next call.
    pub(crate) async fn apply(self: &Arc<Self>, mut change: Change) -> Result<Arc<Snapshot>> {
        let snapshot = self.preview(&mut change).await?;
        self.apply_previewed(change, snapshot).await
    }

    /// The same, for a change that has written no configuration since its preview.
    pub(crate) async fn apply_previewed(
        self: &Arc<Self>,
        change: Change,
        snapshot: Arc<Snapshot>,
    ) -> Result<Arc<Snapshot>> {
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
