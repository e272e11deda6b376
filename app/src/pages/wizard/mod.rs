//! Connecting a system, in five steps. The answers travel in the URL, so each step has its own and
//! Back keeps them. Nothing is given to an agent before step 4 is saved.

mod candidate;
mod choose;
mod consent;
mod done;
mod grant;
mod import;
mod stdio;
mod summary;
mod tools;
mod verify;

use super::prelude::*;

const CHOOSE: &str = "/tools/connect";
const IMPORT: &str = "/tools/connect/import";
const VERIFY: &str = "/tools/connect/verify";
const TOOLS: &str = "/tools/connect/tools";
const GRANT: &str = "/tools/connect/grant";
const DONE: &str = "/tools/connect/done";

const STEPS: [(&str, &str); 5] =
    [(CHOOSE, "choose"), (VERIFY, "verify"), (TOOLS, "tools"), (GRANT, "grant"), (DONE, "done")];

pub fn routes() -> Router {
    Router::new()
        .route(CHOOSE, get(choose::page))
        .route(IMPORT, get(import::page).post(import::submit))
        .route(VERIFY, get(verify::page).post(verify::connect))
        .route(TOOLS, get(tools::page).post(tools::submit))
        .route(GRANT, get(grant::page).post(grant::submit))
        .route(DONE, get(done::page))
        .route("/tools/connect/publish/{agent}", post(done::publish))
}

fn sheet(
    open: &str,
    connector: Option<&ConnectorReport>,
    content: impl IntoView + 'static,
) -> Sheet {
    let place = STEPS.iter().position(|(path, _)| *path == open);
    let steps = STEPS.iter().enumerate().map(|(at, (_, key))| {
        let is_past = Some(at) < place;
        let mark = if is_past { icon(Icon::Check) } else { (at + 1).into_html() };
        view! {
            <li class:past=is_past aria-current=(Some(at) == place).then_some("step")>
                <span class="mark">{mark}</span>
                <span class="label">{t!(format!("wizard-{key}"))}</span>
            </li>
        }
    });
    let steps =
        view! { <ol class="steps" aria-label=t!("wizard-steps")>{steps.collect_view()}</ol> };
    let subject = connector.map(|it| dotted([name(&it.name), code(it.system.place())]));
    Sheet::new(t!("connect-a-system")).back("/tools", t!("integrations")).note(subject).body((
        steps,
        connector.and_then(way_back_into_service),
        content,
    ))
}

/// Nothing can be given from a disabled connector, so each step offers to enable it.
fn way_back_into_service(connector: &ConnectorReport) -> Option<Html> {
    let action = LifecycleAction::Enable;
    (connector.status == ConnectorStatus::Disabled).then(|| {
        let form = Form::new(format!("/connectors/{}/lifecycle/{action}", connector.id));
        let enable = form.wrap(button(Weight::Primary, word(action)));
        notice(Tone::Wait, row((paragraph(t!("wizard-disabled")), end(enable))))
    })
}
