//! Integrations: the connectors, and beside them the rules that give their tools to agents.

pub mod catalog;
pub mod connections;
mod database;
mod detail;
pub mod drift;
pub mod frame;
mod git;
pub mod kind;
mod limits;
mod mcp;
mod mentions;
pub mod oauth;
pub mod openapi;
mod policy;
mod remote_agent;
mod scope;
mod settings;
pub mod system;

use self::frame::{connect_link, sheet};
use super::{prelude::*, rules};

pub fn routes() -> Router {
    Router::new()
        .route("/tools", get(page))
        .merge(connections::routes())
        .merge(detail::routes())
        .merge(git::routes())
        .merge(limits::routes())
        .merge(oauth::routes())
        .merge(policy::routes())
        .merge(scope::routes())
        .merge(settings::routes())
}

async fn page(visit: Visit) -> Answer {
    match visit.query.get("tab") {
        "catalog" => catalog::tab(visit).await,
        "grants" => rules::grants::tab(visit).await,
        "policies" => rules::policies::tab(visit).await,
        _ => cards(visit).await,
    }
}

pub async fn by_slug(visit: &Visit, slug: &str) -> Result<ConnectorReport, Reply> {
    let slug: Slug = slug.parse().map_err(|_| not_found())?;
    let found: Page<ConnectorReport> = visit.list_integrations().param("slug", slug).await?;
    found.data.into_iter().next().ok_or_else(not_found)
}

async fn cards(visit: Visit) -> Answer {
    let page: Page<ConnectorReport> =
        visit.list_integrations().after(visit.query.get("cursor")).await?;
    show(move || {
        let tiles = page.data.iter().map(|it| connector_tile(it, format!("/tools/{}", it.slug)));
        let cards = match page.data.is_empty() {
            true => empty(t!("no-connectors"), connect_link()),
            false => tiles_of(tiles.collect_view()),
        };
        sheet("connectors", (cards, pager(page.next_cursor.as_deref())))
    })
}

pub fn connector_tile(connector: &ConnectorReport, to: String) -> Html {
    let count = connector.tool_count;
    let facts = [
        word(connector.system.source()).into_html(),
        code(&connector.slug),
        say!("tool-count", count = count),
    ];
    let cause = connector.health.last_error_code.map(|fault| soft(prose(&word(fault))));
    tile(to, name(&connector.name), (soft(dotted(facts)), row(badges(connector)), cause))
}

fn badges(connector: &ConnectorReport) -> Html {
    let manual = (!connector.system.is_swept())
        .then(|| badge(Tone::Plain, Icon::Ring, t!("manual-check-only")));
    (health(&connector.health), manual, state(connector.status), held(connector)).into_html()
}

pub fn held(connector: &ConnectorReport) -> Option<Html> {
    let count = connector.held_for_review;
    (count > 0).then(|| badge(Tone::Wait, Icon::Clock, t!("held-for-review", count = count)))
}

pub fn is_failing(report: &HealthReport) -> bool {
    matches!(report.health, Health::NeedsCredentials | Health::NeedsReauth | Health::Broken)
        || report.last_error_code.is_some()
}

pub fn is_own_submission(visit: &Visit, connector: &ConnectorReport) -> bool {
    connector.status == ConnectorStatus::Review && connector.submitted_by == visit.user_id()
}

/// Whether the visitor submitted it, in a tenant where someone else must then approve it.
pub async fn needs_another_reviewer(
    visit: &Visit,
    connector: &ConnectorReport,
) -> Result<bool, Problem> {
    let is_mine = is_own_submission(visit, connector);
    Ok(is_mine && visit.read_settings().await?.two_person_review)
}

/// For a confirmation: the agents that would lose tools.
fn dependants(users: &[AgentUse]) -> Option<Html> {
    let names = listed(users.iter().map(|user| name(&user.name)));
    (!users.is_empty()).then(|| paragraph(say!("agents-would-lose", agents = names)))
}

/// After a check. One that failed shows in its badge and its reason, not as a success.
fn checked(report: &HealthReport) -> Answer {
    match report.health {
        Health::Connected => done("done-check"),
        Health::NeverChecked => done("done-document-read"),
        Health::Disabled if report.last_error_code.is_some() => done("done-but-check-failed"),
        Health::Disabled if report.last_checked_at.is_some() => done("done-check-disabled"),
        Health::Disabled => done("done-but-not-checked"),
        _ => Ok(Reply::Redirect(None, None)),
    }
}
