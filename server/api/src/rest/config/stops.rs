//! Stopping calls, and letting them through again.

use crate::rest::prelude::*;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(list_stops, create_stop)).routes(routes!(read_stop, lift_stop))
}

/// List the stops in force
#[utoipa::path(
    get, path = "/v1/stops", params(Paging), responses((status = 200, body = Page<StopReport>))
)]
async fn list_stops(api: Api, me: Person, List(paging, _): List) -> Reply<Page<StopReport>> {
    ok(admin::list_stops(&api.config, &me, &paging).await)
}

/// Stop an agent, a connector or the whole tenant
///
/// Calls are refused with `STOPPED`. Held and approved calls are kept, and their deadlines pause.
#[utoipa::path(post, path = "/v1/stops", responses((status = 201, body = StopReport)))]
async fn create_stop(api: Api, admin: Admin, Json(new): Json<NewStop>) -> Created<StopReport> {
    created(admin::create_stop(&api.config, &admin, new).await)
}

/// Read a stop
#[utoipa::path(get, path = "/v1/stops/{id}", responses((status = 200, body = StopReport)))]
async fn read_stop(api: Api, me: Person, Path(id): Path<StopId>) -> Reply<StopReport> {
    ok(admin::get_stop(&api.config, &me, id).await)
}

/// Lift a stop
///
/// Of its `approved_calls`, those named in `run` run, and the others wait for fresh decisions.
#[utoipa::path(delete, path = "/v1/stops/{id}", params(LiftStop), responses((status = 204)))]
async fn lift_stop(
    api: Api,
    admin: Admin,
    Path(id): Path<StopId>,
    Query(asked): Query<LiftStop>,
) -> Deleted {
    deleted(admin::lift_stop(&api.config, &api.approvals, &admin, id, &asked.calls_to_run()?).await)
}
