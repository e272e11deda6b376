//! Suggestions towards least privilege. Each kind is found by counting, and none is applied here.

mod approved;
mod grants;
mod idle;
mod refused;

use std::sync::Arc;

use bawwab_model::{
    AgentId, Code, Evidence, Page, Paging, ProposedChange, Simulation, Suggestion,
    SuggestionFilter, SuggestionKind,
};
use bawwab_store::{Query, Reader, Store, Term, foreign_cursor};
use chrono::{DateTime, TimeDelta, Utc};
use serde_json::Value;
use strum::IntoEnumIterator;

use super::{Simulations, replay::Replay};
use crate::{config::snapshot::Snapshot, identity::Person, result::Result};

/// How far back evidence goes, and how long something must have been unused.
const SPAN: TimeDelta = TimeDelta::days(30);
/// A page simulates each of its suggestions, so each gets only so many calls.
const MOST_CALLS: usize = 2000;

/// What suggestions are found in.
struct Finder<'a> {
    store: &'a Store,
    reader: Reader,
    snapshot: Arc<Snapshot>,
    now: DateTime<Utc>,
    since: DateTime<Utc>,
    /// The key of the last suggestion of this kind that an earlier page had.
    after: String,
    most: usize,
}

/// A suggestion before it is simulated.
struct Found {
    /// It sorts the suggestions of one kind.
    key: String,
    evidence: Evidence,
    changes: Vec<ProposedChange>,
    /// The calls that the changes can reach, if they change a rule.
    reach: Option<Reach>,
}

/// Some calls, by whatever of these they all share.
#[derive(Default)]
struct Reach {
    agent: Option<AgentId>,
    connector: Option<String>,
    tool: Option<String>,
}

impl Simulations {
    /// Lists suggestions, each with its evidence and its simulation.
    pub async fn suggestions(
        &self,
        person: &Person,
        filter: SuggestionFilter,
        paging: &Paging,
    ) -> Result<Page<Suggestion>> {
        if !person.reads_record() {
            return Err(Code::Forbidden.because("Only an admin or an auditor reads suggestions."));
        }
        let parse = |cursor: &String| {
            cursor.split_once(':').and_then(|(kind, key)| {
                Some((kind.parse::<SuggestionKind>().ok()?, key.to_owned()))
            })
        };
        let cursor =
            paging.cursor.as_ref().map(|it| parse(it).ok_or_else(foreign_cursor)).transpose()?;
        self.store.log_calls(person.tenant).await?;
        let (snapshot, now) = (self.config.latest_snapshot(person.tenant).await?, self.store.now());

        let (most, mut all) = (paging.limit.get() as usize + 1, Vec::new());
        for kind in
            SuggestionKind::iter().filter(|kind| filter.kind.is_none_or(|only| only == *kind))
        {
            let after = match &cursor {
                _ if all.len() >= most => break,
                Some((last, _)) if kind < *last => continue,
                Some((last, key)) if kind == *last => key.clone(),
                _ => String::new(),
            };
            let (store, reader, snapshot) =
                (&self.store, self.config.read(person), snapshot.clone());
            let finder = Finder { store, reader, snapshot, now, since: now - SPAN, after, most };
            all.extend(finder.find(kind).await?.into_iter().map(|found| (kind, found)));
        }
        let id_of = |(kind, found): &(SuggestionKind, Found)| format!("{kind}:{}", found.key);
        let Page { data: found, next_cursor } = Page::cut(all, paging, id_of);
        let mut data = Vec::new();
        for found in found {
            let (id, (kind, Found { evidence, changes, reach, .. })) = (id_of(&found), found);
            let simulation = match reach {
                Some(reach) => {
                    self.in_turn(self.simulate(person, &changes, &reach, now - SPAN)).await?
                }
                None => None,
            };
            data.push(Suggestion { id, kind, evidence, changes, simulation });
        }
        Ok(Page { data, next_cursor })
    }

    /// Returns `None` if this person could not make the changes.
    async fn simulate(
        &self,
        person: &Person,
        changes: &[ProposedChange],
        reach: &Reach,
        since: DateTime<Utc>,
    ) -> Result<Option<Simulation>> {
        let trial = match self.try_changes(person, changes).await {
            Err(refusal) if refusal.code.status().is_client_error() => return Ok(None),
            trial => trial?,
        };
        let terms = [
            reach.agent.map(Term::Agent),
            reach.connector.as_deref().map(Term::Connector),
            reach.tool.as_deref().map(Term::Tool),
        ];
        let query = Query::All(terms.into_iter().flatten().map(Query::Has).collect());
        let mut replay =
            Replay::start(&self.store, person, &query, trial, since, MOST_CALLS).await?;
        while replay.advance().await? {}
        Ok(Some(replay.report()))
    }
}

impl Finder<'_> {
    /// Finds suggestions of one kind that come after `after`, in the order of their keys.
    async fn find(mut self, kind: SuggestionKind) -> Result<Vec<Found>> {
        match kind {
            SuggestionKind::AlwaysApproved => self.always_approved().await,
            SuggestionKind::RepeatedRefusal => self.repeated_refusals().await,
            SuggestionKind::WideGrant => self.wide_grants().await,
            SuggestionKind::UnusedGrant => self.unused_grants().await,
            SuggestionKind::UnusedToken => self.unused_tokens().await,
            SuggestionKind::UnusedAccount => self.unused_accounts().await,
        }
    }

    /// Whether use has been noted for long enough to call anything unused.
    async fn knows_all_uses(&mut self) -> Result<bool> {
        Ok(self.reader.uses_known_since().await?.is_none_or(|known| known <= self.since))
    }
}

fn request(method: &str, path: impl Into<String>, body: Value) -> ProposedChange {
    let body = if let Value::Object(fields) = body { Some(fields) } else { None };
    ProposedChange { method: method.to_owned(), path: path.into(), body }
}
