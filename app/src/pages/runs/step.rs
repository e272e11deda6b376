//! One step of a run's timeline: what happened, why, and with which data.

use crate::pages::prelude::*;

pub fn entry(step: &Step) -> Html {
    let is_question = step.kind == StepType::ToolAsked;
    let took = step.duration_ms.map(|ms| end(soft(t!("run-took", ms = ms))));
    let call = step
        .call_id
        .map(|id| soft(link(format!("/calls/{id}"), say!("run-call", id = code(short(id))))));
    let heading = row((outcome(step), code(&step.tool), call, took));
    let data = (arguments(step), result(step), trace(step));
    let story = match is_question {
        true => (heading, question(step), held_call(step)).into_html(),
        false => (
            heading,
            cause(step.code, step.rule.as_ref()),
            deciders(step),
            detail(step),
            held_call(step),
            data,
        )
            .into_html(),
    };
    view! { <li>{time(step)}<div class="part">{story}</div></li> }.into_html()
}

/// A server's question, and its answer or why it has none.
pub fn question(step: &Step) -> Html {
    let refusal = match (step.code, &step.arguments) {
        (Some(Code::Forbidden), None) => paragraph(t!("run-question-after-approval")),
        (Some(Code::UpstreamError), None) => paragraph(t!("run-question-not-taken")),
        (code, _) => cause(code, None).into_html(),
    };
    let answer = step.arguments.as_ref().map(|it| part(t!("run-answer"), (fields(it), cut(step))));
    (step.detail.as_deref().map(quoted), answer, refusal).into_html()
}

/// The end of an id, which is random. It is enough to pair the steps of calls that overlap.
fn short(id: CallId) -> String {
    format!("{:06x}", id.span_id() % (1 << 24))
}

fn time(step: &Step) -> Html {
    let (day, time) = (step.at.format("%F").to_string(), step.at.format("%T UTC").to_string());
    view! { <time class="soft clock" datetime=step.at.to_rfc3339()><bdi>{day}</bdi>" "<bdi dir="ltr">{time}</bdi></time> }.into_html()
}

fn deciders(step: &Step) -> Option<Html> {
    let (key, people) = match (step.kind, step.code) {
        (StepType::ToolCalled, _) | (StepType::ApprovalDecided, None) => {
            ("run-approved-by", &step.approved_by)
        }
        (StepType::ApprovalDecided, Some(Code::ApprovalRejected)) => {
            ("run-rejected-by", &step.rejected_by)
        }
        _ => return None,
    };
    (!people.is_empty()).then(|| paragraph(say!(key, people = listed(people.iter().map(code)))))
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
        // Otherwise it withdraws approvals, or is of one that was withdrawn.
        (ApprovalDecided, None) if !step.approved_by.is_empty() => state(Verdict::Approve),
        (ApprovalDecided, Some(Code::ApprovalRejected)) => state(Verdict::Reject),
        (ApprovalDecided, Some(Code::ApprovalExpired)) => state(ApprovalStatus::Expired),
        (ApprovalDecided, Some(Code::ApprovalCancelled)) => state(ApprovalStatus::Cancelled),
        (kind, _) => state(kind),
    }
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
            Self::ToolAsked => (Tone::Plain, Icon::Ring),
            Self::ApprovalRequested => (Tone::Wait, Icon::Clock),
            Self::ScopeRequested => (Tone::Wait, Icon::Key),
            Self::ScopeAnswered => (Tone::Ok, Icon::Key),
            Self::GitFetch | Self::GitPush => (Tone::Plain, Icon::Dot),
            Self::GitRefused => (Tone::Bad, Icon::Off),
            Self::Note => (Tone::Plain, Icon::Ring),
        }
    }
}
