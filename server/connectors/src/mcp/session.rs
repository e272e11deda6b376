//! One session with a server, opened when it is first needed.

use std::{pin::pin, sync::Arc, time::Duration};

use bawwab_model::{Endpoint, Fault, JsonObject, System};
use serde_json::{Value, json};
use tokio::{
    select,
    sync::OnceCell,
    time::{Instant, sleep, timeout},
};
use tokio_util::{
    sync::{CancellationToken, DropGuard},
    task::TaskTracker,
};

use super::{
    StdioServers,
    inbox::Inbox,
    line::{Line, PARTING, STATELESS, Wire, client_info},
    message::{Miss, Reply, notification},
    stdio::Stdio,
    streamable::Streamable,
    transport::Guarded,
};
use crate::{Egress, Failure, Notices, Target};

const NEWEST_WITH_HANDSHAKE: &str = "2025-11-25";
/// Many stdio servers still answer with the last, whose tools work the same.
const WITH_HANDSHAKE: [&str; 4] = [NEWEST_WITH_HANDSHAKE, "2025-06-18", "2025-03-26", "2024-11-05"];

const LONGEST_DISCOVERY: Duration = Duration::from_secs(10);
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// What every session is opened with.
pub struct Means {
    pub egress: Egress,
    pub stdio_servers: StdioServers,
    pub notices: Arc<Notices>,
    pub tasks: TaskTracker,
    pub closing: CancellationToken,
}

pub struct Session {
    pub target: Arc<Target>,
    /// One session of each connection is enough to hear that its tools have changed.
    listens: bool,
    means: Arc<Means>,
    open: OnceCell<(Line, DropGuard)>,
}

impl Session {
    pub fn new(target: &Target, listens: bool, means: &Arc<Means>) -> Self {
        Self {
            listens,
            target: Arc::new(target.clone()),
            means: means.clone(),
            open: OnceCell::new(),
        }
    }

    /// The same session at the server, with a new token. Calls under way keep the one that they had.
    pub fn continued_for(&self, target: &Target) -> Option<Self> {
        let ((line, _), target) = (self.open.get()?, Arc::new(target.clone()));
        let inbox = Arc::new(line.inbox.continued_for(target.clone()));
        let guarded = Guarded { egress: self.means.egress.clone(), target: target.clone() };
        let line =
            Line { wire: line.wire.hand_over(guarded, inbox.clone())?, inbox, ..line.clone() };
        let open = OnceCell::from(self.keep_open(line, false));
        Some(Self { target, listens: false, means: self.means.clone(), open })
    }
    pub fn is_open(&self) -> bool {
        self.open.initialized()
    }

    pub fn is_shared_process(&self) -> bool {
        match self.target.system.mcp().map(|mcp| &mcp.endpoint) {
            Some(Endpoint::Stdio(name)) => {
                self.means.stdio_servers.named(name).is_ok_and(|it| it.shared)
            }
            _ => false,
        }
    }

    pub fn has_ended(&self) -> bool {
        self.open.get().is_some_and(|(line, _)| line.wire.has_ended())
    }

    pub async fn line(&self) -> Result<&Line, Failure> {
        let opened = self.open.get_or_try_init(|| Box::pin(self.begin())).await;
        opened.map(|(line, _)| line).map_err(|failure| Failure { may_have_run: false, ..failure })
    }

    async fn begin(&self) -> Result<(Line, DropGuard), Failure> {
        let (line, greeting) = self.greet().await?;
        let tools = greeting.get("capabilities").and_then(|it| it.pointer("/tools/listChanged"));
        let may_speak = self.listens && (!line.is_stateless || tools == Some(&Value::Bool(true)));
        Ok(self.keep_open(line, may_speak))
    }

    /// The line is closed when the guard is dropped.
    fn keep_open(&self, line: Line, may_speak: bool) -> (Line, DropGuard) {
        let ended = self.means.closing.child_token();
        let (heard, until) = (line.clone(), ended.clone());
        self.means.tasks.spawn(async move {
            if may_speak {
                until.run_until_cancelled(keep_listening(&heard)).await;
            }
            until.cancelled().await;
            let _ = timeout(PARTING, heard.wire.close()).await;
        });
        (line, ended.drop_guard())
    }

