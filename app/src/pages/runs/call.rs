//! One call: who made it, what decided it, and what came of it.

use crate::pages::prelude::*;

pub async fn page(visit: Visit, Path(id): Path<CallId>) -> Answer {
    let call = visit.read_call(id).await?;
    let directory = Directory::load(&visit).await?.with_people(&visit, call.user_id).await?;
    show(move || {
        let why = super::step::why(call.code, call.rule.as_ref());
        let cut = call.truncated.then(|| soft(t!("run-truncated")));
        let content = (
            call.detail.as_deref().map(technical),
            call.arguments.as_ref().map(|it| part(t!("run-arguments"), fields(it))),
            call.result.as_ref().map(|it| part(t!("run-result"), tool_result(it))),
            cut,
        );
        let about = bare_card(pad((why, facts(facts_of(&call, &directory)), content)));
        Sheet::new(&call.tool)
            .back(format!("/runs/{}", call.run_id), t!("run-title"))
            .beside(state(call.outcome))
            .note(say!("run-started", when = ago(call.started_at)))
            .body(about)
    })
}

fn facts_of(call: &CallRecord, directory: &Directory) -> Vec<(String, Html)> {
    let history = |id: String| link(format!("/audit?target={id}"), code(id));
    let approval = |id: ApprovalId| link(format!("/approvals/{id}"), t!("run-open-approval"));
    let all = [
        ("agent", Some(directory.agent(call.agent_id))),
        ("person", call.user_id.map(|id| directory.person(id))),
        ("connector-account", call.account_id.map(|_| say!("call-own-account"))),
        ("field-project_id", Some(directory.project(call.project_id))),
        ("call-grant", call.grant_id.map(|id| history(id.to_string()))),
        ("call-approval", call.approval_id.map(approval)),
        (
            "standing-approval",
            call.standing_approval_id.map(|id| link(format!("/approvals/standing/{id}"), code(id))),
        ),
        ("call-connection", call.connection_id.map(|id| history(id.to_string()))),
        ("call-duration", call.duration_ms.map(|ms| say!("call-milliseconds", ms = ms))),
        ("call-fingerprint", call.fingerprint.as_ref().map(|it| code(format!("{it:.16}")))),
        ("call-config-version", call.config_version.map(code)),
        ("call-id", Some(code(call.id))),
    ];
    all.into_iter().filter_map(|(label, value)| Some((t!(label), value?))).collect()
}

impl State for RecordedOutcome {
    fn look(self) -> (Tone, Icon) {
        match self {
            Self::Held | Self::Running => (Tone::Wait, Icon::Clock),
            Self::Succeeded => (Tone::Ok, Icon::Check),
            Self::Failed | Self::Rejected => (Tone::Bad, Icon::Cross),
            Self::Unknown => (Tone::Bad, Icon::Alert),
            Self::Refused => (Tone::Bad, Icon::Off),
            Self::Expired | Self::Cancelled => (Tone::Plain, Icon::Off),
            Self::Unpaired => (Tone::Plain, Icon::Ring),
        }
    }
}
