//! A held call, as it is stored.

use std::collections::{HashMap, HashSet};

use bawwab_model::{
    AccountId, AgentId, ApprovalId, ApprovalStatus, CallId, Code, ConnectionId, Decision,
    EarlierCall, ElicitationModes, HiddenValue, JsonObject, Name, OpenRequirement, Principal,
    ProjectId, Requester, RunId, StandingApprovalId, Stop, TenantId, TokenId, ToolResult, Trace,
    UserId,
};
use bawwab_policy::Config;
use chrono::{DateTime, Utc};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{
    Change, Column, Error, Filter, Part, Payload, Reader, Result, Sealed, Store,
    keys::payload::Place,
    mapping::{column::Stored, table::table},
    record::unlogged::Stage,
};

/// In a list, a larger value is left out.
const LARGEST_LISTED: usize = Payload::length_of(8 * 1024);

/// A held call without its arguments and result. Those can be megabytes, and are read one call at
/// a time.
#[derive(Debug, Clone)]
pub struct StoredApproval {
    pub id: ApprovalId,
    pub call_id: CallId,
    pub status: ApprovalStatus,
    pub agent_id: AgentId,
    pub agent_name: Name,
    pub requested_by: Option<Requester>,
    pub project_id: Option<ProjectId>,
    pub user_id: Option<UserId>,
    /// The personal account that it was sent with.
    pub account_id: Option<AccountId>,
    pub token_id: TokenId,
    pub run_id: RunId,
    pub connector_name: Name,
    pub connection_id: ConnectionId,
    pub tool: String,
    pub read_only: bool,
    /// The same for the same principal, tool and arguments.
    pub call_hash: String,
    /// Where the call would have gone when it was held.
    pub destination: String,
    pub hidden: Vec<HiddenValue>,
    pub reason: Option<Payload>,
    /// The trace of the request that first asked for it.
    pub trace: Option<Trace>,
    /// The questions that its client could put to a person, if any.
    pub elicitation_modes: Option<ElicitationModes>,
    pub requirements: Vec<OpenRequirement>,
    pub decisions: Vec<Decision>,
    pub code: Option<Code>,
    pub detail: Option<Payload>,
    pub earlier: Option<EarlierCall>,
    pub created_at: DateTime<Utc>,
    /// When a timer next acts on it: to escalate or expire it, to start it, or to give up on the
    /// instance that is running it.
    pub due_at: DateTime<Utc>,
    pub finished_at: Option<DateTime<Utc>>,
    /// When its agent was first given its outcome.
    pub collected_at: Option<DateTime<Utc>>,
    /// Set while a stop or a restore keeps timers away from it.
    pub paused_at: Option<DateTime<Utc>>,
    pub may_have_run: bool,
    /// Whether its agent has been told that it waits.
    pub was_told: bool,
    /// A standing approval that would have counted, had its budget had room.
    pub over_budget_of: Option<StandingApprovalId>,
}

table! {
    StoredApproval, "approvals", "approval",
    id: ApprovalId, status, agent_id, agent_name, requested_by, token_id, run_id, connector_name,
    connection_id, tool, read_only, call_hash, destination, hidden, reason, requirements, decisions,
    code, detail, earlier, created_at, due_at, finished_at, collected_at, paused_at, may_have_run,
    project_id, trace, call_id, user_id, account_id, was_told, over_budget_of, elicitation_modes;
    |approval| Part::Held(approval.agent_id, approval.tool.clone())
}

impl StoredApproval {
    /// Returns whom the call is made for.
    pub fn principal(&self, tenant: TenantId) -> Principal {
        Principal {
            tenant,
            agent_id: self.agent_id,
            project_id: self.project_id,
            user_id: self.user_id,
        }
    }

    /// Returns the first standing approval that counts towards it.
    pub fn standing_approval_id(&self) -> Option<StandingApprovalId> {
        self.decisions.iter().find_map(|it| it.standing_approval_id)
    }

    /// Opens the reason that the agent gave.
    pub fn reason(&self, reader: &Reader) -> Result<Option<String>> {
        reader.open_of_approval(self.id, "reason", self.reason.as_ref())
    }

    /// Opens the words that say why the call has no result.
    pub fn detail(&self, reader: &Reader) -> Result<Option<String>> {
        reader.open_of_approval(self.id, "detail", self.detail.as_ref())
    }

    /// Seals and sets the agent's reason.
    pub fn set_reason(&mut self, reader: &Reader, reason: Option<&String>) -> Result<()> {
        self.reason = reader.seal_of_approval(self.id, "reason", reason)?;
        Ok(())
    }

    /// Seals and sets the words that say why the call has no result.
    pub fn set_detail(&mut self, reader: &Reader, detail: Option<&String>) -> Result<()> {
        self.detail = reader.seal_of_approval(self.id, "detail", detail)?;
        Ok(())
    }
}

/// A held call's arguments and result, redacted.
#[derive(Default)]
pub struct ShownValues {
    pub arguments: Option<Value>,
    pub result: Option<Value>,
    /// One of the two was left out for its size.
    pub truncated: bool,
}

