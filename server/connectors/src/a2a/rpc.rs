//! The three requests that Bawwab makes of a remote agent, as each version spells them.

use bawwab_model::{
    Trace,
    rpc::{self},
    trace_headers,
};
use reqwest::Client;
use serde_json::{Value, json};
use uuid::Uuid;

use super::{
    answer::Answer,
    card::{Interface, Version, malformed, text},
    tools::Message,
};
use crate::{Egress, Failure, HttpAnswer, Target, web};

/// JSON-RPC's internal error and A2A's invalid agent response. Both can follow the work.
const FAILED_MIDWAY: [i64; 2] = [-32603, -32006];

/// Whether the remote agent is asked to finish before it answers.
#[derive(Clone, Copy, PartialEq)]
pub enum Waiting {
    ForTheEnd,
    No,
}

/// Sends one call's requests to a remote agent.
pub struct Peer<'a> {
    client: &'a Client,
    target: &'a Target,
    interface: &'a Interface,
    trace: Option<&'a Trace>,
}

impl<'a> Peer<'a> {
    pub async fn new(
        egress: &'a Egress,
        target: &'a Target,
        interface: &'a Interface,
        trace: Option<&'a Trace>,
    ) -> Result<Self, Failure> {
        interface.may_serve(target)?;
        Ok(Self { client: egress.client_for(&interface.url).await?, target, interface, trace })
    }

    pub async fn send(&self, message: &Message<'_>, waiting: Waiting) -> Result<Answer, Failure> {
        let (id, waits) = (Uuid::now_v7().to_string(), waiting == Waiting::ForTheEnd);
        let (sent, configuration) = match self.interface.version {
            Version::Current => (
                json!({"messageId": id, "role": "ROLE_USER", "parts": [{"text": message.text}]}),
                json!({"returnImmediately": !waits}),
            ),
            Version::Earlier => (
                json!({
                    "kind": "message", "messageId": id, "role": "user",
                    "parts": [{"kind": "text", "text": message.text}],
                }),
                json!({"blocking": waits}),
            ),
        };
        let sent = with(with(sent, "taskId", message.task), "contextId", message.context);
        let params = json!({"message": sent, "configuration": configuration});
        self.request(["SendMessage", "message/send"], params).await
    }

    pub async fn get(&self, task: &str) -> Result<Answer, Failure> {
        self.request(["GetTask", "tasks/get"], json!({"id": task})).await
    }

    pub async fn cancel(&self, task: &str) -> Result<Answer, Failure> {
        self.request(["CancelTask", "tasks/cancel"], json!({"id": task})).await
    }

    async fn request(&self, methods: [&str; 2], params: Value) -> Result<Answer, Failure> {
        let (Interface { url, version, tenant }, [current, earlier]) = (self.interface, methods);
        let request = self.client.post(url.as_str()).headers(trace_headers(self.trace));
        let (request, method, params) = match version {
            Version::Current => (
                request.header("A2A-Version", "1.0"),
                current,
                with(params, "tenant", tenant.as_deref()),
            ),
            Version::Earlier => (request, earlier, params),
        };
        let body = rpc::Message::request(1, method, params);
        let answer = web::send(request.json(&body), self.target.http_auth()).await?;
        let unreadable = || malformed("its answer is neither a task nor a message").maybe_ran();
        Answer::read(result_of(&answer)?).ok_or_else(unreadable)
    }
}

fn result_of(HttpAnswer { status, body, .. }: &HttpAnswer) -> Result<&Value, Failure> {
    let error = body.get("error").and_then(|it| Some((it.get("code")?.as_i64()?, it)));
    match (*status, error) {
        (200 | 400 | 404, Some((code, error))) => {
            let said = text(error, "message").unwrap_or("no reason given");
            let why = format!("it answered with error {code}: {said}");
            Err(Failure { may_have_run: FAILED_MIDWAY.contains(&code), ..Failure::declined(why) })
        }
        (200, None) => {
            body.get("result").ok_or_else(|| malformed("its answer is not JSON-RPC").maybe_ran())
        }
        (status, _) => {
            Err(Failure::of_status(status, format!("it answered HTTP {status}")).of_one_call())
        }
    }
}

/// Adds a field if it has a value.
fn with(mut object: Value, key: &str, value: Option<&str>) -> Value {
    if let Some((fields, value)) = object.as_object_mut().zip(value) {
        fields.insert(key.to_owned(), value.into());
    }
    object
}
