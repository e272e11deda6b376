//! Applies the file's org units, grants and approval policies.

use std::collections::HashMap;

use anyhow::Result;
use bawwab_model::{HitlRule, NodeKind, Pattern};
use serde_json::{Value, json};

use super::{
    entry::Entry,
    field::{get, typed},
    kinds::Kind,
    pass::Pass,
    tenant::RowIndex,
};

impl Pass<'_> {
    /// Applies the org units from the top down, so that the file may list them in any order.
    pub async fn org_units(&mut self) -> Result<()> {
        let mut entries: Vec<&Entry> = self.file.entries(Kind::OrgNodes).collect();
        entries.sort_by_key(|entry| typed::<NodeKind>(&entry.fields, "kind"));
        for entry in entries {
            let known = self.find(entry)?;
            let index = self.ensure(entry, known).await?;
            let unit = &self.tenant.at(index).fields;
            let Some(kind) = typed::<NodeKind>(unit, "kind") else { continue };
            let parent = self.tenant.first(Kind::OrgNodes, get(unit, "parent"));
            if parent.and_then(|it| typed(&it.fields, "kind")) != kind.parent() {
                let fits = kind.parent().map_or("left out".to_owned(), |it| format!("a {it}"));
                return Err(self.file.invalid(
                    entry,
                    "parent",
                    format!("of a {kind} must be {fits}"),
                ));
            }
        }
        Ok(())
    }

    /// Applies the policies, then the denies, then the allows, so that no moment allows too much.
    pub async fn rules(&mut self) -> Result<()> {
        for entry in self.file.entries(Kind::OrgNodes).chain(self.file.entries(Kind::Settings)) {
            let rules: Vec<HitlRule> = typed(&entry.fields, "hitl_rules").unwrap_or_default();
            self.check_hitl_rules(entry, "hitl_rules", &rules)?;
        }
        for kind in [Kind::ApprovalPolicies, Kind::Grants] {
            let mut entries: Vec<&Entry> = self.file.entries(kind).collect();
            entries.sort_by_key(|entry| entry.get("effect") == "allow");
            // Several rules may have one key. Those that agree in full are paired first.
            let same: HashMap<&str, RowIndex> = entries
                .iter()
                .filter_map(|entry| Some((entry.place.as_str(), self.list_same(entry)?)))
                .collect();
            for entry in entries {
                self.check_rule(entry)?;
                let known = same.get(entry.place.as_str()).copied().or_else(|| self.nearest(entry));
                let index = self.ensure(entry, known).await?;
                self.note_escapes(index);
            }
        }
        Ok(())
    }

    /// Marks the rules that are just as an entry says as listed, and returns one of them.
    fn list_same(&mut self, entry: &Entry) -> Option<RowIndex> {
        let (whole, mut rows) = (entry.with_defaults(), self.unlisted(entry));
        rows.retain(|index| self.tenant.at(*index).fields == whole);
        self.listed.extend(&rows);
        rows.pop()
    }

    /// Of the rules that no entry has taken, finds the one that is most like this entry.
    fn nearest(&self, entry: &Entry) -> Option<RowIndex> {
        self.unlisted(entry).into_iter().max_by_key(|index| {
            let row = self.tenant.at(*index);
            let shared = entry.fields.iter().filter(|(name, it)| get(&row.fields, name) == *it);
            (self.history.maker_of(row).is_some(), shared.count())
        })
    }

    fn unlisted(&self, entry: &Entry) -> Vec<RowIndex> {
        let rows = self.tenant.find(entry.kind, &entry.key()).iter();
        rows.filter(|index| !self.listed.contains(index)).copied().collect()
    }

    fn note_escapes(&mut self, index: RowIndex) {
        let rule = self.tenant.at(index);
        let escaping = get(&rule.report, "escaped_by").as_array().into_iter().flatten();
        let agents: Vec<&str> = escaping.filter_map(|it| it.get("name")?.as_str()).collect();
        if !agents.is_empty() {
            self.note(format!("{} does not hold for: {}", rule.label(), agents.join(", ")));
        }
    }

    /// Finds what the server would refuse, before anything is written.
    fn check_rule(&self, entry: &Entry) -> Result<()> {
        let has = |name: &str| !entry.get(name).is_null();
        for (name, kind) in [("agent", Kind::Agents), ("node", Kind::OrgNodes)] {
            let found = has(name).then(|| self.referred(kind, entry.get(name))).transpose();
            found.map_err(|why| self.file.invalid(entry, name, why))?;
        }
        let (field, why) = if has("agent") && has("node") {
            ("node", "cannot be given with `agent`")
        } else if has("escalate_to_role") && !has("sla_seconds") {
            ("escalate_to_role", "needs `sla_seconds`")
        } else if entry.kind == Kind::ApprovalPolicies && entry.get("source") == "builtin" {
            ("source", "cannot be `builtin`, which never waits")
        } else {
            let pattern = typed::<Pattern>(&entry.fields, "tool_pattern");
            return pattern.iter().try_for_each(|it| self.check_pattern(entry, "tool_pattern", it));
        };
        Err(self.file.invalid(entry, field, why))
    }

    pub fn check_hitl_rules(&self, entry: &Entry, field: &str, rules: &[HitlRule]) -> Result<()> {
        HitlRule::check_all(rules, field).map_err(|error| self.file.wrong(&entry.place, error))?;
        rules.iter().enumerate().try_for_each(|(at, rule)| {
            self.check_pattern(entry, &format!("{field}[{at}].tool_pattern"), &rule.tool_pattern)
        })
    }

    /// Refuses the misspellings that show without knowing a connector's tools.
    pub fn check_pattern(&self, entry: &Entry, field: &str, pattern: &Pattern) -> Result<()> {
        let typed = pattern.to_string();
        let (head, tool) =
            typed.split_once('.').or(typed.split_once("__")).unwrap_or((typed.as_str(), "*"));
        let slug: Value = json!(head.to_lowercase());
        let meant = format!("{}.{tool}", head.to_lowercase());
        if typed.contains([',', '،', ';']) {
            Err(self.file.invalid(entry, field, "must be one pattern, not a list"))
        } else if typed != meant && self.tenant.first(Kind::Connectors, &slug).is_some() {
            Err(self.file.invalid(entry, field, format!("matches no tool: write `{meant}`")))
        } else {
            Ok(())
        }
    }
}
