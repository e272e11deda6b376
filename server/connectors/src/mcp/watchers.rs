//! Who waits to hear that a server's resources have changed.

use std::{collections::BTreeMap, sync::Arc};

use parking_lot::Mutex;
use tokio::sync::Notify;

type OnUpdate = Arc<dyn Fn() + Send + Sync>;

/// The subscriptions to resources in one session.
#[derive(Default)]
pub struct Watchers {
    all: Mutex<BTreeMap<u64, (String, OnUpdate)>>,
    /// Fires when the session's stream of notices ends, which may have lost the subscriptions.
    pub stream_ended: Notify,
}

impl Watchers {
    /// Adds a watcher, and returns its id.
    pub fn add(&self, uri: String, on_update: OnUpdate) -> u64 {
        let mut all = self.all.lock();
        let id = all.last_key_value().map_or(0, |(last, _)| last + 1);
        all.insert(id, (uri, on_update));
        id
    }

    /// Removes a watcher, and returns whether it was the last one of its resource.
    pub fn remove_last(&self, id: u64) -> bool {
        let mut all = self.all.lock();
        all.remove(&id).is_some_and(|(uri, _)| all.values().all(|(other, _)| *other != uri))
    }

    /// Tells the watchers of a resource, and of those that it is a part of.
    pub fn notify(&self, changed: &str) {
        let contains = |uri: &str| {
            let part = changed.strip_prefix(uri.trim_end_matches('/'));
            part.is_some_and(|part| part.is_empty() || part.starts_with(['/', '#']))
        };
        self.all.lock().values().filter(|(uri, _)| contains(uri)).for_each(|(_, tell)| tell());
    }
}
