//! Routes for simulations and suggestions.

use axum::http::StatusCode;

use crate::rest::prelude::*;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(simulate))
        .routes(routes!(read_simulation, cancel_simulation))
        .routes(routes!(list_suggestions))
}

/// Try changes of rules on past calls
///
/// It saves nothing and sends nothing. If it is still running after `wait_seconds`, the answer is
/// 202 with its progress. For admins and auditors, and for an approver's standing approvals.
#[utoipa::path(
    post, path = "/v1/simulations",
    responses((status = 200, body = Simulation), (status = 202, body = Simulation))
)]
async fn simulate(
    api: Api,
    me: Person,
    Json(new): Json<NewSimulation>,
) -> Done<(StatusCode, Json<Simulation>)> {
    let simulation = api.simulations.start(&me, new).await?;
    let is_running = simulation.status == SimulationStatus::Running;
    Ok((if is_running { StatusCode::ACCEPTED } else { StatusCode::OK }, Json(simulation)))
}

/// Read the progress or the answer of one of your simulations of the last hour
#[utoipa::path(get, path = "/v1/simulations/{id}", responses((status = 200, body = Simulation)))]
async fn read_simulation(api: Api, me: Person, Path(id): Path<SimulationId>) -> Reply<Simulation> {
    ok(api.simulations.get(&me, id).await)
}

/// Cancel one of your simulations
#[utoipa::path(delete, path = "/v1/simulations/{id}", responses((status = 200, body = Simulation)))]
async fn cancel_simulation(
    api: Api,
    me: Person,
    Path(id): Path<SimulationId>,
) -> Reply<Simulation> {
    ok(api.simulations.cancel(&me, id).await)
}

/// List suggestions towards least privilege
///
/// For admins and auditors.
#[utoipa::path(
    get, path = "/v1/suggestions", params(Paging, SuggestionFilter),
    responses((status = 200, body = Page<Suggestion>))
)]
async fn list_suggestions(
    api: Api,
    me: Person,
    List(paging, filter): List<SuggestionFilter>,
) -> Reply<Page<Suggestion>> {
    ok(api.simulations.suggestions(&me, filter, &paging).await)
}
