//! A held call as its agent meets it: waiting for the outcome, and collecting it.

use std::time::Duration;

use bawwab_model::{
    ApprovalId, ApprovalStatus, Code, HoldSeconds, PendingCall, Problem, Rule, TenantId, ToolResult,
};
use bawwab_store::{Filter, Reader, StoredApproval};
use chrono::{DateTime, Utc};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout, timeout_at};

use super::{Approvals, rights::check_has_not_started, transition::end};
use crate::{identity::Caller, result::Result};

/// Where one of an agent's held calls stands.
pub struct HeldCall {
    pub id: ApprovalId,
    pub status: ApprovalStatus,
    pub created_at: DateTime<Utc>,
    pub finished_at: Option<DateTime<Utc>>,
    /// The call's outcome, which is `APPROVAL_PENDING` until it has ended.
    pub outcome: Result<ToolResult>,
    /// Whether the agent has been told what `outcome` says.
    was_told: bool,
}

impl HeldCall {
    /// Marks the outcome as a replay, for an agent that has made the same call again.
    pub fn replayed(self) -> Self {
        let words = "This is a replay of the outcome of the same call, made earlier; nothing ran now. To ask anew, add `_repeat: true` to the arguments.";
        let outcome = match self.outcome {
            Ok(result) => Ok(result
                .with_text(words)
                .with_meta("bawwab/replay", json!({"approval_id": self.id}))),
            Err(problem) => {
                Err(Problem { detail: format!("{} {words}", problem.detail), ..problem })
            }
        };
        Self { outcome, ..self }
    }
}

impl Approvals {
    /// Waits for a held call's outcome, and notes that the agent has had it. It waits as long as
    /// `patience`, or else as long as the agent's requests stay open.
    pub async fn collect(
        &self,
        caller: &Caller,
        id: ApprovalId,
        patience: Option<HoldSeconds>,
    ) -> Result<ToolResult> {
        let snapshot = self.config.snapshot(caller.tenant).await?;
        let own = snapshot.config.agent(caller.token.agent_id).and_then(|agent| agent.hold_seconds);
        let patience = patience.or(own).unwrap_or(self.hold_seconds);
        let approval = self.wait(caller, id, Duration::from_secs(patience.get().into())).await?;
        let call = self.as_held_call(caller.tenant, &approval).await?;
        self.note_told(caller, &call).await;
        call.outcome
    }

    /// Notes that the agent is being told where its call stands. Once it has had the outcome, the
    /// same call is a new one. If that cannot be stored, the outcome is only replayed once more.
    pub async fn note_told(&self, caller: &Caller, call: &HeldCall) {
        let noting = async {
            if !call.status.is_live() {
                return self.store.note_collected(caller.tenant, call.id).await;
            }
            let mut change = self.store.change(caller.tenant, caller.actor()).await?;
            change.note_told(call.id).await?;
            change.commit().await
        };
        if !call.was_told
            && let Err(error) = noting.await
        {
            tracing::warn!(%error, "cannot note what an agent was told");
        }
    }

    /// Waits for a held call to end, however long that takes. Only the token's end or a shutdown
    /// cuts the wait short.
    pub async fn ended_call(&self, caller: &Caller, id: ApprovalId) -> Result<HeldCall> {
        let subscription = self.store.subscribe([caller.standing(), vec![id.to_string()]].concat());
        let mut call = self.held_call(caller, id).await?;
        let must_wait = call.status.is_live();
        let _place =
            must_wait.then(|| self.admission.waits.open(caller.token.id, "waits")).transpose()?;
        if must_wait {
            caller.memory.begin_waiting();
        }
        loop {
            self.auth.check_still_live(caller).await?;
            if !call.status.is_live() || self.runtime.stopping.is_cancelled() {
                return Ok(call);
            }
            let left = caller.token.expires_at.map(|at| at - self.store.now());
            let left = left.map_or(Duration::MAX, |left| left.to_std().unwrap_or_default());
            self.runtime.stopping.run_until_cancelled(timeout(left, subscription.changed())).await;
            call = self.held_call(caller, id).await?;
        }
    }

    /// Returns where one of the agent's held calls stands, without waiting.
    pub async fn held_call(&self, caller: &Caller, id: ApprovalId) -> Result<HeldCall> {
        let approval = self.own_approval(caller, id).await?.ok_or_else(no_such_call)?;
        self.as_held_call(caller.tenant, &approval).await
    }

    /// Cancels one of the agent's own held calls, if it has not started.
    pub async fn withdraw(&self, caller: &Caller, id: ApprovalId) -> Result<()> {
        let mut change = self.store.change(caller.tenant, caller.actor()).await?;
        let approval: Option<StoredApproval> = change.first(own(caller, id)).await?;
        let mut approval = approval.ok_or_else(no_such_call)?;
        check_has_not_started(&approval)?;
        let why =
            Code::ApprovalCancelled.because("The agent cancelled this call, and it did not run.");
        end(&mut approval, &change, ApprovalStatus::Cancelled, why)?;
        self.close_undecided(change, "approval.cancel", &approval).await
    }

