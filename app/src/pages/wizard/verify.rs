//! Step 2: one press saves the connector and its credential, and checks them.

use super::{CHOOSE, TOOLS, VERIFY, sheet, stdio};
use crate::pages::{
    connectors::{by_slug, catalog, kind, oauth, openapi, system},
    prelude::*,
};

pub async fn page(visit: Visit) -> Answer {
    visit.needs_admin()?;
    let connector = known(&visit, &visit.query).await?;
    let entry = catalog::named(&visit, &visit.query).await?.filter(|_| connector.is_none());
    let local = stdio::named(&visit, &visit.query).await?.filter(|_| connector.is_none());
    let (mut discovered, mut per_org_unit) = (0, false);
    if let Some(connector) = &connector {
        let connections = connections(&visit, connector).await?;
        discovered = connections.iter().map(|it| it.tools_discovered).max().unwrap_or(0);
        per_org_unit = is_per_org_unit(&connections);
    }
    let saved: Vec<HttpCredential> = match (&connector, asked_kind(&visit.query)) {
        (None, ConnectorKind::Openapi) => visit.list_http_credentials().all().await?,
        _ => Vec::new(),
    };
    show(move || {
        let connector = connector.as_ref();
        let is_untried = discovered > 0 && connector.is_some_and(openapi::is_untried);
        let works = is_untried || connector.is_some_and(|it| it.health.health == Health::Connected);
        let form = Form::new(VERIFY);
        let fields = match (connector, &entry) {
            (Some(connector), _) if per_org_unit => to_connections(connector),
            (_, Some(entry)) => catalog::fields(&form, entry),
            (None, None) if local.is_some() => {
                local.iter().map(|it| stdio::fields(&form, it)).collect_view().into_html()
            }
            _ => (default_button(), fields(&form, asked_kind(&visit.query), connector, &saved))
                .into_html(),
        };
        let back = button_link(visit.query.without(&["lang"]).at(CHOOSE), t!("back"));
        let content = match works {
            true => {
                let next = primary_link(visit.query.without(&["lang"]).at(TOOLS), t!("continue"));
                let again = form.folded(
                    t!("change-details"),
                    (fields, checking_button(Weight::Plain, t!("connect"))),
                );
                (pad(again), pad(row((back, end(next))))).into_html()
            }
            false => pad(form
                .wrap((fields, row((back, end(checking_button(Weight::Primary, t!("connect")))))))),
        };
        let verdict = connector.map(|it| {
            let count = works.then(|| strong(t!("tools-discovered", count = discovered)));
            let flags = it.flags.iter().map(|flag| notice(Tone::Wait, word(*flag)));
            pad((
                row((health(&it.health), count)),
                health_reason(&it.health),
                is_untried.then(|| notice(Tone::Wait, t!("api-untried"))),
                flags.collect_view(),
            ))
        });
        sheet(VERIFY, connector, card(t!("wizard-verify"), (verdict, content)))
    })
}

/// The kind of a new connector.
fn asked_kind(answers: &Params) -> ConnectorKind {
    answers.parsed("kind").unwrap_or(ConnectorKind::Mcp)
}

fn fields(
    form: &Form,
    asked: ConnectorKind,
    known: Option<&ConnectorReport>,
    saved: &[HttpCredential],
) -> Html {
    let (slug, system) =
        (known.map(|it| hidden("connector", &it.slug)), known.map(|it| &it.system));
    if let Some((system, why)) = system.zip(known.and_then(system::why_fixed)) {
        let sign_in = (system.auth_kind() == AuthKind::Oauth).then(|| system::sign_in(form));
        return (slug, sign_in, system::credential(form, system.auth_kind(), true), why)
            .into_html();
    }
    let name =
        form.field("name").label("connector-name").optional().values(known.map(|it| &it.name));
    let new_slug = known.is_none().then(|| form.field("slug").optional().code());
    let chosen = system.map_or(asked, System::kind);
    (
        (slug, hidden("kind", chosen)),
        kind::of(chosen).fields(form, system, true),
        openapi::saved_credential(form, saved),
        columns((name.text(), new_slug)),
        kind::of(chosen).details(form, system),
    )
        .into_html()
}

/// A credential entered here would make a tenant-wide connection, which serves every other node.
fn is_per_org_unit(connections: &[ConnectionReport]) -> bool {
    !connections.is_empty() && connections.iter().all(|it| it.connection.node_id.is_some())
}

fn to_connections(connector: &ConnectorReport) -> Html {
    let tab = link(format!("/tools/{}?tab=connections", connector.slug), t!("wizard-connections"));
    (hidden("connector", &connector.slug), paragraph((t!("connections-per-node"), " ", tab)))
        .into_html()
}

