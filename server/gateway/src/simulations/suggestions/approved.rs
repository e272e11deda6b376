//! Calls that people always approve, as a standing approval with the bounds that were seen.

use std::collections::BTreeMap;

use bawwab_model::{Evidence, JsonObject, NewStandingApproval, Verdict};
use bawwab_policy::bounds::Bounds;
use bawwab_store::DecidedCall;
use chrono::{DateTime, TimeDelta, Utc};
use serde_json::json;

use super::{Finder, Found, Reach, SPAN, request};
use crate::result::Result;

const FEWEST: usize = 10;
/// It looks at so many of the newest held calls, and at so many of each agent's to one tool.
const MOST_READ: (u32, usize) = (5000, 200);
const DAY: TimeDelta = TimeDelta::days(1);

impl Finder<'_> {
    pub(super) async fn always_approved(&mut self) -> Result<Vec<Found>> {
        let mut groups = BTreeMap::<String, Vec<DecidedCall>>::new();
        for call in self.reader.decided_calls(self.since, MOST_READ.0).await? {
            if call.verdict().is_some() {
                groups.entry(format!("{}:{}", call.agent_id, call.tool)).or_default().push(call);
            }
        }
        groups.retain(|key, calls| *key > self.after && calls.len() >= FEWEST);
        for standing in self.reader.active_standing_approvals().await? {
            groups.remove(&format!(
                "{}:{}",
                standing.agent_id.map(String::from).unwrap_or_default(),
                standing.tool
            ));
        }
        let mut found = Vec::new();
        for (key, calls) in groups {
            if found.len() < self.most {
                found.extend(self.standing_for(key, calls).await?);
            }
        }
        Ok(found)
    }

    /// `calls` are one agent's to one tool, the latest first.
    async fn standing_for(
        &mut self,
        key: String,
        calls: Vec<DecidedCall>,
    ) -> Result<Option<Found>> {
        let (mut approved, rejected): (Vec<_>, Vec<_>) =
            calls.into_iter().partition(|it| it.verdict() == Some(Verdict::Approve));
        approved.truncate(MOST_READ.1);
        let (within, outside) =
            (self.arguments_of(&approved).await?, self.arguments_of(&rejected).await?);
        let config = &self.snapshot.config;
        let Some(DecidedCall { agent_id, tool, .. }) =
            approved.first().filter(|_| within.len() >= FEWEST)
        else {
            return Ok(None);
        };
        let Some(definition) = config.reviewed_definition(tool) else { return Ok(None) };
        let bounds = Bounds::of(definition, &within);
        if outside.len() < rejected.len() || outside.iter().any(|call| bounds.cover(call)) {
            return Ok(None);
        }

        let Bounds { when, unbounded } = bounds;
        let most_in_a_day = most_in_a_day(approved.iter().map(|it| it.created_at).collect());
        let budget = json!({"max": most_in_a_day, "period_seconds": DAY.num_seconds()});
        let body = json!({"agent_id": agent_id, "tool": tool, "when": when, "budget": budget, "expires_at": self.now + SPAN});
        // There is none for a database write, or for a call that no longer waits.
        let can_be_given = serde_json::from_value::<NewStandingApproval>(body.clone())
            .is_ok_and(|new| config.terms(&new).is_ok());
        let (agent_id, tool, approved, rejected_outside) =
            (*agent_id, tool.clone(), within.len() as u32, outside.len() as u32);
        Ok(can_be_given.then(|| Found {
            key,
            changes: vec![request("POST", "/v1/standing-approvals", body)],
            reach: Some(Reach { agent: Some(agent_id), connector: None, tool: Some(tool.clone()) }),
            evidence: Evidence::AlwaysApproved {
                agent_id,
                tool,
                approved,
                rejected_outside,
                when,
                unbounded,
                most_in_a_day,
            },
        }))
    }

    /// Reads calls' arguments as the record has them, so that no bound shows a redacted value.
    async fn arguments_of(&mut self, calls: &[DecidedCall]) -> Result<Vec<JsonObject>> {
        let mut all = Vec::new();
        for calls in calls.chunks(MOST_READ.1) {
            for call in self
                .reader
                .call_requests(&Vec::from_iter(calls.iter().map(|it| it.call_id)))
                .await?
            {
                all.extend(call.arguments(&self.store.keyring, self.reader.tenant())?.0);
            }
        }
        Ok(all)
    }
}

fn most_in_a_day(mut times: Vec<DateTime<Utc>>) -> u32 {
    times.sort_unstable();
    let from = |(place, start): (usize, &DateTime<Utc>)| {
        times.partition_point(|it| *it < *start + DAY) - place
    };
    times.iter().enumerate().map(from).max().unwrap_or(0) as u32
}
