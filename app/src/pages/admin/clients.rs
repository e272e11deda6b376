//! Which MCP clients people may sign in, and those that the organisation has registered.

use super::Tab;
use crate::pages::prelude::*;

pub fn routes() -> Router {
    Router::new()
        .route("/admin/clients", post(create))
        .route("/admin/clients/allowed", post(save_allowed))
        .route("/admin/clients/{id}", post(update))
        .route("/admin/clients/{id}/delete", post(delete))
}

pub async fn page(visit: &Visit) -> Answer {
    let page: Page<RegisteredClient> =
        visit.list_clients().after(visit.query.get("cursor")).await?;
    let settings: Settings = visit.read_settings().await?;
    let agents: Vec<Agent> = visit.list_agents().param("for_people", true).all().await?;
    show(move || {
        let entries: Vec<Html> = page.data.iter().map(|client| entry(client, &agents)).collect();
        let registered = card(t!("clients-registered"), (create_form(&agents), entries));
        let allowed = card(t!("clients-allowed"), pad(allowed_form(&settings)));
        Tab::Clients.sheet((new_client(), allowed, registered, pager(page.next_cursor.as_deref())))
    })
}

fn new_client() -> Option<Html> {
    let IssuedClient { client, client_secret } = visit().issued()?;
    let secret = client_secret
        .map(|it| part(t!("oauth-client-secret"), (paragraph(t!("token-once")), copyable(&it))));
    let content = (part(t!("oauth-client-id"), copyable(&client.id.to_string())), secret);
    Some(shown_once(say!("client-created", name = name(&client.name)), content))
}

fn allowed_form(settings: &Settings) -> Html {
    let (form, allowed) =
        (Form::editing("/admin/clients/allowed", settings.version), &settings.allowed_clients);
    form.wrap((
        form.field("is_limited").label("clients-limited").value(allowed.is_some()).check(),
        form.field("allowed_clients")
            .label("clients-list")
            .values(allowed.iter().flatten())
            .optional()
            .lines(),
        button(Weight::Primary, t!("save")),
    ))
}

fn entry(client: &RegisteredClient, agents: &[Agent]) -> Html {
    let question = paragraph(say!("client-delete-question", name = name(&client.name)));
    let delete =
        Form::new(format!("/admin/clients/{}/delete", client.id)).confirmed(t!("delete"), question);
    let secret =
        client.confidential.then(|| badge(Tone::Plain, Icon::Key, t!("client-has-secret")));
    let form = Form::editing(format!("/admin/clients/{}", client.id), client.version);
    let edit = form.folded(
        t!("edit"),
        (controls(&form, Some(client), agents), button(Weight::Primary, t!("save"))),
    );
    item((headline(name(&client.name), secret, delete), soft(code(client.id)), edit))
}

fn create_form(agents: &[Agent]) -> Html {
    let form = Form::new("/admin/clients");
    let secret = form.field("confidential").label("client-confidential").check();
    let controls =
        (controls(&form, None, agents), secret, button(Weight::Primary, t!("client-register")));
    pad((soft(t!("clients-registered-note")), form.folded(t!("client-new"), controls)))
}

fn controls(form: &Form, client: Option<&RegisteredClient>, agents: &[Agent]) -> Html {
    let agents = or_none(
        t!("run-any-agent"),
        agents.iter().map(|it| (it.id.to_string(), plain(&it.name))).collect(),
    );
    let agent = form.field("agent_id").label("agent").values(client.and_then(|it| it.agent_id));
    let uris = form
        .field("redirect_uris")
        .label("client-redirects")
        .values(client.into_iter().flat_map(|it| &it.redirect_uris));
    (
        columns((
            form.field("name").values(client.map(|it| &it.name)).text(),
            agent.select(agents),
        )),
        uris.optional().lines(),
    )
        .into_html()
}

fn body(typed: &Params) -> Body<(NewClient, ClientPatch)> {
    body!((NewClient, ClientPatch) { name: typed.get("name"), redirect_uris: typed.lines("redirect_uris"), agent_id: typed.given("agent_id") })
}

async fn create(visit: Visit) -> Answer {
    let (body, confidential) = (body(&visit.typed).for_new(), visit.typed.has("confidential"));
    show_once(visit.create_client(body!(NewClient { confidential, ..body })).await?)
}

async fn update(visit: Visit, Path(id): Path<ClientId>) -> Answer {
    visit.update_client(id, body(&visit.typed).for_patch()).if_match(visit.seen()).await?;
    done("done-saved")
}

async fn delete(visit: Visit, Path(id): Path<ClientId>) -> Answer {
    visit.delete_client(id).await?;
    done("done-deleted")
}

/// A list with the box left empty is refused, since dropping it would allow every client.
async fn save_allowed(visit: Visit) -> Answer {
    let (listed, is_limited) =
        (visit.typed.lines("allowed_clients"), visit.typed.has("is_limited"));
    if !is_limited && !listed.is_empty() {
        return Err(FieldError::invalid(
            "allowed_clients",
            "must be empty unless the clients are limited",
        )
        .into());
    }
    let body = body!(SettingsPatch { allowed_clients: is_limited.then_some(listed) });
    visit.update_settings(body).if_match(visit.seen()).await?;
    done("done-saved")
}
