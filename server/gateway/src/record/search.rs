//! Finding calls: a page of them, or all of them for an export.

use std::collections::HashMap;

use bawwab_model::{
    CallFilter, CallId, CallRecord, ConnectorId, FieldError, Flaw, FoundCalls, Page, Paging,
    RecordedOutcome, Slug,
};
use bawwab_policy::{Config, words::Sought};
use bawwab_store::{Cursor, Doc, Query, Span, StoredCall, Term, Walk, kept_size};
use futures::TryStreamExt;
use serde_json::json;

use super::{Record, sight::Sight, view::Readings};
use crate::{
    identity::{InPerson, Person},
    result::Result,
};

/// A request stops after opening so many calls.
pub(super) const MOST_OPENED: usize = 5000;
/// Each can be large, so few are in memory beside the page.
pub(super) const OPENED_AT_ONCE: usize = 100;
/// A page ends early once its values are this large.
const LARGEST_PAGE: usize = 8 << 20;
const EXPORTED_AT_ONCE: usize = 1000;

/// A filter that has been checked.
pub(super) struct Search {
    pub filter: CallFilter,
    connector: Option<String>,
    tool: Option<String>,
    /// Whether the configuration lacks the connector, and the tool.
    are_gone: [bool; 2],
    pub sought: Option<Sought>,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    List,
    /// It is audited as a whole, and has every value that its person may read.
    Export,
}

impl Record {
    /// Finds a page of the calls that fit a filter, newest first.
    pub async fn find_calls(
        &self,
        person: &Person,
        filter: CallFilter,
        paging: &Paging,
    ) -> Result<FoundCalls> {
        self.find(
            person,
            filter,
            paging.cursor.as_deref(),
            paging.limit.get() as usize,
            Purpose::List,
        )
        .await
    }

    /// Finds the next calls of an export. It audits the export before it gives the first.
    pub async fn export_calls(
        &self,
        person: &Person,
        filter: CallFilter,
        cursor: Option<&str>,
    ) -> Result<FoundCalls> {
        // Every member reads the audit log, and `q` is a value.
        let mut asked = json!(CallFilter { q: None, ..filter.clone() });
        if let Some(fields) = asked.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
            fields.insert("has_q".to_owned(), filter.q.is_some().into());
        }
        let found = self.find(person, filter, cursor, EXPORTED_AT_ONCE, Purpose::Export).await?;
        if cursor.is_none() {
            let mut change = self.config.change(person).await?;
            change.audit("call.export", &person.tenant, None, Some(asked)).await?;
            change.commit().await?;
        }
        Ok(found)
    }

    /// Lists the calls that were made for this person, newest first and without their values.
    pub async fn own_calls(&self, me: &InPerson, paging: &Paging) -> Result<Page<CallRecord>> {
        let own = CallFilter { user_id: Some(me.user.id), ..CallFilter::default() };
        let FoundCalls { mut data, next_cursor, .. } = self.find_calls(me, own, paging).await?;
        data.iter_mut().for_each(CallRecord::conceal);
        Ok(Page { data, next_cursor })
    }

    async fn find(
        &self,
        person: &Person,
        filter: CallFilter,
        cursor: Option<&str>,
        most: usize,
        purpose: Purpose,
    ) -> Result<FoundCalls> {
        let snapshot = self.config.latest_snapshot(person.tenant).await?;
        let (search, sight) =
            (Search::new(filter, &snapshot.config)?, Sight::of(person, &snapshot.config));
        let (query, mut readings) = (search.query(&sight), Readings::default());
        let mut walk =
            self.walk(&sight, &search, &query, cursor.map(str::parse).transpose()?).await?;

        let (mut found, mut last, mut opened, mut size) =
            (FoundCalls::default(), None::<Doc>, 0, 0);
        'walking: loop {
            // One more than fits, to learn whether there is a next page.
            let docs = walk.take(OPENED_AT_ONCE.min((most + 1).max(opened))).await?;
            if docs.is_empty() {
                last = None;
                break;
            }
            for (doc, stored) in open(&mut walk, docs).await? {
                if let Some(call) = stored.and_then(|it| search.matching(&query, &sight, it)) {
                    if found.data.len() == most || size >= LARGEST_PAGE {
                        break 'walking;
                    }
                    size += kept_size(&call);
                    found.data.push(match purpose {
                        Purpose::List => search.as_listed(call, &sight, &mut readings),
                        Purpose::Export => call,
                    });
                }
                (last, opened) = (Some(doc), opened + 1);
            }
            if opened >= MOST_OPENED {
                found.searched_back_to = last.map(|doc| doc.started_at());
                break;
            }
        }
        drop(walk);
        self.audit_readings(person, readings).await?;
        Ok(FoundCalls { next_cursor: last.map(|doc| doc.cursor().to_string()), ..found })
    }

    pub(super) async fn walk<'a>(
        &self,
        sight: &Sight<'_>,
        search: &Search,
        query: &'a Query<'a>,
        cursor: Option<Cursor>,
    ) -> Result<Walk<'a>> {
        self.check_names(sight, search).await?;
        let person = sight.person;
        let CallFilter { mut since, until, outcome, .. } = search.filter;
        // The index also proposes every call that once was held.
        if outcome == Some(RecordedOutcome::Held) {
            let now = self.store.now();
            since = since.max(self.config.read(person).oldest_held_call().await?.or(Some(now)));
        }
        Ok(self.store.search(person.tenant, query, Span { since, until, cursor }).await?)
    }

    /// Refuses a connector or a tool that neither exists nor is in any call, since an empty list
    /// would hide the typing mistake.
    async fn check_names(&self, sight: &Sight<'_>, search: &Search) -> Result<()> {
        let names = [
            ("connector", search.connector.as_deref().map(Term::Connector)),
            ("tool", search.tool.as_deref().map(Term::Tool)),
        ];
        for ((field, term), is_gone) in names.into_iter().zip(search.are_gone) {
            let Some(term) = term.filter(|_| is_gone) else { continue };
            let query = Query::All(vec![Query::Has(term), sight.calls.clone()]);
            let mut walk = self.store.search(sight.person.tenant, &query, Span::default()).await?;
            if walk.take(1).await?.is_empty() {
                return Err(Flaw::NotFound.at(field).into());
            }
        }
        Ok(())
    }
}

