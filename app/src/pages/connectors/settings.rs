//! A connector's name, address and limits, and its deletion.

use super::{dependants, kind, system};
use crate::pages::prelude::*;

pub fn routes() -> Router {
    Router::new()
        .route("/connectors/{id}/settings", post(save))
        .route("/connectors/{id}/delete", post(delete))
}

pub fn tab(connector: &ConnectorReport, users: &[AgentUse], mentions: Option<Html>) -> Html {
    let ConnectorReport { id, system, .. } = connector;
    let form = Form::editing(format!("/connectors/{id}/settings"), connector.version);
    let kind = kind::of(system.kind());
    let wiring = match system::why_fixed(connector) {
        None => {
            let fields =
                (kind.fields(&form, Some(system), false), kind.details(&form, Some(system)));
            (hidden("kind", system.kind()), fields).into_html()
        }
        Some(why) => {
            let check = system.openapi().map(|api| super::openapi::check_field(&form, Some(api)));
            (check, facts(kind.facts(system)), why).into_html()
        }
    };
    let timeout = form.field("timeout_seconds").value(connector.timeout_seconds).number();
    let cap = form.field("max_concurrent_calls").value(connector.max_concurrent_calls).number();
    let named = form.field("name").value(&connector.name).text();
    let controls = (named, columns((timeout, cap)), wiring, button(Weight::Primary, t!("save")));

    let question = paragraph(say!("confirm-delete-connector", connector = name(&connector.name)));
    let delete = Form::new(format!("/connectors/{id}/delete"));
    let delete = delete.confirmed(t!("delete-connector"), (question, dependants(users)));
    let deletion = match mentions {
        Some(mentions) => pad((paragraph(t!("connector-in-use")), mentions)),
        None => pad(row((soft(t!("delete-connector-note")), end(delete)))),
    };
    card(t!("connector-settings"), (pad(form.wrap(controls)), deletion))
}

async fn save(visit: Visit, Path(id): Path<ConnectorId>) -> Answer {
    let typed = &visit.typed;
    let connector: ConnectorReport = visit.read_integration(id).await?;
    let system = &connector.system;
    // Only the form of a draft has the fields of its kind.
    let of_kind = match typed.has("kind") {
        true => kind::of(system.kind()).body(typed, Some(system), false)?,
        false if system.openapi().is_some() => super::openapi::typed_check(typed).into(),
        false => Body::default(),
    };
    let patch = body!(AnyConnector {
        name: typed.get("name"),
        timeout_seconds: typed.get("timeout_seconds"),
        max_concurrent_calls: typed.given("max_concurrent_calls"),
        ..of_kind
    });
    visit.update_connector(&connector, patch).if_match(visit.seen()).await?;
    done("done-saved")
}

async fn delete(visit: Visit, Path(id): Path<ConnectorId>) -> Answer {
    visit.delete_integration(id).await?;
    done_at("/tools", "done-deleted")
}
