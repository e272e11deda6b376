//! Telling which result answers which call, among steps that have no call id. A result is paired
//! only if one call alone fits it, since a wrong pair would be a false record.

use bawwab_model::{CallRecord, Code, RecordedOutcome, Run, Step, StepType};
use chrono::TimeDelta;

/// How long before it was sent a call's step may have been written.
const RECORDING: TimeDelta = TimeDelta::seconds(2);
/// Bounds the memory. Beyond it, the oldest call is left unpaired.
const MOST_OPEN: usize = 2000;

/// What is stored in place of one or two steps.
pub(super) enum Converted {
    Step(Step),
    /// The kind of a call's first step, the call, and its result's step.
    Call(StepType, Box<CallRecord>, Option<Step>),
}

/// Converts the steps of one run, which it must be given oldest first.
pub(super) struct Pairing {
    pub run: Run,
    open: Vec<OpenCall>,
}

/// A call that has had no result yet.
struct OpenCall {
    step: Step,
    /// A result that fitted it also fitted another.
    is_unclear: bool,
}

impl Pairing {
    pub fn new(run: Run) -> Self {
        Self { run, open: Vec::new() }
    }

    /// Takes the next step, and returns what can be stored now.
    pub fn add(&mut self, step: Step) -> Vec<Converted> {
        match step.kind {
            // A held call's row is made from its approval.
            _ if step.approval_id.is_some() => vec![Converted::Step(step)],
            StepType::ToolRefused | StepType::GitRefused => {
                vec![self.call(step, RecordedOutcome::Refused)]
            }
            StepType::ToolCalled | StepType::GitFetch | StepType::GitPush => self.open(step),
            StepType::ToolResult => self.answer(step),
            _ => vec![Converted::Step(step)],
        }
    }

    /// Returns the calls that had no result.
    pub fn finish(mut self) -> Vec<Converted> {
        std::mem::take(&mut self.open).into_iter().map(|open| self.unanswered(open)).collect()
    }

    fn open(&mut self, step: Step) -> Vec<Converted> {
        // A git request has a result only if it failed, and git sends one request at a time.
        let is_over =
            |it: &mut OpenCall| it.step.kind != StepType::ToolCalled && it.step.tool == step.tool;
        let mut over: Vec<OpenCall> = self.open.extract_if(.., is_over).collect();
        if self.open.len() == MOST_OPEN {
            over.push(OpenCall { is_unclear: true, ..self.open.remove(0) });
        }
        self.open.push(OpenCall { step, is_unclear: false });
        over.into_iter().map(|open| self.unanswered(open)).collect()
    }

    fn answer(&mut self, result: Step) -> Vec<Converted> {
        let is_alike = |call: &Step| {
            (&call.tool, call.connection_id, &call.traceparent)
                == (&result.tool, result.connection_id, &result.traceparent)
        };
        let sent = result.duration_ms.map(|ms| result.at - TimeDelta::milliseconds(ms.into()));
        let is_timely =
            |call: &Step| sent.is_some_and(|at| (at - RECORDING..=at).contains(&call.at));
        let any_is_timely = self.open.iter().any(|it| is_alike(&it.step) && is_timely(&it.step));
        let fits = |call: &Step| is_alike(call) && (is_timely(call) || !any_is_timely);

        let Some(oldest) = self.open.iter().position(|it| fits(&it.step)) else {
            return vec![Converted::Step(result)];
        };
        let mut call = self.open.remove(oldest);
        for other in self.open.iter_mut().filter(|it| fits(&it.step)) {
            (call.is_unclear, other.is_unclear) = (true, true);
        }
        if call.is_unclear {
            return vec![self.unanswered(call), Converted::Step(result)];
        }
        let kind = call.step.kind;
        let paired = CallRecord {
            outcome: RecordedOutcome::of(result.code, result.is_error),
            code: result.code,
            ended_at: Some(result.at),
            duration_ms: result.duration_ms,
            ..self.record_of(call.step)
        };
        vec![Converted::Call(kind, paired.into(), Some(result))]
    }

