//! Retries of a call that was held before. A retry joins that approval, or is given its outcome.

use bawwab_model::{ApprovalStatus, Principal, Run, Step, StepType};
use bawwab_policy::{Call, ControlArguments};
use bawwab_store::{Change, Filter, Reader, StoredApproval};
use serde_json::{Number, Value, json};

use super::{Approvals, transition::step_of};
use crate::{
    admission::allowance::Stored,
    config::{recent::REPLAY_WINDOW, snapshot::Snapshot},
    identity::Caller,
    record::outcome::CallOutcome,
    result::Result,
};

/// How earlier approvals of the same call affect a call that no rule holds now.
pub(crate) enum Recurrence {
    /// It has joined one, or is given its outcome.
    Answered(Box<CallOutcome>),
    /// It may be a retry whose answer was lost, so a person must say that it is meant.
    MustWait,
    /// No earlier approval affects it, so it is sent.
    New,
}

impl Approvals {
    /// Looks for earlier approvals of a call that no rule holds now, and says what follows from
    /// them.
    pub(crate) async fn recurrence(
        &self,
        caller: &Caller,
        run: &Run,
        snapshot: &Snapshot,
        call: &Call,
        controls: &ControlArguments,
    ) -> Result<Recurrence> {
        if caller.step_mark.is_some()
            || !snapshot.had_held_call(run.agent_id, call.permitted.full_name())
        {
            return Ok(Recurrence::New);
        }
        Box::pin(self.look_for_earlier(caller, run, call, controls)).await
    }

    async fn look_for_earlier(
        &self,
        caller: &Caller,
        run: &Run,
        call: &Call,
        controls: &ControlArguments,
    ) -> Result<Recurrence> {
        let call_hash = self.call_hash(caller, call);
        // Nearly no call was ever held, and those need not wait for the tenant's lock.
        if latest(&mut self.store.read(caller.tenant), &call_hash).await?.is_none() {
            return Ok(Recurrence::New);
        }
        let mut change = self.store.change(caller.tenant, caller.actor()).await?;
        let earlier = latest(&mut change, &call_hash).await?;
        if let Some(earlier) = earlier.filter(|it| answers_retry(it, &change, controls)) {
            let outcome = self.rejoin(change, caller, run, &earlier).await?;
            return Ok(Recurrence::Answered(Box::new(outcome)));
        }
        let ran = last_run(&mut change, &call_hash).await?;
        Ok(match ran.is_some_and(|ran| repeat_must_wait(&ran, &change, caller, controls)) {
            true => Recurrence::MustWait,
            false => Recurrence::New,
        })
    }

    /// Joins a retry to an earlier approval or gives it that one's outcome, and commits a note of
    /// it.
    pub(super) async fn rejoin(
        &self,
        mut change: Change,
        caller: &Caller,
        run: &Run,
        earlier: &StoredApproval,
    ) -> Result<CallOutcome> {
        let is_live = earlier.status.is_live();
        let did = if is_live { "joined" } else { "was given the outcome of" };
        let detail = format!("The same call came again, and {did} {}.", earlier.id);
        let size = detail.len() + earlier.tool.len();
        let note = Step {
            run_id: run.id,
            code: None,
            detail: Some(detail),
            traceparent: caller.traceparent(),
            ..step_of(earlier, &change, StepType::Note)?
        };
        if let Some(key) = &caller.idempotency_key {
            // A key is stored even where a note is not, so this one counts or is refused.
            self.admission.allowances.spend(run.quota(), Stored::Note, size, change.now)?;
            change.note_acted(key, Some(earlier.id)).await?;
            change.record_step(run, note).await?;
        } else if self.record.may_keep(caller, run, Stored::Note, size, None) {
            change.record_step(run, note).await?;
        }
        change.commit().await?;
        Ok(match is_live {
            true => CallOutcome::Held(earlier.id),
            false => CallOutcome::Replayed(earlier.id),
        })
    }

    /// Hashes a call to recognise its retries. The order of the arguments' keys and the spelling of
    /// their numbers make no difference.
    pub(super) fn call_hash(&self, caller: &Caller, call: &Call) -> String {
        // The approval's row has the tenant.
        let Principal { tenant: _, agent_id, project_id, user_id } = caller.principal();
        let mut identity = json!([agent_id, call.permitted.full_name(), call.arguments]);
        if let Some(project) = project_id {
            identity = json!([project, identity]);
        }
        if let Some(user) = user_id {
            identity = json!([user, identity]);
        }
        identity.sort_all_objects();
        respell_numbers(&mut identity);
        caller.set_apart(self.store.keyring.hash("held call", &identity))
    }
}

/// Finds the newest approval of this call.
pub(super) async fn latest(reader: &mut Reader, call_hash: &str) -> Result<Option<StoredApproval>> {
    let same_call = Filter::by("call_hash", &call_hash.to_owned()).newest_first();
    Ok(reader.first(same_call).await?)
}

