//! The built `bawwab`, run as an operator runs it.

use std::{env, fs, io, process::Stdio, time::Duration};

use bawwab_connectors::{Egress, EgressOptions};
use tempfile::NamedTempFile;
use tokio::{
    io::{AsyncBufReadExt, BufReader, Lines},
    process::{Child, ChildStdout, Command},
    time::timeout,
};

use super::{Client, Data, Read, Value};

/// Turns a process that hangs into a test that fails.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Debug)]
pub struct Exit {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Exit {
    pub(super) async fn of(command: &mut Command) -> Self {
        let process = command.stderr(Stdio::piped()).spawn().unwrap();
        let output = timeout(PATIENCE, process.wait_with_output()).await.unwrap().unwrap();
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// What it printed.
    #[track_caller]
    pub fn succeeded(self) -> String {
        assert_eq!(self.code, Some(0), "{self:?}");
        self.stdout
    }

    #[track_caller]
    pub fn failed_with(&self, cause: &str) {
        assert_eq!(self.code, Some(1), "{self:?}");
        assert!(self.stderr.contains(cause), "`{cause}` is not named in {self:?}");
    }
}

impl Data {
    /// Runs `bawwab` on this data, to its end. `arguments` are split at spaces.
    pub async fn run(&self, arguments: &str) -> Exit {
        self.run_with(&[], arguments).await
    }

    pub async fn run_with(&self, variables: &[(&str, &str)], arguments: &str) -> Exit {
        let mut command = self.command(arguments);
        Exit::of(command.envs(variables.iter().copied()).stdout(Stdio::piped())).await
    }

    /// Runs it into a pipe whose reader has left.
    pub async fn run_unread(&self, arguments: &str) -> Exit {
        let (_, writer) = io::pipe().unwrap();
        Exit::of(self.command(arguments).stdout(writer)).await
    }

    /// Answers with what `init --json` printed.
    pub async fn init(&self, tenant: &str) -> Value {
        let init = format!("init --json --tenant {tenant} --admin admin@example.com");
        serde_json::from_str(&self.run(&init).await.succeeded()).unwrap()
    }

    /// Starts `bawwab serve` on a free port, and waits until it listens.
    pub async fn serve(&self, flags: &str) -> Serving {
        // This installs the TLS provider, without which the test's own client cannot be built.
        Egress::new(EgressOptions::default()).unwrap();
        let log = NamedTempFile::new().unwrap();
        let mut command = self.command(&format!("serve --listen 127.0.0.1:0 {flags}"));
        command.stdout(Stdio::piped()).stderr(log.reopen().unwrap());
        let mut process = command.spawn().unwrap();
        let lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let mut serving =
            Serving { url: String::new(), process, lines, stdout: String::new(), log };
        serving.url = serving.printed_after("listening on ").await;
        serving
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_bawwab"));
        for (name, _) in env::vars().filter(|(name, _)| name.starts_with("BAWWAB_")) {
            command.env_remove(name);
        }
        command.args(arguments.split_whitespace()).arg("--data").arg(self.folder.path());
        if let Some(url) = &self.database_url {
            command.env("BAWWAB_DATABASE_URL", url);
        }
        command.kill_on_drop(true);
        command
    }
}

pub struct Serving {
    pub url: String,
    process: Child,
    lines: Lines<BufReader<ChildStdout>>,
    stdout: String,
    log: NamedTempFile,
}

impl Serving {
    pub fn stranger(&self) -> Client {
        Client::stranger(&self.url)
    }

    /// The admin of a tenant that `Data::init` made.
    pub fn admin(&self, made: &Value) -> Client {
        self.stranger().bearing(&made.text("api_key")).with("x-tenant-id", &made.text("tenant_id"))
    }

    /// The rest of the next line that has `opening` in it.
    pub async fn printed_after(&mut self, opening: &str) -> String {
        while let Some(line) = self.next_line().await {
            if let Some((_, rest)) = line.split_once(opening) {
                return rest.to_owned();
            }
        }
        panic!("it ended before `{opening}`: {}", fs::read_to_string(self.log.path()).unwrap());
    }

    /// Sends SIGTERM, and waits for its end.
    pub async fn stop(mut self) -> Exit {
        let kill = format!("kill -TERM {}", self.process.id().unwrap());
        assert!(Command::new("sh").arg("-c").arg(kill).status().await.unwrap().success());
        while self.next_line().await.is_some() {}
        let code = self.process.wait().await.unwrap().code();
        Exit { code, stdout: self.stdout, stderr: fs::read_to_string(self.log.path()).unwrap() }
    }

    async fn next_line(&mut self) -> Option<String> {
        let line = timeout(PATIENCE, self.lines.next_line()).await.unwrap().unwrap()?;
        self.stdout.push_str(&line);
        self.stdout.push('\n');
        Some(line)
    }
}
