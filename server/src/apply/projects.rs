//! Applies the file's projects, and the agents that they hire.

use anyhow::Result;
use bawwab_client::{Client, body};
use bawwab_model::{
    EngagedConnector, Engagement, EngagementPatch, JsonObject, Name, NewEngagement, ScopeSettings,
};
use bawwab_policy::scope;
use serde_json::json;
use toml::Spanned;

use super::{
    file::{EngagementEntry, GivenEntry, ProjectEntry, at},
    kinds::{AGENTS, CONNECTORS, PROJECTS, USERS, id},
    pass::{Pass, exists, field, given},
};

impl Pass<'_> {
    pub async fn projects(&mut self, entries: &[Spanned<ProjectEntry>]) -> Result<()> {
        for spanned in entries {
            let (here, ProjectEntry { name, lead, engagements }) = (at(spanned), spanned.get_ref());
            let key = json!({"name": name});
            let known = self.find(here, PROJECTS, &key)?;
            let wanted = given(key, json!({"lead_id": self.id_of(USERS, "email", lead.as_ref())?}));
            let project = self.ensure(here, PROJECTS, name, known, wanted).await?;
            self.engagements(name, &project, engagements).await?;
        }
        Ok(())
    }

    async fn engagements(
        &mut self,
        name: &Name,
        project: &JsonObject,
        entries: &[Spanned<EngagementEntry>],
    ) -> Result<()> {
        let hired: Vec<Engagement> = if exists(project) {
            self.client.list_engagements(id(project)?).all().await?
        } else {
            Vec::new()
        };
        for spanned in entries {
            let EngagementEntry { agent, connectors: entries } = spanned.get_ref();
            let agent_id = self.id_of(AGENTS, "name", Some(agent))?;
            let known = hired.iter().find(|it| json!(it.agent_id) == agent_id);
            let mut connectors = known.map(|it| it.connectors.clone()).unwrap_or_default();
            for entry in entries {
                self.give(&mut connectors, entry)?;
            }
            let label = format!("engagement of {} in {name}", agent.get_ref());
            match known {
                Some(known) if known.connectors == connectors => {}
                Some(known) => {
                    self.plan(format!("~ {label}: connectors"));
                    let body = body!(EngagementPatch { connectors });
                    let update = |client: &Client| {
                        Ok(client.update_engagement(known.project_id, known.id, body))
                    };
                    self.write(at(spanned), update).await?;
                }
                None => {
                    self.plan(format!("+ {label}"));
                    let body = body!(NewEngagement { agent_id, connectors });
                    self.write(at(spanned), |client| {
                        Ok(client.create_engagement(id(project)?, body))
                    })
                    .await?;
                }
            }
        }
        Ok(())
    }

    /// With no `scope`, one that a person has answered stays.
    fn give(&self, had: &mut Vec<EngagedConnector>, entry: &Spanned<GivenEntry>) -> Result<()> {
        let (here, GivenEntry { slug, scope: typed }) = (at(entry), entry.get_ref());
        let connector = self.named(here, CONNECTORS, "slug", slug)?;
        let settings: Option<ScopeSettings> =
            serde_json::from_value(field(&connector, "scope").clone())?;
        let values = scope::clean(settings.as_ref(), typed.as_deref().unwrap_or_default(), "scope")
            .map_err(|error| self.mistake(here, format!("`scope` {}", error.detail)))?;
        match had.iter_mut().find(|given| given.slug == *slug) {
            Some(given) if typed.is_some() => given.scope = values,
            Some(_) => {}
            None => had.push(EngagedConnector { slug: slug.clone(), scope: values }),
        }
        Ok(())
    }
}
