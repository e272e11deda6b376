//! An agent's own settings. They apply at once, with nothing to publish.

use super::{
    dependents::Dependents,
    people,
    profile::{Profile, Tab},
};
use crate::pages::prelude::*;

pub async fn page(visit: &Visit, profile: Profile) -> Answer {
    visit.needs_admin()?;
    let users: Vec<User> = visit.list_users().all().await?;
    let dependents = Dependents::of_agent(visit, profile.agent.id).await?;
    show(move || {
        let stopping = (pad(pausing(&profile)), pad(removal(&profile, &dependents)));
        let body = (
            card(t!("agent-tab-settings"), pad(editor(&profile, &users))),
            card(t!("agent-stopping"), stopping),
        );
        profile.sheet(Tab::Settings, body.into_html())
    })
}

pub async fn save(visit: Visit, Path(id): Path<AgentId>) -> Answer {
    let typed = &visit.typed;
    let body = body!(AgentPatch {
        name: typed.get("name"),
        people: people::typed(typed),
        node_id: typed.given("node_id"),
        supervisor_id: typed.get("supervisor_id"),
        hold_seconds: typed.given("hold_seconds"),
        calls_per_minute: typed.given("calls_per_minute"),
    });
    visit.update_agent(id, body).if_match(visit.seen()).await?;
    done("done-saved")
}

pub async fn set_status(visit: Visit, Path(id): Path<AgentId>) -> Answer {
    visit.update_agent(id, body!(AgentPatch { status: visit.typed.given("status") })).await?;
    match visit.typed.parsed::<AgentStatus>("status") {
        Some(AgentStatus::Paused) => done("done-agent-paused"),
        _ => done("done-agent-resumed"),
    }
}

pub async fn delete(visit: Visit, Path(id): Path<AgentId>) -> Answer {
    visit.delete_agent(id).await?;
    done_at("/agents", "done-deleted")
}

fn editor(profile: &Profile, users: &[User]) -> Html {
    let (agent, form) =
        (&profile.agent, Form::editing(profile.path("settings"), profile.agent.version));
    let nodes = or_none(t!("agent-unplaced"), profile.directory.org_unit_choices());
    let node = form.field("node_id").label("agent-node").values(agent.node_id);
    let supervisor =
        form.field("supervisor_id").label("agent-supervisor").value(agent.supervisor_id);
    let hold = form.field("hold_seconds").label("agent-hold").values(agent.hold_seconds);
    let rate = form.field("calls_per_minute").label("agent-rate").values(agent.calls_per_minute);
    form.wrap((
        form.field("name").value(&agent.name).text(),
        people::field(&form, agent.people.as_ref()),
        columns((node.select(nodes), supervisor.select(user_choices(users)))),
        columns((hold.optional().number(), rate.optional().number())),
        button(Weight::Primary, t!("save")),
    ))
}

fn pausing(profile: &Profile) -> Html {
    let (note, next, label) = match profile.agent.status {
        AgentStatus::Active => (t!("agent-pause-note"), AgentStatus::Paused, t!("agent-pause")),
        AgentStatus::Paused => (t!("agent-resume-note"), AgentStatus::Active, t!("agent-resume")),
    };
    let switch =
        Form::new(profile.path("status")).wrap(choice(Weight::Plain, "status", next, label));
    row((paragraph(note), end(switch)))
}

fn removal(profile: &Profile, dependents: &Dependents) -> Html {
    let lost = dependents.tally().map(|tally| (paragraph(t!("agent-delete-takes")), tally));
    let question = paragraph(say!("agent-delete-question", agent = name(&profile.agent.name)));
    let confirm = Form::new(profile.path("delete")).confirmed(t!("agent-delete"), (question, lost));
    row((paragraph(t!("agent-delete-note")), end(confirm)))
}