pub async fn connect(visit: Visit) -> Answer {
    let typed = &visit.typed;
    let known = known(&visit, typed).await?;
    let per_org_unit = match &known {
        Some(known) => is_per_org_unit(&connections(&visit, known).await?),
        None => false,
    };
    match known {
        Some(known)
            if per_org_unit
                || known.status != ConnectorStatus::Draft
                || known.system.mcp().is_some_and(|it| it.transport == Transport::Stdio) =>
        {
            verify(&visit, known).await
        }
        Some(known) => {
            let patch = definition(typed, known.system.kind(), Some(&known.system))?;
            visit.update_connector(&known, patch).await?;
            verify(&visit, by_slug(&visit, &known.slug).await?).await
        }
        None => {
            let asked = asked_kind(typed);
            let wiring = match stdio::named(&visit, typed).await? {
                Some(server) => stdio::body(typed, &server)?,
                None => definition(typed, asked, None)?,
            };
            let new = body!(AnyConnector { slug: typed.given("slug"), ..wiring });
            let entry = catalog::named(&visit, typed).await?;
            let made = visit.create_connector(asked, entry.as_ref().map(|it| &it.key), new).await?;
            let id = made.id;
            let verified = verify(&visit, made).await;
            if verified.is_err() {
                // Its credential or its sign-in was refused, and a refused form changes nothing.
                visit.delete_integration(id).await?;
            }
            verified
        }
    }
}

/// This step's address, with the answers so far.
fn page_of(typed: &Params, connector: &ConnectorReport) -> String {
    let page = typed.local_path(FORM_PAGE);
    let answers =
        Params::parse(page.as_ref().and_then(|it| it.query()).unwrap_or_default().as_bytes());
    answers.with("connector", &connector.slug).at(VERIFY)
}

fn definition(
    typed: &Params,
    of: ConnectorKind,
    stored: Option<&System>,
) -> Result<Body<AnyConnector>, FieldError> {
    // A short name says more than the host does, which the server would take. The catalog has its own.
    let name = typed.given("name").or(typed.given("slug").filter(|_| !typed.has("catalog")));
    Ok(body!(AnyConnector { name, ..kind::of(of).body(typed, stored, true)? }))
}

/// A credential goes to the tenant-wide connection, and entering it checks it.
async fn verify(visit: &Visit, connector: ConnectorReport) -> Answer {
    if let Some((name, value)) = connector.system.git_secret().zip(visit.typed.given("git_token")) {
        visit.set_secret(name, body!(SetSecret { value })).await?;
    }
    let all = connections(visit, &connector).await?;
    let shared = all.iter().map(|it| &it.connection).find(|it| it.node_id.is_none());
    let entered = system::typed_credentials(&visit.typed, connector.system.auth_kind());
    // What was typed before a saved credential was chosen must not replace its value.
    match (entered.filter(|_| !visit.typed.has(openapi::SAVED)), shared) {
        (Some(credentials), Some(Connection { id, .. })) => {
            visit.update_connection(*id, body!(ConnectionPatch { credentials })).await?;
        }
        (Some(_), None) if is_per_org_unit(&all) => {
            let why = "Its connections belong to org nodes. Set the credential on one of them.";
            return Err(Code::WrongStatus.because(why).into());
        }
        (Some(credentials), None) => {
            let new = body!(NewConnection { connector_id: connector.id, credentials });
            visit.create_connection(new).await?;
        }
        (None, _) if signs_in(&visit.typed, &connector) => {
            return sign_in(visit, &connector, shared.map(|it| it.id)).await;
        }
        (None, _) => {
            visit.test_integration(connector.id).await?;
        }
    }
    go(page_of(&visit.typed, &connector))
}

/// With no token to check, Connect does what Sign in does.
fn signs_in(typed: &Params, connector: &ConnectorReport) -> bool {
    connector.system.auth_kind() == AuthKind::Oauth
        && (typed.get("intent") == "sign_in" || connector.health.health == Health::NeedsCredentials)
}

async fn sign_in(
    visit: &Visit,
    connector: &ConnectorReport,
    shared: Option<ConnectionId>,
) -> Answer {
    let back = page_of(&visit.typed, connector);
    if let Some(id) = shared {
        return oauth::begin(visit, id, back).await;
    }
    let made = visit
        .create_connection(body!(NewConnection { connector_id: connector.id }))
        .await?
        .connection;
    let begun = oauth::begin(visit, made.id, back).await;
    if begun.is_err() {
        visit.delete_connection(made.id).await?;
    }
    begun
}

async fn known(visit: &Visit, answers: &Params) -> Result<Option<ConnectorReport>, Reply> {
    let Some(slug) = answers.given("connector") else { return Ok(None) };
    by_slug(visit, slug).await.map(Some)
}

async fn connections(
    visit: &Visit,
    connector: &ConnectorReport,
) -> Result<Vec<ConnectionReport>, Problem> {
    Ok(visit.list_connections().param("connector_id", connector.id).all().await?)
}
