//! Telling an agent when what it is offered has changed.

use std::{sync::Arc, time::Duration};

use bawwab_model::OfferedTool;
use bawwab_store::Subscription;
use futures::{
    FutureExt, StreamExt,
    stream::{self, BoxStream},
};
use serde_json::json;
use tokio::time::sleep;

use super::Door;
use crate::{
    admission::per_token::OpenRequest, config::snapshot::Snapshot, identity::Caller, result::Result,
};

/// A look reads only memory. Looking at intervals turns many quick changes into one notice.
const LOOK_AGAIN: Duration = Duration::from_secs(1);

struct Watch {
    door: Arc<Door>,
    caller: Caller,
    view: Box<dyn Fn(Vec<OfferedTool>) -> Vec<OfferedTool> + Send + Sync>,
    snapshot: Arc<Snapshot>,
    standing: Subscription,
    /// The hash of the tools that the agent last heard of.
    told: String,
    _open: OpenRequest,
}

impl Watch {
    /// Waits until the offered tools change. Returns `None` at shutdown, when the token ends, or if
    /// the store cannot say whether it is live.
    async fn next_change(&mut self) -> Option<()> {
        loop {
            self.door.runtime.stopping.run_until_cancelled(sleep(LOOK_AGAIN)).await?;
            let latest = self.door.config.snapshot(self.caller.tenant).await.ok()?;
            let may_be_revoked = self.standing.changed().now_or_never().is_some();
            if !self.door.auth.is_live_unless_revoked(&self.caller, &latest)
                || may_be_revoked && self.door.auth.check_still_live(&self.caller).await.is_err()
            {
                return None;
            } else if Arc::ptr_eq(&latest, &self.snapshot) {
                continue;
            }
            self.snapshot = latest;
            let offered = self.offered();
            if offered != self.told {
                self.told = offered;
                return Some(());
            }
        }
    }

    fn offered(&self) -> String {
        let tools = (self.view)(self.snapshot.config.offer(self.caller.principal()));
        self.door.store.keyring.hash("offered tools", &json!(tools))
    }
}

impl Door {
    /// Returns a stream that yields whenever the `view` of the agent's tools changes. It ends with
    /// the token, or at shutdown.
    pub async fn watch_tools(
        self: &Arc<Self>,
        caller: &Caller,
        view: impl Fn(Vec<OfferedTool>) -> Vec<OfferedTool> + Send + Sync + 'static,
    ) -> Result<BoxStream<'static, ()>> {
        let snapshot = self.config.snapshot(caller.tenant).await?;
        let standing = self.store.subscribe(caller.standing());
        // The token may have been revoked since the request began.
        self.auth.check_still_live(caller).await?;
        let open = self.admission.watches.open(caller.token.id, "streams")?;
        caller.memory.begin_waiting();
        let (door, caller, view) = (self.clone(), caller.clone(), Box::new(view));
        let mut watch =
            Watch { door, caller, view, snapshot, standing, told: String::new(), _open: open };
        watch.told = watch.offered();
        let changes = stream::unfold(watch, |mut watch| async move {
            watch.next_change().await?;
            Some(((), watch))
        });
        Ok(changes.boxed())
    }
}
