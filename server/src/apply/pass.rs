//! One pass over the file, and what all its parts share: comparing, finding and changing.

use std::{
    collections::HashMap,
    fmt::Display,
    sync::{Mutex, PoisonError},
};

use anyhow::{Error, Result, ensure};
use bawwab_client::{Client, Request};
use bawwab_model::{JsonObject, ProposedChange, UserId};
use serde::Serialize;
use serde_json::{Value, json};
use toml::Spanned;

use super::{
    Apply,
    file::{File, Text, at},
    kinds::{AGENTS, CONNECTORS, GRANTS, Kind, NODES, POLICIES, PROJECTS, USERS},
};

/// The comment on what `apply` reviews and sets, by which it later tells its work from people's.
pub const SIGNATURE: &str = "Applied from a file";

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
    pub requests: Mutex<Vec<Option<ProposedChange>>>,
}

/// Compares the file with the server once, and plans or makes the changes.
pub struct Pass<'a> {
    pub flags: &'a Apply,
    pub client: &'a Client,
    pub mode: Mode,
    pub me: UserId,
    pub needs_two_people: bool,
    source: &'a Text,
    /// What the server has, with this pass's changes. What is only planned has no real id.
    rows: HashMap<&'static str, Vec<JsonObject>>,
    report: Report,
}

impl<'a> Pass<'a> {
    pub async fn begin(
        flags: &'a Apply,
        client: &'a Client,
        source: &'a Text,
        mode: Mode,
    ) -> Result<Self> {
        let session = client.read_session().await?;
        ensure!(session.roles.is_admin(), "`apply` needs an admin's API key");
        let needs_two_people = client.read_settings().await?.two_person_review;
        let mut rows = HashMap::new();
        for kind in [AGENTS, CONNECTORS, GRANTS, NODES, POLICIES, PROJECTS, USERS] {
            rows.insert(kind.noun, (kind.list)(client).all().await?);
        }
        let (me, report) = (session.user.id, Report::default());
        Ok(Self { flags, client, mode, me, needs_two_people, source, rows, report })
    }

    /// Applies each part of the file. Denies and policies come before `uses`, which keeps in force
    /// the denies that it finds.
    pub async fn run(mut self, file: &File) -> Result<Report> {
        self.connectors(file).await?;
        self.nodes(&file.org_nodes).await?;
        self.agents(&file.agents).await?;
        self.policies(&file.approval_policies).await?;
        self.grants(&file.grants).await?;
        self.manifests(&file.agents).await?;
        self.projects(&file.projects).await?;
        self.note_unknown_tools(file).await?;
        Ok(self.report)
    }

    pub fn mistake(&self, at: usize, what: impl Display) -> Error {
        self.source.mistake(at, what)
    }

    pub fn plan(&mut self, change: String) {
        self.report.changes.push(change);
    }

    pub fn note(&mut self, note: String) {
        self.report.notes.push(format!("! {note}"));
    }

    /// Sends a change. While planning, it sends nothing and returns an empty object.
    pub async fn write<T>(
        &self,
        at: usize,
        request: impl FnOnce(&Client) -> Result<Request<T>>,
    ) -> Result<JsonObject> {
        if self.mode == Mode::Plan {
            let proposed = request(self.client).ok().map(|it| it.proposed());
            self.report.requests.lock().unwrap_or_else(PoisonError::into_inner).push(proposed);
            return Ok(JsonObject::new());
        }
        let answer = request(self.client)?.read_as().await;
        answer.map_err(|error| self.mistake(at, format!("{:#}", Error::from(error))))
    }

    /// The rows that have each field of `key`. A `null` there asks for a field that is not set.
    pub fn matching(&self, kind: Kind, key: &Value) -> Vec<JsonObject> {
        let fits = |row: &&JsonObject| {
            let mut wanted = key.as_object().into_iter().flatten();
            wanted.all(|(name, value)| field(row, name) == value)
        };
        self.rows.get(kind.noun).into_iter().flatten().filter(fits).cloned().collect()
    }

    pub fn find(&self, at: usize, kind: Kind, key: &Value) -> Result<Option<JsonObject>> {
        let mut found = self.matching(kind, key);
        if found.len() > 1 {
            let what = format!("the server has more than one {} that fits {key}", kind.noun);
            return Err(self.mistake(at, what));
        }
        Ok(found.pop())
    }

    /// What the file refers to by one of its fields.
    pub fn named(&self, at: usize, kind: Kind, by: &str, name: &str) -> Result<JsonObject> {
        let missing = || self.mistake(at, format!("there is no {} \"{name}\"", kind.noun));
        self.find(at, kind, &json!({by: name}))?.ok_or_else(missing)
    }

    /// The id of what the file refers to, or `null` if it refers to nothing.
    pub fn id_of<T: Display>(
        &self,
        kind: Kind,
        by: &str,
        name: Option<&Spanned<T>>,
    ) -> Result<Value> {
        let Some(name) = name else { return Ok(Value::Null) };
        Ok(field(&self.named(at(name), kind, by, &name.get_ref().to_string())?, "id").clone())
    }

    /// Creates what is `wanted`, or changes the fields in which `known` differs from it.
    pub async fn ensure(
        &mut self,
        at: usize,
        kind: Kind,
        label: &str,
        known: Option<JsonObject>,
        wanted: JsonObject,
    ) -> Result<JsonObject> {
        let Some(mut row) = known else {
            return self.create(at, kind, label, wanted, kind.create).await;
        };
        let patch = differences(&row, wanted);
        if patch.is_empty() {
            return Ok(row);
        }
        self.plan(format!("~ {} {label}: {}", kind.noun, names(&patch)));
        let changed = self.write(at, |client| (kind.update)(client, &row, patch.clone())).await?;
        row.extend(patch.into_iter().chain(changed));
        Ok(self.remember(kind, row))
    }

    pub async fn create(
        &mut self,
        at: usize,
        kind: Kind,
        label: &str,
        mut row: JsonObject,
        request: impl FnOnce(&Client, JsonObject) -> Request<JsonObject>,
    ) -> Result<JsonObject> {
        self.plan(format!("+ {} {label}", kind.noun));
        let made = self.write(at, |client| Ok(request(client, row.clone()))).await?;
        row.insert("id".to_owned(), json!(self.report.changes.len()));
        row.extend(made);
        Ok(self.remember(kind, row))
    }

    pub fn remember(&mut self, kind: Kind, row: JsonObject) -> JsonObject {
        let rows = self.rows.entry(kind.noun).or_default();
        rows.retain(|known| known.get("id") != row.get("id"));
        rows.push(row.clone());
        row
    }
}

/// The fields that are given, of an entry and of `more`.
pub fn given(entry: impl Serialize, more: Value) -> JsonObject {
    let both = [json!(entry), more];
    let fields = both.iter().filter_map(Value::as_object).flatten();
    fields.filter(|(_, value)| !value.is_null()).map(|(k, v)| (k.clone(), v.clone())).collect()
}

pub fn differences(row: &JsonObject, mut wanted: JsonObject) -> JsonObject {
    wanted.retain(|name, value| field(row, name) != &*value);
    wanted
}

pub fn names(fields: &JsonObject) -> String {
    fields.keys().cloned().collect::<Vec<_>>().join(", ")
}

pub fn field<'a>(row: &'a JsonObject, name: &str) -> &'a Value {
    row.get(name).unwrap_or(&Value::Null)
}

/// Whether the server has it, and it is not only planned.
pub fn exists(row: &JsonObject) -> bool {
    field(row, "id").is_string()
}
