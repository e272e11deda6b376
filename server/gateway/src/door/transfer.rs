//! Checking a git transfer while it runs. It lasts as long as the agent likes, so it may outlast
//! the rules that allowed it.

use std::{io, sync::Arc};

use bawwab_connectors::ByteStream;
use bawwab_model::{GitCall, Run};
use futures::{StreamExt, TryStreamExt, stream};

use super::Door;
use crate::{config::snapshot::Snapshot, identity::Caller, result::Result};

#[derive(Clone)]
pub(super) struct Transfer {
    door: Arc<Door>,
    caller: Caller,
    run: Run,
    call: GitCall,
    /// The last configuration that allowed it.
    allowed_by: Option<Arc<Snapshot>>,
}

impl Transfer {
    pub(super) fn new(door: &Arc<Door>, caller: &Caller, run: &Run, call: &GitCall) -> Self {
        let (door, caller, run, call) = (door.clone(), caller.clone(), run.clone(), call.clone());
        Self { door, caller, run, call, allowed_by: None }
    }

    /// Passes the bytes on, and breaks off if the door refuses the request. The checks run at the
    /// first chunk, and again when the snapshot has changed or the token has expired.
    pub(super) fn while_allowed(&self, bytes: ByteStream) -> ByteStream {
        let passed =
            stream::try_unfold((self.clone(), bytes), |(mut transfer, mut bytes)| async move {
                let chunk = bytes.try_next().await?;
                if chunk.is_some() {
                    transfer
                        .check()
                        .await
                        .map_err(|refusal| io::Error::other(refusal.to_string()))?;
                }
                io::Result::Ok(chunk.map(|chunk| (chunk, (transfer, bytes))))
            });
        passed.boxed()
    }

    async fn check(&mut self) -> Result<()> {
        let snapshot = self.door.config.snapshot(self.caller.tenant).await?;
        let is_known = self.allowed_by.as_ref().is_some_and(|known| Arc::ptr_eq(known, &snapshot));
        if is_known && !self.caller.token.has_expired(self.door.store.now()) {
            return Ok(());
        }
        self.door.auth.check_still_live(&self.caller).await?;
        snapshot.config.clear_git(self.run.principal(), &self.call, || true)?;
        self.allowed_by = Some(snapshot);
        Ok(())
    }
}
