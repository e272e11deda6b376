//! The audit log. Each entry's keyed hash covers the one before it, and the tenant's head seals
//! the last, so an edit, a gap or a cut end shows to anyone who has the key.

use std::cmp::Reverse;

use bawwab_model::{
    ActorId, AuditEntry, AuditFilter, AuditId, Connection, Connector, ConnectorId, Page, Paging,
    Problem, SecretName, TenantId, UserId,
};
use bawwab_policy::{embedded, workflow};
use chrono::{DateTime, Utc};
use serde_json::Value;

use super::feed::Audited;
use crate::{Change, Column, Filter, Reader, Result, Store, StoredSecret, Table};

// Indexes have these two expressions, and serve only a query that spells them the same.
/// An action up to its first dot, which the databases have no common function to find.
const NOUN: &str = "replace(action, ltrim(action, '_abcdefghijklmnopqrstuvwxyz0123456789'), '')";
/// An actor's JSON as far as its id. The databases have no common way to look inside it.
const ACTOR: &str = "substr(actor, 1, 58)";
/// An entry's time, spelt so that no index serves it. Given a bound on `at`, SQLite would read all
/// that is in the bound, in place of the few entries about one target.
const UNINDEXED_TIME: &str = "at + 0";
/// Keeps the entries that are about no person's calls, clients or accounts, or about one person's.
const NOT_ABOUT_OTHERS: &str = r#"(COALESCE(after, before, '') NOT LIKE '%"user_id":"usr%'
    OR COALESCE(after, before) LIKE ?)"#;

impl Change {
    /// Appends an entry to the tenant's audit log, in this change's transaction.
    pub async fn audit(
        &mut self,
        action: &str,
        target: &(impl ToString + Sync),
        before: Option<Value>,
        after: Option<Value>,
    ) -> Result<()> {
        let entry = AuditEntry {
            id: AuditId::generate(),
            sequence: 0,
            action: action.to_owned(),
            actor: self.actor.clone(),
            target: target.to_string(),
            at: self.now,
            before,
            after,
            comment: self.comment.as_ref().or(self.request_comment.as_ref()).cloned(),
            hash: String::new(),
        };
        self.audited.push(Audited { action: entry.action.clone(), target: entry.target.clone() });
        self.append(entry).await
    }

    /// Numbers an entry and chains it. Without the tenant's lock, it leaves the entry pending.
    pub(super) async fn append(&mut self, mut entry: AuditEntry) -> Result<()> {
        let Some(head) = &self.head else { return self.leave_pending(&entry).await };
        let (tenant, keys) = (self.tenant, self.keyring.keys());
        entry.sequence = head.sequence + 1;
        let head = head.next(&self.keyring, tenant, entry.cells());
        entry.hash.clone_from(&head.hash);
        self.access.insert(tenant, &entry, None, "").await?;
        head.save(&mut self.access, tenant, keys.newest()).await?;
        self.head = Some(head);
        Ok(())
    }
}

