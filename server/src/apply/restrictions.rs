//! Warns of denies, approval policies and block rules that name no tool, and so restrict nothing.

use anyhow::Result;
use bawwab_model::{Effect, HitlAction, Pattern};
use serde_json::json;

use super::{
    file::{File, at},
    kinds::{CONNECTORS, id},
    pass::{Pass, exists},
};

/// A connector's git door has these, whatever its server lists.
const GIT_TOOLS: [&str; 2] = ["git.fetch", "git.push"];

impl Pass<'_> {
    /// Notes each restriction that matches no tool. It is not an error, since a rule may be meant
    /// for a tool that is yet to come.
    pub async fn note_unknown_tools(&mut self, file: &File) -> Result<()> {
        for (here, pattern) in restrictions(file) {
            let Pattern::Exact(name) = pattern else { continue };
            let Some((slug, tool)) = name.split_once('.') else { continue };
            let known = self.known_tools(here, slug).await?;
            let is_known = GIT_TOOLS.contains(&tool) || known.iter().any(|it| it == tool);
            if !known.is_empty() && !is_known {
                let why = format!("{slug} has no tool `{tool}`, so this rule matches nothing");
                let note = self.mistake(here, why).to_string();
                self.note(note);
            }
        }
        Ok(())
    }

    /// Lists a connector's reviewed tools, and those that the last inspection found.
    async fn known_tools(&self, at: usize, slug: &str) -> Result<Vec<String>> {
        let connector = self.find(at, CONNECTORS, &json!({"slug": slug}))?;
        let Some(row) = connector.filter(exists) else { return Ok(Vec::new()) };
        let (tools, drift) = self.reviewed_and_drifted(id(&row)?).await?;
        let reviewed = tools.iter().map(|tool| &tool.definition.name);
        Ok(reviewed.chain(drift.added.iter().map(|tool| &tool.name)).cloned().collect())
    }
}

/// Lists the restricting patterns, each with its offset in the file. A block rule has its entry's.
fn restrictions(file: &File) -> Vec<(usize, &Pattern)> {
    let denies = file.grants.iter().map(|it| it.get_ref()).filter(|it| it.effect == Effect::Deny);
    let policies = file.approval_policies.iter().map(|it| &it.get_ref().tool_pattern);
    let patterns = denies.map(|it| &it.tool_pattern).chain(policies);
    let mut found: Vec<_> = patterns.map(|it| (at(it), it.get_ref())).collect();

    let nodes = file.org_nodes.iter().map(|it| (at(it), it.get_ref().hitl_rules.as_ref()));
    let agents =
        file.agents.iter().map(|it| (at(it), it.get_ref().hitl.as_ref().map(|hitl| &hitl.rules)));
    for (here, rules) in nodes.chain(agents) {
        let blocks = rules.into_iter().flatten().filter(|rule| rule.action == HitlAction::Block);
        found.extend(blocks.map(|rule| (here, &rule.tool_pattern)));
    }
    found
}
