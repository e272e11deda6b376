//! A connector's tools: the file's decisions over the suggested ones, and people's over both.

use std::collections::HashSet;

use anyhow::Result;
use bawwab_client::body;
use bawwab_model::{
    AuditEntry, CatalogReason, ConnectorId, ConnectorStatus, Discovery, Drift, Health, JsonObject,
    Review, ReviewedTool, ReviewedTools, ToolDefinition, ToolPolicy,
};
use bawwab_policy::{Schema, catalog, limits};
use serde_json::{Value, json};
use toml::Spanned;

use super::{
    file::{ConnectorEntry, ToolEntry, at},
    kinds::id,
    pass::{Mode, Pass, SIGNATURE, differences, exists, field, given, names},
};

impl Pass<'_> {
    /// Reviews a connector's tools. Returns whether they are reviewed, or will be.
    pub async fn review(
        &mut self,
        spanned: &Spanned<ConnectorEntry>,
        row: &JsonObject,
        gets_secret: bool,
    ) -> Result<bool> {
        for (name, tool) in &spanned.get_ref().tools {
            let compiled = tool.limits.as_ref().map(Schema::compile).transpose();
            let wrong =
                |why| self.mistake(at(name), format!("`limits` is not a JSON Schema: {why}"));
            compiled.map_err(wrong)?;
            self.check_limits(name, tool, &ToolDefinition::default())?;
            if tool.policy == Some(ToolPolicy::Read) && merges(row, name.get_ref()) {
                return Err(
                    self.mistake(at(name), "`policy` cannot be `read`: a merge always waits")
                );
            }
        }
        let mut history: Vec<AuditEntry> = Vec::new();
        if let Some(id) = field(row, "id").as_str() {
            let reviews = self.client.list_audit_log().param("action", "tool_policy.review");
            history = reviews.param("target", id).all().await?;
        }
        if history.is_empty() && status(row) == Some(ConnectorStatus::Draft) {
            return self.first_review(spanned, row, gets_secret).await;
        }
        self.later_review(spanned, row, &history).await.and(Ok(true))
    }

    /// Inspects a draft and reviews all its tools. An inspection is audited, so a plan makes none.
    async fn first_review(
        &mut self,
        spanned: &Spanned<ConnectorEntry>,
        row: &JsonObject,
        gets_secret: bool,
    ) -> Result<bool> {
        let slug = &spanned.get_ref().slug;
        if exists(row) && !(self.mode == Mode::Plan && gets_secret) {
            let report = self.client.read_integration(id(row)?).await?.health;
            if report.health == Health::NeedsCredentials {
                self.note(format!("connector {slug} stays a draft until it has a credential"));
                return Ok(false);
            }
        }
        self.plan(format!(
            "~ connector {slug}: review its tools, as suggested or as the file says"
        ));
        if self.mode == Mode::Plan {
            return Ok(true);
        }
        let Discovery { health, tools, .. } = self.client.test_integration(id(row)?).await?;
        if health.health != Health::Connected {
            let why = health.last_error.unwrap_or_else(|| health.health.to_string());
            return Err(self.mistake(at(spanned), format!("{slug} stays a draft: {why}")));
        }
        self.check_names(spanned, tools.iter().map(|tool| &tool.definition.name).collect())?;
        let mut reviews = Vec::new();
        for tool in tools {
            let name = &tool.definition.name;
            if let Some(error) = &tool.error {
                self.note(format!("{slug}.{name:?} cannot be adopted: {error:?}"));
                continue;
            }
            let mut review = as_it_is(name, &tool.fingerprint, tool.suggested_policy);
            review.extend(self.decided(spanned, &tool.definition)?);
            reviews.push(review);
        }
        self.save(spanned, id(row)?, reviews, Vec::new()).await.and(Ok(true))
    }

    async fn later_review(
        &mut self,
        spanned: &Spanned<ConnectorEntry>,
        row: &JsonObject,
        history: &[AuditEntry],
    ) -> Result<()> {
        let slug = &spanned.get_ref().slug;
        let (tools, drift) = self.reviewed_and_drifted(id(row)?).await?;
        let edited = if self.flags.override_edits { HashSet::new() } else { edited(history) };
        let listed = tools.iter().map(|tool| &tool.definition.name);
        let listed = listed.chain(drift.added.iter().map(|tool| &tool.name)).chain(&edited);
        self.check_names(spanned, listed.collect())?;

        let (mut reviews, mut remove) = (Vec::new(), Vec::new());
        for tool in tools.iter().filter(|tool| tool.held.is_none()) {
            let name = &tool.definition.name;
            let decided = self.decided(spanned, &tool.definition)?;
            let changes = differences(&given(tool, Value::Null), decided);
            if !changes.is_empty() && edited.contains(name) {
                self.note(format!("{slug}.{name} stays as a person edited it (--override-edits)"));
            } else if !changes.is_empty() {
                self.plan(format!("~ tool {slug}.{name}: {}", names(&changes)));
                let mut review = as_it_is(name, &tool.fingerprint, tool.policy);
                review.extend(changes);
                reviews.push(review);
            }
        }
        for tool in drift.added.iter().chain(&drift.changed).chain(&drift.dropped) {
            let (name, shown) = (&tool.name, tool.name.escape_debug());
            let earlier = tools.iter().find(|it| it.definition.name == *name).map(|it| it.policy);
            if !self.flags.adopt_drift || tool.error.is_some() || edited.contains(name) {
                self.note(format!("{slug}.{shown} has drifted, and is left for review"));
            } else if let (Some(live), Some(fingerprint)) = (&tool.live, &tool.fingerprint) {
                self.plan(format!("~ tool {slug}.{shown}: adopt"));
                // A change never makes a tool's policy looser than it was.
                let policy = earlier.max(tool.suggested_policy).unwrap_or(ToolPolicy::Block);
                let mut review = as_it_is(name, fingerprint, policy);
                review.extend(self.decided(spanned, live)?);
                reviews.push(review);
            } else {
                self.plan(format!("- tool {slug}.{shown}"));
                remove.push(name.clone());
            }
        }
        if !history.iter().any(is_ours) {
            // Even an empty review marks the point after which people's edits win.
            self.plan(format!("~ connector {slug}: take over its tool policy"));
        } else if reviews.is_empty() && remove.is_empty() {
            return Ok(());
        }
        self.save(spanned, id(row)?, reviews, remove).await
    }

    pub async fn reviewed_and_drifted(
        &self,
        connector: ConnectorId,
    ) -> Result<(Vec<ReviewedTool>, Drift)> {
        let ReviewedTools { tools } = self.client.read_integration_tool_policy(connector).await?;
        let drift: Drift = self.client.read_integration_drift(connector).await?;
        Ok((tools, drift))
    }

    async fn save(
        &self,
        spanned: &Spanned<ConnectorEntry>,
        connector: ConnectorId,
        tools: Vec<JsonObject>,
        remove: Vec<String>,
    ) -> Result<()> {
        let body = body!(Review { tools, remove, comment: SIGNATURE });
        self.write(at(spanned), |client| Ok(client.review_integration_tools(connector, body)))
            .await
            .map(drop)
    }

    /// What the file says about a tool.
    fn decided(
        &self,
        spanned: &Spanned<ConnectorEntry>,
        definition: &ToolDefinition,
    ) -> Result<JsonObject> {
        let mut entries = spanned.get_ref().tools.iter();
        match entries.find(|(name, _)| *name.get_ref() == definition.name) {
            Some((name, tool)) => {
                self.check_limits(name, tool, definition).map(|()| given(tool, Value::Null))
            }
            None => Ok(JsonObject::new()),
        }
    }

    fn check_limits(
        &self,
        name: &Spanned<String>,
        tool: &ToolEntry,
        definition: &ToolDefinition,
    ) -> Result<()> {
        let Some(wanted) = &tool.limits else { return Ok(()) };
        limits::check(wanted, &definition.input_schema)
            .map_err(|why| self.mistake(at(name), format!("`limits` {why}")))
    }

    /// Refuses a name that is not one of the connector's tools: a misspelt one would leave its tool
    /// as suggested.
    fn check_names(&self, spanned: &Spanned<ConnectorEntry>, known: Vec<&String>) -> Result<()> {
        let ConnectorEntry { slug, tools, .. } = spanned.get_ref();
        match tools.keys().find(|name| !known.contains(&name.get_ref())) {
            Some(it) => Err(self.mistake(at(it), format!("{slug} has no tool `{}`", it.get_ref()))),
            None => Ok(()),
        }
    }
}

