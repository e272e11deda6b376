//! Runs and their steps, and the proof that a call is on the record.

use bawwab_model::{GitCall, Principal, Run, RunId, Step, TenantId};
use bawwab_policy::{Call, Cleared};
use serde_json::{Value, json};

use crate::{Change, Column, Result, Store};

/// Ends the insertion of a run, which is created with its first step.
pub(crate) const TOUCH_RUN: &str =
    "ON CONFLICT (tenant_id, id) DO UPDATE SET last_active_at = excluded.last_active_at";
const LARGEST_VALUE: usize = 64 * 1024;
const LONGEST_TEXT: usize = 8 * 1024;

/// What a write must survive once it has returned.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Durability {
    /// Survives a killed process, be it Bawwab or its database.
    Committed,
    /// Survives a power cut.
    Synced,
}

/// A call that is on the record. A connector sends nothing else.
#[derive(Debug)]
pub struct Recorded(Cleared, Principal);

impl Recorded {
    /// Returns the call to send.
    pub fn call(&self) -> &Call {
        self.0.call()
    }

    /// Returns the agent and project that the call is made for.
    pub fn principal(&self) -> Principal {
        self.1
    }

    /// Returns the git request, if the call is one.
    pub fn git(&self) -> Option<&GitCall> {
        self.0.git()
    }

    /// Returns how durably the call's steps are written. Only a plain read's need no sync.
    pub fn durability(&self) -> Durability {
        durability_of(&self.0)
    }
}

fn durability_of(cleared: &Cleared) -> Durability {
    if cleared.is_plain_read() { Durability::Committed } else { Durability::Synced }
}

impl Store {
    /// Adds a step to a run, cutting values that are too large. Returns once the step is committed.
    pub async fn record(
        &self,
        tenant: TenantId,
        run: &Run,
        step: Step,
        durability: Durability,
    ) -> Result<()> {
        self.recorder.record(tenant, run, within_size(step), durability).await
    }

    /// Commits the step of a cleared call, and returns the proof that lets a connector send it.
    pub async fn record_call(
        &self,
        tenant: TenantId,
        run: &Run,
        step: Step,
        cleared: Cleared,
    ) -> Result<Recorded> {
        self.record(tenant, run, step, durability_of(&cleared)).await?;
        Ok(Recorded(cleared, run.principal()))
    }
}

impl Change {
    /// Writes a step that must stand or fall with this change.
    pub async fn record(&mut self, run: &Run, step: Step) -> Result<()> {
        let (tenant, run) = (self.tenant, Run { last_active_at: step.at, ..run.clone() });
        self.access.insert(tenant, &run, None, TOUCH_RUN).await?;
        self.access.insert(tenant, &within_size(step), None, "").await.map(drop)
    }

    /// Audits the first use of a connection's credential, or of an HTTP credential, in a run.
    pub async fn note_credential_access(
        &mut self,
        run: RunId,
        connection: impl Column + ToString + Send + Sync,
    ) -> Result<()> {
        let sql = "INSERT INTO credential_accesses VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
        let cells = vec![self.tenant.cell(), run.cell(), connection.cell()];
        if self.access.run(sql, cells).await? == 1 {
            self.audit("credential.access", &connection, None, Some(json!({"run_id": run})))
                .await?;
        }
        Ok(())
    }
}

fn within_size(mut step: Step) -> Step {
    for value in step.arguments.iter_mut().chain(&mut step.result) {
        let mut text = value.to_string();
        if cut(&mut text, LARGEST_VALUE) {
            (*value, step.truncated) = (Value::String(text), true);
        }
    }
    for text in step.detail.iter_mut().chain([&mut step.tool]) {
        step.truncated |= cut(text, LONGEST_TEXT);
    }
    step
}

fn cut(text: &mut String, bytes: usize) -> bool {
    let is_over = text.len() > bytes;
    text.truncate(text.floor_char_boundary(bytes));
    is_over
}
