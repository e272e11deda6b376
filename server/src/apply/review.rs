//! A connector's tools: the file's decisions over the suggested ones, and people's over both.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use bawwab_client::body;
use bawwab_model::{
    AuditEntry, CatalogReason, ConnectorId, ConnectorStatus, Discovery, Drift, DriftedTool, Health,
    JsonObject, Review, ReviewedTool, ReviewedTools, Slug, ToolDefinition, ToolPolicy,
};
use bawwab_policy::{Schema, catalog, limits};
use serde_json::{Value, json};

use super::{
    entry::Entry,
    field::{changed, fields_of, get, text, typed},
    history::{is_applied, tool_fields, tools_in},
    kinds::{Kind, TOOL},
    pass::{Mode, Pass},
    tenant::RowIndex,
};

impl Pass<'_> {
    /// Reviews a connector's tools. Returns whether they are reviewed, or will be.
    pub async fn review(&mut self, entry: &Entry, index: RowIndex) -> Result<bool> {
        let connector = self.tenant.at(index).clone();
        for (name, tool) in tools_of(entry) {
            self.check_limits(entry, name, tool, &ToolDefinition::default())?;
            if get(tool, "policy") == "read" && merges(&connector.fields, name) {
                let why = "cannot be `read`, since a merge always waits";
                return Err(self.file.invalid(entry, &format!("tools.{name}.policy"), why));
            }
        }
        let has_tools = get(&connector.report, "tool_count").as_u64() > Some(0);
        if !has_tools && self.status(index) == ConnectorStatus::Draft {
            if !self.has_credential(entry, index).await? {
                self.note(format!("{} stays a draft until it has a credential", entry.label()));
                return Ok(false);
            }
            // An inspection is audited, so a plan makes none.
            self.plan(format!("~ {}: review its tools", entry.label()));
            if self.mode == Mode::Plan {
                return Ok(true);
            }
            self.first_review(entry, connector.id()?).await?;
        }
        self.later_review(entry, connector.id()?).await.and(Ok(true))
    }

    /// Whether the connector has a credential, or the plan may give it one.
    async fn has_credential(&self, entry: &Entry, index: RowIndex) -> Result<bool> {
        let connector = self.tenant.at(index);
        let Ok(id) = connector.id() else { return Ok(true) };
        let secret = get(&connector.fields, "default_secret");
        let gets_one = self.file.entries(Kind::Secrets).any(|it| it.get("name") == secret)
            || self.file.entries(Kind::Connections).any(|it| {
                let has = |name: &str| it.fields.contains_key(name);
                it.get("connector") == entry.get("slug") && (has("credentials") || has("secret"))
            });
        Ok(self.mode == Mode::Plan && gets_one
            || self.client.read_integration(id).await?.health.health != Health::NeedsCredentials)
    }

    /// Inspects a draft and adopts its tools as suggested. The file's decisions come in a review of
    /// their own, so that the audit log shows what to go back to without them.
    async fn first_review(&mut self, entry: &Entry, id: ConnectorId) -> Result<()> {
        let slug = entry.text("slug");
        let Discovery { health, tools, .. } = self.client.test_integration(id).await?;
        if !matches!(health.health, Health::Connected | Health::NeverChecked) {
            let why = health.last_error.unwrap_or_else(|| health.health.to_string());
            return Err(self.file.mistake(entry, format!("{slug} stays a draft: {why}")));
        }
        self.check_names(entry, tools.iter().map(|tool| &*tool.definition.name).collect())?;
        let mut reviews = Vec::new();
        for tool in &tools {
            let (name, given) = (&tool.definition.name, tool_of(entry, &tool.definition.name));
            let pinned = given.and_then(|it| it.get("fingerprint"));
            let is_wanted = !is_withheld(entry, name);
            if let Some(error) = tool.error.as_ref().filter(|_| is_wanted) {
                self.note(format!("{slug}.{name:?} cannot be adopted: {error:?}"));
            } else if is_wanted && pinned.is_none_or(|it| *it == *tool.fingerprint) {
                reviews.push(as_it_is(name, &tool.fingerprint, tool.suggested_policy));
            }
        }
        self.save_review(entry, id, reviews, Vec::new()).await
    }

    async fn later_review(&mut self, entry: &Entry, id: ConnectorId) -> Result<()> {
        let slug = entry.text("slug");
        let (tools, drift) = self.reviewed_and_drifted(id).await?;
        let edited = self.edited_by_people(entry, id).await?;
        let listed = tools.iter().map(|tool| &tool.definition.name);
        let listed = listed.chain(drift.added.iter().map(|tool| &tool.name)).chain(&edited);
        self.check_names(entry, listed.map(String::as_str).collect())?;

        let (mut reviews, mut remove) = (Vec::new(), Vec::new());
        for tool in tools.iter().filter(|tool| tool.held.is_none()) {
            let (name, current) = (&tool.definition.name, tool_fields(&fields_of(tool)));
            let is_ours =
                self.history.has_reviewed_tool(&id.to_string(), name) && !edited.contains(name);
            if is_withheld(entry, name) && (is_ours || self.options.prune) {
                self.plan(format!("- tool {slug}.{name}"));
                remove.push(name.clone());
                continue;
            }
            let mut changes = self.history.undo_tool(&id.to_string(), name, &current);
            changes.extend(self.decided(entry, &tool.definition)?);
            changes.retain(|field, value| get(&current, field) != value);
            if changes.contains_key("fingerprint") {
                self.note(format!(
                    "{slug}.{name} stays as it is: its definition is not the file's"
                ));
            } else if !changes.is_empty() && edited.contains(name) {
                self.note(format!("{slug}.{name} stays as a person edited it (--override-edits)"));
            } else if !changes.is_empty() {
                self.plan(format!(
                    "~ tool {slug}.{name}: {}",
                    changed(&current, &changes, TOOL.iter())
                ));
                let mut review = as_it_is(name, &tool.fingerprint, tool.policy);
                review.extend(changes);
                reviews.push(review);
            }
        }
        let policies: HashMap<&str, ToolPolicy> =
            tools.iter().map(|tool| (&*tool.definition.name, tool.policy)).collect();
        for tool in drift.added.iter().chain(&drift.changed).chain(&drift.dropped) {
            let (name, shown) = (&tool.name, tool.name.escape_debug());
            if !self.may_adopt(entry, tool) || tool.error.is_some() || edited.contains(name) {
                if !is_withheld(entry, name) {
                    self.note(format!("{slug}.{shown} has drifted, and is left for review"));
                }
            } else if let (Some(live), Some(fingerprint)) = (&tool.live, &tool.fingerprint) {
                self.plan(format!("~ tool {slug}.{shown}: adopt"));
                // A change never makes a tool's policy looser than it was.
                let policy = tool.suggested_policy.unwrap_or(ToolPolicy::Block);
                let policy = policies.get(&**name).map_or(policy, |was| policy.max(*was));
                let mut review = as_it_is(name, fingerprint, policy);
                review.extend(self.decided(entry, live)?);
                reviews.push(review);
            } else {
                self.plan(format!("- tool {slug}.{shown}"));
                remove.push(name.clone());
            }
        }
        self.save_review(entry, id, reviews, remove).await
    }

    /// A fingerprint in the file says which definition its reviewers saw, so it alone decides.
    fn may_adopt(&self, entry: &Entry, tool: &DriftedTool) -> bool {
        match tool_of(entry, &tool.name).and_then(|given| given.get("fingerprint")) {
            Some(pinned) => tool.live.is_some() && *pinned == json!(tool.fingerprint),
            None if tool.live.is_some() && is_withheld(entry, &tool.name) => false,
            None => self.options.adopt_drift && !entry.place.is_empty(),
        }
    }

    pub async fn reviewed_and_drifted(
        &self,
        connector: ConnectorId,
    ) -> Result<(Vec<ReviewedTool>, Drift)> {
        let ReviewedTools { tools } = self.client.read_integration_tool_policy(connector).await?;
        let drift: Drift = self.client.read_integration_drift(connector).await?;
        Ok((tools, drift))
    }

    /// Lists the tools that a person was the last to review, either since the first `apply` or to
    /// change them from what the file says.
    async fn edited_by_people(&self, entry: &Entry, id: ConnectorId) -> Result<HashSet<String>> {
        let reviews = self.client.list_audit_log().param("action", "tool_policy.review");
        let newest_first: Vec<AuditEntry> = reviews.param("target", id).all().await?;
        let (mut edited, mut was_applied) = (HashSet::new(), false);
        for review in newest_first.iter().rev().filter(|_| !self.options.override_edits) {
            was_applied |= is_applied(review);
            let earlier = tools_in(review.before.as_ref()).map(|tool| (tool, true));
            let later = tools_in(review.after.as_ref()).map(|tool| (tool, false));
            for ((name, tool), is_earlier) in earlier.chain(later) {
                let agrees = |given: &JsonObject| given.iter().all(|(at, it)| get(&tool, at) == it);
                if is_applied(review) {
                    edited.remove(name);
                } else if was_applied || is_earlier && tool_of(entry, name).is_some_and(agrees) {
                    edited.insert(name.to_owned());
                }
            }
        }
        Ok(edited)
    }

    async fn save_review(
        &mut self,
        entry: &Entry,
        connector: ConnectorId,
        tools: Vec<JsonObject>,
        remove: Vec<String>,
    ) -> Result<()> {
        if tools.is_empty() && remove.is_empty() {
            return Ok(());
        }
        let request =
            self.client.review_integration_tools(connector, body!(Review { tools, remove }));
        self.write(entry, Ok(request)).await.map(drop)
    }

    /// Returns what the file says about a tool. With a fingerprint, that is all there is to say.
    fn decided(&self, entry: &Entry, definition: &ToolDefinition) -> Result<JsonObject> {
        let Some(given) = tool_of(entry, &definition.name) else { return Ok(JsonObject::new()) };
        self.check_limits(entry, &definition.name, given, definition)?;
        let defaults = TOOL.iter().filter(|_| given.contains_key("fingerprint"));
        let defaults = defaults.filter_map(|it| Some((it.name.to_owned(), it.default_value()?)));
        Ok(defaults.chain(given.clone()).collect())
    }

    fn check_limits(
        &self,
        entry: &Entry,
        name: &str,
        tool: &JsonObject,
        definition: &ToolDefinition,
    ) -> Result<()> {
        let Some(wanted) = get(tool, "limits").as_object() else { return Ok(()) };
        let compiled =
            Schema::compile(wanted).map_err(|why| format!("is not a JSON Schema: {why}"));
        let checked = compiled.and_then(|_| limits::check(wanted, &definition.input_schema));
        checked.map_err(|why| self.file.invalid(entry, &format!("tools.{name}.limits"), why))
    }

    /// Refuses a name that is not one of the connector's tools: a misspelt one would leave its tool
    /// as suggested. One with a fingerprint was not typed, so its server has dropped it.
    fn check_names(&mut self, entry: &Entry, known: HashSet<&str>) -> Result<()> {
        let slug = entry.text("slug");
        for (name, tool) in tools_of(entry).filter(|(name, _)| !known.contains(name)) {
            let mistake = self.file.invalid(
                entry,
                &format!("tools.{name}"),
                format!("is not a tool of {slug}"),
            );
            if text(tool, "fingerprint").is_empty() {
                return Err(mistake);
            }
            self.note(mistake.to_string());
        }
        Ok(())
    }
}

