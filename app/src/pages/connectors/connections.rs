//! A connector's connections: one credential each, for the tenant or for an org node.

use super::{checked, is_failing, oauth, system};
use crate::pages::prelude::*;

pub fn routes() -> Router {
    Router::new()
        .route("/connectors/{id}/connections", post(create))
        .route("/connections/{id}", post(update))
        .route("/connections/{id}/check", post(check))
        .route("/connections/{id}/delete", post(delete))
}

pub fn tab(
    connector: &ConnectorReport,
    connections: &[ConnectionReport],
    directory: &Directory,
) -> Html {
    let entries = connections.iter().map(|report| entry(connector, report, directory));
    let none = connections.is_empty().then(|| empty(t!("no-connections"), ()));
    let add = visit().is_admin().then(|| {
        let form = Form::new(format!("/connectors/{}/connections", connector.id));
        let controls = (
            fields(&form, connector, None, directory),
            checking_button(Weight::Primary, t!("connect")),
        );
        pad(form.folded(t!("add-connection"), controls))
    });
    card(t!("connector-connections"), (entries.collect_view(), none, add))
}

/// What people call it.
pub fn label(connection: &Connection) -> String {
    connection.label.as_ref().map_or_else(|| t!("unlabelled-connection"), |label| label.to_string())
}

fn entry(connector: &ConnectorReport, report: &ConnectionReport, directory: &Directory) -> Html {
    let ConnectionReport { connection, tools_discovered, .. } = report;
    let facts = [
        Some(directory.node(connection.node_id)),
        (report.health.health == Health::Connected)
            .then(|| say!("tools-discovered", count = *tools_discovered)),
        report.oauth.as_ref().map(oauth::signed_in),
        report.health.last_checked_at.map(|at| say!("checked", when = ago(at))),
    ];
    let (path, is_admin) = (format!("/connections/{}", connection.id), visit().is_admin());
    let actions = is_admin.then(|| {
        let check = Form::new(format!("{path}/check"))
            .wrap(checking_button(Weight::Plain, t!("check-now")));
        let question = paragraph(say!(
            "confirm-delete-connection",
            connection = name(&label(connection)),
            reach = directory.node(connection.node_id),
        ));
        let delete = Form::new(format!("{path}/delete")).confirmed(t!("delete"), question);
        end((connection.enabled.then_some(check), delete))
    });
    let edit = is_admin.then(|| {
        let form = Form::editing(&path, connection.version);
        let enabled =
            form.field("enabled").label("connection-enabled").value(connection.enabled).check();
        let fields = fields(&form, connector, Some(connection), directory);
        form.folded(
            t!("edit-connection"),
            (fields, enabled, checking_button(Weight::Primary, t!("save"))),
        )
    });
    let signs_in = is_admin && connector.system.auth_kind() == AuthKind::Oauth;
    item((
        row((strong(name(&label(connection))), health(&report.health), actions)),
        soft(dotted(facts.into_iter().flatten())),
        health_reason(&report.health),
        signs_in.then(|| oauth::form(connection.id)),
        edit,
    ))
}

fn fields(
    form: &Form,
    connector: &ConnectorReport,
    known: Option<&Connection>,
    directory: &Directory,
) -> Html {
    let auth_kind = connector.system.auth_kind();
    let label = form.field("label").label("connection-label").optional();
    let node =
        form.field("node_id").label("connection-node").values(known.and_then(|it| it.node_id));
    let placed = columns((
        label.values(known.and_then(|it| it.label.as_ref())).text(),
        node.select(or_none(t!("whole-tenant"), directory.org_unit_choices())),
    ));
    (hidden("auth_kind", auth_kind), system::credential(form, auth_kind, known.is_some()), placed)
        .into_html()
}

fn body(typed: &Params) -> Body<(NewConnection, ConnectionPatch)> {
    let credentials = typed.parsed("auth_kind").and_then(|it| system::typed_credentials(typed, it));
    let (label, node_id) = (typed.given("label"), typed.given("node_id"));
    body!((NewConnection, ConnectionPatch) { label, node_id, credentials })
}

async fn create(visit: Visit, Path(id): Path<ConnectorId>) -> Answer {
    let body = body!(NewConnection { connector_id: id, ..body(&visit.typed).for_new() });
    checked(&visit.create_connection(body).await?.health)
}

async fn update(visit: Visit, Path(id): Path<ConnectionId>) -> Answer {
    let enabled = visit.typed.has("enabled");
    let body = body!(ConnectionPatch { enabled, ..body(&visit.typed).for_patch() });
    let report: ConnectionReport = visit.update_connection(id, body).if_match(visit.seen()).await?;
    if is_failing(&report.health) { done("done-but-failing") } else { done("done-saved") }
}

async fn check(visit: Visit, Path(id): Path<ConnectionId>) -> Answer {
    let report: ConnectionReport = visit.test_connection(id).await?;
    checked(&report.health)
}

async fn delete(visit: Visit, Path(id): Path<ConnectionId>) -> Answer {
    visit.delete_connection(id).await?;
    done("done-deleted")
}
