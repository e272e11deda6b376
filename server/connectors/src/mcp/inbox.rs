//! Takes each message of one server to whoever it is for.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use bawwab_model::{
    Elicitation, ElicitationModes, JsonObject,
    rpc::{ErrorCode, Message, Notification, Request, RpcError},
};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use super::{
    message::{Reply, reply_of, unreadable},
    oversized::Outline,
    watchers::Watchers,
};
use crate::{CallContext, Failure, Notices, Progress, Target};

/// A server's question, with the id of the request that carried it.
pub type Asked = (Value, Elicitation);

/// Routes one server's answers, questions, progress and notices to whoever waits for them.
pub struct Inbox {
    pub target: Arc<Target>,
    pub watchers: Watchers,
    notices: Arc<Notices>,
    next_id: Arc<AtomicU64>,
    waiting: Mutex<HashMap<u64, (oneshot::Sender<Reply>, Waiter)>>,
}

/// What a request wants to hear before its answer.
#[derive(Default)]
pub struct Waiter {
    /// Set if the request is an agent's.
    pub context: Option<CallContext>,
    pub questions: Option<mpsc::Sender<Asked>>,
    pub is_in_own_session: bool,
    /// Fires when the server has taken up a `subscriptions/listen`.
    pub acknowledge: Option<oneshot::Sender<()>>,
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
        let next_id = Arc::new(AtomicU64::new(1));
        Self { target, notices, next_id, watchers: Watchers::default(), waiting: Mutex::default() }
    }

    /// Makes an inbox that continues the same session, in which no id may be used twice.
    pub fn continued_for(&self, target: Arc<Target>) -> Self {
        Self { next_id: self.next_id.clone(), ..Self::new(target, self.notices.clone()) }
    }

    pub fn pending(&self, waiter: Waiter) -> Pending<'_> {
        let (id, (sender, reply)) =
            (self.next_id.fetch_add(1, Ordering::Relaxed), oneshot::channel());
        self.waiting.lock().insert(id, (sender, waiter));
        Pending { id, reply, inbox: self }
    }

    /// Delivers a message, and returns what to send back at once, if anything. `within` is the
    /// request on whose stream it came.
    pub fn receive(&self, message: Message, within: Option<u64>) -> Option<Message> {
        match message {
            Message::Request(Request { id, method, params }) => {
                let outcome = match method.as_str() {
                    "ping" => Ok(json!({})),
                    Elicitation::METHOD => Err(self.hand_on(&id, &params, within).err()?),
                    _ => Err(ErrorCode::MethodNotFound.because("Bawwab does not relay this")),
                };
                return Some(Message::Response { id, outcome });
            }
            Message::Notification(Notification { method, params }) => match method.as_str() {
                "notifications/progress" => self.pass_on(&params)?,
                "notifications/tools/list_changed"
                | "notifications/resources/list_changed"
                | "notifications/prompts/list_changed" => {
                    self.notices.add(self.target.tenant, self.target.connection_id);
                }
                "notifications/resources/updated" => {
                    self.watchers.notify(params.get("uri")?.as_str()?)
                }
                "notifications/subscriptions/acknowledged" => {
                    let id = params.get("_meta")?.get("io.modelcontextprotocol/subscriptionId")?;
                    let mut waiting = self.waiting.lock();
                    let (_, waiter) = waiting.get_mut(&within.or(id.as_u64())?)?;
                    let _ = waiter.acknowledge.take()?.send(());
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
        let context = self.waiting.lock().get(&token)?.1.context.clone()?;
        context.report(&self.target, progress);
        Some(())
    }

    /// Hands a question to the call that it belongs to. One that came on no call's stream is
    /// taken only in a principal's own session, while a single call is under way, since it might
    /// reach the wrong person.
    fn hand_on(
        &self,
        id: &Value,
        params: &JsonObject,
        within: Option<u64>,
    ) -> Result<(), RpcError> {
        let malformed = || ErrorCode::InvalidParams.because("Ask for a form, or for a web page.");
        let question = Elicitation::read(params).ok_or_else(malformed)?;
        let waiting = self.waiting.lock();
        let mut calls = waiting.iter().filter(|(request, (_, waiter))| {
            waiter.context.is_some() && within.is_none_or(|within| within == **request)
        });
        let first = calls.next().filter(|(_, (_, it))| within.is_some() || it.is_in_own_session);
        let (Some((_, (_, waiter))), None) = (first, calls.next()) else {
            return Err(refused_question("it cannot be told which call it belongs to"));
        };
        let queue = waiter.questions.as_ref();
        let queue = queue.ok_or_else(|| refused_question(ElicitationModes::UNDECLARED))?;
        queue
            .try_send((id.clone(), question))
            .or(Err(refused_question("too many questions are waiting")))
    }
}

/// Makes the error with which a server's question is answered if nobody was asked it.
pub fn refused_question(why: &str) -> RpcError {
    ErrorCode::InvalidRequest.because(format!("Bawwab did not relay this question: {why}."))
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
