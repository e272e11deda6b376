//! Takes each message of one server to whoever it is for.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use bawwab_model::{
    JsonObject,
    rpc::{ErrorCode, Message, Notification, Request},
};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::{
    message::{Reply, reply_of, unreadable},
    oversized::Outline,
};
use crate::{CallContext, Failure, Notices, Progress, Target};

/// Routes one server's answers, progress and notices to whoever waits for them.
pub struct Inbox {
    pub target: Arc<Target>,
    notices: Arc<Notices>,
    next_id: Arc<AtomicU64>,
    waiting: Mutex<HashMap<u64, (oneshot::Sender<Reply>, CallContext)>>,
}

/// A request that awaits its answer. Its id is also its progress token.
pub struct Pending<'a> {
    pub id: u64,
    reply: oneshot::Receiver<Reply>,
    inbox: &'a Inbox,
}

impl Inbox {
    pub fn new(target: Arc<Target>, notices: Arc<Notices>) -> Self {
        // Some servers take an id of 0 for none.
        Self { target, notices, next_id: Arc::new(AtomicU64::new(1)), waiting: Mutex::default() }
    }

    /// Makes an inbox that continues the same session, in which no id may be used twice.
    pub fn continued_for(&self, target: Arc<Target>) -> Self {
        Self { next_id: self.next_id.clone(), ..Self::new(target, self.notices.clone()) }
    }

    pub fn pending(&self, context: &CallContext) -> Pending<'_> {
        let (id, (sender, reply)) =
            (self.next_id.fetch_add(1, Ordering::Relaxed), oneshot::channel());
        self.waiting.lock().insert(id, (sender, context.clone()));
        Pending { id, reply, inbox: self }
    }

    /// Delivers a message. If it is a request, returns what to send back.
    pub fn receive(&self, message: Message) -> Option<Message> {
        match message {
            Message::Request(request) => return Some(answer_to(request)),
            Message::Notification(Notification { method, params }) => match method.as_str() {
                "notifications/progress" => self.pass_on(&params)?,
                "notifications/tools/list_changed" => {
                    self.notices.add(self.target.tenant, self.target.connection_id);
                }
                _ => {}
            },
            Message::Response { id, outcome } => {
                let (waiter, _) = self.waiting.lock().remove(&id.as_u64()?)?;
                let _ = waiter.send(reply_of(outcome));
            }
        }
        None
    }

    /// Ends the request that an unreadable line answers, which leaves no message to take. An error
    /// means that the line answers none.
    pub fn fail(&self, line: &Outline, failure: Failure) -> Result<Vec<Message>, Failure> {
        let Some(id) = line.answered() else { return Err(failure) };
        if let Some((waiter, _)) = self.waiting.lock().remove(&id) {
            let _ = waiter.send(Err(failure.into()));
        }
        Ok(Vec::new())
    }

    fn pass_on(&self, report: &JsonObject) -> Option<()> {
        let token = report.get("progressToken")?.as_u64()?;
        let progress = Progress {
            progress: report.get("progress")?.as_f64()?,
            total: report.get("total").and_then(Value::as_f64),
            message: report.get("message").and_then(Value::as_str).map(str::to_owned),
        };
        let context = self.waiting.lock().get(&token)?.1.clone();
        context.report(&self.target, progress);
        Some(())
    }
}

/// Bawwab declares no sampling, roots or elicitation, which leaves a server only `ping`.
fn answer_to(Request { id, method, .. }: Request) -> Message {
    let outcome = match method.as_str() {
        "ping" => Ok(json!({})),
        _ => Err(ErrorCode::MethodNotFound.because("Bawwab relays only tools")),
    };
    Message::Response { id, outcome }
}

impl Pending<'_> {
    /// The answer, if it has come.
    pub fn answered(&mut self) -> Option<Reply> {
        self.reply.try_recv().ok()
    }

    pub async fn answer(&mut self) -> Reply {
        (&mut self.reply).await.map_err(unreadable)?
    }
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        self.inbox.waiting.lock().remove(&self.id);
    }
}
