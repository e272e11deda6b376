//! The streams on which an agent hears that its lists have changed, or a resource has.

use std::sync::Arc;

use bawwab_gateway::{MOST_SUBSCRIPTIONS, Notice, Subscriber};
use bawwab_model::{
    Problem, Slug,
    rpc::{ErrorCode, Message, Request, RpcError},
};
use futures::{
    StreamExt,
    future::ready,
    stream::{self, BoxStream},
};
use serde_json::{Value, json};

use crate::{Inbound, Messages, fields::Fields, revision::Revision, task, tools, uri};

/// Each list's notice, under the name by which `subscriptions/listen` asks for it.
const LISTS: [(&str, Notice); 3] = [
    ("toolsListChanged", Notice::Tools),
    ("resourcesListChanged", Notice::Resources),
    ("promptsListChanged", Notice::Prompts),
];
const RESOURCES: &str = "resourceSubscriptions";

/// Opens the `GET` stream of the revisions before 2026-07-28.
pub async fn notices(inbound: &Inbound) -> Result<Messages, Problem> {
    let ((_, notices), endpoint) =
        (watch(inbound, Some(inbound.session())).await?, inbound.connector.clone());
    Ok(notices.map(move |notice| message(notice, endpoint.as_ref(), json!({}))).boxed())
}

/// Serves `subscriptions/listen`. Its response comes last, and says that the stream ended on
/// purpose.
pub async fn subscribe(inbound: &Inbound, request: &Request) -> Result<Messages, RpcError> {
    let Some(Value::Object(asked)) = request.params.get("notifications") else {
        return Err(ErrorCode::InvalidParams.because("`notifications` must be an object."));
    };
    if asked.contains_key("taskIds") {
        task::check_declared(Revision::July2026, request)?;
    }
    let (subscriber, notices) = watch(inbound, None).await?;
    let wanted =
        LISTS.into_iter().filter(|(name, _)| asked.get(*name).is_some_and(|it| *it == true));
    let (names, lists): (Vec<&str>, Vec<Notice>) = wanted.unzip();
    let mut subscribed = Vec::new();
    for asked in asked
        .get(RESOURCES)
        .and_then(Value::as_array)
        .into_iter()
        .flatten()
        .take(MOST_SUBSCRIPTIONS)
    {
        if let Some(resource) = asked.as_str().and_then(|it| uri::resource(inbound, it))
            && subscriber.add(&resource).await.is_ok()
        {
            subscribed.push(asked.clone());
        }
    }
    let granted = Value::from_iter(names.into_iter().map(|name| (name, true)))
        .with_some(RESOURCES, Some(subscribed).filter(|it| !it.is_empty()));
    let tagged = json!({"_meta": {"io.modelcontextprotocol/subscriptionId": request.id}});

    let first = Message::notification(
        "notifications/subscriptions/acknowledged",
        tagged.clone().with("notifications", granted),
    );
    let last = Revision::July2026.response(request.id.clone(), Ok(tagged.clone()));
    let endpoint = inbound.connector.clone();
    let notices = notices
        .filter(move |notice| ready(matches!(notice, Notice::Updated(_)) || lists.contains(notice)))
        .map(move |notice| message(notice, endpoint.as_ref(), tagged.clone()));
    Ok(stream::iter([first]).chain(notices).chain(stream::iter([last])).boxed())
}

async fn watch(
    inbound: &Inbound,
    session: Option<String>,
) -> Result<(Arc<Subscriber>, BoxStream<'static, Notice>), Problem> {
    let only = inbound.connector.clone();
    inbound.gateway.door.watch(&inbound.caller, inbound.run, session, only, tools::served).await
}

fn message(notice: Notice, endpoint: Option<&Slug>, params: Value) -> Message {
    match notice {
        Notice::Tools => Message::notification("notifications/tools/list_changed", params),
        Notice::Resources => Message::notification("notifications/resources/list_changed", params),
        Notice::Prompts => Message::notification("notifications/prompts/list_changed", params),
        Notice::Updated(resource) => {
            let uri = uri::served(endpoint, &resource.connector, &resource.uri);
            Message::notification("notifications/resources/updated", params.with("uri", uri))
        }
    }
}