    /// Tries the newest revision, and then the handshake of the older ones.
    async fn greet(&self) -> Result<(Line, JsonObject), Failure> {
        let line = self.dial()?;
        let patience = LONGEST_DISCOVERY.min(self.target.timeout / 2);
        let discovered = discover(&line, patience).await;
        let line = match discovered {
            Some(Ok(greeting)) if offers_stateless(&greeting) => return Ok((line, greeting)),
            Some(Ok(_) | Err(Miss::Refused(_) | Miss::Outdated(_))) => line,
            Some(Err(Miss::Failed(failure))) if !may_be_older(&failure) => return Err(failure),
            // Some older servers exit or hang on a method that they do not know.
            _ => {
                drop(line);
                self.dial()?
            }
        };
        shake_hands(Line { is_stateless: false, ..line }).await
    }

    fn dial(&self) -> Result<Line, Failure> {
        let (system, means) = (self.target.system_as(System::mcp)?, &self.means);
        let inbox = Arc::new(Inbox::new(self.target.clone(), means.notices.clone()));
        let wire: Arc<dyn Wire> = match &system.endpoint {
            Endpoint::Http(_) => {
                let (egress, target) = (means.egress.clone(), self.target.clone());
                let guarded = Guarded { egress, target };
                Arc::new(Streamable::new(guarded, inbox.clone()))
            }
            Endpoint::Stdio(name) => Arc::new(Stdio::start(name, means, inbox.clone())?),
        };
        Ok(Line { wire, inbox, tasks: means.tasks.clone(), is_stateless: true })
    }
}

/// `None` if a server over HTTP is silent. A silent process may still be starting, so it is kept,
/// and a `ping` shows when it is up and has only ignored the question.
async fn discover(line: &Line, patience: Duration) -> Option<Reply> {
    let mut asking = pin!(line.ask("server/discover", json!({})));
    let in_time = timeout(patience, &mut asking).await.ok();
    if in_time.is_some() || line.inbox.target.system.address().is_some() {
        return in_time;
    }
    let older = Line { is_stateless: false, ..line.clone() };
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

async fn shake_hands(line: Line) -> Result<(Line, JsonObject), Failure> {
    let hello = json!({
        "protocolVersion": NEWEST_WITH_HANDSHAKE,
        "capabilities": {},
        "clientInfo": client_info(),
    });
    let greeting = line.ask("initialize", hello).await.map_err(|miss| match miss {
        Miss::Refused(refusal) => Failure::new(Fault::ServerError, refusal.detail),
        other => other.into(),
    })?;
    let theirs = greeting.get("protocolVersion").and_then(Value::as_str).unwrap_or("none");
    let Some(revision) = WITH_HANDSHAKE.into_iter().find(|ours| *ours == theirs) else {
        let why = format!("it wants a revision of MCP that Bawwab does not speak: {theirs}");
        return Err(Failure::new(Fault::Malformed, why));
    };
    line.wire.agree(revision);
    line.wire.tell(&notification("notifications/initialized", json!({}))).await?;
    Ok((line, greeting))
}

/// Keeps a stream open for the notice that the tools have changed, unless the server has none.
async fn keep_listening(line: &Line) {
    let mut pause = SHORTEST_PAUSE;
    loop {
        let began = Instant::now();
        let heard = if line.is_stateless {
            let wanted = json!({"notifications": {"toolsListChanged": true}});
            line.ask("subscriptions/listen", wanted).await.map(drop)
        } else {
            line.wire.listen().await
        };
        match heard {
            Ok(()) => {}
            Err(Miss::Failed(Failure { fault, .. })) if fault != Some(Fault::Malformed) => {}
            Err(_) => return,
        }
        if began.elapsed() > LONGEST_PAUSE {
            pause = SHORTEST_PAUSE;
        }
        sleep(pause).await;
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}
