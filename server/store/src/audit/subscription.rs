//! Waiting for an audit entry on some target, without polling.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::Store;

/// This instance's subscriptions, by target.
#[derive(Clone, Default)]
pub(crate) struct Subscriptions(Arc<Mutex<HashMap<String, Vec<Arc<Notify>>>>>);

/// A wait for audit entries on some targets. Dropping it unsubscribes.
pub struct Subscription {
    among: Subscriptions,
    targets: Vec<String>,
    bell: Arc<Notify>,
}

impl Store {
    /// Starts listening for audit entries on these targets. Subscribe first and read afterwards, so
    /// that no change falls between the two.
    pub fn subscribe(&self, targets: Vec<String>) -> Subscription {
        let (among, bell) = (self.listeners.subscriptions.clone(), Arc::new(Notify::new()));
        for target in &targets {
            among.0.lock().entry(target.clone()).or_default().push(bell.clone());
        }
        Subscription { among, targets, bell }
    }
}

impl Subscriptions {
    pub fn wake(&self, target: &str) {
        for bell in self.0.lock().get(target).into_iter().flatten() {
            bell.notify_one();
        }
    }
}

impl Subscription {
    /// Waits until a target has changed since the last time. One change may count twice.
    pub async fn changed(&self) {
        self.bell.notified().await;
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let mut all = self.among.0.lock();
        for target in self.targets.drain(..) {
            let mut bells = all.remove(&target).unwrap_or_default();
            bells.retain(|bell| !Arc::ptr_eq(bell, &self.bell));
            if !bells.is_empty() {
                all.insert(target, bells);
            }
        }
    }
}
