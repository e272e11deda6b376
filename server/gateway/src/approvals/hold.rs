//! Holding a call.

use std::sync::Arc;

use bawwab_model::{
    ApprovalId, ApprovalStatus, CallRecord, Code, Decision, EarlierCall, RecordedOutcome,
    Requester, Rule, Run, Step, StepType, json_length,
};
use bawwab_policy::{Call, ControlArguments, Held, Permitted, Redactor, approval};
use bawwab_store::{Change, Filter, StoredApproval};

use super::{
    Approvals,
    cover::cover,
    retry::{answers_retry, is_in_doubt, last_run, latest, repeat_must_wait, was_just_rejected},
    transition::{audit, step_of},
};
use crate::{
    admission::allowance::Stored,
    config::snapshot::Snapshot,
    identity::Caller,
    outbox::notice::Notice,
    record::{calls::decided_by, outcome::CallOutcome},
    result::Result,
};

const MOST_PENDING: u32 = 100;
const LONGEST_REASON: usize = 2000;

impl Approvals {
    /// Stores a call that needs approval, and tells people. If standing approvals are enough for
    /// it, it runs at once. A retry joins the earlier approval, or is given its outcome.
    pub(crate) async fn hold(
        self: &Arc<Self>,
        caller: &Caller,
        run: &Run,
        decided_on: &Snapshot,
        held: &Held,
        controls: ControlArguments,
    ) -> Result<CallOutcome> {
        let call = held.call();
        let call_hash = self.call_hash(caller, call);
        let mut change = self.store.change(caller.tenant, caller.actor()).await?;
        let latest = latest(&mut change, &call_hash).await?;
        if let Some(earlier) = latest.as_ref().filter(|it| answers_retry(it, &change, &controls)) {
            return self.rejoin(change, caller, run, earlier).await;
        }
        let snapshot = self.config.snapshot_in(&mut change).await?;
        // Under the tenant's lock, or a call could be held just after a stop has paused the others.
        snapshot.config.check_may_proceed(caller.principal(), call.permitted.full_name())?;

        // A repeat that was cancelled must not hide the call that ran.
        let ran = last_run(&mut change, &call_hash).await?;
        let needs_a_person =
            ran.as_ref().is_some_and(|it| repeat_must_wait(it, &change, caller, &controls))
                || latest.is_some() && was_just_rejected(&mut change, &call_hash).await?;
        let earlier = ran.or(latest);
        let record = self.record.new_call_by(caller, run, call.permitted.full_name());
        let record = decided_by(record, decided_on, Some(&call.permitted));
        let person = run.user_id.and_then(|user_id| {
            Some(Requester { user_id, email: snapshot.config.member(user_id)?.email.clone() })
        });
        let mut approval = StoredApproval {
            requested_by: person.or_else(|| caller.requested_by.clone()),
            call_hash,
            may_have_run: earlier.as_ref().is_some_and(is_in_doubt),
            earlier: earlier.map(|it| EarlierCall {
                id: it.id,
                status: it.status,
                created_at: it.created_at,
            }),
            ..new_approval(&change, caller, &record, &call.permitted)
        };
        if !needs_a_person {
            cover(&mut change, &snapshot.config, held, &mut approval).await?;
        }
        let waits = approval.status == ApprovalStatus::Pending;
        if waits {
            self.check_has_room(&mut change, run, call).await?;
        }
        store_held(&mut change, run, call, record, &mut approval, controls.reason).await?;
        if let Some(key) = &caller.idempotency_key {
            change.note_acted(key, Some(approval.id)).await?;
        }
        if waits {
            self.outbox.announce(&mut change, Notice::requested(&approval)).await?;
        }

        // A snapshot that has just lifted the rule was made too early to know of this call.
        let permitted = snapshot.config.permit(caller.principal(), &approval.tool);
        if snapshot.version != decided_on.version && permitted.is_ok_and(|it| !it.always_waits()) {
            self.config.apply(change).await?;
        } else {
            change.commit().await?;
        }
        if waits {
            self.runtime.metrics.approvals_held.inc();
        } else if let Err(error) = self.execute(caller.tenant, approval.id).await {
            // It stays approved, and a timer starts it again.
            self.runtime.note_failed_job("run an approved call", error);
        }
        Ok(CallOutcome::Held(approval.id))
    }

