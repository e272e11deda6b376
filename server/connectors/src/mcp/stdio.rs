//! The stdio transport: a line of JSON for each message, to and from a process of our own.

use std::{future::pending, sync::Arc};

use async_trait::async_trait;
use bawwab_model::{Fault, StdioName, has_too_many_values, rpc::Message};
use bawwab_policy::Mask;
use futures::{
    FutureExt,
    future::{BoxFuture, Shared},
};
use http::HeaderMap;
use serde_json::json;
use tokio::{
    io::{AsyncWriteExt, BufReader},
    process::{ChildStdin, ChildStdout},
    select,
    sync::mpsc,
    time::timeout,
};
use tokio_util::sync::CancellationToken;

use super::{
    client::RpcTransport,
    deps::SessionDeps,
    inbox::{Inbox, Pending},
    message::{MOST_BYTES, Reply, RequestError, messages_in, too_large, too_many_values},
    oversized::Outline,
    process::{Process, Read, read_line},
};
use crate::{Failure, target::mask_for};

const QUEUED: usize = 64;
/// Servers print banners and stray logs where they should not. More lines than this in a row are a
/// fault.
const MOST_STRAY_LINES: usize = 100;

/// Carries messages over a child process's stdin and stdout.
pub struct Stdio {
    /// A queue, so that a call which is given up leaves no half line.
    input: mpsc::Sender<String>,
    stopping: CancellationToken,
    end: Shared<BoxFuture<'static, Failure>>,
}

impl Stdio {
    pub fn start(name: &StdioName, deps: &SessionDeps, inbox: Arc<Inbox>) -> Result<Self, Failure> {
        let declared = deps.stdio_servers.named(name)?;
        let credential = inbox.target.credential.as_ref();
        let mut mask = credential.map_or_else(|| Ok(Mask::default()), |it| mask_for(it, false))?;
        // The operator's values may be secrets too, and members read why a process ended.
        for value in declared.env.values() {
            mask.add(value);
            // Its stderr is read by the line, and loses its control characters.
            value.split(char::is_control).for_each(|part| mask.add(part.trim()));
        }
        let (mut process, stdin, stdout) = Process::start(
            name,
            declared.command(credential)?,
            deps.stdio_servers.hidden_from(declared)?,
            mask,
        )
        .map_err(|error| gone(format!("its command cannot be started: {error}")))?;

        let (input, queue) = mpsc::channel(QUEUED);
        let stopping = deps.closing.child_token();
        let (answers, stop) = (input.clone(), stopping.clone());
        let life = deps.tasks.spawn(async move {
            let fault = select! {
                fault = read(stdout, &inbox, answers) => fault,
                () = write(stdin, queue) => None,
                () = process.exited() => None,
                () = stop.cancelled() => None,
            };
            stop.cancel();
            let how = process.stop().await;
            fault.unwrap_or_else(|| gone(how))
        });
        let end = life.map(|end| end.unwrap_or_else(|error| gone(error.to_string())));
        Ok(Self { input, stopping, end: end.boxed().shared() })
    }
}

#[async_trait]
impl RpcTransport for Stdio {
    async fn ask(&self, request: &Message, _: HeaderMap, pending: &mut Pending<'_>) -> Reply {
        self.tell(request).await?;
        select! {
            biased;
            reply = pending.answer() => reply,
            failure = self.end.clone() => Err(failure.maybe_ran().into()),
        }
    }

    async fn tell(&self, message: &Message) -> Result<(), RequestError> {
        if self.input.send(line_of(message)).await.is_ok() {
            return Ok(());
        }
        Err(RequestError::Outdated(Failure { may_have_run: false, ..self.end.clone().await }))
    }

    /// Never returns, since the process's output is always being read.
    async fn listen(&self, opened: &CancellationToken) -> Result<(), RequestError> {
        opened.cancel();
        pending().await
    }

    fn has_ended(&self) -> bool {
        self.stopping.is_cancelled()
    }

    async fn close(&self) {
        self.stopping.cancel();
    }
}

impl Drop for Stdio {
    fn drop(&mut self) {
        self.stopping.cancel();
    }
}

fn line_of(message: &Message) -> String {
    format!("{}\n", json!(message))
}

fn gone(why: String) -> Failure {
    Failure::new(Fault::Unreachable, why)
}

/// Reads to the end of the output, or to a fault in it.
async fn read(
    stdout: ChildStdout,
    inbox: &Inbox,
    answers: mpsc::Sender<String>,
) -> Option<Failure> {
    let (mut stdout, mut stray) = (BufReader::new(stdout), 0);
    loop {
        let messages = match read_line(&mut stdout, MOST_BYTES).await {
            Read::Line(line) if has_too_many_values(&line) => {
                inbox.fail(&Outline::of(&line), too_many_values())
            }
            Read::Line(line) => messages_in(&line),
            Read::TooLong(start) if !start.trim_ascii_start().starts_with(b"{") => {
                return Some(too_large());
            }
            Read::TooLong(start) => {
                let outline = Outline::of(&start);
                drop(start);
                // A line that never ends leaves nothing to wait for.
                let Ok(outline) = timeout(inbox.target.timeout, outline.finish(&mut stdout)).await
                else {
                    return Some(too_large());
                };
                inbox.fail(&outline, too_large())
            }
            Read::End => return None,
        };
        match messages {
            Ok(messages) => {
                stray = 0;
                for answer in
                    messages.into_iter().filter_map(|message| inbox.receive(message, None))
                {
                    let _ = answers.try_send(line_of(&answer));
                }
            }
            Err(failure) if stray == MOST_STRAY_LINES => return Some(failure),
            Err(_) => stray += 1,
        }
    }
}

async fn write(mut stdin: ChildStdin, mut queue: mpsc::Receiver<String>) {
    while let Some(line) = queue.recv().await {
        // A process that has stopped reading may still have answers to give.
        let _ = stdin.write_all(line.as_bytes()).await;
    }
}
