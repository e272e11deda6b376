//! One session with a server, opened when it is first needed.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use bawwab_model::{Endpoint, Fault};
use serde_json::{Value, json};
use tokio::{
    sync::OnceCell,
    time::{Instant, sleep, timeout},
};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{
    client::{PARTING, RpcClient},
    deps::SessionDeps,
    guarded::Guarded,
    handshake::greet,
    message::RequestError,
};
use crate::{Failure, Target};

const OPENING: Duration = Duration::from_millis(300);
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// Opens a client to one server on first use, and keeps it until the session is dropped.
pub struct Session {
    pub target: Arc<Target>,
    /// Whether it is its connection's one session with no principal, which hears when the lists change.
    is_common: bool,
    deps: Arc<SessionDeps>,
    open: OnceCell<Open>,
    /// Set once no new call will be given this session.
    pub is_forgotten: AtomicBool,
}

struct Open {
    client: RpcClient,
    should_listen: CancellationToken,
    is_listening: CancellationToken,
    _closes: DropGuard,
}

impl Session {
    pub fn new(target: &Target, is_common: bool, deps: &Arc<SessionDeps>) -> Self {
        Self {
            is_common,
            target: Arc::new(target.clone()),
            deps: deps.clone(),
            open: OnceCell::new(),
            is_forgotten: AtomicBool::new(false),
        }
    }

    /// Continues the same session at the server with a new token. Calls under way keep the token
    /// that they had.
    pub fn continued_for(&self, target: &Target) -> Option<Self> {
        let (Open { client, .. }, target) = (self.open.get()?, Arc::new(target.clone()));
        let inbox = Arc::new(client.inbox.continued_for(target.clone()));
        let guarded = Guarded::new(self.deps.egress.clone(), target.clone());
        let client = RpcClient {
            transport: client.transport.hand_over(guarded, inbox.clone())?,
            inbox,
            ..client.clone()
        };
        let open = OnceCell::from(self.keep_open(client));
        Some(Self { open, ..Self::new(&target, false, &self.deps) })
    }

    pub fn is_stateless(&self) -> bool {
        self.open.get().is_some_and(|Open { client, .. }| !client.transport.has_session())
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
        self.open.get().is_some_and(|Open { client, .. }| client.transport.has_ended())
    }

    pub async fn client(&self) -> Result<&RpcClient, Failure> {
        let opened = self.open.get_or_try_init(|| Box::pin(self.begin())).await;
        opened
            .map(|Open { client, .. }| client)
            .map_err(|failure| Failure { may_have_run: false, ..failure })
    }

    /// Starts hearing what the server says unasked, such as a question outside its call's stream,
    /// and waits a moment for that to begin.
    pub async fn listen(&self) {
        if let Some(open) = self.open.get().filter(|open| !open.client.is_stateless) {
            open.should_listen.cancel();
            let _ = timeout(OPENING, open.is_listening.cancelled()).await;
            // Some servers send nothing, not even headers, until their first notice.
            open.is_listening.cancel();
        }
    }

    /// Waits until the session has been given up, or Bawwab stops.
    pub async fn ended(&self) {
        while !self.has_ended() && !self.is_forgotten.load(Ordering::Relaxed) {
            if self.deps.closing.run_until_cancelled(sleep(SHORTEST_PAUSE)).await.is_none() {
                return;
            }
        }
    }

    async fn begin(&self) -> Result<Open, Failure> {
        let client =
            RpcClient { is_shared: self.is_common, ..greet(&self.target, &self.deps).await? };
        let may_speak = !client.is_stateless || wanted_notices(&client).next().is_some();
        let open = self.keep_open(client);
        if self.is_common && may_speak {
            open.should_listen.cancel();
        }
        Ok(open)
    }

    /// Keeps the client open, and listening once it is told to, until the result is dropped.
    fn keep_open(&self, client: RpcClient) -> Open {
        let ended = self.deps.closing.child_token();
        let (should_listen, is_listening) = (CancellationToken::new(), CancellationToken::new());
        let (heard, until) = (client.clone(), ended.clone());
        let (wanted, opened) = (should_listen.clone(), is_listening.clone());
        self.deps.tasks.spawn(async move {
            let listening = async {
                wanted.cancelled().await;
                keep_listening(&heard, &opened).await;
            };
            until.run_until_cancelled(listening).await;
            until.cancelled().await;
            let _ = timeout(PARTING, heard.transport.close()).await;
        });
        Open { client, should_listen, is_listening, _closes: ended.drop_guard() }
    }
}

/// Names the lists whose changes the server tells of.
fn wanted_notices(client: &RpcClient) -> impl Iterator<Item = (String, bool)> {
    let lists = ["tools", "resources", "prompts"].into_iter();
    let told = lists.filter(|list| client.declares(&format!("/{list}/listChanged")));
    told.map(|list| (format!("{list}ListChanged"), true))
}

/// Keeps a stream open for the server's notices, unless it has none.
async fn keep_listening(client: &RpcClient, opened: &CancellationToken) {
    let mut pause = SHORTEST_PAUSE;
    loop {
        let began = Instant::now();
        let heard = if client.is_stateless {
            let wanted = json!({"notifications": Value::from_iter(wanted_notices(client))});
            client.ask("subscriptions/listen", wanted).await.map(drop)
        } else {
            client.transport.listen(opened).await
        };
        client.inbox.watchers.stream_ended.notify_waiters();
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
