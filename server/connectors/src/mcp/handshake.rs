//! Finding the transport and the revision that a server speaks.

use std::{sync::Arc, time::Duration};

use bawwab_model::{ElicitationModes, Endpoint, Fault, JsonObject, System, rpc::Message};
use futures::{StreamExt, stream::FuturesUnordered};
use serde_json::{Value, json};
use tokio::{
    select,
    time::{Instant, timeout},
};

use super::{
    client::{RpcClient, RpcTransport, STATELESS, client_info},
    deps::SessionDeps,
    guarded::Guarded,
    http_sse::HttpSse,
    inbox::Inbox,
    message::{Reply, RequestError},
    stdio::Stdio,
    streamable::Streamable,
};
use crate::{Failure, Target};

const NEWEST_WITH_HANDSHAKE: &str = "2025-11-25";
/// Many stdio servers still answer with the last, whose tools work the same.
const WITH_HANDSHAKE: [&str; 4] = [NEWEST_WITH_HANDSHAKE, "2025-06-18", "2025-03-26", "2024-11-05"];

const LONGEST_DISCOVERY: Duration = Duration::from_secs(10);
const ASK_AGAIN_AFTER: Duration = Duration::from_millis(500);

/// Tries the newest revision, then the handshake of the older ones, and last HTTP+SSE.
pub async fn greet(target: &Arc<Target>, deps: &SessionDeps) -> Result<RpcClient, Failure> {
    let client = dial(target, deps)?;
    let patience = LONGEST_DISCOVERY.min(target.timeout / 2);
    let discovered = match target.system.address() {
        Some(_) => timeout(patience, discover_over_http(&client)).await.ok(),
        None => Some(discover_over_stdio(&client, patience).await),
    };
    let client = match discovered {
        Some(Ok(greeting)) if offers_stateless(&greeting) => {
            return Ok(RpcClient { greeting: greeting.into(), ..client });
        }
        Some(Ok(_) | Err(RequestError::Refused(_) | RequestError::Outdated(_))) => client,
        Some(Err(RequestError::Failed(failure))) if !may_be_older(&failure) => {
            return Err(failure);
        }
        // Some older servers exit or hang on a method that they do not know.
        _ => {
            drop(client);
            dial(target, deps)?
        }
    };
    let client = RpcClient { is_stateless: false, ..client };
    match shake_hands(client.clone()).await {
        Err(failure) if matches!(failure.status, Some(400 | 404 | 405)) => {
            let opened = HttpSse::open(guarded(target, deps), deps, client.inbox.clone()).await?;
            shake_hands(RpcClient { transport: Arc::new(opened.ok_or(failure)?), ..client }).await
        }
        greeted => greeted,
    }
}

fn dial(target: &Arc<Target>, deps: &SessionDeps) -> Result<RpcClient, Failure> {
    let inbox = Arc::new(Inbox::new(target.clone(), deps.notices.clone()));
    let transport: Arc<dyn RpcTransport> = match &target.system_as(System::mcp)?.endpoint {
        Endpoint::Http(_) => Arc::new(Streamable::new(guarded(target, deps), inbox.clone())),
        Endpoint::Stdio(name) => Arc::new(Stdio::start(name, deps, inbox.clone())?),
    };
    Ok(RpcClient {
        transport,
        inbox,
        tasks: deps.tasks.clone(),
        is_stateless: true,
        is_shared: true,
        greeting: Arc::default(),
    })
}

fn guarded(target: &Arc<Target>, deps: &SessionDeps) -> Guarded {
    Guarded::new(deps.egress.clone(), target.clone())
}

/// A method that it does not know takes a stateless server on Python's SDK before 1.9.4 down, for
/// all its clients. Such a server gives itself away by answering `ping` in the older form.
async fn discover_over_http(client: &RpcClient) -> Reply {
    match client.ask("ping", json!({})).await {
        Ok(older) if !older.contains_key("resultType") => Ok(older),
        Err(RequestError::Failed(failure)) if !may_be_older(&failure) => Err(failure.into()),
        _ => client.ask("server/discover", json!({})).await,
    }
}

/// A silent process may still be starting, so it is kept. The question is repeated, since those
/// Python servers die of it, and exit only at their next line of input. In the end, a `ping` shows
/// when the process is up and has only ignored the question.
async fn discover_over_stdio(client: &RpcClient, patience: Duration) -> Reply {
    let (deadline, mut asking) = (Instant::now() + patience, FuturesUnordered::new());
    while Instant::now() < deadline {
        asking.push(client.ask("server/discover", json!({})));
        if let Ok(Some(reply)) = timeout(ASK_AGAIN_AFTER, asking.next()).await {
            return reply;
        }
    }
    let older = RpcClient { is_stateless: false, ..client.clone() };
    select! {
        biased;
        Some(reply) = asking.next() => reply,
        reply = older.ask("ping", json!({})) => reply,
    }
}

fn offers_stateless(greeting: &JsonObject) -> bool {
    let revisions = greeting.get("supportedVersions").and_then(Value::as_array);
    revisions.is_some_and(|all| all.iter().any(|revision| *revision == STATELESS))
}

/// Whether the server was reached, and may only have failed to understand.
fn may_be_older(failure: &Failure) -> bool {
    failure.may_have_run || matches!(failure.fault, Some(Fault::Malformed | Fault::ServerError))
}

async fn shake_hands(client: RpcClient) -> Result<RpcClient, Failure> {
    let hello = json!({
        "protocolVersion": NEWEST_WITH_HANDSHAKE,
        "capabilities": ElicitationModes::ALL.capabilities(),
        "clientInfo": client_info(),
    });
    let greeting = client.ask("initialize", hello).await.map_err(|failed| match failed {
        RequestError::Refused(refusal) => Failure::new(Fault::ServerError, refusal.detail),
        other => other.into(),
    })?;
    let theirs = greeting.get("protocolVersion").and_then(Value::as_str).unwrap_or("none");
    let Some(revision) = WITH_HANDSHAKE.into_iter().find(|ours| *ours == theirs) else {
        let why = format!("it wants a revision of MCP that Bawwab does not speak: {theirs}");
        return Err(Failure::new(Fault::Malformed, why));
    };
    client.transport.agree(revision);
    let initialized = Message::notification("notifications/initialized", json!({}));
    client.transport.tell(&initialized).await?;
    Ok(RpcClient { greeting: greeting.into(), ..client })
}
