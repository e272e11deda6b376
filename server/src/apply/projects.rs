//! Applies the engagements of the file's projects.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use bawwab_model::{JsonObject, Name, ScopeSettings};
use bawwab_policy::scope;
use serde_json::{Value, json};

use super::{
    entry::Entry,
    field::{fields_of, get, text, typed},
    history::{is_applied, scopes},
    kinds::Kind,
    pass::Pass,
    tenant::RowIndex,
};

impl Pass<'_> {
    pub async fn engagements(&mut self) -> Result<()> {
        let ended = self.ended_by_people().await?;
        for entry in self.file.entries(Kind::Engagements) {
            match self.find(entry)? {
                Some(index) => {
                    self.listed.insert(index);
                    self.engage(entry, index).await?;
                }
                None if ended.contains(&entry.key()) && !self.options.override_edits => {
                    let label = entry.label();
                    self.note(format!("{label} was ended by a person (--override-edits)"));
                }
                None => {
                    let mut whole = entry.clone();
                    whole.fields.extend(self.with_given(entry, JsonObject::new())?);
                    self.ensure(&whole, None).await?;
                }
            }
        }
        Ok(())
    }

    /// Changes an engagement's connectors. One that a person gave stays, and so does a scope that a
    /// person answered, unless the file gives another.
    pub async fn engage(&mut self, entry: &Entry, index: RowIndex) -> Result<()> {
        let row = self.tenant.at(index);
        let current = scopes(&row.fields, &JsonObject::new());
        let (mut kept, given) = (current.clone(), scopes(&entry.fields, &JsonObject::new()));
        kept.extend(self.history.undo(row, &current));
        kept.retain(|slug, scope| {
            let is_dropped = self.history.gave(row, slug) || self.options.prune;
            given.contains_key(slug) || !scope.is_null() && !is_dropped
        });
        let mut patch = self.with_given(entry, kept)?;
        patch.retain(|name, value| get(&row.fields, name) != value);
        self.update(entry, index, patch).await
    }

    /// Adds an entry's connectors to scopes by slug, and returns them as the field `connectors`.
    fn with_given(&self, entry: &Entry, mut scopes: JsonObject) -> Result<JsonObject> {
        let given: Vec<JsonObject> = typed(&entry.fields, "connectors").unwrap_or_default();
        for (at, connector) in given.iter().enumerate() {
            let place = |field: &str| format!("connectors[{at}].{field}");
            let found = self.referred(Kind::Connectors, get(connector, "slug"));
            let found = found.map_err(|why| self.file.invalid(entry, &place("slug"), why))?;
            let kept = scopes.entry(text(connector, "slug")).or_insert(Value::Null);
            if let Some(values) = typed::<Vec<Name>>(connector, "scope") {
                let settings = typed::<ScopeSettings>(&found.fields, "scope");
                let clean = scope::clean(settings.as_ref(), &values, &place("scope"));
                *kept = json!(clean.map_err(|error| self.file.wrong(&entry.place, error))?);
            }
        }
        let connectors = scopes.into_iter().map(|(slug, scope)| {
            json!({"slug": slug, "scope": if scope.is_null() { json!([]) } else { scope }})
        });
        Ok(fields_of(json!({"connectors": Vec::from_iter(connectors)})))
    }

    /// Lists the keys of the engagements that a person was the last to end, under every name that
    /// their projects and agents have had.
    async fn ended_by_people(&self) -> Result<HashSet<Value>> {
        let ends = self.client.list_audit_log().param("action", "engagement.delete").all().await?;
        let mut names: HashMap<String, HashSet<Value>> = HashMap::new();
        for noun in ["project", "agent"].into_iter().filter(|_| !ends.is_empty()) {
            for entry in self.client.list_audit_log().param("action", noun).all().await? {
                let sides = entry.before.iter().chain(&entry.after);
                let known = names.entry(entry.target.clone()).or_default();
                known.extend(sides.filter_map(|side| side.get("name")).cloned());
            }
        }
        let mut ended = HashSet::new();
        for entry in ends.iter().rev() {
            let before = fields_of(&entry.before);
            let names_of = |field: &str| names.get(text(&before, field)).into_iter().flatten();
            for project in names_of("project_id") {
                for agent in names_of("agent_id") {
                    let fields = fields_of(json!({"project": project, "agent": agent}));
                    let key = Kind::Engagements.key_of(&fields);
                    if is_applied(entry) {
                        ended.remove(&key)
                    } else {
                        ended.insert(key)
                    };
                }
            }
        }
        Ok(ended)
    }
}
