//! The pages. A `GET` loads what it shows and gives a `Sheet`; a `POST` is one form's action.

mod admin;
mod agents;
mod approvals;
mod audit;
mod calls;
mod conditions;
mod connectors;
mod consent;
mod directory;
mod docs;
mod hitl;
mod lost_password;
mod overview;
mod own;
mod projects;
mod restore;
mod rules;
mod runs;
mod sign_in;
mod sign_on;
mod signed_out;
mod simulations;
mod stops;
mod suggestions;
mod wizard;
mod workflows;

use self::prelude::*;

pub fn routes() -> Router {
    Router::new()
        .route(BARE_PAGE, get(bare))
        .merge(admin::routes())
        .merge(agents::routes())
        .merge(approvals::routes())
        .merge(audit::routes())
        .merge(calls::routes())
        .merge(connectors::routes())
        .merge(consent::routes())
        .merge(docs::routes())
        .merge(lost_password::routes())
        .merge(overview::routes())
        .merge(own::routes())
        .merge(projects::routes())
        .merge(restore::routes())
        .merge(rules::routes())
        .merge(runs::routes())
        .merge(sign_in::routes())
        .merge(sign_on::routes())
        .merge(simulations::routes())
        .merge(stops::routes())
        .merge(suggestions::routes())
        .merge(wizard::routes())
        .merge(workflows::routes())
}

/// What every page uses.
mod prelude {
    pub(super) use axum::{
        Router,
        extract::Path,
        routing::{get, post},
    };
    pub(super) use bawwab_client::{AnyConnector, Body, Request, body};
    pub(super) use bawwab_model::*;
    pub(super) use serde_json::{Value, json};
    pub(super) use strum::IntoEnumIterator;

    pub(super) use super::{
        calls::calls_link,
        directory::Directory,
        simulations::{send_or_try, send_or_try_apart, try_apart, try_in_form},
        stops::stop_link,
    };
    pub(super) use crate::{
        html::*,
        params::{Params, local_or, parted},
        reply::*,
        translate::{say, t, word},
        ui::*,
        visit::{Visit, visit},
    };
}

async fn bare(visit: Visit) -> Answer {
    visit.session.as_ref().ok_or_else(|| Code::Unauthenticated.because("Sign in."))?;
    show(Sheet::default)
}
