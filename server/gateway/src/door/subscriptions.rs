//! The subscriptions of a client that has a session. It asks for them in one request and listens in
//! another, which may reach another instance, so they are stored.

use std::{cmp::Reverse, sync::Arc};

use bawwab_model::RunId;
use bawwab_policy::review::digest;
use bawwab_store::{Change, Filter, StoredSubscription};
use chrono::TimeDelta;
use serde_json::json;

use super::{
    Door,
    subscriber::{MOST_SUBSCRIPTIONS, Resource, Subscriber, too_many},
};
use crate::{identity::Caller, result::Result};

/// A session has no end that Bawwab could see.
const LIFE: TimeDelta = TimeDelta::days(30);
const MOST_OF_A_TOKEN: usize = 1000;

impl Door {
    /// Subscribes a session to a resource. `session` is any text that tells it from its token's
    /// other sessions.
    pub async fn subscribe(
        self: &Arc<Self>,
        caller: &Caller,
        run: Option<RunId>,
        session: &str,
        resource: &Resource,
    ) -> Result<()> {
        let (subscriber, session) =
            (self.subscriber(caller, run, session), session_key(caller, session));
        let _turn = subscriber.turn.lock().await;
        subscriber.add(resource).await?;

        let mut change = self.store.change(caller.tenant, caller.actor()).await?;
        let id = self.subscription_id(&session, resource);
        let token_id = caller.token.id;
        let mut others: Vec<StoredSubscription> =
            change.all(Filter::by("token_id", &token_id).not("id", &id)).await?;
        if others.iter().filter(|it| it.session == session).count() >= MOST_SUBSCRIPTIONS {
            return Err(too_many());
        }
        others.sort_by_key(|it| Reverse(it.expires_at));
        for oldest in others.iter().skip(MOST_OF_A_TOKEN - 1) {
            change.forget::<StoredSubscription>(Filter::by("id", &oldest.id)).await?;
        }
        let sealed = self.store.keyring.seal_json(caller.tenant, &id, resource)?;
        let expires_at = change.now + LIFE;
        change
            .put(&StoredSubscription { id, token_id, session, resource: sealed, expires_at })
            .await?;
        announce(change, "token.subscribe", caller, resource).await
    }

    /// Ends a session's subscription to a resource, if it has one.
    pub async fn unsubscribe(
        self: &Arc<Self>,
        caller: &Caller,
        session: &str,
        resource: &Resource,
    ) -> Result<()> {
        let subscriber = self.subscriber(caller, None, session);
        let _turn = subscriber.turn.lock().await;
        subscriber.remove(resource);
        let session = session_key(caller, session);
        let id = self.subscription_id(&session, resource);
        if self.store.read(caller.tenant).find::<StoredSubscription>(&id).await?.is_none() {
            return Ok(());
        }
        let mut change = self.store.change(caller.tenant, caller.actor()).await?;
        change.forget::<StoredSubscription>(Filter::by("id", &id)).await?;
        announce(change, "token.unsubscribe", caller, resource).await
    }

    fn subscription_id(&self, session_key: &str, resource: &Resource) -> String {
        self.store.keyring.hash("subscription", &json!([session_key, resource]))
    }

    /// Returns the subscriber of a session's stream on this instance, or else a new one.
    pub(super) fn subscriber(
        self: &Arc<Self>,
        caller: &Caller,
        run: Option<RunId>,
        session: &str,
    ) -> Arc<Subscriber> {
        let (key, mut all) = (session_key(caller, session), self.subscribers.lock());
        all.get(&key).and_then(|it| it.upgrade()).unwrap_or_else(|| {
            // Tidying only when the map would grow keeps its cost constant for each stream.
            if all.len() == all.capacity() {
                all.retain(|_, it| it.strong_count() > 0);
            }
            let subscriber = Subscriber::new(self, caller, run);
            all.insert(key, Arc::downgrade(&subscriber));
            subscriber
        })
    }

    pub(super) async fn stored_subscriptions(
        &self,
        caller: &Caller,
        session: &str,
    ) -> Result<Vec<Resource>> {
        let own =
            Filter::by("token_id", &caller.token.id).and("session", &session_key(caller, session));
        let rows: Vec<StoredSubscription> = self.store.read(caller.tenant).all(own).await?;
        let open = |row: &StoredSubscription| {
            self.store.keyring.open_json(caller.tenant, &row.id, &row.resource)
        };
        Ok(rows.iter().map(open).collect::<Result<_, _>>()?)
    }
}

fn session_key(caller: &Caller, session: &str) -> String {
    digest(json!([caller.token.id, session]))
}

/// Commits with an audit entry, which wakes the token's streams on every instance.
async fn announce(
    mut change: Change,
    action: &str,
    caller: &Caller,
    resource: &Resource,
) -> Result<()> {
    let about = json!({"name": caller.token.name, "connector": resource.connector});
    change.audit(action, &caller.token.id, None, Some(about)).await?;
    change.signal().await?;
    Ok(change.commit().await?)
}
