//! Warns of likely mistakes in a file, such as a deny that names no tool and so restricts nothing.

use std::collections::HashMap;

use anyhow::Result;
use bawwab_model::{Hitl, HitlAction, HitlRule, Pattern, Role, Roles};
use serde_json::json;

use super::{
    entry::Entry,
    field::typed,
    file::File,
    kinds::Kind,
    pass::{Mode, Pass},
};

/// A connector's git door has these, whatever its server lists.
const GIT_TOOLS: [&str; 2] = ["git.fetch", "git.push"];

impl Pass<'_> {
    /// Notes each restriction that matches no tool. It is not an error, since a rule may be meant
    /// for a tool that is yet to come.
    pub async fn note_idle_restrictions(&mut self) -> Result<()> {
        let mut tools: HashMap<String, Vec<String>> = HashMap::new();
        for (entry, field, pattern) in restrictions(self.file) {
            let Pattern::Exact(name) = pattern else { continue };
            let Some((slug, tool)) = name.split_once('.') else { continue };
            if !tools.contains_key(slug) {
                tools.insert(slug.to_owned(), self.known_tools(slug).await?);
            }
            let known = tools.get(slug).map_or(&[][..], Vec::as_slice);
            let is_known = GIT_TOOLS.contains(&tool) || known.iter().any(|it| it == tool);
            if !known.is_empty() && !is_known {
                let why = format!("matches nothing, since {slug} has no tool `{tool}`");
                self.note(self.file.invalid(entry, &field, why).to_string());
            }
        }
        Ok(())
    }

    /// Notes each role of a rule that nobody has.
    pub fn note_unheld_roles(&mut self) {
        let users = self.tenant.all(Kind::Users);
        let held: Vec<Roles> = users.filter_map(|(_, it)| typed(&it.fields, "roles")).collect();
        let file = self.file;
        for entry in file.entries(Kind::Grants).chain(file.entries(Kind::ApprovalPolicies)) {
            for field in entry.fields.keys().filter(|name| name.ends_with("role")) {
                let role = typed::<Role>(&entry.fields, field);
                if let Some(role) = role.filter(|role| !held.iter().any(|it| it.has(role))) {
                    let why = format!("is `{role}`, which nobody has");
                    self.note(file.invalid(entry, field, why).to_string());
                }
            }
        }
    }

    /// Notes what the server finds wrong with the file's workflows, once it has them as they are.
    pub async fn note_unsound_workflows(&mut self) -> Result<()> {
        let is_current = self.mode == Mode::Write || self.report.changes.is_empty();
        for entry in self.file.entries(Kind::Workflows).filter(|_| is_current) {
            let Some(id) = self.find(entry)?.and_then(|it| self.tenant.at(it).id.clone()) else {
                continue;
            };
            for warning in self.client.list_warnings().param("target", id).await?.data {
                self.note(format!("{}: {}", entry.label(), warning.detail));
            }
        }
        Ok(())
    }

    /// Lists a connector's reviewed tools, and those that the last inspection found.
    async fn known_tools(&self, slug: &str) -> Result<Vec<String>> {
        let connector = self.tenant.first(Kind::Connectors, &json!(slug));
        let Some(Ok(id)) = connector.map(|row| row.id()) else { return Ok(Vec::new()) };
        let (tools, drift) = self.reviewed_and_drifted(id).await?;
        let reviewed = tools.iter().map(|tool| &tool.definition.name);
        Ok(reviewed.chain(drift.added.iter().map(|tool| &tool.name)).cloned().collect())
    }
}

/// Lists the restricting patterns, each with its entry and its field.
fn restrictions(file: &File) -> Vec<(&Entry, String, Pattern)> {
    let mut found = Vec::new();
    let denies = file.entries(Kind::Grants).filter(|entry| entry.get("effect") == "deny");
    for entry in denies.chain(file.entries(Kind::ApprovalPolicies)) {
        let pattern = typed(&entry.fields, "tool_pattern");
        found.extend(pattern.map(|pattern| (entry, "tool_pattern".to_owned(), pattern)));
    }
    for entry in
        [Kind::Settings, Kind::OrgNodes, Kind::Agents].into_iter().flat_map(|it| file.entries(it))
    {
        let (field, rules): (_, Vec<HitlRule>) = match typed::<Hitl>(&entry.fields, "hitl") {
            Some(hitl) => ("hitl.rules", hitl.rules),
            None => ("hitl_rules", typed(&entry.fields, "hitl_rules").unwrap_or_default()),
        };
        let blocks = rules.into_iter().enumerate().filter(|(_, it)| it.action == HitlAction::Block);
        found.extend(blocks.map(|(at, it)| (entry, format!("{field}[{at}]"), it.tool_pattern)));
    }
    found
}
