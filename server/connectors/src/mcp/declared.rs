//! The stdio servers that the operator has declared. Nothing else can name a command.

use std::{collections::BTreeMap, env, fmt, num::NonZeroUsize, path::PathBuf, str::FromStr};

use bawwab_model::{Fault, StdioName, StdioServer};
use bawwab_store::{Credential, Location};
use secrecy::ExposeSecret;
use serde::{
    Deserialize, Deserializer,
    de::{Error, MapAccess, Visitor},
};
use tokio::process::Command;

use crate::Failure;

/// All that a child gets of Bawwab's own environment. Launchers such as `npx` need both.
const INHERITED: [&str; 2] = ["PATH", "HOME"];

/// The servers of the `--stdio-servers` file, by name.
#[derive(Debug, Clone, Default)]
pub struct StdioServers {
    servers: BTreeMap<StdioName, Declared>,
    /// What the sandbox keeps them from.
    hidden: Vec<PathBuf>,
    /// Any process could enter Bawwab's database, so no sandbox could keep them out.
    database_is_open: bool,
}

/// Says how to start one stdio server.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Declared {
    command: String,
    #[serde(default)]
    args: Vec<String>,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    credential_env: Option<String>,
    /// One process serves every agent and project.
    #[serde(default)]
    pub shared: bool,
    #[serde(default = "usual_processes")]
    pub max_processes: NonZeroUsize,
    sandbox: Option<bool>,
}

fn usual_processes() -> NonZeroUsize {
    const { NonZeroUsize::new(16).unwrap() }
}

impl StdioServers {
    /// Keeps the servers from these files and folders too.
    pub fn hiding(mut self, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        self.hidden.extend(paths);
        self
    }

    /// Finds out whether a sandbox could keep the servers out of Bawwab's database.
    pub async fn beside(self, data: &Location) -> Self {
        let has_confined = self.servers.values().any(|server| server.sandbox != Some(false));
        Self { database_is_open: has_confined && data.is_open_to_other_processes().await, ..self }
    }

    /// What the sandbox hides from this server. `None` if it is declared to run without one.
    pub(super) fn hidden_from(&self, server: &Declared) -> Result<Option<&[PathBuf]>, Failure> {
        match server.sandbox {
            Some(false) => Ok(None),
            _ if self.database_is_open => {
                let why = "it could write Bawwab's database; make PostgreSQL ask for a password, and give its address in BAWWAB_DATABASE_URL and not as a flag, or declare the server with `\"sandbox\": false`";
                Err(Failure::new(Fault::Unreachable, why))
            }
            _ => Ok(Some(&self.hidden)),
        }
    }

    /// Lists the servers in the order of their names.
    pub fn listed(&self) -> impl Iterator<Item = StdioServer> {
        self.servers.iter().map(|(name, declared)| StdioServer {
            name: name.clone(),
            takes_credential: declared.credential_env.is_some(),
        })
    }

    pub(super) fn named(&self, name: &StdioName) -> Result<&Declared, Failure> {
        let gone = || format!("`{name}` is not declared in `--stdio-servers`");
        self.servers.get(name).ok_or_else(|| Failure::new(Fault::Unreachable, gone()))
    }
}

impl Declared {
    #[expect(clippy::disallowed_methods, reason = "the secret is opened to be sent to its system")]
    pub fn command(&self, credential: Option<&Credential>) -> Result<Command, Failure> {
        let inherited = INHERITED.into_iter().filter_map(|name| Some((name, env::var_os(name)?)));
        let mut command = Command::new(&self.command);
        command.args(&self.args).env_clear().envs(inherited).envs(&self.env);
        if let Some(credential) = credential {
            let nowhere = Failure::new(Fault::CredentialUnusable, "it has no `credential_env`");
            let variable = self.credential_env.as_ref().ok_or(nowhere)?;
            command.env(variable, credential.open()?.expose_secret());
        }
        Ok(command)
    }

    fn flaw(&self) -> Option<String> {
        let is_unfit = |name: &&String| name.is_empty() || name.contains(['=', ' ', '\0']);
        if self.command.trim().is_empty() {
            return Some("its `command` is empty".to_owned());
        }
        if let Some(name) = self.env.keys().chain(&self.credential_env).find(is_unfit) {
            return Some(format!("`{name}` cannot name a variable"));
        }
        let twice = self.credential_env.as_ref().filter(|name| self.env.contains_key(*name));
        twice.map(|name| format!("`{name}` is in both `env` and `credential_env`"))
    }
}

impl FromStr for StdioServers {
    type Err = serde_json::Error;

    fn from_str(file: &str) -> Result<Self, Self::Err> {
        serde_json::from_str(file.trim_start_matches('\u{feff}'))
    }
}

/// By hand, since a map would let the later of two servers with one name win unseen.
impl<'de> Deserialize<'de> for StdioServers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for StdioServers {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object that has each server under its name")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some(typed) = entries.next_key::<String>()? {
            // As pasted from an MCP client's own file.
            if typed == "mcpServers" {
                return Err(A::Error::custom("put the servers at the top, without `mcpServers`"));
            }
            let declared: Declared = entries.next_value()?;
            let refused = |why: String| A::Error::custom(format!("server `{typed}`: {why}"));
            let name = typed.parse::<StdioName>();
            let name = name.map_err(|flaw| refused(format!("its name {flaw}")))?;
            if let Some(flaw) = declared.flaw() {
                return Err(refused(flaw));
            }
            if self.servers.insert(name, declared).is_some() {
                return Err(refused("it is declared twice".to_owned()));
            }
        }
        Ok(self)
    }
}
