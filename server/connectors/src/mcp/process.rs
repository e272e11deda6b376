//! A child process, with whatever it starts in turn.

use std::{io, path::PathBuf, process::Stdio, time::Duration};

use bawwab_model::StdioName;
use bawwab_policy::Mask;
use rustix::process::{Pid, Signal, kill_process_group};
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, BufReader},
    process::{Child, ChildStderr, ChildStdin, ChildStdout, Command},
    task::JoinHandle,
    time::{sleep, timeout},
};

use super::sandbox;

const GRACE: Duration = Duration::from_secs(2);
const LAST_OUTPUT: Duration = Duration::from_millis(500);
const LONGEST_LOG_LINE: usize = 8192;

/// A stdio server's process, in a process group of its own.
pub struct Process {
    child: Child,
    group: Pid,
    last_words: JoinHandle<String>,
    /// Its own temporary folder.
    _scratch: TempDir,
}

impl Process {
    /// Starts the process. With `hidden`, it runs in a sandbox that keeps it from those paths. What
    /// it writes to stderr is logged through `mask`.
    pub fn start(
        name: &StdioName,
        mut command: Command,
        hidden: Option<&[PathBuf]>,
        mask: Mask,
    ) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let scratch = TempDir::with_prefix("bawwab-stdio-")?;
        if command.as_std().get_envs().all(|(name, _)| name != "TMPDIR") {
            command.env("TMPDIR", scratch.path());
        }
        command.process_group(0).kill_on_drop(true);
        let mut child = match hidden {
            Some(hidden) => sandbox::spawn(command, hidden)?,
            None => command.spawn()?,
        };
        let group = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
        let (Some(group), Some(input), Some(output), Some(errors)) =
            (group, child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let last_words = tokio::spawn(log(name.clone(), errors, mask));
        Ok((Self { child, group, last_words, _scratch: scratch }, input, output))
    }

    /// Returns a moment after the process exits, so that what it wrote last can be read.
    pub async fn exited(&mut self) {
        let _ = self.child.wait().await;
        sleep(LAST_OUTPUT).await;
    }

    /// Stops the process group, and returns how the process ended. Close its input first, which is
    /// the first request to stop.
    pub async fn stop(mut self) -> String {
        for signal in [Signal::TERM, Signal::KILL] {
            let _ = timeout(GRACE, self.child.wait()).await;
            // It fails if nobody is left.
            let _ = kill_process_group(self.group, signal);
        }
        let status = self.child.wait().await.map_or_else(|it| it.to_string(), |it| it.to_string());
        match timeout(LAST_OUTPUT, self.last_words).await {
            Ok(Ok(words)) if !words.is_empty() => format!("its process ended ({status}): {words}"),
            _ => format!("its process ended ({status})"),
        }
    }
}

/// What reading one line of a process's output gave.
pub enum Read {
    Line(Vec<u8>),
    /// The line's start. The rest is still unread.
    TooLong(Vec<u8>),
    End,
}

pub async fn read_line(from: &mut (impl AsyncBufRead + Unpin), longest: usize) -> Read {
    let mut line = Vec::new();
    match from.take(longest as u64).read_until(b'\n', &mut line).await {
        Ok(0) | Err(_) => Read::End,
        Ok(length) if length == longest && !line.ends_with(b"\n") => Read::TooLong(line),
        Ok(_) => Read::Line(line),
    }
}

/// Logs stderr, and returns its last line. A line that is too long is left out, since a cut could
/// halve a secret.
async fn log(name: StdioName, errors: ChildStderr, mask: Mask) -> String {
    let (mut errors, mut last, mut is_tail) = (BufReader::new(errors), String::new(), false);
    loop {
        match read_line(&mut errors, LONGEST_LOG_LINE).await {
            Read::End => return last,
            Read::TooLong(_) => is_tail = true,
            Read::Line(line) if is_tail || line.trim_ascii().is_empty() => is_tail = false,
            Read::Line(line) => {
                last = String::from_utf8_lossy(line.trim_ascii()).into_owned();
                last.retain(|c| !c.is_control());
                mask.text(&mut last);
                tracing::debug!(server = %name, line = %last, "stdio server wrote");
            }
        }
    }
}