    fn unanswered(&self, OpenCall { step, is_unclear }: OpenCall) -> Converted {
        match step.kind {
            _ if is_unclear => self.call(step, RecordedOutcome::Unpaired),
            StepType::ToolCalled => self
                .call(Step { code: Some(Code::OutcomeUnknown), ..step }, RecordedOutcome::Unknown),
            _ => self.call(step, RecordedOutcome::Succeeded),
        }
    }

    fn call(&self, step: Step, outcome: RecordedOutcome) -> Converted {
        Converted::Call(step.kind, CallRecord { outcome, ..self.record_of(step) }.into(), None)
    }

    fn record_of(&self, step: Step) -> CallRecord {
        CallRecord {
            id: step.id.into(),
            connection_id: step.connection_id,
            traceparent: step.traceparent,
            code: step.code,
            rule: step.rule,
            ended_at: Some(step.at),
            arguments: step.arguments,
            detail: step.detail,
            truncated: step.truncated,
            ..CallRecord::new(&self.run, &step.tool, step.at)
        }
    }
}

#[cfg(test)]
mod tests {
    use bawwab_model::{AgentId, RunId, TokenId};
    use chrono::DateTime;

    use super::*;

    /// Takes steps as their time in ms and, for a result, its duration. Gives each call's time,
    /// outcome and result's time, in order, and the number of results that are left alone.
    fn paired(steps: &[(i64, Option<u32>)]) -> (Vec<(i64, String, Option<i64>)>, usize) {
        let start = DateTime::UNIX_EPOCH;
        let run = Run {
            id: RunId::generate(),
            agent_id: AgentId::generate(),
            project_id: None,
            user_id: None,
            token_id: TokenId::generate(),
            started_at: start,
            last_active_at: start,
        };
        let mut pairing = Pairing::new(run.clone());
        let mut converted = Vec::new();
        for &(ms, duration_ms) in steps {
            let kind = duration_ms.map_or(StepType::ToolCalled, |_| StepType::ToolResult);
            let step = Step::new(run.id, kind, "shop.get", start + TimeDelta::milliseconds(ms));
            converted.extend(pairing.add(Step { duration_ms, ..step }));
        }
        converted.extend(pairing.finish());
        let all = converted.len();
        let call = |it| match it {
            Converted::Call(_, call, result) => Some((
                call.started_at.timestamp_millis(),
                call.outcome.to_string(),
                result.map(|step| step.at.timestamp_millis()),
            )),
            Converted::Step(_) => None,
        };
        let mut calls: Vec<_> = converted.into_iter().filter_map(call).collect();
        calls.sort();
        let alone = all - calls.len();
        (calls, alone)
    }

    fn answered(called: i64, result: i64) -> (i64, String, Option<i64>) {
        (called, "succeeded".to_owned(), Some(result))
    }

    #[test]
    fn overlapping_calls_are_told_apart_by_their_durations() {
        let steps = [(0, None), (5000, None), (5010, Some(9)), (9000, Some(8999))];
        assert_eq!(paired(&steps), (vec![answered(0, 9000), answered(5000, 5010)], 0));
    }

    #[test]
    fn calls_that_began_together_stay_unpaired_and_spoil_no_later_one() {
        let steps = [(0, None), (1, None), (8, Some(5)), (9, Some(6)), (20, None), (25, Some(4))];
        let unpaired = |at| (at, "unpaired".to_owned(), None);
        assert_eq!(paired(&steps), (vec![unpaired(0), unpaired(1), answered(20, 25)], 2));
    }

    #[test]
    fn a_call_that_a_crash_cut_off_is_unknown_and_takes_no_later_result() {
        let steps = [(0, None), (60_000, None), (60_005, Some(4))];
        let unknown = (0, "unknown".to_owned(), None);
        assert_eq!(paired(&steps), (vec![unknown, answered(60_000, 60_005)], 0));
    }
}
