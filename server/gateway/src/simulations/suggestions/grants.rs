//! Allows that give more than was used.

use bawwab_model::{Effect, Evidence, Grant, GrantId, Pattern, ProposedChange};
use bawwab_store::{Filter, ToolUses};
use serde_json::{Value, json};

use super::{Finder, Found, Reach, request};
use crate::{admin::rules::grants::contested_tools, result::Result};

/// A grant is narrowed to at most so many tools, and to at most half of those that it matches.
const MOST_USED: usize = 10;
const READ_AT_ONCE: u32 = 500;

impl Finder<'_> {
    pub(super) async fn unused_grants(&mut self) -> Result<Vec<Found>> {
        if !self.knows_all_uses().await? {
            return Ok(Vec::new());
        }
        let unused = allows(&self.after)
            .at_most("created_at", &self.since)
            .used_since::<Grant>(self.since, false);
        let grants = self.with_uses(unused.limit(self.most as u32)).await?;
        let suggest = |(grant, uses): (Grant, ToolUses)| Found {
            key: grant.id.to_string(),
            changes: vec![deletion(grant.id)],
            reach: Some(self.reach_of(&grant)),
            evidence: Evidence::UnusedGrant { grant, last_used_at: uses.into_values().max() },
        };
        Ok(grants.into_iter().map(suggest).collect())
    }

    pub(super) async fn wide_grants(&mut self) -> Result<Vec<Found>> {
        let (mut found, mut after) = (Vec::new(), self.after.clone());
        while found.len() < self.most {
            let wide = allows(&after).with_wildcard().used_since::<Grant>(self.since, true);
            let grants = self.with_uses(wide.limit(READ_AT_ONCE)).await?;
            let Some((last, _)) = grants.last() else { break };
            after = last.id.to_string();
            for (grant, uses) in grants {
                if found.len() < self.most {
                    found.extend(self.narrowed(grant, uses).await?);
                }
            }
        }
        Ok(found)
    }

    async fn narrowed(&mut self, grant: Grant, uses: ToolUses) -> Result<Option<Found>> {
        let matched = self.snapshot.config.tools_matching(&grant);
        let is_used = |tool: &&str| uses.get(*tool).is_some_and(|at| *at >= self.since);
        let tools_used: Vec<String> =
            matched.iter().copied().filter(is_used).map(str::to_owned).collect();
        if !(1..=MOST_USED.min(matched.len() / 2)).contains(&tools_used.len()) {
            return Ok(None);
        }
        let contested = contested_tools(&mut self.reader, &self.snapshot.config, &grant).await?;
        if contested.iter().any(is_used) {
            return Ok(None);
        }

        let path = format!("/v1/tool-grants/{}/narrow", grant.id);
        let since = self
            .since
            .max(grant.created_at)
            .max(self.reader.uses_known_since().await?.unwrap_or_default());
        Ok(Some(Found {
            key: grant.id.to_string(),
            changes: vec![request("POST", path, json!({"tools": tools_used}))],
            reach: Some(self.reach_of(&grant)),
            evidence: Evidence::WideGrant {
                grant,
                tools_matched: matched.len() as u32,
                tools_used,
                since,
            },
        }))
    }

    async fn with_uses(&mut self, filter: Filter) -> Result<Vec<(Grant, ToolUses)>> {
        let grants: Vec<Grant> = self.reader.all(filter).await?;
        let mut uses =
            self.reader.last_uses(&Vec::from_iter(grants.iter().map(|it| it.id))).await?;
        Ok(grants
            .into_iter()
            .map(|grant| (grant.clone(), uses.remove(&grant.id).unwrap_or_default()))
            .collect())
    }

    fn reach_of(&self, grant: &Grant) -> Reach {
        let slug = grant.tool_pattern.head().filter(|head| self.snapshot.config.is_slug(head));
        let tool = match &grant.tool_pattern {
            Pattern::Exact(name) => slug.map(|_| name.clone()),
            _ => None,
        };
        Reach { agent: grant.agent_id, connector: slug.map(str::to_owned), tool }
    }
}

fn allows(after: &String) -> Filter {
    Filter::by("effect", &Effect::Allow).past(after)
}

fn deletion(id: GrantId) -> ProposedChange {
    request("DELETE", format!("/v1/tool-grants/{id}"), Value::Null)
}