    /// Describes one of the agent's held calls, without its outcome.
    pub async fn pending_call(&self, caller: &Caller, id: ApprovalId) -> Result<PendingCall> {
        let StoredApproval { status, tool, created_at, due_at, .. } =
            self.own_approval(caller, id).await?.ok_or_else(no_such_call)?;
        Ok(PendingCall {
            id,
            approval_id: id,
            status,
            tool,
            url: self.page_of(id),
            created_at,
            due_at,
        })
    }

    /// Finds an approval, if it belongs to the caller's principal.
    pub(crate) async fn own_approval(
        &self,
        caller: &Caller,
        id: ApprovalId,
    ) -> Result<Option<StoredApproval>> {
        Ok(self.store.read(caller.tenant).first(own(caller, id)).await?)
    }

    /// Returns the approval once it has ended, or else as it stands after `patience`. It is read
    /// again only when it has changed.
    async fn wait(
        &self,
        caller: &Caller,
        id: ApprovalId,
        patience: Duration,
    ) -> Result<StoredApproval> {
        caller.memory.begin_waiting();
        let deadline = Instant::now() + patience;
        let subscription = self.store.subscribe(vec![id.to_string()]);
        loop {
            let approval = self.own_approval(caller, id).await?.ok_or_else(no_such_call)?;
            if !approval.status.is_live() || Instant::now() >= deadline {
                return Ok(approval);
            }
            let changed = timeout_at(deadline, subscription.changed());
            if !matches!(self.runtime.stopping.run_until_cancelled(changed).await, Some(Ok(()))) {
                return Ok(approval);
            }
        }
    }

    async fn as_held_call(&self, tenant: TenantId, approval: &StoredApproval) -> Result<HeldCall> {
        let StoredApproval { id, status, created_at, finished_at, collected_at, .. } = *approval;
        let was_told = if status.is_live() { approval.was_told } else { collected_at.is_some() };
        let outcome = self.outcome(&mut self.store.read(tenant), approval).await?;
        Ok(HeldCall { id, status, created_at, finished_at, outcome, was_told })
    }

    /// Returns a held call's result, or the problem that says why it has none. The outer error is
    /// the store's.
    pub(crate) async fn outcome(
        &self,
        reader: &mut Reader,
        approval: &StoredApproval,
    ) -> Result<Result<ToolResult>> {
        let id = approval.id;
        if !approval.status.is_live()
            && let Some(sealed) = reader.exact_result(id).await?
        {
            let result = self.store.keyring.open_json(reader.tenant(), id, &sealed)?;
            let connector = approval.tool.split('.').next().and_then(|slug| slug.parse().ok());
            return Ok(Ok(ToolResult { connector, ..result }));
        }
        let Some(code) = approval.code else { return Ok(Err(self.not_done_yet(approval))) };
        let mut problem = code.because(approval.detail(reader)?.unwrap_or_default()).of(id);
        if code == Code::ApprovalRejected
            && let Some(correction) = reader.correction(id).await?
        {
            let arguments = Value::Object(correction.exact);
            problem.detail += &format!(
                " They suggest these arguments, which you may send as a new call: {arguments}"
            );
            problem.suggested_arguments = Some(Box::new(arguments));
        }
        Ok(Err(problem))
    }

    /// Says that a held call has no outcome yet, and how to get that later.
    fn not_done_yet(&self, approval: &StoredApproval) -> Problem {
        let (id, url) = (approval.id, self.page_of(approval.id));
        let state = match approval.status {
            _ if approval.paused_at.is_some() => {
                "An admin has stopped these calls, and this one is kept.".to_owned()
            }
            ApprovalStatus::Pending => format!(
                "A person must approve this call, and none has yet. Tell the user that it waits at {url} for a decision."
            ),
            _ => "This call is approved, and has not finished yet.".to_owned(),
        };
        // These two can hold a call of an agent that is not offered `approval_wait`.
        let is_unforeseen = |rule: &Rule| matches!(rule, Rule::Credential | Rule::Repeat);
        let how =
            match approval.requirements.iter().all(|open| is_unforeseen(&open.requirement.rule)) {
                true => format!("Make the same call again, which joins {id},"),
                false => format!("Call `approval_wait` with {{\"approval_id\": \"{id}\"}}"),
            };
        let words = format!(
            "Not done yet. {state} Bawwab runs it once approved, so do not try another way. {how} for the result, now or in a later turn."
        );
        Problem { url: Some(Box::new(url)), ..Code::ApprovalPending.because(words).of(id) }
    }

    /// Returns the address of a held call's page in the console.
    pub(super) fn page_of(&self, id: ApprovalId) -> String {
        self.outbox.public_url.link(&format!("/approvals/{id}"))
    }
}

/// A token for one connector reaches only that connector's calls.
fn own(caller: &Caller, id: ApprovalId) -> Filter {
    let connector = caller.token.client.as_ref().and_then(|client| client.connector.as_ref());
    Filter::of_principal(caller.principal()).and("id", &id).of_connector(connector)
}

fn no_such_call() -> Problem {
    Code::NotFound.because("This agent has no such held call.")
}
