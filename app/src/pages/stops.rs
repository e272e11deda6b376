//! Stops: the button that makes one, and lifting those that are in force.

use super::prelude::*;

/// The choice of the whole tenant.
const TENANT: &str = "tenant";

pub fn routes() -> Router {
    Router::new().route("/stops", get(page).post(create)).route("/stops/{id}/lift", post(lift))
}

/// For an admin, the way to stop `subject`: an agent's or a connector's id, or else everything.
pub fn stop_link(subject: Option<String>) -> Option<Html> {
    let to =
        subject.iter().fold(Params::default(), |query, id| query.and("subject", id)).at("/stops");
    visit()
        .is_admin()
        .then(|| view! { <a class="button cautious" href=to>{t!("stop-calls")}</a> }.into_html())
}

async fn page(visit: Visit) -> Answer {
    let stops: Vec<StopReport> = visit.list_stops().all().await?;
    let connectors: Vec<ConnectorReport> = visit.list_integrations().all().await?;
    let directory = Directory::load(&visit).await?;
    let users: Vec<User> = visit.list_users().all().await?;
    let approved: Vec<Approval> = match visit.is_admin() && !stops.is_empty() {
        true => visit.list_approvals().param("status", ApprovalStatus::Approved).all().await?,
        false => Vec::new(),
    };
    show(move || {
        let entries: Vec<Html> =
            stops.iter().map(|it| entry(it, &directory, &connectors, &users, &approved)).collect();
        let in_force = match entries.is_empty() {
            true => soft(t!("no-stops")),
            false => card(t!("stops-in-force"), entries),
        };
        let new = visit
            .is_admin()
            .then(|| card(t!("stop-calls"), pad(form(&directory, &connectors, &users))));
        Sheet::new(t!("stops")).note(t!("stops-note")).body((in_force, new))
    })
}

fn form(directory: &Directory, connectors: &[ConnectorReport], users: &[User]) -> Html {
    let agents =
        directory.agent_choices().into_iter().map(|(id, name)| (id, t!("the-agent", name = name)));
    let connectors = connectors.iter().map(|it| {
        (
            it.id.to_string(),
            t!("stop-connector", name = plain(&it.name), slug = it.slug.to_string()),
        )
    });
    let people =
        user_choices(users).into_iter().map(|(id, name)| (id, t!("the-person", name = name)));
    let offered = [(TENANT.to_owned(), t!("stop-everything"))]
        .into_iter()
        .chain(agents)
        .chain(connectors)
        .chain(people);
    let form = Form::new("/stops");
    let subject = form.field("subject").label("stop-subject").value(visit().query.get("subject"));
    form.wrap((
        subject.select(offered.collect()),
        form.field("reason").label("stop-reason").text(),
        button(Weight::Danger, t!("stop-now")),
    ))
}

fn entry(
    report: &StopReport,
    directory: &Directory,
    connectors: &[ConnectorReport],
    users: &[User],
    approved: &[Approval],
) -> Html {
    let Stop { id, agent_id, connector_id, user_id, reason, created_by, created_at } = &report.stop;
    let subject = match (agent_id, connectors.iter().find(|it| Some(it.id) == *connector_id)) {
        (Some(agent), _) => Some(directory.agent(*agent)),
        (None, Some(connector)) => {
            Some(link(format!("/tools/{}", connector.slug), name(&connector.name)))
        }
        (None, None) => user_id.is_none().then(|| say!("stop-everything")),
    };
    let person = users.iter().find(|user| Some(user.id) == *user_id).map(|user| name(&user.email));
    let subject = dotted(subject.into_iter().chain(person));
    let lifting = visit().is_admin().then(|| {
        let form = Form::new(format!("/stops/{id}/lift"));
        let calls = report.approved_calls.iter().map(|call| {
            let tool = link(format!("/approvals/{}", call.id), code(&call.tool));
            let arguments =
                approved.iter().find(|it| it.id == call.id).and_then(|it| it.arguments.as_ref());
            let facts = [name(&call.agent_name), ago(call.created_at)];
            (
                call.id.to_string(),
                dotted([tool].into_iter().chain(arguments.map(code)).chain(facts)),
            )
        });
        let choosing = (!report.approved_calls.is_empty())
            .then(|| form.field("run").label("stop-run").checks(calls.collect()));
        form.wrap((choosing, button(Weight::Plain, t!("stop-lift"))))
    });
    let made = created_by.iter().map(code).chain([ago(*created_at)]);
    let refused = end(button_link(format!("/calls?stop_id={id}"), t!("stop-refused-calls")));
    let about = item((row((strong(subject), soft(dotted(made)), refused)), quoted(reason)));
    (about, lifting.map(pad)).into_html()
}

async fn create(visit: Visit) -> Answer {
    let reason = visit.typed.get("reason");
    let body = match visit.typed.get("subject") {
        TENANT => body!(NewStop { reason }),
        agent_id if agent_id.parse::<AgentId>().is_ok() => body!(NewStop { reason, agent_id }),
        user_id if user_id.parse::<UserId>().is_ok() => body!(NewStop { reason, user_id }),
        connector_id => body!(NewStop { reason, connector_id }),
    };
    visit.create_stop(body).await?;
    done_at("/stops", "done-stopped")
}

async fn lift(visit: Visit, Path(id): Path<StopId>) -> Answer {
    let run = Params::default().and("run", visit.typed.all("run").join(","));
    visit.lift_stop(id).params(run).await?;
    done_at("/stops", "done-stop-lifted")
}
