//! The review after a restore. Its link is the only credential that works until then.

use crate::rest::prelude::*;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(review_restore)).routes(routes!(resume))
}

/// See what works again once a restored tenant resumes
#[utoipa::path(
    post, path = "/v1/restore/review",
    responses((status = 200, body = RestoreReview)), security(())
)]
async fn review_restore(api: Api, Json(link): Json<RestoreLink>) -> Reply<RestoreReview> {
    ok(admin::review_restore(&api.config, &api.options.public_url, link).await)
}

/// Resume a restored tenant
#[utoipa::path(post, path = "/v1/restore/resume", responses((status = 204)), security(()))]
async fn resume(api: Api, Json(asked): Json<Resumption>) -> Deleted {
    deleted(admin::resume_after_restore(&api.config, &api.approvals, asked).await)
}
