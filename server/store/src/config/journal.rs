//! Which parts of a tenant's configuration each recent version changed.
//!
//! A table names the [`Part`] that each of its rows is in, and a [`Change`] notes the part of each
//! row that it writes. Rows that a deletion cascades to are in the same part as the deleted one.

use std::{collections::BTreeSet, mem};

use bawwab_model::{AgentId, ConnectionId, ConnectorId, NodeId, SecretName, UserId};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Change, Column, Filter, Reader, Result, Table};

const VERSIONS_KEPT: i64 = 1000;
/// A row on its way from the database is many times the size of what it becomes.
const ROWS_AT_ONCE: u32 = 1000;
/// Stands in place of a part, to say that a version's list is complete.
const COMPLETE: &str = "";

/// A piece of the configuration that an instance reads again as a whole when any row in it has
/// changed.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// The tenant's settings, and the tenant-wide rules.
    Tenant,
    /// An org unit, with its rules.
    Node(NodeId),
    /// An agent, with its rules and engagements.
    Agent(AgentId),
    /// A connector, with its tools, its document and its connections.
    Connector(ConnectorId),
    /// A connection's latest inspection and its OAuth sign-in.
    Connection(ConnectionId),
    Secret(SecretName),
    User(UserId),
    /// The agent has a held call of the tool with this full name.
    Held(AgentId, String),
}

impl Part {
    pub(crate) fn of_rule(agent: Option<AgentId>, node: Option<NodeId>) -> Self {
        agent.map(Self::Agent).or(node.map(Self::Node)).unwrap_or(Self::Tenant)
    }
}

impl Change {
    /// Raises the version, and tells the instances which parts to read again.
    pub async fn raise_journaled_version(&mut self) -> Result<()> {
        self.journal_touched().await?;
        self.journal(COMPLETE.to_owned()).await?;
        self.raise_version().await?;
        let sql = "DELETE FROM journal WHERE tenant_id = $1
            AND version <= (SELECT version FROM tenants WHERE id = $1) - $2";
        let cells = vec![self.tenant.cell(), VERSIONS_KEPT.cell()];
        self.access.run(sql, cells).await.map(drop)
    }

    pub(crate) fn touch<T: Table>(&mut self, row: &T) {
        self.touched.extend(T::PART.map(|part_of| part_of(row)));
    }

    /// Writes the touched parts to the journal. They go under the next version, whichever change
    /// raises it.
    pub(crate) async fn journal_touched(&mut self) -> Result<()> {
        for part in mem::take(&mut self.touched) {
            self.journal(json!(part).to_string()).await?;
        }
        Ok(())
    }

    async fn journal(&mut self, entry: String) -> Result<()> {
        let sql = "INSERT INTO journal (tenant_id, version, part)
            SELECT id, version + 1, $2 FROM tenants WHERE id = $1 ON CONFLICT DO NOTHING";
        let cells = vec![self.tenant.cell(), entry.cell()];
        self.access.run(sql, cells).await.map(drop)
    }
}

impl Reader {
    /// Lists the parts that differ between two versions. Returns `None` if the journal cannot tell:
    /// it no longer reaches back so far, a version was raised without it, or it has a part of a
    /// later release's.
    pub async fn changed_parts(&mut self, from: i64, to: i64) -> Result<Option<BTreeSet<Part>>> {
        let sql =
            "SELECT part FROM journal WHERE tenant_id = $1 AND version > $2 AND version <= $3";
        let cells = vec![self.tenant.cell(), from.cell(), to.cell()];
        let (mut parts, mut complete) = (BTreeSet::new(), 0_i64);
        for row in self.access.fetch(sql, cells).await? {
            let entry: String = Column::read(&row, "part")?;
            if entry == COMPLETE {
                complete += 1;
            } else if let Ok(part) = serde_json::from_str::<Part>(&entry) {
                parts.insert(part);
            } else {
                return Ok(None);
            }
        }
        Ok((complete == to - from).then_some(parts))
    }

    /// Reads rows to keep in a snapshot, oldest first. For a table whose changes the journal would
    /// not show, this does not compile.
    pub async fn journaled<T: Table>(&mut self, filter: Filter) -> Result<Vec<T>> {
        const { assert!(T::PART.is_some(), "this table names no part") };
        let mut rows: Vec<T> = Vec::new();
        loop {
            let rest = match rows.last() {
                Some(last) => filter.clone().past(last.id()),
                None => filter.clone(),
            };
            let batch: Vec<T> = self.all(rest.limit(ROWS_AT_ONCE)).await?;
            let is_last = batch.len() < ROWS_AT_ONCE as usize;
            rows.extend(batch);
            if is_last {
                return Ok(rows);
            }
        }
    }

    /// Like [`Self::journaled`], for the one row that has `value` in a unique column.
    pub async fn journaled_by<T: Table>(
        &mut self,
        column: &'static str,
        value: &(impl Column + Sync),
    ) -> Result<Option<T>> {
        Ok(self.journaled::<T>(Filter::by(column, value)).await?.pop())
    }
}
