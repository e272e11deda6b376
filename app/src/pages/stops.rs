//! Stops: the button that makes one, and lifting those that are in force.

use super::prelude::*;

/// The choice of the whole tenant.
const TENANT: &str = "tenant";

pub fn routes() -> Router {
    Router::new().route("/stops", get(page).post(create)).route("/stops/{id}/lift", post(lift))
}

/// For an admin, the way to stop `subject`: an agent's or a connector's id, or else everything.
pub fn stop_link(subject: Option<String>) -> Option<AnyView> {
    let to =
        subject.iter().fold(Params::default(), |query, id| query.and("subject", id)).at("/stops");
    visit()
        .is_admin()
        .then(|| view! { <a class="button cautious" href=to>{t!("stop-calls")}</a> }.into_any())
}

async fn page(visit: Visit) -> Answer {
    let stops: Vec<StopReport> = visit.all("/v1/stops").await?;
    let connectors: Vec<ConnectorReport> = visit.all("/v1/integrations").await?;
    let directory = Directory::load(&visit).await?;
    let approved: Vec<Approval> = match visit.is_admin() && !stops.is_empty() {
        true => visit.all("/v1/approvals?status=approved").await?,
        false => Vec::new(),
    };
    show(move || {
        let entries: Vec<AnyView> =
            stops.iter().map(|it| entry(it, &directory, &connectors, &approved)).collect();
        let in_force = match entries.is_empty() {
            true => soft(t!("no-stops")),
            false => card(t!("stops-in-force"), entries),
        };
        let new =
            visit.is_admin().then(|| card(t!("stop-calls"), pad(form(&directory, &connectors))));
        Sheet::new(t!("stops")).note(t!("stops-note")).body((in_force, new))
    })
}

fn form(directory: &Directory, connectors: &[ConnectorReport]) -> AnyView {
    let agents =
        directory.agent_choices().into_iter().map(|(id, name)| (id, t!("the-agent", name = name)));
    let connectors = connectors.iter().map(|it| {
        (
            it.id.to_string(),
            t!("stop-connector", name = plain(&it.name), slug = it.slug.to_string()),
        )
    });
    let offered =
        [(TENANT.to_owned(), t!("stop-everything"))].into_iter().chain(agents).chain(connectors);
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
    approved: &[Approval],
) -> AnyView {
    let Stop { id, agent_id, connector_id, reason, created_by, created_at } = &report.stop;
    let subject = match (agent_id, connectors.iter().find(|it| Some(it.id) == *connector_id)) {
        (Some(agent), _) => directory.agent(*agent),
        (None, Some(connector)) => {
            link(format!("/tools/{}", connector.slug), name(&connector.name))
        }
        (None, None) => say!("stop-everything"),
    };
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
    let about = item((row((strong(subject), soft(dotted(made)))), quoted(reason)));
    (about, lifting.map(pad)).into_any()
}

async fn create(visit: Visit) -> Answer {
    let (typed, mut body) = (&visit.typed, json!({"reason": visit.typed.get("reason")}));
    match typed.get("subject") {
        TENANT => {}
        id if id.parse::<AgentId>().is_ok() => body = with(body, "agent_id", id),
        id => body = with(body, "connector_id", id),
    }
    visit.post("/v1/stops", body).await?;
    done_at("/stops", "done-stopped")
}

async fn lift(visit: Visit, Path(id): Path<StopId>) -> Answer {
    let run = Params::default().and("run", visit.typed.all("run").join(","));
    visit.delete(&run.at(&format!("/v1/stops/{id}"))).await?;
    done_at("/stops", "done-stop-lifted")
}
