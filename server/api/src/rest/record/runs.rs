//! Routes for runs, their steps, the last day's activity and the audit log.

use axum::response::Response;
use bawwab_gateway::Identity;

use crate::{export, request::input::Export, rest::prelude::*};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(list_runs, open_run))
        .routes(routes!(read_run))
        .routes(routes!(list_steps))
        .routes(routes!(read_activity))
        .routes(routes!(list_audit_log))
        .routes(routes!(export_audit_log))
}

/// List runs, newest first
///
/// A person's runs are listed only for them, admins, auditors and the agent's supervisor.
#[utoipa::path(
    get, path = "/v1/runs", params(Paging, RunFilter), responses((status = 200, body = Page<RunReport>))
)]
async fn list_runs(
    api: Api,
    me: Person,
    List(paging, filter): List<RunFilter>,
) -> Reply<Page<RunReport>> {
    ok(api.record.list_runs(&me, filter, &paging).await)
}

/// Read a run
#[utoipa::path(get, path = "/v1/runs/{id}", responses((status = 200, body = Run)))]
async fn read_run(api: Api, me: Person, Path(id): Path<RunId>) -> Reply<Run> {
    ok(api.record.run(&me, id).await)
}

/// List a run's steps, oldest first
#[utoipa::path(
    get, path = "/v1/runs/{id}/steps", params(Paging), responses((status = 200, body = Page<Step>))
)]
async fn list_steps(
    api: Api,
    me: Person,
    Path(id): Path<RunId>,
    List(paging, _): List,
) -> Reply<Page<Step>> {
    ok(api.record.steps(&me, id, &paging).await)
}

/// Count the last day's calls, and list those whose outcome is unknown
#[utoipa::path(get, path = "/v1/activity", responses((status = 200, body = Activity)))]
async fn read_activity(api: Api, me: Person) -> Reply<Activity> {
    ok(api.record.activity(&me).await)
}

/// List the audit log, newest first
#[utoipa::path(
    get, path = "/v1/audit-log", params(Paging, AuditFilter),
    responses((status = 200, body = Page<AuditEntry>))
)]
async fn list_audit_log(
    api: Api,
    me: Person,
    List(paging, filter): List<AuditFilter>,
) -> Reply<Page<AuditEntry>> {
    ok(api.record.audit_log(&me, filter, &paging).await)
}

/// Export the audit log, newest first
///
/// In CSV, a cell that a spreadsheet would read as a formula starts with an apostrophe.
#[utoipa::path(
    get, path = "/v1/audit-log/export", params(ExportQuery, AuditFilter),
    responses((status = 200, content((String = "application/jsonl"), (String = "text/csv"))))
)]
async fn export_audit_log(
    api: Api,
    me: Person,
    Export(asked, filter): Export<AuditFilter>,
) -> Done<Response> {
    export::download::<AuditEntry>(api, me, asked.format, filter).await
}

/// Open a run, with a token of its own
///
/// For an admin, or for the agent itself.
#[utoipa::path(
    post, path = "/v1/runs", responses((status = 201, body = OpenedRun)),
    security(("api_key" = [], "tenant" = []), ("session" = []), ("agent_token" = []))
)]
async fn open_run(api: Api, identity: Identity, Json(new): Json<NewRun>) -> Created<OpenedRun> {
    created(match identity {
        Identity::Person(person) => api.record.open_run(&person.into_admin()?, new).await,
        Identity::Agent(caller) => api.record.open_own_run(&caller, new).await,
    })
}