/// Whether the tool merges. The catalog knows this before the connector's server has been asked.
fn merges(connector: &JsonObject, tool: &str) -> bool {
    let key = field(connector, "catalog");
    let entry = catalog::entries().iter().find(|entry| json!(entry.key) == *key);
    let mut decisions = entry.into_iter().flat_map(|entry| &entry.decisions);
    decisions
        .any(|it| it.reason == CatalogReason::Merges && it.tools.iter().any(|name| name == tool))
}

fn as_it_is(name: &str, fingerprint: &str, policy: ToolPolicy) -> JsonObject {
    given(json!({"name": name, "fingerprint": fingerprint, "policy": policy}), Value::Null)
}

pub fn is_ours(entry: &AuditEntry) -> bool {
    entry.comment.as_deref() == Some(SIGNATURE)
}

/// The tools that a person was the last to review, since the first `apply`.
fn edited(newest_first: &[AuditEntry]) -> HashSet<String> {
    let mut edited = HashSet::new();
    for review in newest_first.iter().rev().skip_while(|review| !is_ours(review)) {
        let tools = review.before.iter().chain(&review.after).filter_map(Value::as_array).flatten();
        for name in tools.filter_map(|tool| tool.pointer("/definition/name")?.as_str()) {
            if is_ours(review) {
                edited.remove(name);
            } else {
                edited.insert(name.to_owned());
            }
        }
    }
    edited
}

pub fn status(connector: &JsonObject) -> Option<ConnectorStatus> {
    connector.get("status").and_then(Value::as_str)?.parse().ok()
}
