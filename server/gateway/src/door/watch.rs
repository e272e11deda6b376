//! Telling an agent when what it is offered has changed, or a resource that it subscribed to.

use std::{sync::Arc, time::Duration};

use bawwab_model::{OfferedTool, Primitive, RunId, Slug};
use bawwab_store::Subscription;
use futures::{
    FutureExt, StreamExt,
    future::ready,
    stream::{self, BoxStream},
};
use serde_json::json;
use tokio::time::{sleep, timeout};

use super::{
    Door,
    subscriber::{Resource, Subscriber},
};
use crate::{
    admission::per_token::OpenRequest, config::snapshot::Snapshot, identity::Caller, result::Result,
};

/// A change that an agent is told of.
#[derive(Debug, Clone, PartialEq)]
pub enum Notice {
    Tools,
    Resources,
    Prompts,
    Updated(Resource),
}

const LISTS: [Notice; 3] = [Notice::Tools, Notice::Resources, Notice::Prompts];

/// A look reads only memory. Looking at intervals turns many quick changes into one notice.
const LOOK_AGAIN: Duration = Duration::from_secs(1);
/// The bounds of the pause between tries to make lost subscriptions again.
const SHORTEST_REST: Duration = Duration::from_secs(10);
const LONGEST_REST: Duration = Duration::from_secs(300);

/// Turns what an agent is offered into what one endpoint serves.
type View = fn(Vec<OfferedTool>, Option<&Slug>) -> Vec<OfferedTool>;

struct Watch {
    door: Arc<Door>,
    caller: Caller,
    only: Option<Slug>,
    view: View,
    snapshot: Arc<Snapshot>,
    standing: Subscription,
    /// The hash of each of the [`LISTS`] as the agent last heard of it.
    told: [String; 3],
    _open: OpenRequest,
}

impl Watch {
    /// Waits until some lists change. Returns `None` at shutdown, when the token ends, or if
    /// the store cannot say whether it is live.
    async fn next_change(&mut self) -> Option<Vec<Notice>> {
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
            let was = std::mem::replace(&mut self.told, offered);
            if was != self.told {
                let differ = was.iter().zip(&self.told).map(|(was, is)| was != is);
                return Some(
                    LISTS.into_iter().zip(differ).filter(|it| it.1).map(|it| it.0).collect(),
                );
            }
        }
    }

    fn offered(&self) -> [String; 3] {
        let only = self.only.as_ref();
        let all = (self.view)(self.snapshot.config.offer(self.caller.principal(), only), only);
        LISTS.map(|list| {
            let listed: Vec<_> =
                all.iter().filter(|it| list_of(it).as_ref() == Some(&list)).collect();
            self.door.store.keyring.hash("offered tools", &json!(listed))
        })
    }
}

fn list_of(offered: &OfferedTool) -> Option<Notice> {
    match offered.definition.primitive {
        None => Some(Notice::Tools),
        Some(Primitive::Resource { .. } | Primitive::Template { .. }) => Some(Notice::Resources),
        Some(Primitive::Prompt { .. }) => Some(Notice::Prompts),
        Some(Primitive::Instructions | Primitive::Completions | Primitive::Links) => None,
    }
}

impl Door {
    /// Returns a stream of the changes to the `view` of what the agent is offered, and to the
    /// resources that are added to the subscriber. With a `session`, those are the ones that it has
    /// subscribed to. With a slug, the view is given no other connector's tools. The stream ends
    /// with the token, or at shutdown.
    pub async fn watch(
        self: &Arc<Self>,
        caller: &Caller,
        run: Option<RunId>,
        session: Option<String>,
        only: Option<Slug>,
        view: View,
    ) -> Result<(Arc<Subscriber>, BoxStream<'static, Notice>)> {
        let snapshot = self.config.snapshot(caller.tenant).await?;
        let standing = self.store.subscribe(caller.standing());
        // The token may have been revoked since the request began.
        self.auth.check_still_live(caller).await?;
        let open = self.admission.watches.open(caller.token.id, "streams")?;
        caller.memory.begin_waiting();
        let subscriber = match &session {
            Some(session) => self.subscriber(caller, run, session),
            None => Subscriber::new(self, caller, run),
        };
        let upkeep = self.clone().keep_subscribed(caller.clone(), session, subscriber.clone());
        let updates = stream::unfold(subscriber.clone(), |subscriber| async move {
            Some((Some(Notice::Updated(subscriber.next_update().await)), subscriber))
        });

        let (door, caller, told) = (self.clone(), caller.clone(), Default::default());
        let mut watch = Watch { door, caller, only, view, snapshot, standing, told, _open: open };
        watch.told = watch.offered();
        let changes = stream::unfold(watch, |mut watch| async move {
            Some((stream::iter(watch.next_change().await?), watch))
        });
        let until_ended = changes.flatten().map(Some).chain(stream::once(ready(None)));
        let notices = stream::select(until_ended, updates).take_until(upkeep);
        Ok((subscriber, notices.scan((), |(), notice| ready(notice)).boxed()))
    }

    /// Keeps a subscriber's subscriptions alive, and the same as its session's stored ones. It ends
    /// only if those cannot be read.
    async fn keep_subscribed(
        self: Arc<Self>,
        caller: Caller,
        session: Option<String>,
        subscriber: Arc<Subscriber>,
    ) -> Result<()> {
        let stored = self.store.subscribe(vec![caller.token.id.to_string()]);
        let mut rest = SHORTEST_REST;
        loop {
            if let Some(session) = &session {
                let _turn = subscriber.turn.lock().await;
                subscriber.keep_only(&self.stored_subscriptions(&caller, session).await?).await;
            }
            while timeout(rest, stored.changed()).await.is_err() {
                subscriber.end_forbidden().await;
                rest = if subscriber.mend().await {
                    SHORTEST_REST
                } else {
                    LONGEST_REST.min(rest * 2)
                };
            }
        }
    }
}
