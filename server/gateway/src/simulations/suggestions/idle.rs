//! Tokens and personal accounts that nobody uses.

use bawwab_model::{AccountId, Evidence, Token};
use bawwab_store::{Filter, StoredAccount};
use serde_json::Value;

use super::{Finder, Found, request};
use crate::result::Result;

impl Finder<'_> {
    pub(super) async fn unused_tokens(&mut self) -> Result<Vec<Found>> {
        if !self.knows_all_uses().await? {
            return Ok(Vec::new());
        }
        let idle = Filter::all().past(&self.after).idle_tokens(self.since, self.now);
        let suggest = |token: Token| Found {
            key: token.id.to_string(),
            changes: vec![request(
                "DELETE",
                format!("/v1/agents/{}/tokens/{}", token.agent_id, token.id),
                Value::Null,
            )],
            reach: None,
            evidence: Evidence::UnusedToken { token },
        };
        Ok(self.reader.all(idle.limit(self.most as u32)).await?.into_iter().map(suggest).collect())
    }

    pub(super) async fn unused_accounts(&mut self) -> Result<Vec<Found>> {
        if !self.knows_all_uses().await? {
            return Ok(Vec::new());
        }
        let old = Filter::all().past(&self.after).at_most("created_at", &self.since);
        let unused = old.used_since::<StoredAccount>(self.since, false).limit(self.most as u32);
        let accounts: Vec<StoredAccount> = self.reader.all(unused).await?;
        let uses = self
            .reader
            .last_uses(&Vec::<AccountId>::from_iter(accounts.iter().map(|it| it.id)))
            .await?;
        let config = &self.snapshot.config;
        let suggest = |StoredAccount { id, user_id, connector_id, created_at, .. }| {
            let connector = &config.connector(connector_id)?.connector;
            Some(Found {
                key: id.to_string(),
                changes: vec![request(
                    "DELETE",
                    format!("/v1/users/{user_id}/accounts/{}", connector.slug),
                    Value::Null,
                )],
                reach: None,
                evidence: Evidence::UnusedAccount {
                    user_id,
                    email: config.member(user_id)?.email.clone(),
                    connector: connector.slug.clone(),
                    connector_name: connector.name.clone(),
                    connected_at: created_at,
                    last_used_at: uses.get(&id).and_then(|tools| tools.values().max()).copied(),
                },
            })
        };
        Ok(accounts.into_iter().filter_map(suggest).collect())
    }
}
