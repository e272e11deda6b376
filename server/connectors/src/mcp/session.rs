//! One session with a server, opened when it is first needed.

use std::{pin::pin, sync::Arc, time::Duration};

use bawwab_model::{Endpoint, Fault, JsonObject, System, rpc::Message};
use serde_json::{Value, json};
use tokio::{
    select,
    sync::OnceCell,
    time::{Instant, sleep, timeout},
};
use tokio_util::sync::DropGuard;

use super::{
    client::{PARTING, RpcClient, RpcTransport, STATELESS, client_info},
    deps::SessionDeps,
    guarded::Guarded,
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
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// Opens a client to one server on first use, and keeps it until the session is dropped.
pub struct Session {
    pub target: Arc<Target>,
    /// One session of each connection is enough to hear that its tools have changed.
    listens: bool,
    deps: Arc<SessionDeps>,
    open: OnceCell<(RpcClient, DropGuard)>,
}

impl Session {
    pub fn new(target: &Target, listens: bool, deps: &Arc<SessionDeps>) -> Self {
        Self {
            listens,
            target: Arc::new(target.clone()),
            deps: deps.clone(),
            open: OnceCell::new(),
        }
    }

    /// Continues the same session at the server with a new token. Calls under way keep the token
    /// that they had.
    pub fn continued_for(&self, target: &Target) -> Option<Self> {
        let ((client, _), target) = (self.open.get()?, Arc::new(target.clone()));
        let inbox = Arc::new(client.inbox.continued_for(target.clone()));
        let guarded = Guarded { egress: self.deps.egress.clone(), target: target.clone() };
        let client = RpcClient {
            transport: client.transport.hand_over(guarded, inbox.clone())?,
            inbox,
            ..client.clone()
        };
        let open = OnceCell::from(self.keep_open(client, false));
        Some(Self { target, listens: false, deps: self.deps.clone(), open })
    }

    pub fn is_stateless(&self) -> bool {
        self.open.get().is_some_and(|(client, _)| !client.transport.has_session())
    }

    pub fn is_open(&self) -> bool {
        self.open.initialized()
    }

    pub fn is_shared_process(&self) -> bool {
        match self.target.system.mcp().map(|mcp| &mcp.endpoint) {
            Some(Endpoint::Stdio(name)) => {
                self.deps.stdio_servers.named(name).is_ok_and(|it| it.shared)
            }
            _ => false,
        }
    }

    pub fn has_ended(&self) -> bool {
        self.open.get().is_some_and(|(client, _)| client.transport.has_ended())
    }

    pub async fn client(&self) -> Result<&RpcClient, Failure> {
        let opened = self.open.get_or_try_init(|| Box::pin(self.begin())).await;
        opened
            .map(|(client, _)| client)
            .map_err(|failure| Failure { may_have_run: false, ..failure })
    }

    async fn begin(&self) -> Result<(RpcClient, DropGuard), Failure> {
        let (client, greeting) = self.greet().await?;
        let tools = greeting.get("capabilities").and_then(|it| it.pointer("/tools/listChanged"));
        let may_speak = self.listens && (!client.is_stateless || tools == Some(&Value::Bool(true)));
        Ok(self.keep_open(client, may_speak))
    }

    /// Keeps the client open, and listening if `may_speak`, until the guard is dropped.
    fn keep_open(&self, client: RpcClient, may_speak: bool) -> (RpcClient, DropGuard) {
        let ended = self.deps.closing.child_token();
        let (heard, until) = (client.clone(), ended.clone());
        self.deps.tasks.spawn(async move {
            if may_speak {
                until.run_until_cancelled(keep_listening(&heard)).await;
            }
            until.cancelled().await;
            let _ = timeout(PARTING, heard.transport.close()).await;
        });
        (client, ended.drop_guard())
    }

    /// Tries the newest revision, and then the handshake of the older ones.
    async fn greet(&self) -> Result<(RpcClient, JsonObject), Failure> {
        let client = self.dial()?;
        let patience = LONGEST_DISCOVERY.min(self.target.timeout / 2);
        let discovered = discover(&client, patience).await;
        let client = match discovered {
            Some(Ok(greeting)) if offers_stateless(&greeting) => return Ok((client, greeting)),
            Some(Ok(_) | Err(RequestError::Refused(_) | RequestError::Outdated(_))) => client,
            Some(Err(RequestError::Failed(failure))) if !may_be_older(&failure) => {
                return Err(failure);
            }
            // Some older servers exit or hang on a method that they do not know.
            _ => {
                drop(client);
                self.dial()?
            }
        };
        shake_hands(RpcClient { is_stateless: false, ..client }).await
    }

    fn dial(&self) -> Result<RpcClient, Failure> {
        let (system, deps) = (self.target.system_as(System::mcp)?, &self.deps);
        let inbox = Arc::new(Inbox::new(self.target.clone(), deps.notices.clone()));
        let transport: Arc<dyn RpcTransport> = match &system.endpoint {
            Endpoint::Http(_) => {
                let (egress, target) = (deps.egress.clone(), self.target.clone());
                let guarded = Guarded { egress, target };
                Arc::new(Streamable::new(guarded, inbox.clone()))
            }
            Endpoint::Stdio(name) => Arc::new(Stdio::start(name, deps, inbox.clone())?),
        };
        Ok(RpcClient { transport, inbox, tasks: deps.tasks.clone(), is_stateless: true })
    }
}

/// Asks `server/discover`. Returns `None` if a server over HTTP is silent. A silent process may
/// still be starting, so it is kept, and a `ping` shows when it is up and has only ignored the
/// question.
async fn discover(client: &RpcClient, patience: Duration) -> Option<Reply> {
    let mut asking = pin!(client.ask("server/discover", json!({})));
    let in_time = timeout(patience, &mut asking).await.ok();
    if in_time.is_some() || client.inbox.target.system.address().is_some() {
        return in_time;
    }
    let older = RpcClient { is_stateless: false, ..client.clone() };
    let reply = select! {
        biased;
        reply = asking => reply,
        reply = older.ask("ping", json!({})) => reply,
    };
    Some(reply)
}

fn offers_stateless(greeting: &JsonObject) -> bool {
    let revisions = greeting.get("supportedVersions").and_then(Value::as_array);
    revisions.is_some_and(|all| all.iter().any(|revision| *revision == STATELESS))
}

/// Whether the server was reached, and may only have failed to understand.
fn may_be_older(failure: &Failure) -> bool {
    failure.may_have_run || matches!(failure.fault, Some(Fault::Malformed | Fault::ServerError))
}

async fn shake_hands(client: RpcClient) -> Result<(RpcClient, JsonObject), Failure> {
    let hello = json!({
        "protocolVersion": NEWEST_WITH_HANDSHAKE,
        "capabilities": {},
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
    Ok((client, greeting))
}

/// Keeps a stream open for the notice that the tools have changed, unless the server has none.
async fn keep_listening(client: &RpcClient) {
    let mut pause = SHORTEST_PAUSE;
    loop {
        let began = Instant::now();
        let heard = if client.is_stateless {
            let wanted = json!({"notifications": {"toolsListChanged": true}});
            client.ask("subscriptions/listen", wanted).await.map(drop)
        } else {
            client.transport.listen().await
        };
        match heard {
            Ok(()) => {}
            Err(RequestError::Failed(Failure { fault, .. })) if fault != Some(Fault::Malformed) => {
            }
            Err(_) => return,
        }
        if began.elapsed() > LONGEST_PAUSE {
            pause = SHORTEST_PAUSE;
        }
        sleep(pause).await;
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}
