//! Subscribing to a resource at its server.

use std::sync::Arc;

use futures::FutureExt;
use serde_json::json;
use tokio::{select, sync::oneshot, time::timeout};

use super::{
    client::{PARTING, RpcClient},
    message::{RequestError, within},
    session::Session,
};
use crate::{Failure, ResourceSubscription};

/// Subscribes, and returns once the server has agreed. A task then keeps the session open until
/// either side ends the subscription.
pub async fn start(
    session: &Arc<Session>,
    uri: String,
    subscription: &ResourceSubscription,
) -> Result<(), RequestError> {
    let client = session.client().await?.clone();
    if !client.declares("/resources/subscribe") {
        return Err(Failure::declined("it does not tell when its resources change").into());
    }
    session.listen().await;
    let (session, subscription) = (session.clone(), subscription.clone());
    let (limit, (agree, agreed)) = (session.target.timeout, oneshot::channel());
    client.tasks.clone().spawn(async move {
        let _ends = subscription.ended.clone().drop_guard();
        let id = client.inbox.watchers.add(uri.clone(), subscription.on_update.clone());
        select! {
            () = hold(&client, &uri, agree) => {}
            () = subscription.ended.cancelled() => {}
            () = session.ended() => {}
        }
        if client.inbox.watchers.remove_last(id) && !client.is_stateless {
            let _ =
                timeout(PARTING, client.ask("resources/unsubscribe", json!({"uri": uri}))).await;
        }
    });
    within(limit, agreed).await?.unwrap_or(Err(Failure::declined("the subscription ended").into()))
}

/// Subscribes, says so through `agree`, and lasts as long as the subscription does.
async fn hold(client: &RpcClient, uri: &str, agree: oneshot::Sender<Result<(), RequestError>>) {
    if !client.is_stateless {
        let answer = client.ask("resources/subscribe", json!({"uri": uri})).await.map(drop);
        let is_held = answer.is_ok();
        if agree.send(answer).is_ok() && is_held {
            client.inbox.watchers.stream_ended.notified().await;
        }
        return;
    }
    let (acknowledge, acknowledged) = oneshot::channel();
    let wanted = json!({"notifications": {"resourceSubscriptions": [uri]}});
    let mut listening = client.listen_for(wanted, acknowledge).boxed();
    select! {
        biased;
        Ok(()) = acknowledged => drop(agree.send(Ok(()))),
        ended = &mut listening => return drop(agree.send(ended.map(drop))),
    }
    let _ = listening.await;
}