/// Finds the newest approval of this call that reached its system, or may have.
pub(super) async fn last_run(
    change: &mut Change,
    call_hash: &str,
) -> Result<Option<StoredApproval>> {
    let ran = Filter::by("call_hash", &call_hash.to_owned()).that_ran().newest_first();
    Ok(change.first(ran).await?)
}

/// Whether a person must see a repeat of this call, since it may be a retry whose answer was lost.
pub(super) fn repeat_must_wait(
    ran: &StoredApproval,
    change: &Change,
    caller: &Caller,
    controls: &ControlArguments,
) -> bool {
    // An earlier key would have been given its own answer, so this one is new.
    let is_meant = controls.repeat || caller.idempotency_key.is_some();
    ran.status == ApprovalStatus::OutcomeUnknown
        || is_in_doubt(ran)
        || may_be_unheard(ran, change) && !is_meant
}

/// Whether a person has rejected this call within the hour.
pub(super) async fn was_just_rejected(change: &mut Change, call_hash: &str) -> Result<bool> {
    let rejected =
        Filter::by("call_hash", &call_hash.to_owned()).and("status", &ApprovalStatus::Rejected);
    let last = change.first::<StoredApproval>(rejected.newest_first()).await?;
    Ok(last.is_some_and(|it| is_recent(&it, change)))
}

/// Whether it may have run before a restore, and nobody has had it run since.
pub(super) fn is_in_doubt(earlier: &StoredApproval) -> bool {
    earlier.may_have_run && earlier.status != ApprovalStatus::Succeeded
}

/// Whether its agent has not had its outcome, or had it so lately that the answer may have been
/// lost.
fn may_be_unheard(earlier: &StoredApproval, change: &Change) -> bool {
    earlier.collected_at.is_none_or(|at| change.now < at + REPLAY_WINDOW)
}

/// Whether a retry joins this approval or is given its outcome.
pub(super) fn answers_retry(
    earlier: &StoredApproval,
    change: &Change,
    controls: &ControlArguments,
) -> bool {
    earlier.status.is_live() || is_replayed(earlier, change) && !controls.repeat
}

/// Whether a retry is given this outcome. A rejection is replayed, and so is the outcome of a call
/// that ran until its agent has had it. A call that never reached its system may be asked for again
/// at once.
fn is_replayed(earlier: &StoredApproval, change: &Change) -> bool {
    let has_run = match earlier.status {
        ApprovalStatus::Succeeded | ApprovalStatus::OutcomeUnknown => true,
        ApprovalStatus::Failed => earlier.code.is_none(),
        _ => false,
    };
    let is_owed = has_run && earlier.collected_at.is_none();
    is_recent(earlier, change) && (is_owed || earlier.status == ApprovalStatus::Rejected)
}

fn is_recent(earlier: &StoredApproval, change: &Change) -> bool {
    earlier.finished_at.is_some_and(|at| change.now < at + REPLAY_WINDOW)
}

fn respell_numbers(value: &mut Value) {
    match value {
        Value::Number(number) => {
            if let Some(respelt) = one_spelling(number.as_str()) {
                *number = respelt;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(respell_numbers),
        Value::Object(fields) => fields.values_mut().for_each(respell_numbers),
        _ => {}
    }
}

/// Spells a number as its significant digits and a power of ten. It works on the text, since a
/// float would make neighbouring ids and amounts equal.
fn one_spelling(number: &str) -> Option<Number> {
    let sign = if number.starts_with('-') { "-" } else { "" };
    let unsigned = number.trim_start_matches('-');
    let (decimal, power) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = decimal.split_once('.').unwrap_or((decimal, ""));
    let digits = format!("{whole}{fraction}");
    let significant = digits.trim_matches('0');
    if significant.is_empty() {
        return Some(Number::from(0_u8));
    }
    let zeros = digits.len() - digits.trim_end_matches('0').len();
    let power = i128::from(power.parse::<i64>().ok()?) + zeros as i128 - fraction.len() as i128;
    format!("{sign}{significant}e{power}").parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_spelt_alike_exactly_when_they_are_equal() {
        let groups = [
            ["40", "40.0", "4e1", "0.040E+3"],
            ["-40", "-40.00", "-4E1", "-400e-1"],
            ["4", "4.0", "40e-1", "0.4e1"],
            ["0", "-0", "0.0", "0e9"],
            [
                "9007199254740992",
                "9007199254740992.0",
                "9.007199254740992e15",
                "90071992547409920e-1",
            ],
            [
                "9007199254740993",
                "9007199254740993.0",
                "9.007199254740993e15",
                "90071992547409930e-1",
            ],
        ];
        let spelt = |number: &str| one_spelling(number).unwrap().to_string();
        for group in groups {
            for other in groups {
                for number in other {
                    assert_eq!(spelt(group[0]) == spelt(number), group == other, "{number}");
                }
            }
        }
    }
}