impl Change {
    /// Stores and queues a new held call, with its arguments both exact and redacted.
    pub async fn add_approval(
        &mut self,
        approval: &StoredApproval,
        exact: &JsonObject,
        redacted: &Value,
    ) -> Result<()> {
        let tenant = self.tenant;
        let exact = self.keyring.seal_json(tenant, approval.id, exact)?;
        let redacted = self.seal_of_approval(approval.id, "arguments", Some(redacted))?;
        let arguments = [("exact_arguments", exact.cell()), ("arguments", redacted.cell())];
        self.touch(approval);
        self.access.insert(tenant, approval, arguments, "").await?;
        self.requeue(approval).await
    }

    /// Stores a held call's new state, and ends its record if it has ended. The caller writes its
    /// audit entries.
    pub async fn put_approval(&mut self, approval: &StoredApproval) -> Result<()> {
        let tenant = self.tenant;
        self.touch(approval);
        self.access.update(tenant, approval).await?;
        if let Some(outcome) = approval.status.outcome() {
            let detail = approval.detail(self)?;
            self.end_unsent_call(approval.call_id, outcome, approval.code, detail).await?;
        } else if approval.status == ApprovalStatus::Pending {
            // The index must learn of any role that may now decide it.
            self.queue_for_log(&[(approval.call_id, Stage::Held)]).await?;
        }
        use ApprovalStatus::{Cancelled, Expired, Failed, Rejected, Running};
        match approval.status {
            Rejected | Expired | Cancelled => self.refund(approval.id).await?,
            Running | Failed => self.date_charges(approval.id).await?,
            _ => {}
        }
        self.requeue(approval).await
    }

    /// Notes that a held call's agent has been told that it waits.
    pub async fn note_told(&mut self, id: ApprovalId) -> Result<()> {
        let sql = "UPDATE approvals SET was_told = 1 WHERE tenant_id = $1 AND id = $2";
        let cells = vec![self.tenant.cell(), id.cell()];
        self.access.run(sql, cells).await.map(drop)
    }

    /// Stores an approved call's result, both exact and redacted.
    pub async fn put_result(
        &mut self,
        id: ApprovalId,
        exact: &ToolResult,
        redacted: Option<&Value>,
    ) -> Result<()> {
        let exact = self.keyring.seal_json(self.tenant, id, exact)?;
        let redacted = self.seal_of_approval(id, "result", redacted)?;
        let sql =
            "UPDATE approvals SET exact_result = $3, result = $4 WHERE tenant_id = $1 AND id = $2";
        let cells = vec![self.tenant.cell(), id.cell(), exact.cell(), redacted.cell()];
        self.access.run(sql, cells).await.map(drop)
    }

    /// Pauses the unstarted calls that a new stop covers. It takes few statements, since the stop
    /// is not in force until this commits.
    pub async fn pause_approvals(&mut self, stop: &Stop, config: &Config) -> Result<()> {
        let owner = stop.connector_id.and_then(|id| config.connector(id));
        let calls = Filter::by("paused_at", &None::<DateTime<Utc>>)
            .unstarted()
            .maybe("agent_id", stop.agent_id)
            .maybe("user_id", stop.user_id)
            .of_connector(owner.map(|owner| &owner.connector.slug));
        let (conditions, mut cells) = self.own(calls).conditions();
        cells.push(self.now.cell());
        let sql = format!("UPDATE approvals SET paused_at = ${} WHERE {conditions}", cells.len());
        self.access.run(sql, cells).await.map(drop)
    }
}

impl Store {
    /// Notes when the agent was first given a held call's outcome.
    pub async fn note_collected(&self, tenant: TenantId, id: ApprovalId) -> Result<()> {
        let sql = "UPDATE approvals SET collected_at = $3
            WHERE tenant_id = $1 AND id = $2 AND collected_at IS NULL";
        self.database
            .write_one(sql, vec![tenant.cell(), id.cell(), self.clock.now().cell()])
            .await
            .map(drop)
    }

    /// Lists, across tenants, who has an unfinished held call on which connection.
    pub async fn principals_with_held_calls(&self) -> Result<HashSet<(ConnectionId, Principal)>> {
        let sql =
            "SELECT DISTINCT connection_id, tenant_id, agent_id, project_id, user_id FROM approvals
            WHERE status IN ('pending', 'approved', 'running')";
        let rows = self.database.read().fetch(sql, vec![]).await?;
        rows.iter()
            .map(|row| {
                let principal = Principal {
                    tenant: Column::read(row, "tenant_id")?,
                    agent_id: Column::read(row, "agent_id")?,
                    project_id: Column::read(row, "project_id")?,
                    user_id: Column::read(row, "user_id")?,
                };
                Ok((Column::read(row, "connection_id")?, principal))
            })
            .collect()
    }
}

impl Reader {
    /// Lists the held calls that are pending, or approved and not yet started.
    pub async fn unstarted_approvals(&mut self) -> Result<Vec<StoredApproval>> {
        self.all(Filter::all().unstarted()).await
    }

