//! The REST routes. A handler extracts, calls one operation, and answers.

mod agents;
mod api_keys;
mod approvals;
pub mod calls;
mod catalog;
mod connections;
mod connectors;
mod databases;
mod http_credentials;
mod oauth;
mod openapi_connectors;
mod org;
mod projects;
mod questions;
mod record;
mod remote_agents;
mod restore;
mod review;
mod rules;
mod secrets;
mod session;
mod settings;
mod sign_on;
mod stops;
mod triggers;
mod users;
mod webhooks;
mod workflows;

use utoipa_axum::router::OpenApiRouter;

type Routes = OpenApiRouter<crate::Api>;

pub fn routes() -> Routes {
    Routes::default()
        .merge(calls::routes())
        .merge(approvals::routes())
        .merge(connectors::routes())
        .merge(databases::routes())
        .merge(remote_agents::routes())
        .merge(openapi_connectors::routes())
        .merge(review::routes())
        .merge(catalog::routes())
        .merge(connections::routes())
        .merge(secrets::routes())
        .merge(oauth::routes())
        .merge(agents::routes())
        .merge(org::routes())
        .merge(projects::routes())
        .merge(questions::routes())
        .merge(rules::routes())
        .merge(stops::routes())
        .merge(record::routes())
        .merge(webhooks::routes())
        .merge(http_credentials::routes())
        .merge(workflows::routes())
        .merge(triggers::routes())
        .merge(users::routes())
        .merge(api_keys::routes())
        .merge(settings::routes())
        .merge(session::routes())
        .merge(sign_on::routes())
        .merge(restore::routes())
}

/// What every module of routes uses.
mod prelude {
    pub(super) use bawwab_gateway::{Admin, Person, admin};
    pub(super) use bawwab_model::*;
    pub(super) use bawwab_store::Filter;
    pub(super) use utoipa_axum::routes;

    pub(super) use super::Routes;
    pub(super) use crate::{
        Api,
        input::{Json, List, Path, Query},
        reply::{Created, Deleted, Done, Reply, created, deleted, ok},
    };
}
