//! Applies the file's agents, what they use, and their manifests.

use anyhow::Result;
use bawwab_client::{Body, body};
use bawwab_model::{
    Effect, JsonObject, Manifest, ManifestVersion, Pattern, Publication, UseConnector,
};
use serde_json::json;
use toml::Spanned;

use super::{
    file::{AgentEntry, at},
    kinds::{AGENTS, CONNECTORS, GRANTS, NODES, USERS, id},
    pass::{Pass, field, given},
};

impl Pass<'_> {
    pub async fn agents(&mut self, entries: &[Spanned<AgentEntry>]) -> Result<()> {
        for spanned in entries {
            let (here, agent) = (at(spanned), spanned.get_ref());
            let ids = json!({
                "node_id": self.id_of(NODES, "name", agent.node.as_ref())?,
                "supervisor_id": self.id_of(USERS, "email", agent.supervisor.as_ref())?,
            });
            let known = self.find(here, AGENTS, &json!({"name": agent.name}))?;
            self.ensure(here, AGENTS, &agent.name, known, given(agent, ids)).await?;
        }
        Ok(())
    }

    pub async fn manifests(&mut self, entries: &[Spanned<AgentEntry>]) -> Result<()> {
        for spanned in entries {
            let (here, agent) = (at(spanned), spanned.get_ref());
            let mut row = self.named(here, AGENTS, "name", &agent.name)?;
            let published = manifest(&row, "published")?;
            let wanted = self.wanted_manifest(spanned, published.clone().unwrap_or_default())?;
            let mut unallowed = Vec::new();
            for slug in &agent.uses {
                self.named(at(slug), CONNECTORS, "slug", slug.get_ref())?;
                let allow = json!({
                    "agent_id": field(&row, "id"),
                    "tool_pattern": Pattern::whole_connector(slug.get_ref()),
                    "effect": Effect::Allow,
                });
                if self.matching(GRANTS, &allow).is_empty() {
                    unallowed.push(slug);
                }
            }
            if unallowed.is_empty() && published.unwrap_or_default() == wanted {
                continue;
            }
            let is_anothers = manifest(&row, "draft")?.is_some_and(|draft| draft != wanted);
            if is_anothers && !self.flags.override_edits {
                let why = "it has a draft manifest: publish that, or pass --override-edits";
                return Err(self.mistake(here, why));
            }

            self.write(here, |client| Ok(client.write_manifest(id(&row)?, Body::from(&wanted))))
                .await?;
            for slug in unallowed {
                self.plan(format!("~ agent {}: use {}", agent.name, slug.get_ref()));
                let body = body!(UseConnector { connector: slug });
                self.write(at(slug), |client| Ok(client.use_connector(id(&row)?, body))).await?;
            }
            self.plan(format!("~ agent {}: publish its manifest", agent.name));
            let seen = body!(Publication { manifest: wanted });
            self.write(here, |client| Ok(client.publish(id(&row)?, seen))).await?;
            row.insert("published".to_owned(), json!({"version": 0, "manifest": wanted}));
            self.remember(AGENTS, row);
        }
        Ok(())
    }

    /// `published`, with the parts that the file gives and each connector that the agent uses.
    fn wanted_manifest(
        &self,
        spanned: &Spanned<AgentEntry>,
        published: Manifest,
    ) -> Result<Manifest> {
        let (here, AgentEntry { tools, hitl, uses, .. }) = (at(spanned), spanned.get_ref());
        let mut listed = tools.iter().flat_map(|tools| &tools.allow);
        listed.try_for_each(|pattern| self.check_pattern(here, pattern))?;
        hitl.iter().try_for_each(|hitl| self.check_rules(here, &hitl.rules))?;
        let mut wanted = Manifest {
            tools: tools.clone().unwrap_or(published.tools),
            hitl: hitl.clone().unwrap_or(published.hitl),
        };
        for whole in uses.iter().map(|slug| Pattern::whole_connector(slug.get_ref())) {
            if !wanted.tools.allow.contains(&whole) {
                wanted.tools.allow.push(whole);
            }
        }
        Ok(wanted)
    }
}

/// `which` is `draft` or `published`.
fn manifest(agent: &JsonObject, which: &str) -> Result<Option<Manifest>> {
    let version: Option<ManifestVersion> = serde_json::from_value(field(agent, which).clone())?;
    Ok(version.map(|version| version.manifest))
}
