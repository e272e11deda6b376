//! Grants: who may call which tools.

use super::{Rules, pattern_fields, with_subject};
use crate::pages::{connectors::connections, prelude::*};

pub fn routes() -> Router {
    Router::new()
        .route("/grants", post(create))
        .route("/grants/{id}", post(update))
        .route("/grants/{id}/delete", post(delete))
}

pub async fn tab(visit: Visit) -> Answer {
    let only = visit.query.parsed("id").map(|id| visit.read_grant(id));
    let rules: Rules<GrantReport> = Rules::load(&visit, visit.list_grants(), only).await?;
    let reports: Vec<ConnectionReport> = visit.list_connections().all().await?;
    show(move || {
        let pins = pins(&rules.connectors, &reports);
        let form = Form::new("/grants");
        let controls =
            (rules.subject_field(&form), fields(&form, None, &pins), save_or_try(t!("save")));
        let add = form.folded(t!("add-grant"), controls);
        rules.sheet("grants", |grant| entry(grant, &rules.directory, &pins), add)
    })
}

fn pins(connectors: &[ConnectorReport], reports: &[ConnectionReport]) -> Vec<Choice> {
    let named = reports.iter().filter_map(|ConnectionReport { connection, .. }| {
        let owner = connectors.iter().find(|it| it.id == connection.connector_id)?;
        let label = format!("{} › {}", plain(&owner.name), plain(&connections::label(connection)));
        Some((connection.id.to_string(), label))
    });
    named.collect()
}

fn entry(report: &GrantReport, directory: &Directory, pins: &[Choice]) -> Html {
    let GrantReport { grant, escaped_by, last_used_at, warnings } = report;
    let subject = || directory.subject(grant.agent_id, grant.node_id);
    let pin = grant.connection_id.map(|id| {
        match pins.iter().find(|(known, _)| *known == id.to_string()) {
            Some((_, label)) => say!("grant-pinned", connection = name(label)),
            None => say!("grant-pin-gone"),
        }
    });
    let facts = [
        Some(subject()),
        grant.source.map(|source| say!("only-source", source = word(source))),
        grant.role.as_ref().map(|role| say!("only-role", role = code(role))),
        pin,
        grant.yields_to_denies.then(|| say!("grant-yields")),
        Some(match last_used_at {
            Some(at) => {
                link(format!("/calls?grant_id={}", grant.id), say!("last-used", when = ago(*at)))
            }
            None => link(format!("/calls?grant_id={}", grant.id), t!("no-use-recorded")),
        }),
    ];
    let escaping = (!escaped_by.is_empty()).then(|| {
        let agents = listed(escaped_by.iter().map(|it| directory.agent(it.id)));
        notice(Tone::Wait, paragraph(say!("grant-escaped", agents = agents)))
    });
    let (path, is_admin) = (format!("/grants/{}", grant.id), visit().is_admin());
    let delete = is_admin.then(|| {
        let key = format!("confirm-delete-{}", grant.effect);
        let question =
            paragraph(say!(key, pattern = code(&grant.tool_pattern), subject = subject()));
        end(Form::new(format!("{path}/delete")).confirmed_or_tried(
            t!("delete"),
            &grant.tool_pattern,
            question,
        ))
    });
    let edit = is_admin.then(|| {
        let form = Form::editing(&path, grant.version);
        form.folded(t!("edit"), (fields(&form, Some(grant), pins), save_or_try(t!("save"))))
    });
    let heading = row((state(grant.effect), code(&grant.tool_pattern), delete));
    item((
        heading,
        soft(dotted(facts.into_iter().flatten())),
        escaping,
        likely_mistakes(warnings),
        edit,
    ))
}

fn fields(form: &Form, known: Option<&Grant>, pins: &[Choice]) -> Html {
    let effect =
        form.field("effect").values(known.map(|it| it.effect)).select(choices(Effect::iter()));
    let pin = form
        .field("connection_id")
        .label("grant-connection")
        .values(known.and_then(|it| it.connection_id));
    // A pin on a deleted connection refuses calls, and saving the form must not lift it unasked.
    let gone = known.and_then(|it| it.connection_id).map(|id| id.to_string());
    let gone = gone
        .filter(|id| pins.iter().all(|(known, _)| known != id))
        .map(|id| (id, t!("deleted-one")));
    let pin =
        pin.select(or_none(t!("nearest-connection"), pins.iter().cloned().chain(gone).collect()));
    let pattern = pattern_fields(
        form,
        known.map(|it| &it.tool_pattern),
        known.and_then(|it| it.source),
        known.and_then(|it| it.role.as_ref()),
        Source::iter(),
    );
    (pattern, columns((effect, pin))).into_html()
}

fn body(typed: &Params) -> Body<(NewGrant, GrantPatch)> {
    body!((NewGrant, GrantPatch) {
        tool_pattern: typed.get("tool_pattern"),
        source: typed.given("source"),
        role: typed.given("role"),
        effect: typed.given("effect"),
        connection_id: typed.given("connection_id"),
    })
}

async fn create(visit: Visit) -> Answer {
    let body = with_subject(body(&visit.typed).for_new(), &visit.typed)?;
    let request = visit.create_grant(body);
    if visit.is_trying() {
        return try_in_form(&visit, vec![request.proposed()]).await;
    }
    saved(&request.await?)
}

async fn update(visit: Visit, Path(id): Path<GrantId>) -> Answer {
    let request = visit.update_grant(id, body(&visit.typed).for_patch());
    if visit.is_trying() {
        return try_in_form(&visit, vec![request.proposed()]).await;
    }
    saved(&request.if_match(visit.seen()).await?)
}

fn saved(report: &GrantReport) -> Answer {
    match (report.escaped_by.is_empty(), report.warnings.is_empty()) {
        (false, _) => done("done-but-escaped"),
        (true, false) => done_at(rule_address("grants", report.grant.id), "done-but-idle"),
        (true, true) => done("done-saved"),
    }
}

async fn delete(visit: Visit, Path(id): Path<GrantId>) -> Answer {
    send_or_try_apart(&visit, visit.delete_grant(id), "done-deleted").await
}
