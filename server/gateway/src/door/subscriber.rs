//! One client's live subscriptions to resources. Each is made by a call through the door.

use std::{collections::BTreeMap, sync::Arc};

use bawwab_connectors::{CallContext, ResourceSubscription};
use bawwab_model::{Code, Problem, RunId, Slug, ToolCall};
use bawwab_policy::{Authorized, Gated, Request};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::Door;
use crate::{identity::Caller, result::Result};

/// How many resources one client may subscribe to.
pub const MOST_SUBSCRIPTIONS: usize = 100;

/// A resource, under its own server's URI.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Resource {
    pub connector: Slug,
    pub uri: String,
}

/// Keeps a client's subscriptions until it is dropped.
pub struct Subscriber {
    door: Arc<Door>,
    caller: Caller,
    run: Option<RunId>,
    all: Mutex<BTreeMap<Resource, Subscription>>,
    arrived: Notify,
    /// Held while its subscriptions and the stored ones may differ.
    pub(super) turn: tokio::sync::Mutex<()>,
}

struct Subscription {
    ended: CancellationToken,
    has_news: bool,
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.ended.cancel();
    }
}

impl Subscriber {
    pub(super) fn new(door: &Arc<Door>, caller: &Caller, run: Option<RunId>) -> Arc<Self> {
        let (all, arrived, turn) = Default::default();
        Arc::new(Self { door: door.clone(), caller: caller.clone(), run, all, arrived, turn })
    }

    /// Subscribes to a resource, or says why the door or the server has refused.
    pub async fn add(self: &Arc<Self>, resource: &Resource) -> Result<()> {
        if self.all.lock().len() >= MOST_SUBSCRIPTIONS {
            return Err(too_many());
        }
        self.subscribe(resource).await.inspect_err(|_| self.remove(resource))
    }

    pub(super) fn remove(&self, resource: &Resource) {
        self.all.lock().remove(resource);
    }

    /// Ends the subscriptions that are not `wanted`, and makes the missing ones. One that fails is
    /// tried again by [`Self::mend`].
    pub(super) async fn keep_only(self: &Arc<Self>, wanted: &[Resource]) {
        self.all.lock().retain(|resource, _| wanted.contains(resource));
        for resource in wanted {
            if !self.all.lock().contains_key(resource) {
                let _ = self.subscribe(resource).await;
            }
        }
    }

    /// Ends the subscriptions that the agent may no longer have.
    pub(super) async fn end_forbidden(&self) {
        for (resource, ended) in self.states() {
            if !self.is_allowed(&resource).await {
                ended.cancel();
            }
        }
    }

    /// Makes lost subscriptions again, and returns whether that worked. Each try is a recorded
    /// call, so a connector that fails one is not tried for its others.
    pub(super) async fn mend(self: &Arc<Self>) -> bool {
        let mut failing = Vec::new();
        for (resource, ended) in self.states() {
            if ended.is_cancelled()
                && !failing.contains(&resource.connector)
                && self.is_allowed(&resource).await
            {
                match self.subscribe(&resource).await {
                    // It may have changed meanwhile.
                    Ok(()) => self.note_update(&resource),
                    Err(_) => failing.push(resource.connector),
                }
            }
        }
        failing.is_empty()
    }

    fn states(&self) -> Vec<(Resource, CancellationToken)> {
        self.all.lock().iter().map(|(resource, it)| (resource.clone(), it.ended.clone())).collect()
    }

    /// Waits until a resource that the agent may still read has changed.
    pub(super) async fn next_update(&self) -> Resource {
        loop {
            let take = |(resource, it): (&Resource, &mut Subscription)| {
                std::mem::take(&mut it.has_news).then(|| resource.clone())
            };
            let changed = self.all.lock().iter_mut().find_map(take);
            match changed {
                Some(resource) if self.is_allowed(&resource).await => return resource,
                Some(_) => {}
                None => self.arrived.notified().await,
            }
        }
    }

    async fn subscribe(self: &Arc<Self>, resource: &Resource) -> Result<()> {
        let ended = CancellationToken::new();
        let subscription = Subscription { ended: ended.clone(), has_news: false };
        // An earlier one lasts until this is made, so that the server is not told to end it.
        let _earlier = self.all.lock().insert(resource.clone(), subscription);
        let unless_made = ended.clone().drop_guard();

        let (this, changed) = (Arc::downgrade(self), resource.clone());
        let on_update =
            Arc::new(move || this.upgrade().iter().for_each(|it| it.note_update(&changed)));
        let subscription = Some(ResourceSubscription { on_update, ended });
        let context = CallContext { subscription, ..CallContext::default() };
        let Self { door, caller, .. } = &**self;
        let call = door.reading(caller, resource).await?;
        let run = door.record.join_run(caller, self.run).await?;
        let outcome = door.call(caller.clone(), run, call, context, None).await;
        door.answer(caller, outcome, None).await?;
        unless_made.disarm();
        Ok(())
    }

    fn note_update(&self, resource: &Resource) {
        if let Some(subscription) = self.all.lock().get_mut(resource) {
            subscription.has_news = true;
            self.arrived.notify_one();
        }
    }

    async fn is_allowed(&self, resource: &Resource) -> bool {
        let Ok(snapshot) = self.door.config.snapshot(self.caller.tenant).await else {
            return false;
        };
        let ToolCall { tool, arguments, .. } =
            snapshot.config.reading(&resource.connector, &resource.uri);
        match snapshot.config.authorize(Request::new(self.caller.principal(), &tool), None) {
            Ok(Authorized::Tool(tool)) => {
                matches!(tool.clear(arguments, || true), Ok(Gated::Run(_)))
            }
            _ => false,
        }
    }
}

pub(super) fn too_many() -> Problem {
    Code::InvalidInput.because(format!("A client may subscribe to {MOST_SUBSCRIPTIONS} resources."))
}
