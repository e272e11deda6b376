//! One pass over the file: the order of its steps, and how it sends or plans a request.

use std::{collections::HashSet, path::PathBuf};

use anyhow::{Error, Result};
use bawwab_client::{Client, Error::Refused, Request};
use bawwab_model::{Code, FieldError, JsonObject, ProposedChange, UserId};
use clap::{Args, builder::FalseyValueParser};
use serde_json::Value;

use super::{
    entry::Entry,
    field::fields_of,
    file::File,
    history::{self, Fingerprints, History},
    kinds::Kind,
    tenant::{RowIndex, Tenant},
};

/// The flags that change what a pass does.
#[derive(Args)]
pub struct Options {
    /// Also remove what people made, if the file does not have it.
    #[arg(long, env = "BAWWAB_PRUNE", value_parser = FalseyValueParser::new())]
    pub prune: bool,

    /// Adopt the tools that a server has added or changed, and remove those that it has dropped.
    #[arg(long, env = "BAWWAB_ADOPT_DRIFT", value_parser = FalseyValueParser::new())]
    pub adopt_drift: bool,

    /// Let the file replace people's edits of tools, their drafts, and the engagements they ended.
    #[arg(long, env = "BAWWAB_OVERRIDE_EDITS", value_parser = FalseyValueParser::new())]
    pub override_edits: bool,

    /// Add what is shown only once, such as a new webhook's signing secret, to this file.
    #[arg(long, env = "BAWWAB_SAVE_SECRETS", value_name = "FILE")]
    pub save_secrets: Option<PathBuf>,
}

/// Whether a pass only plans its changes, or makes them.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Plan,
    Write,
}

/// What a pass changed or would change, as lines to print.
#[derive(Default)]
pub struct Report {
    pub changes: Vec<String>,
    /// What is left for a person.
    pub notes: Vec<String>,
    /// The requests that a plan would send. One about a row that is only planned is `None`.
    pub requests: Vec<Option<ProposedChange>>,
}

/// Compares the file with the server once, and plans or makes the changes.
pub struct Pass<'a> {
    pub options: &'a Options,
    pub file: &'a File,
    pub client: &'a Client,
    pub me: UserId,
    pub api_key: &'a str,
    pub mode: Mode,
    pub tenant: Tenant,
    pub history: History,
    /// The rows that the file has an entry for.
    pub listed: HashSet<RowIndex>,
    pub report: Report,
}

impl<'a> Pass<'a> {
    pub async fn begin(
        options: &'a Options,
        file: &'a File,
        (client, me, api_key): (&'a Client, UserId, &'a str),
        mode: Mode,
    ) -> Result<Self> {
        let tenant = Tenant::load(client).await?;
        let history = History::load(client, &tenant, &file.name).await?;
        let (listed, report) = Default::default();
        Ok(Self { options, file, client, me, api_key, mode, tenant, history, listed, report })
    }

    /// Applies each part of the file. What restricts an agent comes before what it is given.
    pub async fn run(mut self) -> Result<Report> {
        self.check_vault_paths().await?;
        self.ensure_all(Kind::Users).await?;
        self.org_units().await?;
        self.ensure_with_secrets(Kind::HttpCredentials).await?;
        self.connectors().await?;
        for kind in [Kind::Agents, Kind::OauthClients, Kind::Settings] {
            self.ensure_all(kind).await?;
        }
        self.rules().await?;
        self.manifests().await?;
        self.ensure_all(Kind::Projects).await?;
        self.engagements().await?;
        for kind in [Kind::Workflows, Kind::Triggers, Kind::Webhooks, Kind::Streams] {
            self.ensure_all(kind).await?;
        }
        self.ensure_with_secrets(Kind::SignOn).await?;
        self.note_idle_restrictions().await?;
        self.remove_the_rest().await?;
        self.note_unheld_roles();
        self.note_unsound_workflows().await?;
        Ok(self.report)
    }

    pub fn plan(&mut self, change: String) {
        self.report.changes.push(change);
    }

    pub fn note(&mut self, note: String) {
        let note = format!("! {note}");
        if self.report.notes.last() != Some(&note) {
            self.report.notes.push(note);
        }
    }

    /// Sends a change that `entry` asks for. While planning, it sends nothing and returns `None`.
    pub async fn write<T>(
        &mut self,
        entry: &Entry,
        request: Result<Request<T>>,
    ) -> Result<Option<JsonObject>> {
        self.write_sealed(entry, request.map(Request::read_as), &Fingerprints::new()).await
    }

    /// Does what [`Self::write`] does, for a change that carries credentials.
    pub async fn write_sealed(
        &mut self,
        entry: &Entry,
        request: Result<Request<Value>>,
        fingerprints: &Fingerprints,
    ) -> Result<Option<JsonObject>> {
        if self.mode == Mode::Plan {
            self.report.requests.push(request.ok().map(|it| it.proposed()));
            return Ok(None);
        }
        match request?.comment(history::comment(&self.file.name, fingerprints)).await {
            Ok(answer) => Ok(Some(fields_of(answer))),
            // What was to be removed has gone with a copy of it.
            Err(Refused(problem)) if problem.code == Code::NotFound && entry.place.is_empty() => {
                Ok(None)
            }
            Err(error) => Err(self.refused(entry, error)),
        }
    }

    /// Words the server's refusal with the file's names for its fields.
    fn refused(&self, entry: &Entry, error: bawwab_client::Error) -> Error {
        if entry.place.is_empty() {
            return Error::from(error).context(entry.label());
        }
        let Refused(problem) = &error else { return error.into() };
        let Some(first) = problem.errors.first().cloned() else {
            return self.file.mistake(entry, format!("{}: {}", entry.label(), problem.detail));
        };
        let mut fields = entry.kind.fields(&entry.fields);
        let field = fields.find(|it| it.rest_name == first.field).map(|it| it.name.to_owned());
        let field = field.unwrap_or(first.field);
        self.file.wrong(&entry.place, FieldError { field, ..first })
    }
}
