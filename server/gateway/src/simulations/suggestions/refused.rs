//! Refusals that keep coming.

use std::collections::BTreeMap;

use bawwab_model::{CallRecord, Code, Effect, Evidence, Principal, RecordedOutcome, Rule};
use bawwab_policy::Route;
use bawwab_store::{Query, Span, Term};
use chrono::{DateTime, TimeDelta, Utc};
use futures::TryStreamExt;
use serde_json::json;

use super::{Finder, Found, Reach, request};
use crate::result::Result;

const LATELY: TimeDelta = TimeDelta::days(7);
const FEWEST: u32 = 5;
/// It looks at so many of the newest refusals.
const MOST_READ: usize = 2000;
const READ_AT_ONCE: usize = 250;

/// One agent's refusals for one tool and one reason.
struct Series {
    refused: u32,
    since: DateTime<Utc>,
    last: CallRecord,
}

impl Finder<'_> {
    pub(super) async fn repeated_refusals(&mut self) -> Result<Vec<Found>> {
        let (query, span) = (
            Query::Has(Term::outcome(RecordedOutcome::Refused)),
            Span { since: Some(self.now - LATELY), ..Span::default() },
        );
        let mut walk = self.store.search(self.reader.tenant(), &query, span).await?;
        let ids = Vec::from_iter(walk.take(MOST_READ).await?.iter().map(|doc| doc.id));
        let mut all = BTreeMap::<String, Series>::new();
        for ids in ids.chunks(READ_AT_ONCE) {
            let mut calls = walk.reader.calls(ids);
            while let Some(mut call) = calls.try_next().await?.map(|it| it.record) {
                let Some(code) = call.code else { continue };
                call.conceal();
                let key = format!("{}:{code}:{}", call.agent_id, call.tool);
                let series = all.entry(key).or_insert_with(|| Series {
                    refused: 0,
                    since: call.started_at,
                    last: call.clone(),
                });
                (series.refused, series.since) =
                    (series.refused + 1, series.since.min(call.started_at));
                if call.started_at > series.last.started_at {
                    series.last = call;
                }
            }
        }
        let repeated =
            all.into_iter().filter(|(key, it)| *key > self.after && it.refused >= FEWEST);
        Ok(repeated.filter_map(|(key, series)| self.suggest(key, series)).take(self.most).collect())
    }

    /// Returns `None` if the cause is gone, or is a stop.
    fn suggest(&self, key: String, Series { refused, since, last }: Series) -> Option<Found> {
        let CallRecord { id, agent_id, project_id, user_id, tool, code, rule, .. } = last;
        let (config, code) = (&self.snapshot.config, code.filter(|code| *code != Code::Stopped)?);
        config.agent(agent_id)?;
        let principal = Principal { tenant: self.reader.tenant(), agent_id, project_id, user_id };
        let is_about_arguments = matches!(
            code,
            Code::InvalidArguments
                | Code::OutOfScope
                | Code::OutsideLimits
                | Code::RateLimited
                | Code::AccountNeeded
        );
        let rule = match config.route(principal, &tool) {
            Route::Refused(today) => today,
            _ if is_about_arguments => rule,
            _ => return None,
        };
        // Any other refusal is by a rule that someone chose.
        let is_grantable = rule == Some(Rule::DefaultDeny) && config.is_grantable(&tool);
        let allow = json!({"agent_id": agent_id, "tool_pattern": tool, "effect": Effect::Allow, "yields_to_denies": true});
        Some(Found {
            key,
            changes: Vec::from_iter(
                is_grantable.then(|| request("POST", "/v1/tool-grants", allow)),
            ),
            reach: is_grantable.then(|| Reach {
                agent: Some(agent_id),
                connector: None,
                tool: Some(tool.clone()),
            }),
            evidence: Evidence::RepeatedRefusal {
                agent_id,
                tool_exists: config.has_tool(&tool),
                tool,
                code,
                rule,
                refused,
                since,
                last_call_id: id,
            },
        })
    }
}
