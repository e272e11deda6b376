//! Applies the manifests of the file's agents, and what they use.

use anyhow::Result;
use bawwab_client::{Body, body};
use bawwab_model::{Manifest, ManifestVersion, Pattern, Publication, Slug, UseConnector};
use serde_json::json;

use super::{
    entry::Entry,
    field::{fields_of, get, typed},
    kinds::Kind,
    pass::Pass,
    tenant::RowIndex,
};

impl Pass<'_> {
    pub async fn manifests(&mut self) -> Result<()> {
        for entry in self.file.entries(Kind::Agents) {
            if let Some(index) = self.find(entry)? {
                self.manifest(entry, index).await?;
            }
        }
        Ok(())
    }

    /// Publishes an agent's manifest, and allows it the connectors that it uses.
    pub async fn manifest(&mut self, entry: &Entry, index: RowIndex) -> Result<()> {
        let uses: Vec<Slug> = typed(&entry.fields, "uses").unwrap_or_default();
        let wanted = self.wanted_manifest(entry, index, &uses)?;
        let mut unallowed = Vec::new();
        for (at, slug) in uses.iter().enumerate() {
            let found = self.referred(Kind::Connectors, &json!(slug));
            found.map_err(|why| self.file.invalid(entry, &format!("uses[{at}]"), why))?;
            if !self.list_allows(entry, slug) {
                unallowed.push(slug);
            }
        }
        let mut agent = self.tenant.at(index).clone();
        let is_published = fields_of(&wanted).iter().all(|(at, it)| get(&agent.fields, at) == it);
        if unallowed.is_empty() && is_published {
            return Ok(());
        }
        let draft = typed::<ManifestVersion>(&agent.report, "draft");
        if draft.is_some_and(|it| it.manifest != wanted) && !self.options.override_edits {
            let why = "has a draft manifest: publish that, or pass --override-edits";
            return Err(self.file.mistake(entry, format!("{} {why}", agent.label())));
        }

        let client = self.client;
        self.write(entry, agent.id().map(|id| client.write_manifest(id, Body::from(&wanted))))
            .await?;
        for slug in unallowed {
            self.plan(format!("~ {}: use {slug}", agent.label()));
            let body = body!(UseConnector { connector: slug });
            self.write(entry, agent.id().map(|id| client.use_connector(id, body))).await?;
        }
        self.plan(format!("~ {}: publish its manifest", agent.label()));
        let seen = body!(Publication { manifest: wanted });
        self.write(entry, agent.id().map(|id| client.publish(id, seen))).await?;
        agent.fields.extend(fields_of(wanted));
        self.tenant.put(Some(index), agent);
        Ok(())
    }

    /// Marks the allows that `uses` stands for as listed. Returns whether the agent has any.
    fn list_allows(&mut self, agent: &Entry, slug: &Slug) -> bool {
        let pattern = Pattern::whole_connector(slug);
        let key = json!({"agent": agent.key(), "tool_pattern": pattern});
        let mut allows = self.tenant.find(Kind::Grants, &key).to_vec();
        allows.retain(|index| get(&self.tenant.at(*index).fields, "effect") == "allow");
        self.listed.extend(&allows);
        !allows.is_empty()
    }

    /// Starts from the published manifest without the file's earlier changes, and adds what the
    /// file gives now.
    fn wanted_manifest(&self, entry: &Entry, index: RowIndex, uses: &[Slug]) -> Result<Manifest> {
        let agent = self.tenant.at(index);
        let mut fields = agent.fields.clone();
        fields.extend(self.history.undo(agent, &agent.fields));
        fields.extend(entry.fields.clone());
        let mut wanted = Manifest {
            tools: typed(&fields, "tools").unwrap_or_default(),
            hitl: typed(&fields, "hitl").unwrap_or_default(),
        };
        if entry.fields.contains_key("tools") {
            for (at, pattern) in wanted.tools.allow.iter().enumerate() {
                self.check_pattern(entry, &format!("tools.allow[{at}]"), pattern)?;
            }
        }
        if entry.fields.contains_key("hitl") {
            self.check_hitl_rules(entry, "hitl.rules", &wanted.hitl.rules)?;
        }
        for whole in uses.iter().map(Pattern::whole_connector) {
            if !wanted.tools.allow.contains(&whole) {
                wanted.tools.allow.push(whole);
            }
        }
        Ok(wanted)
    }
}