impl Store {
    /// Reads a page of the audit log, newest first. It is in the chain's order, or ordered by time
    /// when an index of times serves the filter. With `only_own`, it leaves out what is about any
    /// other person.
    pub async fn audit_log(
        &self,
        tenant: TenantId,
        asked: AuditFilter,
        only_own: Option<UserId>,
        paging: &Paging,
    ) -> Result<Page<AuditEntry>, Problem> {
        self.chain_pending_audit(Some(tenant)).await?;
        let mut reader = self.read(tenant);
        let has_time = asked.since.is_some() || asked.until.is_some();
        let is_by_time = asked.target.is_none()
            && asked.connector_id.is_none()
            && (has_time || asked.action.is_some() || asked.actor_id.is_some());
        let mut filter = Filter::all().maybe("target", asked.target);
        filter = match asked.action {
            Some(noun) if !noun.contains('.') => filter.and(NOUN, &noun),
            action => filter.maybe("action", action),
        };
        filter = filter.maybe(ACTOR, asked.actor_id.map(opening_of));
        if let Some(opening) = asked.comment {
            let cells = vec![opening.cell(), opening.cell()];
            filter = filter.such_that("substr(comment, 1, length(?)) = ?", cells);
        }
        if let Some(user) = only_own {
            filter =
                filter.such_that(NOT_ABOUT_OTHERS, vec![format!(r#"%"user_id":"{user}"%"#).cell()]);
        }
        let time = if is_by_time { "at" } else { UNINDEXED_TIME };
        if let Some(since) = asked.since {
            filter = filter.at_least(time, &since);
        }
        if let Some(until) = asked.until {
            filter = filter.at_most(time, &until);
        }
        let mut page = if is_by_time {
            let filter = filter.ordered_by("at DESC, sequence DESC");
            reader.page_by_time(filter, paging, |it: &AuditEntry| (it.at, it.sequence)).await?
        } else if let Some(id) = asked.connector_id {
            reader.entries_of_connector(id, &filter, paging).await?
        } else {
            reader.entries_in_order(filter, paging).await?
        };
        page.data.iter_mut().for_each(hide_credentials);
        Ok(page)
    }
}

impl Reader {
    /// Reads the last entry of an action on one thing, up to a time.
    pub async fn last_entry(
        &mut self,
        target: String,
        action: &str,
        until: DateTime<Utc>,
    ) -> Result<Option<AuditEntry>> {
        self.first(latest_first(target, action, until)).await
    }

    /// Reads the entries that follow a sequence number, in the chain's order.
    pub async fn audit_entries_after(
        &mut self,
        sequence: i64,
        most: u32,
    ) -> Result<Vec<AuditEntry>> {
        let mut entries =
            self.all(Filter::all().ordered_by("sequence").past(&sequence).limit(most)).await?;
        entries.iter_mut().for_each(hide_credentials);
        Ok(entries)
    }

    async fn entries_in_order(
        &mut self,
        filter: Filter,
        paging: &Paging,
    ) -> Result<Page<AuditEntry>, Problem> {
        self.page_by(filter.ordered_by("sequence DESC"), paging, |it: &AuditEntry| it.sequence)
            .await
    }

    /// Reads a page for each of the connector's parts, and merges them. Asked for them all at once,
    /// SQLite would read the whole log.
    async fn entries_of_connector(
        &mut self,
        id: ConnectorId,
        filter: &Filter,
        paging: &Paging,
    ) -> Result<Page<AuditEntry>, Problem> {
        let mut merged = Page { data: Vec::new(), next_cursor: None };
        for part in self.parts_of_connector(id).await? {
            let own = self.entries_in_order(filter.clone().and("target", &part), paging).await?;
            let had_more = merged.next_cursor.or(own.next_cursor).is_some();
            let mut entries = [merged.data, own.data].concat();
            entries.sort_by_key(|it| Reverse(it.sequence));
            merged = Page::cut(entries, paging, |it| it.sequence.to_string());
            if had_more {
                merged.next_cursor = merged.data.last().map(|it| it.sequence.to_string());
            }
        }
        Ok(merged)
    }

    /// Lists the ids of a connector, its connections and the secrets that they use.
    async fn parts_of_connector(&mut self, id: ConnectorId) -> Result<Vec<String>> {
        let connections: Vec<Connection> = self.all(Filter::by("connector_id", &id)).await?;
        let connector = self.find::<Connector>(&id).await?;
        let names = connections.iter().filter_map(|it| it.secret.as_ref());
        let names: Vec<SecretName> = names
            .chain(connector.as_ref().and_then(|it| it.system.git_secret()))
            .cloned()
            .collect();
        let secrets: Vec<StoredSecret> = self.all(Filter::all().one_of("name", &names)).await?;
        let parts = connections
            .iter()
            .map(|it| it.id.to_string())
            .chain(secrets.iter().map(|it| it.id.to_string()));
        Ok(parts.chain([id.to_string()]).collect())
    }
}

fn latest_first(target: String, action: &str, until: DateTime<Utc>) -> Filter {
    let about = Filter::by("target", &target).and("action", &action.to_owned());
    about.at_most(UNINDEXED_TIME, &until).ordered_by("sequence DESC")
}

/// Entries are never rewritten, and early ones may hold a credential.
fn hide_credentials(entry: &mut AuditEntry) {
    for details in entry.before.iter_mut().chain(&mut entry.after) {
        embedded::hide_in(details);
        workflow::credentials::hide_in(details);
    }
}

/// What [`ACTOR`] gives. An agent's longer kind leaves no room for the last quotation mark.
fn opening_of(actor: ActorId) -> String {
    match actor {
        ActorId::User(id) => format!(r#"{{"kind":"user","id":"{id}""#),
        ActorId::Agent(id) => format!(r#"{{"kind":"agent","id":"{id}"#),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::database::{Database, start::migrate};

    #[tokio::test]
    async fn sqlite_finds_a_last_entry_among_those_of_its_target() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let url = format!("sqlite://{}", file.path().display());
        let database = Database::connect(&url).await.unwrap();
        migrate(&database).await.unwrap();

        let filter = latest_first("grant".to_owned(), "grant.create", DateTime::UNIX_EPOCH);
        let (sql, cells) = filter.and("tenant_id", &TenantId::generate()).select::<AuditEntry>();
        let plan = database.read().fetch(format!("EXPLAIN QUERY PLAN {sql}"), cells).await.unwrap();

        let steps = Vec::from_iter(plan.iter().map(|row| String::read(row, "detail").unwrap()));
        assert_eq!(
            steps,
            ["SEARCH audit_log USING INDEX audit_log_by_target (tenant_id=? AND target=?)"]
        );
    }
}
