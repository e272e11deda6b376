//! One call: who made it, what decided it, and what came of it.

use crate::pages::{prelude::*, runs::step::question};

pub async fn page(visit: Visit, Path(id): Path<CallId>) -> Answer {
    let story: CallStory = visit.read_call(id).await?;
    let to = visit.read_receipt(id).address();
    show(move || {
        let call = &story.call;
        let who =
            (cause(call.code, call.rule.as_ref()), facts(who_and_why(&story)), decisions(&story));
        let receipt = call.ended_at.map(|_| {
            let file = format!("{id}.receipt.json");
            view! { <a class="button" href=to.clone() download=file>{t!("call-receipt")}</a> }
        });
        let details = disclosure(t!("technical-details"), facts(identifiers(call)));
        Sheet::new(&call.tool)
            .back("/calls", t!("calls"))
            .beside(state(call.outcome))
            .note(dotted([clock(call.started_at), ago(call.started_at)]))
            .actions((button_link(format!("/runs/{}", call.run_id), t!("see-run")), receipt))
            .body((
                checking(&story),
                bare_card(pad(who)),
                bare_card(pad((values(&story), details))),
            ))
    })
}

pub async fn check(visit: Visit, Path(id): Path<CallId>) -> Answer {
    visit.check_call(id, body!(NewCallCheck { comment: visit.typed.given("comment") })).await?;
    done("done-call-checked")
}

fn who_and_why(story: &CallStory) -> Vec<(String, Html)> {
    let call = &story.call;
    let calls_of = |filter: &str, id: String, known: Option<&str>| {
        link(format!("/calls?{filter}={id}"), known.map_or_else(|| code(&id), name))
    };
    let all = [
        ("agent", Some(calls_of("agent_id", call.agent_id.into(), story.agent_name.as_deref()))),
        (
            "person",
            call.user_id.map(|id| calls_of("user_id", id.into(), story.user_email.as_deref())),
        ),
        ("call-through", story.token.as_ref().map(client)),
        ("connector-account", call.account_id.map(|_| say!("call-own-account"))),
        (
            "field-project_id",
            call.project_id
                .map(|id| calls_of("project_id", id.into(), story.project_name.as_deref())),
        ),
        ("call-grant", story.grant.as_ref().map(grant).or(call.grant_id.map(history))),
        (
            "call-approval",
            call.approval_id.map(|id| link(format!("/approvals/{id}"), t!("run-open-approval"))),
        ),
        ("call-ended", call.ended_at.map(clock)),
        ("call-duration", call.duration_ms.map(|ms| say!("call-milliseconds", ms = ms))),
    ];
    labelled(all)
}

fn client(token: &CallToken) -> Html {
    let known = match &token.client {
        Some(client) if client.verified => name(&client.name),
        Some(client) => say!("call-unverified-client", client = name(&client.name)),
        None => {
            let prefix = || token.prefix.as_ref().map(|it| code(format!("{it}…")));
            let named = token.name.as_deref().map(name).or_else(prefix);
            dotted([say!("call-token")].into_iter().chain(named))
        }
    };
    link(format!("/audit?target={}", token.id), known)
}

fn grant(grant: &CallGrant) -> Html {
    let pattern = link(format!("/audit?target={}", grant.id), code(&grant.tool_pattern));
    let made =
        say!("call-grant-made", actor = actor(&grant.created_by), when = clock(grant.created_at));
    let changed = grant.changed_by.as_ref().map(|it| say!("call-grant-changed", actor = actor(it)));
    (row((state(grant.effect), pattern)), soft(dotted([made].into_iter().chain(changed))))
        .into_html()
}

fn decisions(story: &CallStory) -> Option<Html> {
    let one = |it: &Decision| {
        let standing = it
            .standing_approval_id
            .map(|id| link(format!("/approvals/standing/{id}"), t!("decided-in-advance")));
        (
            row((state(it.decision), code(&it.email), soft(clock(it.at)), standing)),
            it.comment.as_ref().map(|it| quoted(it)),
        )
    };
    (!story.decisions.is_empty())
        .then(|| part(t!("call-decisions"), story.decisions.iter().map(one).collect_view()))
}

fn values(CallStory { call, reason, questions, .. }: &CallStory) -> Html {
    let is_empty = call.arguments.is_none() && call.result.is_none() && call.detail.is_none();
    let values = (
        is_empty.then(|| soft(t!("arguments-withheld"))),
        reason.as_deref().map(|it| part(t!("agents-reason"), quoted(it))),
        call.arguments.as_ref().map(|it| part(t!("run-arguments"), call_arguments(&call.tool, it))),
        questions.iter().map(|it| part(word(it.kind), question(it))).collect_view(),
        call.result.as_ref().map(|it| part(t!("run-result"), tool_result(it))),
        call.detail.as_deref().map(|it| part(t!("call-detail"), passage(it))),
        call.truncated.then(|| soft(t!("run-truncated"))),
    );
    values.into_html()
}

/// For a call whose outcome is unknown: who has checked it, or the form to say so.
fn checking(story: &CallStory) -> Option<Html> {
    if let Some(CallCheck { by, at, comment }) = &story.checked {
        let checked = paragraph(say!("call-checked", actor = actor(by), when = clock(*at)));
        return Some(notice(Tone::Plain, (checked, comment.as_ref().map(|it| quoted(it)))));
    }
    let form = Form::new(format!("/calls/{}/check", story.call.id));
    let controls = || {
        (
            form.field("comment").label("call-check-comment").optional().text(),
            button(Weight::Primary, t!("call-check")),
        )
    };
    story.can_check.then(|| {
        card(t!("call-check-title"), pad((soft(t!("call-check-note")), form.wrap(controls()))))
    })
}

fn identifiers(call: &CallRecord) -> Vec<(String, Html)> {
    labelled([
        ("call-id", Some(code(call.id))),
        ("call-connection", call.connection_id.map(history)),
        ("call-fingerprint", call.fingerprint.as_ref().map(|it| code(format!("{it:.16}")))),
        ("call-config-version", call.config_version.map(code)),
        (
            "call-trace",
            call.traceparent.as_deref().and_then(|it| Trace::parse(it, "")).map(|it| code(it.id())),
        ),
    ])
}

fn labelled(all: impl IntoIterator<Item = (&'static str, Option<Html>)>) -> Vec<(String, Html)> {
    all.into_iter().filter_map(|(label, value)| Some((t!(label), value?))).collect()
}

fn history(id: impl std::fmt::Display) -> Html {
    link(format!("/audit?target={id}"), code(id))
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
