//! What goes down a request's stream before its response: progress, and a server's questions.

use bawwab_gateway::Progress;
use bawwab_model::rpc::{Message, Outcome, Request};
use futures::{
    FutureExt, StreamExt,
    future::{BoxFuture, OptionFuture},
    stream,
};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::{Inbound, Messages, client::Traits, fields::Fields, revision::Revision};

/// How many messages may wait for a slow reader.
const BACKLOG: usize = 64;

/// The ways into a request's stream. Each is there only if its client wants what it carries.
#[derive(Default)]
pub struct Outlet {
    pub progress: Option<mpsc::Sender<Progress>>,
    pub questions: Option<mpsc::Sender<Message>>,
}

/// Answers a request, and streams what `respond` puts into the outlet before its response.
pub fn stream(
    inbound: &Inbound,
    revision: Revision,
    request: Request,
    respond: impl FnOnce(Request, Outlet) -> BoxFuture<'static, Outcome>,
) -> Messages {
    let token =
        request.meta("progressToken").filter(|it| it.is_string() || it.is_number()).cloned();
    let (progress, reports) = token.as_ref().map(|_| mpsc::channel(BACKLOG)).unzip();
    let is_asked = revision.has_handshake() && Traits::modes(inbound, revision, &request).any();
    let (questions, asked) = is_asked.then(|| mpsc::channel(BACKLOG)).unzip();
    let id = request.id.clone();
    let response = respond(request, Outlet { progress, questions });
    let response = response.map(move |outcome| revision.response(id, outcome));

    let messages = stream::unfold(Some((token, reports, asked, response)), |state| async move {
        let (token, mut reports, mut asked, mut response) = state?;
        let message = tokio::select! {
            biased;
            Some(report) = next(&mut reports) => notification(token.clone(), report),
            Some(question) = next(&mut asked) => question,
            response = &mut response => return Some((response, None)),
        };
        Some((message, Some((token, reports, asked, response))))
    });
    messages.boxed()
}

async fn next<T>(channel: &mut Option<mpsc::Receiver<T>>) -> Option<T> {
    OptionFuture::from(channel.as_mut().map(mpsc::Receiver::recv)).await.flatten()
}

fn notification(token: Option<Value>, Progress { progress, total, message }: Progress) -> Message {
    let params = json!({"progressToken": token, "progress": progress});
    let params = params.with_some("total", total).with_some("message", message);
    Message::notification("notifications/progress", params)
}
