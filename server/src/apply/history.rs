//! What `apply` did before. Each change that it makes has a comment that names the file, so the
//! audit log is its memory, and no crash can part the two.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use bawwab_client::Client;
use bawwab_model::{AuditEntry, GitSettings, JsonObject, Slug, ToolPolicy};
use bawwab_policy::catalog;
use serde_json::{Value, json};

use super::{
    field::{Field, fields_of, get, text, typed},
    kinds::{Kind, TOOL},
    tenant::{Row, Tenant},
};

/// How each of `apply`'s comments starts.
const SIGNATURE: &str = "Applied from a file";

/// Digests of the credentials that were sent for a row, by field.
pub type Fingerprints = BTreeMap<String, String>;

/// A row's kind and id.
type Target = (Kind, String);

/// Remembers what files made and changed.
#[derive(Default)]
pub struct History {
    /// The name of the file that made each row.
    makers: HashMap<Target, String>,
    /// What this file did to each row's fields.
    edits: HashMap<Target, Edits>,
    /// What it did to each tool, by its connector's id and its name.
    tool_edits: HashMap<String, HashMap<String, Edits>>,
    fingerprints: HashMap<Target, Fingerprints>,
    /// When `apply` last set each secret. A later time means that someone else has set it since.
    set_at: HashMap<String, Value>,
}

/// Each field that a file changed, with its value before that and the value that it was given.
#[derive(Default)]
struct Edits(BTreeMap<String, (Value, Value)>);

impl Edits {
    fn note(&mut self, before: &JsonObject, after: &JsonObject) {
        for (name, was) in before {
            let Some(now) = after.get(name).filter(|now| *now != was) else { continue };
            // Several changes in a row count as one.
            let first = self.0.get(name).and_then(|edit| without(name, edit, was));
            self.0.insert(name.clone(), (first.unwrap_or_else(|| was.clone()), now.clone()));
        }
    }

    /// Returns what each field would be without the file's changes, where that can be told.
    fn undo(&self, current: &JsonObject) -> JsonObject {
        let undone = self.0.iter().filter_map(|(name, edit)| {
            Some((name.clone(), without(name, edit, get(current, name))?))
        });
        undone.collect()
    }
}

/// Takes an edit back out of a field's value. After a person's change, only roles can be told apart.
fn without(field: &str, (first, given): &(Value, Value), current: &Value) -> Option<Value> {
    if current == given {
        return Some(first.clone());
    }
    let (first, given) = (first.as_array().filter(|_| field == "roles")?, given.as_array()?);
    let kept = current.as_array()?.iter().filter(|it| first.contains(it) || !given.contains(it));
    Some(kept.cloned().collect())
}

/// Writes the comment for a change from the file called `name`.
pub fn comment(name: &str, fingerprints: &Fingerprints) -> String {
    let listed: Vec<String> = fingerprints.iter().map(|(at, it)| format!("{at}={it}")).collect();
    format!("{SIGNATURE}: {} {}", json!(name), listed.join(" ")).trim_end().to_owned()
}

fn read_comment(entry: &AuditEntry) -> Option<(String, Fingerprints)> {
    let rest = entry.comment.as_deref()?.strip_prefix(SIGNATURE)?.strip_prefix(": ")?;
    let (name, listed) = rest.split_at(rest.rfind('"')? + 1);
    let pairs = listed.split(' ').filter_map(|pair| pair.split_once('='));
    Some((serde_json::from_str(name).ok()?, pairs.map(|(at, it)| (at.into(), it.into())).collect()))
}

/// Whether `apply` wrote an entry, from whatever file.
pub fn is_applied(entry: &AuditEntry) -> bool {
    entry.comment.as_deref().is_some_and(|comment| comment.starts_with(SIGNATURE))
}