    /// Refuses a call whose agent has too many waiting, or has had too much stored.
    async fn check_has_room(&self, change: &mut Change, run: &Run, call: &Call) -> Result<()> {
        let pending = Filter::by("status", &ApprovalStatus::Pending)
            .and("agent_id", &run.agent_id)
            .and("user_id", &run.user_id);
        if change.count::<StoredApproval>(pending).await? >= MOST_PENDING {
            let why = format!(
                "{MOST_PENDING} of this agent's calls are waiting for people. Ask for no more until those are decided."
            );
            return Err(Code::RateLimited.because(why).by(Rule::PendingLimit).retry_after(60));
        }
        let size = json_length(&call.arguments);
        self.admission.allowances.spend(run.quota(), Stored::HeldCall, size, change.now)
    }
}

/// Stores a new approval with its call's record, its steps and its audit entry.
async fn store_held(
    change: &mut Change,
    run: &Run,
    call: &Call,
    record: CallRecord,
    approval: &mut StoredApproval,
    reason: Option<String>,
) -> Result<()> {
    let mut redactor = Redactor::new(call.permitted.tool());
    let redacted = redactor.arguments(&call.arguments);
    let reason = reason.map(|reason| shortened(redactor.text(reason)));
    approval.hidden = redactor.into_hidden();
    approval.set_reason(change, reason.as_ref())?;
    change.add_approval(approval, &call.arguments, &redacted).await?;
    let record = CallRecord {
        outcome: RecordedOutcome::Held,
        approval_id: Some(approval.id),
        arguments: Some(redacted.clone()),
        ..record
    };
    change.record_call(run, None, record).await?;
    let requested = Step {
        arguments: Some(redacted),
        detail: reason,
        rule: approval.requirements.first().map(|open| open.requirement.rule.clone()),
        ..step_of(approval, change, StepType::ApprovalRequested)?
    };
    change.record_step(run, requested).await?;
    for Decision { email, standing_approval_id, .. } in &approval.decisions {
        let decided = Step {
            detail: Some(format!("{email} approved it in advance.")),
            rule: standing_approval_id.map(|id| Rule::StandingApproval { id }),
            ..step_of(approval, change, StepType::ApprovalDecided)?
        };
        change.record_step(run, decided).await?;
    }
    let waits = approval.status == ApprovalStatus::Pending;
    audit(change, if waits { "approval.request" } else { "approval.cover" }, approval).await
}

fn new_approval(
    change: &Change,
    caller: &Caller,
    record: &CallRecord,
    permitted: &Permitted,
) -> StoredApproval {
    let requirements = approval::open(permitted.requirements(), change.now);
    StoredApproval {
        id: ApprovalId::generate(),
        call_id: record.id,
        requested_by: None,
        status: ApprovalStatus::Pending,
        agent_id: record.agent_id,
        agent_name: caller.name.clone(),
        project_id: record.project_id,
        user_id: record.user_id,
        account_id: None,
        token_id: caller.token.id,
        run_id: record.run_id,
        connector_name: permitted.owner().connector.name.clone(),
        connection_id: permitted.connection_id(),
        tool: permitted.full_name().to_owned(),
        read_only: permitted.tool().definition.only_reads(),
        call_hash: String::new(),
        destination: permitted.destination(),
        hidden: Vec::new(),
        reason: None,
        trace: caller.trace.clone(),
        elicitation_modes: caller.dialog.as_ref().map(|it| it.modes).filter(|it| it.any()),
        due_at: approval::due_at(&requirements, &[]).unwrap_or(change.now),
        requirements,
        decisions: Vec::new(),
        code: None,
        detail: None,
        earlier: None,
        created_at: change.now,
        finished_at: None,
        collected_at: None,
        paused_at: None,
        may_have_run: false,
        over_budget_of: None,
        // A workflow keeps track of its own calls.
        was_told: caller.step_mark.is_some(),
    }
}

fn shortened(reason: String) -> String {
    match reason.chars().count() > LONGEST_REASON {
        true => format!("{reason:.LONGEST_REASON$}…"),
        false => reason,
    }
}
