//! Step 4: who gets the tools, and which of them wait for a person.

use std::collections::HashSet;

use super::{
    DONE, GRANT, TOOLS,
    candidate::{self, Candidate},
    consent, sheet, summary,
};
use crate::pages::{prelude::*, projects};

pub async fn page(visit: Visit) -> Answer {
    let (connector, all) = candidate::load(&visit, &visit.query).await?;
    let answers = if visit.outcome.is_some() {
        typed_answers(&visit.typed, &all)
    } else {
        visit.query.clone()
    };
    let directory = Directory::load(&visit).await?;
    let has_recipients =
        ["node_id", "agent_ids", "new_agent"].iter().any(|field| answers.has(field));
    let preview = match has_recipients {
        true => Some(candidate::preview(&visit, &all, &answers).await),
        false => None,
    };
    show(move || {
        let (form, chosen) = (Form::new(GRANT), candidate::chosen(&all, &answers));
        let outdated = (chosen.len() < answers.all("tool").len())
            .then(|| notice(Tone::Bad, t!("choice-outdated")));
        let switches = chosen.iter().map(|tool| switch(tool, candidate::waits(tool, &answers)));
        let may_publish =
            preview.as_ref().is_some_and(|it| it.as_ref().is_ok_and(|it| it.may_publish));
        let publish =
            may_publish.then(|| choice(Weight::Plain, "intent", "publish", t!("save-and-publish")));
        let buttons = row((
            choice(Weight::Plain, "intent", "back", t!("back")),
            end((
                previewed("publish", publish),
                choice(Weight::Primary, "intent", "draft", t!("save-to-draft")),
            )),
        ));
        let changes = summary::of(preview.as_ref(), &form, &answers, &connector, &directory);
        let update = view! { <div class="unscripted">{choice(Weight::Plain, "intent", "preview", t!("update-summary"))}</div> };
        let controls = (
            carry(&answers.only(&["connector", "tool"])),
            no_default_button(),
            card(t!("who-gets-them"), pad(recipients(&form, &answers, &directory))),
            connector.system.scope().map(|scope| project(&form, &answers, &directory, scope)),
            card((t!("which-wait"), subtitle(t!("which-wait-note"))), switches.collect_view()),
            card(
                t!("what-will-change"),
                (pad((previewed("summary", changes), update)), pad(buttons)),
            ),
        );
        sheet(GRANT, Some(&connector), (outdated, form.wrap(controls)))
    })
}

/// A region that an island renews as the form is filled in.
fn previewed(id: &'static str, content: impl IntoView + 'static) -> Html {
    view! { <div id=id class="part" data-previewed="">{content}</div> }.into_html()
}

fn recipients(form: &Form, answers: &Params, directory: &Directory) -> Html {
    let field = |name| form.field(name).label(&format!("wizard-{name}")).values(answers.all(name));
    let active = directory.agents.iter().filter(|agent| agent.status == AgentStatus::Active);
    let ids: HashSet<String> = active.map(|agent| agent.id.to_string()).collect();
    let mut active = directory.agent_choices();
    active.retain(|(id, _)| ids.contains(id));
    let nodes = or_none(t!("no-node"), directory.org_unit_choices());
    columns((
        (!active.is_empty()).then(|| field("agent_ids").checks(active)),
        (!directory.nodes.is_empty()).then(|| field("node_id").select(nodes)),
        field("new_agent").text(),
    ))
}

/// A scoped connector serves only inside a project.
fn project(form: &Form, answers: &Params, directory: &Directory, scope: &ScopeSettings) -> Html {
    if directory.projects.is_empty() {
        let next = button_link("/projects", t!("projects"));
        return card(t!("wizard-where"), empty(t!("wizard-no-projects"), next));
    }
    let offered = or_none(t!("wizard-hire-later"), projects::offered(&directory.projects));
    let project = form.field("project_id").values(answers.all("project_id")).select(offered);
    let values = projects::scope_field(form.field("scope"), scope.hint.as_ref());
    let values = values.values(answers.all("scope")).optional().lines();
    card(t!("wizard-where"), pad(columns((project, values))))
}

fn switch(tool: &Candidate, is_on: bool) -> Html {
    let own = &tool.definition.name;
    let control = view! {
        <label class="option">
            <input type="checkbox" role="switch" name="waits" value=tool.key() checked=is_on disabled=tool.must_wait()/>
            <span>{t!("requires-approval")}<span class="unseen">" "{code(own)}</span></span>
        </label>
    };
    let key = if tool.merges() { "catalog-must-wait" } else { "must-wait" };
    let why = match tool.is_forced {
        true => Some(soft(rule(&Rule::ForcedGate))),
        false => tool.must_wait().then(|| soft(t!(key))),
    };
    item((row((code(own), nature(&tool.definition), end(control))), why))
}

fn typed_answers(typed: &Params, all: &[Candidate]) -> Params {
    let on = typed.all("waits");
    let free = candidate::chosen(all, typed).into_iter().filter(|tool| !tool.must_wait());
    let flipped = free.filter(|tool| tool.waits_at_first() != on.contains(&&*tool.key()));
    let kept = [
        "connector",
        "tool",
        "node_id",
        "agent_ids",
        "new_agent",
        "project_id",
        "scope",
        consent::DENIES,
        consent::GAINS,
    ];
    flipped.fold(typed.only(&kept), |answers, tool| answers.and("flipped", tool.key()))
}

pub async fn submit(visit: Visit) -> Answer {
    let (_, all) = candidate::load(&visit, &visit.typed).await?;
    let answers = typed_answers(&visit.typed, &all);
    let intent = match visit.typed.get("intent") {
        "back" => return go(answers.at(TOOLS)),
        intent @ ("draft" | "publish") => intent,
        _ => return go(answers.at(GRANT)),
    };
    if candidate::chosen(&all, &answers).len() < answers.all("tool").len() {
        return Err(Code::FingerprintOutdated.because("A chosen tool has changed.").into());
    }
    if !["node_id", "agent_ids", "new_agent"].iter().any(|field| answers.has(field)) {
        return Err(Flaw::Required.at("new_agent").into());
    }
    let foreseen = candidate::preview(&visit, &all, &answers).await?;
    let answers = consent::still_given(&answers, &foreseen);
    let body = candidate::attachment(&all, &answers.with("intent", intent));
    let attached: Attached = visit.attach(body).await?;
    let is_new = |agent: &&AttachedAgent| answers.given("new_agent").map(trim) == Some(&agent.name);
    let made = attached.agents.iter().filter(is_new);
    go(made
        .fold(answers.without(&["new_agent"]), |answers, agent| answers.and("agent_ids", agent.id))
        .at(DONE))
}
