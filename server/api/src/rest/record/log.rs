//! Routes for the Merkle log of calls.

use crate::rest::prelude::*;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(read_call_log)).routes(routes!(prove_consistency))
}

/// Get a signed checkpoint of the log of calls, and its public keys
#[utoipa::path(get, path = "/v1/call-log", responses((status = 200, body = CallLog)))]
async fn read_call_log(api: Api, me: Person) -> Reply<CallLog> {
    ok(api.record.call_log(&me, &api.options.public_url).await)
}

/// Prove that one checkpoint of the log extends an earlier one
#[utoipa::path(
    get, path = "/v1/call-log/consistency", params(ConsistencyQuery),
    responses((status = 200, body = ConsistencyProof))
)]
async fn prove_consistency(
    api: Api,
    me: Person,
    Query(sizes): Query<ConsistencyQuery>,
) -> Reply<ConsistencyProof> {
    ok(api.config.read(&me).prove_consistency(sizes).await)
}

/// Serves a tenant's public keys to anyone, one on each line.
pub async fn keys(api: Api, Path(tenant): Path<TenantId>) -> Done<String> {
    Ok(api.record.log_keys(tenant).await?.iter().flat_map(|key| [key, "\n"]).collect())
}