    /// Returns when the oldest call that is still held was made.
    pub async fn oldest_held_call(&mut self) -> Result<Option<DateTime<Utc>>> {
        let mut oldest = None;
        for status in [ApprovalStatus::Pending, ApprovalStatus::Approved, ApprovalStatus::Running] {
            let first = self.first::<StoredApproval>(Filter::by("status", &status)).await?;
            oldest = oldest.into_iter().chain(first.map(|it| it.created_at)).min();
        }
        Ok(oldest)
    }

    /// Reads a held call's unredacted arguments, still sealed.
    pub async fn exact_arguments(&mut self, id: ApprovalId) -> Result<Sealed> {
        self.approval_column("exact_arguments", id).await?.ok_or(Error::NotFound("approval"))
    }

    /// Reads a held call's unredacted result, still sealed, if it has one.
    pub async fn exact_result(&mut self, id: ApprovalId) -> Result<Option<Sealed>> {
        self.approval_column("exact_result", id).await
    }

    /// Reads a held call's redacted arguments and result, whatever their size.
    pub async fn shown_values(&mut self, id: ApprovalId) -> Result<ShownValues> {
        let arguments = self.approval_column("arguments", id).await?;
        let result = self.approval_column("result", id).await?;
        self.open_values(id, arguments, result)
    }

    /// Reads the redacted arguments and results of a page of held calls, leaving out large values.
    pub async fn listed_values(
        &mut self,
        ids: &[ApprovalId],
    ) -> Result<HashMap<ApprovalId, ShownValues>> {
        let (conditions, cells) = self.own(Filter::with_ids(ids)).conditions();
        let [arguments, result] = ["arguments", "result"]
            .map(|column| format!("COALESCE(octet_length({column}), 0) <= {LARGEST_LISTED}"));
        let sql = format!(
            "SELECT id, CASE WHEN {arguments} THEN arguments END AS arguments,
                CASE WHEN {result} THEN result END AS result,
                CAST(CASE WHEN {arguments} AND {result} THEN 0 ELSE 1 END AS BIGINT) AS truncated
            FROM approvals WHERE {conditions}"
        );
        let rows = self.access.fetch(sql, cells).await?;
        rows.iter()
            .map(|row| {
                let id = Column::read(row, "id")?;
                let values = self.open_values(
                    id,
                    Column::read(row, "arguments")?,
                    Column::read(row, "result")?,
                )?;
                Ok((id, ShownValues { truncated: Column::read(row, "truncated")?, ..values }))
            })
            .collect()
    }

    fn open_values(
        &self,
        id: ApprovalId,
        arguments: Option<Payload>,
        result: Option<Payload>,
    ) -> Result<ShownValues> {
        Ok(ShownValues {
            arguments: self.open_of_approval(id, "arguments", arguments.as_ref())?,
            result: self.open_of_approval(id, "result", result.as_ref())?,
            truncated: false,
        })
    }

    pub(super) fn seal_of_approval(
        &self,
        id: ApprovalId,
        column: &'static str,
        value: Option<&impl Serialize>,
    ) -> Result<Option<Payload>> {
        value.map(|it| self.keyring.seal_payload(Place(self.tenant, id, column), it)).transpose()
    }

    pub(super) fn open_of_approval<T: DeserializeOwned>(
        &self,
        id: ApprovalId,
        column: &'static str,
        payload: Option<&Payload>,
    ) -> Result<Option<T>> {
        payload.map(|it| self.keyring.open_payload(Place(self.tenant, id, column), it)).transpose()
    }

    pub(super) async fn approval_column<T: Stored>(
        &mut self,
        column: &'static str,
        id: ApprovalId,
    ) -> Result<Option<T>> {
        let sql =
            format!("SELECT {column} AS value FROM approvals WHERE tenant_id = $1 AND id = $2");
        let cells = vec![self.tenant.cell(), id.cell()];
        Ok(self.access.value::<Option<T>>(sql, cells).await?.flatten())
    }

    /// Lists each agent's tools that have a held call which is unfinished, has finished or been
    /// collected since `since`, or has an outcome that is unknown or that its agent has not had.
    pub async fn tools_with_held_calls(
        &mut self,
        since: DateTime<Utc>,
    ) -> Result<HashMap<AgentId, HashSet<String>>> {
        let select = "SELECT agent_id, tool FROM approvals WHERE tenant_id = $1 AND";
        let sql = format!(
            "{select} finished_at IS NULL UNION {select} finished_at >= $2
            UNION {select} collected_at >= $2 UNION {select} status = 'outcome_unknown'
            UNION {select} (may_have_run = 1 OR collected_at IS NULL AND exact_result IS NOT NULL)"
        );
        let cells = vec![self.tenant.cell(), since.cell()];
        let mut tools = HashMap::<AgentId, HashSet<String>>::new();
        for row in self.access.fetch(sql, cells).await? {
            let agent: AgentId = Column::read(&row, "agent_id")?;
            let tool: String = Column::read(&row, "tool")?;
            tools.entry(agent).or_default().insert(tool);
        }
        Ok(tools)
    }
}