impl History {
    /// Reads the audit log, for the file of this name.
    pub async fn load(client: &Client, tenant: &Tenant, file: &str) -> Result<Self> {
        let newest_first = client.list_audit_log().param("comment", SIGNATURE).all().await?;
        let mut history = Self::default();
        for entry in newest_first.iter().rev() {
            let Some((name, fingerprints)) = read_comment(entry) else { continue };
            let is_own = name == file;
            match Kind::of_action(&entry.action) {
                Some(kind) => history.note(tenant, kind, entry, (name, is_own), fingerprints),
                None if entry.action == "tool_policy.review" && is_own => {
                    history.note_review(entry)
                }
                None => {}
            }
        }
        Ok(history)
    }

    fn note(
        &mut self,
        tenant: &Tenant,
        kind: Kind,
        entry: &AuditEntry,
        (name, is_own): (String, bool),
        fingerprints: Fingerprints,
    ) {
        let [before, after] = [&entry.before, &entry.after].map(fields_of);
        let id = if kind == Kind::Secrets { text(&after, "name") } else { &entry.target };
        let target = (kind, id.to_owned());
        let is_new = match entry.action.as_str() {
            "secret.set" => {
                self.set_at.insert(id.to_owned(), get(&after, "set_at").clone());
                get(&before, "set_at").is_null()
            }
            action => kind != Kind::Secrets && action.ends_with(".create"),
        };
        if is_new {
            self.makers.insert(target.clone(), name);
        } else if entry.action.ends_with(".delete") {
            // Whatever takes its id later, as a secret or sign-on can, is another thing.
            let id = if kind == Kind::Secrets { text(&before, "name") } else { id };
            self.makers.remove(&(kind, id.to_owned()));
        }
        self.fingerprints.entry(target.clone()).or_default().extend(fingerprints);
        if is_own && entry.after.is_some() && (is_new || entry.before.is_some()) {
            let after = tenant.fields(kind, &after);
            let before = if is_new { unsaid(kind, &after) } else { tenant.fields(kind, &before) };
            let edits = self.edits.entry(target).or_default();
            match kind {
                Kind::Engagements => edits.note(&scopes(&before, &after), &scopes(&after, &before)),
                _ => edits.note(&before, &after),
            }
        }
    }

    fn note_review(&mut self, entry: &AuditEntry) {
        let earlier: HashMap<&str, JsonObject> = tools_in(entry.before.as_ref()).collect();
        for (name, after) in tools_in(entry.after.as_ref()) {
            let before = match earlier.get(name) {
                Some(same) if get(same, "fingerprint") == get(&after, "fingerprint") => {
                    same.clone()
                }
                // It was adopted, and what it would have been without the file is not on record.
                earlier => {
                    let policies = earlier.into_iter().chain([&after]);
                    let policy = policies.filter_map(|it| typed::<ToolPolicy>(it, "policy")).max();
                    fields_of(json!({"policy": policy}))
                }
            };
            let edits = self.tool_edits.entry(entry.target.clone()).or_default();
            edits.entry(name.to_owned()).or_default().note(&before, &after);
        }
    }

    /// Returns the name of the file that made a row, if one did.
    pub fn maker_of(&self, row: &Row) -> Option<&String> {
        self.makers.get(&target(row)?)
    }

    /// Returns what a row's fields were before the file changed them, for those that nobody has
    /// changed since. `current` are its fields now.
    pub fn undo(&self, row: &Row, current: &JsonObject) -> JsonObject {
        let edits = target(row).and_then(|target| self.edits.get(&target));
        edits.map(|edits| edits.undo(current)).unwrap_or_default()
    }

    /// Whether it was the file that gave an engagement this connector.
    pub fn gave(&self, engagement: &Row, slug: &str) -> bool {
        let edits = target(engagement).and_then(|target| self.edits.get(&target));
        let edit = edits.and_then(|edits| edits.0.get(slug));
        edit.is_some_and(|(first, last)| first.is_null() && !last.is_null())
    }

