//! One session with a server, opened when it is first needed.

use std::{sync::Arc, time::Duration};

use bawwab_model::{Endpoint, Fault};
use serde_json::{Value, json};
use tokio::{
    sync::OnceCell,
    time::{Instant, sleep, timeout},
};
use tokio_util::sync::DropGuard;

use super::{
    client::{PARTING, RpcClient},
    deps::SessionDeps,
    guarded::Guarded,
    handshake::greet,
    message::RequestError,
};
use crate::{Failure, Target};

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
        let (client, greeting) = greet(&self.target, &self.deps).await?;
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
