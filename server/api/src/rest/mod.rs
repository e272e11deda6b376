//! The REST routes. A handler extracts, calls one operation, and answers.

mod approvals;
mod auth;
mod config;
pub(crate) mod door;
pub(crate) mod idempotency;
mod outbox;
mod own;
pub(crate) mod record;
mod upstream;
mod workflows;

use utoipa_axum::router::OpenApiRouter;

type Routes = OpenApiRouter<crate::Api>;

pub fn routes() -> Routes {
    Routes::default()
        .merge(door::routes())
        .merge(approvals::held_calls::routes())
        .merge(approvals::standing::routes())
        .merge(upstream::connectors::routes())
        .merge(upstream::databases::routes())
        .merge(upstream::remote_agents::routes())
        .merge(upstream::openapi_connectors::routes())
        .merge(upstream::review::routes())
        .merge(upstream::catalog::routes())
        .merge(upstream::connections::routes())
        .merge(upstream::secrets::routes())
        .merge(upstream::oauth::routes())
        .merge(config::agents::routes())
        .merge(config::org::routes())
        .merge(config::projects::routes())
        .merge(approvals::questions::routes())
        .merge(config::rules::routes())
        .merge(config::stops::routes())
        .merge(record::calls::routes())
        .merge(record::runs::routes())
        .merge(record::log::routes())
        .merge(record::simulations::routes())
        .merge(record::streams::routes())
        .merge(outbox::routes())
        .merge(upstream::http_credentials::routes())
        .merge(workflows::definitions::routes())
        .merge(workflows::triggers::routes())
        .merge(auth::users::routes())
        .merge(auth::api_keys::routes())
        .merge(auth::clients::routes())
        .merge(own::access::routes())
        .merge(own::accounts::routes())
        .merge(auth::settings::routes())
        .merge(auth::session::routes())
        .merge(auth::sign_on::routes())
        .merge(auth::restore::routes())
}

/// What every module of routes uses.
mod prelude {
    pub(super) use bawwab_gateway::{Admin, InPerson, Person, admin};
    pub(super) use bawwab_http::reply::{
        Created, Deleted, Done, Json, Reply, created, deleted, ok,
    };
    pub(super) use bawwab_model::*;
    pub(super) use bawwab_store::Filter;
    pub(super) use utoipa_axum::routes;

    pub(super) use super::Routes;
    pub(super) use crate::{
        Api,
        request::{
            input::{List, Path, Query},
            versions::{Tagged, tagged},
        },
    };
}