/// Reads the calls that the index proposed, in its order. One that was purged just now is `None`.
pub(super) async fn open(
    walk: &mut Walk<'_>,
    docs: Vec<Doc>,
) -> Result<Vec<(Doc, Option<StoredCall>)>> {
    let ids: Vec<CallId> = docs.iter().map(|doc| doc.id).collect();
    let calls = walk.reader.calls(&ids).map_ok(|call| (call.record.id, call));
    let mut calls: HashMap<CallId, StoredCall> = calls.try_collect().await?;
    Ok(docs.into_iter().map(|doc| (doc, calls.remove(&doc.id))).collect())
}

impl Search {
    pub fn new(filter: CallFilter, config: &Config) -> Result<Self, FieldError> {
        if filter.since.zip(filter.until).is_some_and(|(since, until)| until < since) {
            return Err(FieldError::invalid("until", "must not be before `since`"));
        }
        let connector =
            filter.connector.as_deref().map(|typed| slug_of(typed, config)).transpose()?;
        let tool = filter
            .tool
            .as_deref()
            .map(|typed| config.describe(typed).map_or(typed, |(name, _)| name).to_owned());
        if let Some((slug, tool)) = connector.as_ref().zip(tool.as_ref())
            && !tool.starts_with(&format!("{slug}."))
        {
            return Err(FieldError::invalid(
                "tool",
                format!("must be a full name that starts with `{slug}.`"),
            ));
        }
        let sought = filter.q.as_deref().map(Sought::parse).transpose()?;
        let are_gone = [
            connector.as_ref().is_some_and(|slug| !config.is_slug(slug)),
            tool.as_ref().is_some_and(|name| !config.has_tool(name)),
        ];
        Ok(Self { filter, connector, tool, are_gone, sought })
    }

    pub fn query<'a>(&'a self, sight: &Sight<'a>) -> Query<'a> {
        let filter = &self.filter;
        let terms = [
            filter.agent_id.map(Term::Agent),
            filter.user_id.map(|id| Term::User(Some(id))),
            filter.project_id.map(Term::Project),
            self.connector.as_deref().map(Term::Connector),
            self.tool.as_deref().map(Term::Tool),
            filter.outcome.map(Term::outcome),
            filter.grant_id.map(Term::Grant),
            filter.stop_id.map(Term::Stop),
        ];
        let phrase =
            |words: &'a Vec<String>| Query::All(words.iter().map(|it| sight.having(it)).collect());
        let words = self.sought.iter().flat_map(Sought::spellings);
        let words = words.map(|spellings| Query::Any(spellings.iter().map(phrase).collect()));
        let visible = if self.sought.is_some() { &sight.values } else { &sight.calls };
        Query::All(
            terms
                .into_iter()
                .flatten()
                .map(Query::Has)
                .chain(words)
                .chain([visible.clone()])
                .collect(),
        )
    }

    /// Returns a call as its reader may see it, if that much of it fits.
    pub fn matching(
        &self,
        query: &Query<'_>,
        sight: &Sight<'_>,
        stored: StoredCall,
    ) -> Option<CallRecord> {
        let call = Some(stored).filter(|it| query.fits(it)).and_then(|it| sight.shown(it))?;
        self.sought.as_ref().is_none_or(|sought| sought.is_in(&call)).then_some(call)
    }

    /// Takes out of a call what another person's account returned, unless that is where `q` was
    /// found. Then it has been read, which is noted.
    pub fn as_listed(
        &self,
        mut call: CallRecord,
        sight: &Sight<'_>,
        readings: &mut Readings,
    ) -> CallRecord {
        if sight.is_of_anothers_account(&call) {
            let personal = (call.result.take(), call.detail.take());
            if self.sought.as_ref().is_some_and(|sought| !sought.is_in(&call)) {
                (call.result, call.detail) = personal;
                readings.0.entry(call.user_id).or_insert((call.run_id, Vec::new())).1.push(call.id);
            }
        }
        call
    }
}

/// A slug need not be any connector's now, since the record outlives connectors.
fn slug_of(typed: &str, config: &Config) -> Result<String, FieldError> {
    let slug = match typed.parse::<ConnectorId>() {
        Ok(id) => config.connector(id).map(|it| it.connector.slug.clone()).ok_or(Flaw::NotFound),
        Err(_) => typed.parse::<Slug>(),
    };
    slug.map(String::from).map_err(|flaw| flaw.at("connector"))
}
