//! Checking a git transfer while it runs. It lasts as long as the agent likes, so it may outlast
//! the rules that allowed it.

use std::{io, sync::Arc};

use bawwab_connectors::ByteStream;
use bawwab_model::GitCall;
use bawwab_store::Subscription;
use futures::{FutureExt, StreamExt, TryStreamExt, stream};

use super::Door;
use crate::{config::snapshot::Snapshot, identity::Caller, result::Result};

#[derive(Clone)]
pub(super) struct Transfer {
    door: Arc<Door>,
    caller: Caller,
    call: GitCall,
    /// The last configuration that allowed it.
    allowed_by: Option<Arc<Snapshot>>,
}

impl Transfer {
    pub(super) fn new(door: &Arc<Door>, caller: &Caller, call: &GitCall) -> Self {
        Self { door: door.clone(), caller: caller.clone(), call: call.clone(), allowed_by: None }
    }

    /// Passes the bytes on, and breaks off if the door refuses the request. The checks run at the
    /// first chunk, and again when the snapshot or the token has changed, or the token has expired.
    pub(super) fn while_allowed(&self, bytes: ByteStream) -> ByteStream {
        let standing = self.door.store.subscribe(self.caller.standing());
        let start = (self.clone(), standing, bytes);
        let passed = stream::try_unfold(start, |(mut transfer, standing, mut bytes)| async move {
            let chunk = bytes.try_next().await?;
            if chunk.is_some() {
                transfer.check(&standing).await.map_err(io::Error::other)?;
            }
            io::Result::Ok(chunk.map(|chunk| (chunk, (transfer, standing, bytes))))
        });
        passed.boxed()
    }

    async fn check(&mut self, standing: &Subscription) -> Result<()> {
        let snapshot = self.door.config.snapshot(self.caller.tenant).await?;
        let is_known = self.allowed_by.as_ref().is_some_and(|known| Arc::ptr_eq(known, &snapshot));
        let may_be_revoked = standing.changed().now_or_never().is_some();
        if is_known && !may_be_revoked && !self.caller.token.has_expired(self.door.store.now()) {
            return Ok(());
        }
        self.door.auth.check_still_live(&self.caller).await?;
        snapshot.config.clear_git(self.caller.principal(), &self.call, || true)?;
        self.allowed_by = Some(snapshot);
        Ok(())
    }
}
