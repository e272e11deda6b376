//! One step of a run's timeline: what happened, why, and with which data.

use crate::pages::prelude::*;

pub fn entry(run: &Run, step: &Step) -> Html {
    let took = step.duration_ms.map(|ms| end(soft(t!("run-took", ms = ms))));
    let tool = match step.call_id {
        Some(call) => link(format!("/calls/{call}"), code(&step.tool)),
        None => code(&step.tool),
    };
    let heading = row((outcome(step), tool, took));
    let data = (arguments(step), result(step), trace(step));
    let story = (heading, why(step.code, step.rule.as_ref()), detail(step), held_call(step), data);
    view! { <li>{elapsed(run, step)}<div class="part">{story}</div></li> }.into_html()
}

/// Counted from the run's start, which reads the same in every time zone.
fn elapsed(run: &Run, step: &Step) -> Html {
    let seconds = (step.at - run.started_at).num_seconds().max(0);
    let clock = format!("+{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    let exact = step.at.to_rfc3339();
    view! { <time class="soft" datetime=exact.clone() title=exact>{code(clock)}</time> }.into_html()
}

/// How it ended, in the words of the approvals page, or else what kind of step it is.
fn outcome(step: &Step) -> Html {
    use StepType::{ApprovalDecided, ToolResult};
    match (step.kind, step.code) {
        (ToolResult, None) if !step.is_error => state(ApprovalStatus::Succeeded),
        (ToolResult, Some(Code::OutcomeUnknown | Code::UpstreamTimeout)) => {
            state(ApprovalStatus::OutcomeUnknown)
        }
        (ToolResult, _) => state(ApprovalStatus::Failed),
        (ApprovalDecided, None) => state(Verdict::Approve),
        (ApprovalDecided, Some(Code::ApprovalRejected)) => state(Verdict::Reject),
        (ApprovalDecided, Some(Code::ApprovalExpired)) => state(ApprovalStatus::Expired),
        (ApprovalDecided, Some(Code::ApprovalCancelled)) => state(ApprovalStatus::Cancelled),
        (kind, _) => state(kind),
    }
}

pub fn why(problem: Option<Code>, refused_by: Option<&Rule>) -> Option<Html> {
    let cause = problem.map(|it| word(it).into_html());
    let sentences: Vec<Html> = cause.into_iter().chain(refused_by.map(rule)).collect();
    (!sentences.is_empty()).then(|| paragraph(joined(sentences, " ".to_owned())))
}

fn detail(step: &Step) -> Option<Html> {
    let detail = step.detail.as_deref();
    match step.kind {
        // Bawwab's own note, which it leaves when an agent repeats a held call.
        StepType::Note if step.approval_id.is_some() => Some(paragraph(t!("run-repeated"))),
        StepType::Note => detail.map(quoted),
        StepType::ApprovalRequested => detail.map(|it| part(t!("agents-reason"), quoted(it))),
        StepType::ScopeRequested | StepType::ScopeAnswered => detail.map(passage),
        _ => detail.map(technical),
    }
}

/// Left off the call and its result, which follow the decision that has it.
fn held_call(step: &Step) -> Option<Html> {
    let was_sent = matches!(step.kind, StepType::ToolCalled | StepType::ToolResult);
    let id = step.approval_id.filter(|_| !was_sent || step.code.is_some())?;
    Some(soft(link(format!("/approvals/{id}"), t!("run-open-approval"))))
}

fn arguments(step: &Step) -> Option<Html> {
    match &step.arguments {
        Some(sent) => Some(disclosure(t!("run-arguments"), (fields(sent), cut(step)))),
        None => (step.kind == StepType::ToolCalled).then(|| soft(t!("arguments-withheld"))),
    }
}

fn result(step: &Step) -> Option<Html> {
    Some(disclosure(t!("run-result"), (tool_result(step.result.as_ref()?), cut(step))))
}

/// The id, which is what a tracing system is searched by.
fn trace(step: &Step) -> Option<Html> {
    let trace = Trace::parse(step.traceparent.as_deref()?, "")?;
    Some(soft(say!("run-trace", id = code(trace.id()))))
}

fn cut(step: &Step) -> Option<Html> {
    step.truncated.then(|| soft(t!("run-truncated")))
}

impl State for StepType {
    fn look(self) -> (Tone, Icon) {
        match self {
            Self::ToolCalled => (Tone::Plain, Icon::Dot),
            Self::ToolResult | Self::ApprovalDecided => (Tone::Plain, Icon::Check),
            Self::ToolRefused => (Tone::Bad, Icon::Off),
            Self::ApprovalRequested => (Tone::Wait, Icon::Clock),
            Self::ScopeRequested => (Tone::Wait, Icon::Key),
            Self::ScopeAnswered => (Tone::Ok, Icon::Key),
            Self::GitFetch | Self::GitPush => (Tone::Plain, Icon::Dot),
            Self::GitRefused => (Tone::Bad, Icon::Off),
            Self::Note => (Tone::Plain, Icon::Ring),
        }
    }
}
