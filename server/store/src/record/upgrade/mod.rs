//! Sealing a record that was stored in the clear, and giving its calls rows. It needs the key, so
//! it follows the migrations when the store is opened.

mod pairing;

use bawwab_model::{
    ApprovalId, CallId, CallRecord, Code, ConnectionId, RecordedOutcome, Rule, Run, RunId, Step,
    StepId, StepType, traceparent,
};
use chrono::{DateTime, Utc};
use serde_json::Value;

use self::pairing::{Converted, Pairing};
use super::{call_row::CallRow, content::Content, step_row::StepRow};
use crate::{
    Column, Durability, Error, Filter, Reader, Result, Store, StoredApproval,
    database::{has_code, start::LOCK_NOT_AVAILABLE},
    keys::payload::Place,
    mapping::table::table,
    progress::Progress,
};

const STEPS_AT_ONCE: u32 = 200;

struct UnsealedStep {
    id: StepId,
    run_id: RunId,
    kind: StepType,
    at: DateTime<Utc>,
    tool: String,
    code: Option<Code>,
    rule: Option<Rule>,
    approval_id: Option<ApprovalId>,
    connection_id: Option<ConnectionId>,
    duration_ms: Option<u32>,
    arguments: Option<Value>,
    result: Option<Value>,
    detail: Option<String>,
    is_error: bool,
    truncated: bool,
    traceparent: Option<String>,
}

table! {
    UnsealedStep, "unsealed_steps", "step",
    id: StepId, run_id, kind, at, tool, code, rule, approval_id, connection_id, duration_ms,
    arguments, result, detail, is_error, truncated, traceparent
}

struct UnsealedApproval {
    id: ApprovalId,
    arguments: Value,
    result: Option<Value>,
    reason: Option<String>,
    detail: Option<String>,
}

table! {
    UnsealedApproval, "approvals", "approval", id: ApprovalId, arguments, result, reason, detail
}

impl Store {
    /// Seals what is still in the clear, in one transaction, and then erases it from the database's
    /// files. It waits for an instance that is doing so already.
    pub(crate) async fn seal_old_record(&self) -> Result<()> {
        loop {
            match self.try_sealing().await {
                Err(Error::Database(error)) if has_code(&error, LOCK_NOT_AVAILABLE) => {
                    tracing::info!("waiting for another instance to seal the record");
                }
                done => return done,
            }
        }
    }

    async fn try_sealing(&self) -> Result<()> {
        let mut write = self.database.write(Durability::Synced).await?;
        let lock = "UPDATE installation SET id = 1 WHERE has_unsealed_record = 1";
        if write.run(lock, vec![]).await? == 0 {
            return Ok(());
        }
        let progress = Progress::start("steps and approvals sealed", None);
        for (tenant, _) in self.tenant_names().await? {
            let mut reader = self.reader(tenant, write);
            seal_approvals(&mut reader, &progress).await?;
            seal_steps(&mut reader, &progress).await?;
            write = reader.access;
        }
        write.run("DELETE FROM unsealed_steps", vec![]).await?;
        write.commit().await?;

        self.database.maintain(self.database.dialect.erase_unsealed).await?;
        let done = "UPDATE installation SET has_unsealed_record = 0";
        self.database.write_one(done, vec![]).await.map(drop)
    }
}

/// Seals each approval where it is, and makes its call's row. One is read at a time, since its
/// values can be megabytes.
async fn seal_approvals(write: &mut Reader, progress: &Progress) -> Result<()> {
    let (tenant, keyring) = (write.tenant, write.keyring.clone());
    let unsealed = || Filter::by("call_id", &None::<CallId>);
    let mut next = unsealed();
    while let Some(old) = write.first::<UnsealedApproval>(next).await? {
        let UnsealedApproval { id, arguments, result, reason, detail } = old;
        let mut cells = vec![tenant.cell(), id.cell(), CallId::from(id).cell()];
        for (column, value) in [
            ("arguments", Some(arguments.clone())),
            ("result", result.clone()),
            ("reason", reason.map(Value::from)),
            ("detail", detail.clone().map(Value::from)),
        ] {
            let seal = |value: Value| keyring.seal_payload(Place(tenant, id, column), &value);
            cells.push(value.map(seal).transpose()?.cell());
        }
        let sql = "UPDATE approvals SET (call_id, arguments, result, reason, detail)
            = ($3, $4, $5, $6, $7) WHERE tenant_id = $1 AND id = $2";
        write.access.run(sql, cells).await?;

        let approval: StoredApproval = write.get(&id).await?;
        let call = CallRecord { arguments: Some(arguments), result, detail, ..call_of(&approval) };
        write
            .access
            .insert(tenant, &CallRow::seal(&keyring, tenant, call, None)?, None, "")
            .await?;
        next = unsealed().past(&id);
        progress.add(1);
    }
    Ok(())
}