    /// Does what [`Self::undo`] does, for one of a connector's tools.
    pub fn undo_tool(&self, connector: &str, name: &str, current: &JsonObject) -> JsonObject {
        let edits = self.tool_edits.get(connector).and_then(|tools| tools.get(name));
        edits.map(|edits| edits.undo(current)).unwrap_or_default()
    }

    /// Returns the digest of what was last sent for a row's field, if the row still has that.
    pub fn fingerprint(&self, row: &Row, field: &str) -> Option<&String> {
        let target = target(row)?;
        let is_ours = self.set_at.get(&target.1) == Some(get(&row.report, "set_at"));
        self.fingerprints.get(&target)?.get(field).filter(|_| row.kind != Kind::Secrets || is_ours)
    }

    /// Notes the digests of what has just been sent for a row.
    pub fn note_sent(&mut self, row: &Row, sent: Fingerprints) {
        let Some(target) = target(row) else { return };
        self.set_at.insert(target.1.clone(), get(&row.report, "set_at").clone());
        self.fingerprints.entry(target).or_default().extend(sent);
    }

    /// Has a row's credentials sent again, whatever they are.
    pub fn forget_sent(&mut self, row: &Row) {
        target(row).and_then(|target| self.fingerprints.remove(&target));
    }

    /// Whether the file has adopted or changed a connector's tool.
    pub fn has_reviewed_tool(&self, connector: &str, name: &str) -> bool {
        self.tool_edits.get(connector).is_some_and(|tools| tools.contains_key(name))
    }

    /// Whether the file has changed any of a connector's tools.
    pub fn has_reviewed(&self, connector: &Row) -> bool {
        connector.id.as_ref().is_some_and(|id| self.tool_edits.contains_key(id))
    }
}

fn target(row: &Row) -> Option<Target> {
    Some((row.kind, row.id.clone()?))
}

/// Returns what a new row's fields would have been, had the file left them out.
fn unsaid(kind: Kind, made: &JsonObject) -> JsonObject {
    let mut unsaid = kind.defaults(made);
    let Some(entry) = typed::<Slug>(made, "catalog").and_then(|key| catalog::entry(&key)) else {
        return unsaid;
    };
    // The remote and the secrets depend on the address, so they stay.
    let git = typed::<GitSettings>(made, "git").map(|git| GitSettings {
        push_branches: entry.git.push_branches.clone(),
        force_branches: entry.git.force_branches.clone(),
        ..git
    });
    unsaid.extend(fields_of(json!({"scope": entry.scope, "headers": entry.headers, "git": git})));
    unsaid.remove("default_secret");
    unsaid
}

/// Returns an engagement's scopes by connector, with `null` for those that only `other` has.
pub fn scopes(engagement: &JsonObject, other: &JsonObject) -> JsonObject {
    let given = |fields: &JsonObject| typed::<Vec<JsonObject>>(fields, "connectors");
    let lacking = given(other).into_iter().flatten().map(|it| (it, false));
    let had = given(engagement).into_iter().flatten().map(|it| (it, true));
    let scope = |it: &JsonObject, has: bool| json!(has.then(|| get(it, "scope")));
    lacking.chain(had).map(|(it, has)| (text(&it, "slug").to_owned(), scope(&it, has))).collect()
}

/// Lists the tools on one side of a review's audit entry, each with its name.
pub fn tools_in(side: Option<&Value>) -> impl Iterator<Item = (&str, JsonObject)> {
    side.and_then(Value::as_array).into_iter().flatten().filter_map(|tool| {
        Some((tool.pointer("/definition/name")?.as_str()?, tool_fields(tool.as_object()?)))
    })
}

/// Picks what a file can say about a tool.
pub fn tool_fields(tool: &JsonObject) -> JsonObject {
    let value = |it: &Field| tool.get(it.name).cloned().or_else(|| it.default_value());
    TOOL.iter().filter_map(|field| Some((field.name.to_owned(), value(field)?))).collect()
}
