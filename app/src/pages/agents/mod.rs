//! Agents, and the org tree that they sit in.

pub mod cloning;
mod dependents;
pub(super) mod draft;
mod manifest;
mod new;
mod node;
mod people;
pub mod playground;
mod profile;
mod reach;
mod settings;
mod systems;
mod tokens;
mod tree;
mod uses;

use self::profile::{Profile, Tab};
use super::prelude::*;

const ROWS_ON_A_PAGE: usize = 50;

pub fn routes() -> Router {
    Router::new()
        .route("/agents", get(tree::page))
        .route("/agents/new", get(new::agent_page).post(new::create_agent))
        .route("/agents/nodes/new", get(new::org_unit_page).post(new::create_org_unit))
        .route("/agents/nodes/{id}", get(node::page).post(node::save))
        .route("/agents/nodes/{id}/rules", post(node::save_rules))
        .route("/agents/nodes/{id}/delete", post(node::delete))
        .route("/agents/{id}", get(page))
        .route("/agents/{id}/uses", post(uses::add))
        .route("/agents/{id}/manifest", post(manifest::save))
        .route("/agents/{id}/publish", post(draft::publish))
        .route("/agents/{id}/tokens", post(tokens::issue))
        .route("/agents/{id}/tokens/{token}/revoke", post(tokens::revoke))
        .route("/agents/{id}/settings", post(settings::save))
        .route("/agents/{id}/status", post(settings::set_status))
        .route("/agents/{id}/delete", post(settings::delete))
        .route("/agents/{id}/playground", get(playground_page))
        .route("/agents/{id}/playground/call", post(playground::call))
}

async fn page(visit: Visit, Path(id): Path<AgentId>) -> Answer {
    let profile = Profile::load(&visit, id).await?;
    match visit.query.parsed::<Tab>("tab").unwrap_or(Tab::Systems) {
        Tab::Systems => systems::page(&visit, profile).await,
        Tab::Manifest => manifest::page(&visit, profile).await,
        Tab::Tokens => tokens::page(&visit, profile).await,
        Tab::Playground => playground::page(&visit, profile).await,
        Tab::Settings => settings::page(&visit, profile).await,
    }
}

async fn playground_page(visit: Visit, Path(id): Path<AgentId>) -> Answer {
    let profile = Profile::load(&visit, id).await?;
    playground::page(&visit, profile).await
}

/// A page of a list that had to be loaded whole, and its pager. The cursor counts pages.
fn paged<T>(rows: &[T]) -> (&[T], Option<Html>) {
    let at: usize = visit().query.parsed("cursor").unwrap_or(0);
    let mut pages = rows.chunks(ROWS_ON_A_PAGE).skip(at);
    let shown = pages.next().unwrap_or_default();
    let next = pages.next().map(|_| (at + 1).to_string());
    (shown, pager(next.as_deref()))
}