fn call_of(approval: &StoredApproval) -> CallRecord {
    let StoredApproval { run_id, agent_id, project_id, token_id, created_at, .. } = *approval;
    let (started_at, last_active_at) = (created_at, created_at);
    let run = Run {
        id: run_id,
        agent_id,
        project_id,
        user_id: None,
        token_id,
        started_at,
        last_active_at,
    };
    CallRecord {
        id: approval.call_id,
        connection_id: Some(approval.connection_id),
        approval_id: Some(approval.id),
        traceparent: traceparent(approval.trace.as_ref()),
        outcome: approval.status.outcome().unwrap_or(RecordedOutcome::Held),
        code: approval.code,
        ended_at: approval.finished_at,
        ..CallRecord::new(&run, &approval.tool, created_at)
    }
}

/// Copies the steps into `calls` and `steps`, run by run.
async fn seal_steps(write: &mut Reader, progress: &Progress) -> Result<()> {
    let in_order = || Filter::all().ordered_by("run_id, at, id").limit(STEPS_AT_ONCE);
    let (mut next, mut pairing) = (in_order(), None::<Pairing>);
    loop {
        let steps: Vec<UnsealedStep> = write.all(next).await?;
        let Some(last) = steps.last() else { break };
        next = in_order().past_all(vec![last.run_id.cell(), last.at.cell(), last.id.cell()]);
        for step in steps.into_iter().map(Step::from) {
            if let Some(ended) = pairing.take_if(|it| it.run.id != step.run_id) {
                insert(write, ended.finish()).await?;
            }
            if pairing.is_none() {
                pairing = write.find(&step.run_id).await?.map(Pairing::new);
            }
            let converted = match &mut pairing {
                Some(pairing) => pairing.add(step),
                None => vec![Converted::Step(step)],
            };
            insert(write, converted).await?;
            progress.add(1);
        }
    }
    insert(write, pairing.map(Pairing::finish).unwrap_or_default()).await
}

async fn insert(write: &mut Reader, all: Vec<Converted>) -> Result<()> {
    let Reader { tenant, access, keyring, .. } = write;
    for converted in all {
        match converted {
            Converted::Step(step) => {
                access.insert(*tenant, &StepRow::seal(keyring, *tenant, step)?, None, "").await?
            }
            Converted::Call(kind, call, result) => {
                let mut row = CallRow::seal(keyring, *tenant, *call, Some(kind))?;
                if let Some(Step { id, result, detail, truncated, .. }) = result {
                    row.result_step_id = Some(id);
                    let response = Content { arguments: None, result, detail, truncated };
                    row.set_response(keyring, *tenant, &response)?;
                }
                access.insert(*tenant, &row, None, "").await?
            }
        };
    }
    Ok(())
}

impl From<UnsealedStep> for Step {
    fn from(old: UnsealedStep) -> Self {
        Self {
            user_id: None,
            account_id: None,
            id: old.id,
            run_id: old.run_id,
            call_id: old.approval_id.map(CallId::from),
            kind: old.kind,
            at: old.at,
            tool: old.tool,
            code: old.code,
            rule: old.rule,
            approval_id: old.approval_id,
            connection_id: old.connection_id,
            duration_ms: old.duration_ms,
            arguments: old.arguments,
            result: old.result,
            detail: old.detail,
            is_error: old.is_error,
            truncated: old.truncated,
            traceparent: old.traceparent,
            approved_by: Vec::new(),
            rejected_by: Vec::new(),
        }
    }
}
