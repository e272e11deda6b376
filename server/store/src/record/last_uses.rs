//! When each grant and each personal account was last used, and for which tools.

use std::collections::{BTreeMap, HashMap};

use bawwab_model::CallRecord;
use chrono::{DateTime, Utc};

use crate::{Column, Filter, Reader, Result, Table, mapping::table::table};

const OR_LATER: &str = "ON CONFLICT (tenant_id, id, tool) DO UPDATE SET at = excluded.at
    WHERE excluded.at > last_uses.at";
const IDS_AT_ONCE: usize = 500;

struct LastUse {
    /// A grant's or an account's.
    id: String,
    tool: String,
    at: DateTime<Utc>,
}

table! { LastUse, "last_uses", "use", id: String, tool, at }

/// The last uses among some calls.
#[derive(Default)]
pub(crate) struct Uses(BTreeMap<(String, String), DateTime<Utc>>);

impl Uses {
    pub fn add(&mut self, call: &CallRecord) {
        let (grant, account) = (call.grant_id.map(String::from), call.account_id.map(String::from));
        for id in grant.into_iter().chain(account) {
            let last = self.0.entry((id, call.tool.clone())).or_insert(call.started_at);
            *last = call.started_at.max(*last);
        }
    }

    pub async fn save(self, write: &mut Reader) -> Result<()> {
        let rows =
            Vec::from_iter(self.0.into_iter().map(|((id, tool), at)| LastUse { id, tool, at }));
        write.access.insert_all(write.tenant, &rows, OR_LATER).await
    }
}

/// When each tool was last called through one grant or account.
pub type ToolUses = BTreeMap<String, DateTime<Utc>>;

impl Filter {
    /// Keeps the grants or the accounts that have been used since a time, or with `false` the others.
    pub fn used_since<T: Table>(self, since: DateTime<Utc>, is_used: bool) -> Self {
        let (table, not) = (T::NAME, if is_used { "" } else { "NOT " });
        let clause = format!(
            "{not}EXISTS (SELECT 1 FROM last_uses
                WHERE tenant_id = {table}.tenant_id AND id = {table}.id AND at >= ?)"
        );
        self.such_that(&clause, vec![since.cell()])
    }

    /// Keeps the tokens that have not expired, and were last presented before a time.
    pub fn idle_tokens(self, since: DateTime<Utc>, now: DateTime<Utc>) -> Self {
        let clause = "run_id IS NULL AND COALESCE(last_used_at, created_at) < ? AND COALESCE(expires_at, ?) >= ?";
        self.such_that(clause, vec![since.cell(), now.cell(), now.cell()])
    }
}

impl Reader {
    /// Reads the last uses of these grants or accounts. One that was never used is left out.
    pub async fn last_uses<Id>(&mut self, ids: &[Id]) -> Result<HashMap<Id, ToolUses>>
    where
        Id: Column + std::str::FromStr + Eq + std::hash::Hash + Sync,
    {
        let mut uses = HashMap::<Id, ToolUses>::new();
        for ids in ids.chunks(IDS_AT_ONCE) {
            for LastUse { id, tool, at } in self.all(Filter::with_ids(ids)).await? {
                if let Ok(id) = id.parse() {
                    uses.entry(id).or_default().insert(tool, at);
                }
            }
        }
        Ok(uses)
    }
}
