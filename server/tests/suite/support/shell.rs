//! An admin's terminal, in which `bawwab` talks to a running server.

use std::{collections::BTreeMap, fs, path::PathBuf, process::Stdio};

use tempfile::TempDir;
use tokio::process::Command;

use super::{Client, Exit, Read, Value, json};

pub struct Shell {
    admin: Client,
    folder: TempDir,
    variables: BTreeMap<String, String>,
    /// The values that no command may print.
    secrets: Vec<String>,
}

impl Shell {
    pub async fn of(admin: &Client) -> Self {
        let key = admin.post("/v1/api-keys", json!({"name": "CI"})).await.ok().text("key");
        let tenant = admin.get("/v1/settings").await.ok().text("tenant_id");
        let variables = [("URL", admin.url.clone()), ("API_KEY", key), ("TENANT_ID", tenant)];
        let variables = variables.map(|(name, value)| (format!("BAWWAB_{name}"), value)).into();
        Self {
            admin: admin.clone(),
            folder: TempDir::new().unwrap(),
            variables,
            secrets: Vec::new(),
        }
    }

    /// Sets a variable that has a secret.
    pub fn set(&mut self, name: &str, value: &str) {
        self.variables.insert(name.to_owned(), value.to_owned());
        self.secrets.push(value.to_owned());
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub async fn run(&self, arguments: &[&str]) -> Exit {
        let mut command = Command::new(env!("CARGO_BIN_EXE_bawwab"));
        command.env_clear().envs(&self.variables).current_dir(self.folder.path()).args(arguments);
        let exit = Exit::of(command.kill_on_drop(true).stdout(Stdio::piped())).await;
        for secret in &self.secrets {
            assert!(!exit.stdout.contains(secret) && !exit.stderr.contains(secret), "{exit:?}");
        }
        exit
    }

    /// Saves a file, and runs a command on it.
    pub async fn run_on(&self, command: &str, name: &str, text: &str, flags: &[&str]) -> Exit {
        fs::write(self.path(name), text).unwrap();
        self.run(&[&[command, name], flags].concat()).await
    }

    pub async fn apply(&self, text: &str, flags: &[&str]) -> Exit {
        self.run_on("apply", "bawwab.toml", text, flags).await
    }

    /// Applies a file, and answers with what that printed.
    pub async fn changes_nothing(&self, text: &str, flags: &[&str]) -> String {
        let before = self.last_audited().await;
        let printed = self.apply(text, flags).await.succeeded();
        assert_eq!(self.last_audited().await, before, "{printed}");
        printed
    }

    pub async fn last_audited(&self) -> Value {
        self.admin.get("/v1/audit-log?limit=1").await.ok()["data"].take()
    }
}
