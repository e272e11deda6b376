//! The streams on which an agent hears that its tools have changed.

use bawwab_model::{
    Problem,
    rpc::{ErrorCode, Message, Request, RpcError},
};
use futures::{
    StreamExt,
    future::ready,
    stream::{self, BoxStream},
};
use serde_json::{Value, json};

use crate::{Inbound, Messages, fields::Fields, revision::Revision, task, tools};

const LIST_CHANGED: &str = "notifications/tools/list_changed";

/// Opens the `GET` stream of the revisions before 2026-07-28.
pub async fn notices(inbound: &Inbound) -> Result<Messages, Problem> {
    let notice = |()| Message::notification(LIST_CHANGED, json!({}));
    Ok(changes(inbound).await?.map(notice).boxed())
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
    let wants_tools = asked.get("toolsListChanged").and_then(Value::as_bool) == Some(true);
    let granted = json!({}).with_some("toolsListChanged", wants_tools.then_some(true));
    let tagged = json!({"_meta": {"io.modelcontextprotocol/subscriptionId": request.id}});

    let first = Message::notification(
        "notifications/subscriptions/acknowledged",
        tagged.clone().with("notifications", granted),
    );
    let last = Revision::July2026.response(request.id.clone(), Ok(tagged.clone()));
    let notices = changes(inbound).await?.filter_map(move |()| {
        ready(wants_tools.then(|| Message::notification(LIST_CHANGED, tagged.clone())))
    });
    Ok(stream::iter([first]).chain(notices).chain(stream::iter([last])).boxed())
}

async fn changes(inbound: &Inbound) -> Result<BoxStream<'static, ()>, Problem> {
    let connector = inbound.connector.clone();
    let view = move |offered| tools::served(offered, connector.as_ref());
    inbound.gateway.door.watch_tools(&inbound.caller, view).await
}