fn tools_of(entry: &Entry) -> impl Iterator<Item = (&str, &JsonObject)> {
    let tools = entry.get("tools").as_object().into_iter().flatten();
    tools.filter_map(|(name, tool)| Some((name.as_str(), tool.as_object()?)))
}

fn tool_of<'a>(entry: &'a Entry, name: &str) -> Option<&'a JsonObject> {
    entry.get("tools").get(name).and_then(Value::as_object)
}

/// Whether the file serves only the tools that it names, and does not name this one.
fn is_withheld(entry: &Entry, tool: &str) -> bool {
    entry.get("other_tools") == "withheld" && tool_of(entry, tool).is_none()
}

/// Whether the tool merges. The catalog knows this before the connector's server has been asked.
fn merges(connector: &JsonObject, tool: &str) -> bool {
    let entry = typed::<Slug>(connector, "catalog").and_then(|key| catalog::entry(&key));
    let mut decisions = entry.into_iter().flat_map(|entry| &entry.decisions);
    decisions
        .any(|it| it.reason == CatalogReason::Merges && it.tools.iter().any(|name| name == tool))
}

fn as_it_is(name: &str, fingerprint: &str, policy: ToolPolicy) -> JsonObject {
    fields_of(json!({"name": name, "fingerprint": fingerprint, "policy": policy}))
}
