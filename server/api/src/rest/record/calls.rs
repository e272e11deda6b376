//! Routes for finding calls, and for one call.

use axum::response::Response;

use crate::{export, request::input::Export, rest::prelude::*};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(list_calls))
        .routes(routes!(count_calls))
        .routes(routes!(export_calls))
        .routes(routes!(read_call))
        .routes(routes!(check_call))
        .routes(routes!(read_receipt))
}

/// Search the calls, newest first
///
/// Only the calls and the values that you may read are searched. What another person's account
/// returned is left out, unless that is where `q` was found.
#[utoipa::path(
    get, path = "/v1/calls", params(Paging, CallFilter), responses((status = 200, body = FoundCalls))
)]
async fn list_calls(
    api: Api,
    me: Person,
    List(paging, filter): List<CallFilter>,
) -> Reply<FoundCalls> {
    ok(api.record.find_calls(&me, filter, &paging).await)
}

/// Count the calls that fit a filter, over time
#[utoipa::path(
    get, path = "/v1/calls/counts", params(CallFilter), responses((status = 200, body = CallCounts))
)]
async fn count_calls(api: Api, me: Person, Query(filter): Query<CallFilter>) -> Reply<CallCounts> {
    ok(api.record.count_calls(&me, filter).await)
}

/// Export the calls that fit a filter, newest first
///
/// In CSV, a cell that a spreadsheet would read as a formula starts with an apostrophe.
#[utoipa::path(
    get, path = "/v1/calls/export", params(ExportQuery, CallFilter),
    responses((status = 200, content((String = "application/jsonl"), (String = "text/csv"))))
)]
async fn export_calls(
    api: Api,
    me: Person,
    Export(asked, filter): Export<CallFilter>,
) -> Done<Response> {
    export::download::<CallRecord>(api, me, asked.format, filter).await
}

/// Read the whole story of a call
#[utoipa::path(get, path = "/v1/calls/{id}", responses((status = 200, body = CallStory)))]
async fn read_call(api: Api, me: Person, Path(id): Path<CallId>) -> Reply<CallStory> {
    ok(api.record.call(&me, id).await)
}

/// Mark a call whose outcome is unknown as checked
///
/// For an admin, the agent's supervisor or the call's own person.
#[utoipa::path(post, path = "/v1/calls/{id}/check", responses((status = 200, body = CallStory)))]
async fn check_call(
    api: Api,
    me: Person,
    Path(id): Path<CallId>,
    Json(new): Json<NewCallCheck>,
) -> Reply<CallStory> {
    ok(api.record.check_call(&me, id, new).await)
}

/// Get the receipt of a call that has ended
#[utoipa::path(get, path = "/v1/calls/{id}/receipt", responses((status = 200, body = CallReceipt)))]
async fn read_receipt(api: Api, me: Person, Path(id): Path<CallId>) -> Reply<CallReceipt> {
    ok(api.record.receipt(&me, id).await)
}
