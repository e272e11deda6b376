//! SCIM 2.0, through which an organisation's provider manages users and groups.

mod discovery;
mod error;
mod filter;
mod list;
mod patch;
mod request;
mod schema;

use std::str::FromStr;

use axum::{
    Router,
    extract::Path,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
    routing::{any, get, post},
};
use bawwab_gateway::admin;
use bawwab_model::{Code, Problem};

use self::{
    error::{Scim, ScimError},
    list::list_response,
    request::{BASE, ScimRequest},
    schema::{GROUP, USER},
};
use crate::Api;

type Answer<T> = Result<T, ScimError>;

pub fn routes() -> Router<Api> {
    let refuse = |problem: Problem| async move || ScimError::from(problem);
    let unsupported = Problem {
        status: 501,
        ..Code::NotFound.because("Bawwab does not serve this part of SCIM.")
    };
    let routes = discovery::routes()
        .route("/Users", get(list_users).post(create_user))
        .route("/Users/.search", post(list_users))
        .route(
            "/Users/{id}",
            get(read_user).put(change_user).patch(change_user).delete(delete_user),
        )
        .route("/Groups", get(list_groups).post(create_group))
        .route("/Groups/.search", post(list_groups))
        .route(
            "/Groups/{id}",
            get(read_group).put(change_group).patch(change_group).delete(delete_group),
        )
        .method_not_allowed_fallback(refuse(
            Code::MethodNotAllowed.because("This path does not take that method."),
        ))
        .route("/.search", any(refuse(unsupported.clone())))
        .route("/Bulk", any(refuse(unsupported.clone())))
        .route("/Me", any(refuse(unsupported)))
        .route("/{*unknown}", any(refuse(Code::NotFound.because("There is no such route."))));
    Router::new().nest(BASE, routes)
}

async fn list_users(api: Api, request: ScimRequest) -> Answer<Scim> {
    let search = request.asked().search(&USER)?;
    let (total, users) = admin::search_scim_users(&api.config, &request.key, &search).await?;
    Ok(list_response(total, search.skip, users.iter().map(|it| request.shown(&USER, it)).collect()))
}

async fn create_user(api: Api, request: ScimRequest) -> Answer<Response> {
    let user = admin::create_scim_user(
        &api.config,
        &api.approvals,
        &request.key,
        USER.read(&request.body)?,
    )
    .await?;
    Ok(created(request.location(&USER, user.id), Scim(request.shown(&USER, &user))))
}

async fn read_user(api: Api, Path(id): Path<String>, request: ScimRequest) -> Answer<Scim> {
    Ok(Scim(
        request.shown(&USER, &admin::get_scim_user(&api.config, &request.key, parse(&id)?).await?),
    ))
}

async fn change_user(api: Api, Path(id): Path<String>, request: ScimRequest) -> Answer<Scim> {
    let edit = |stored| request.edited(&USER, stored);
    let user =
        admin::update_scim_user(&api.config, &api.approvals, &request.key, parse(&id)?, edit)
            .await?;
    Ok(Scim(request.shown(&USER, &user)))
}

async fn delete_user(api: Api, Path(id): Path<String>, request: ScimRequest) -> Answer<StatusCode> {
    admin::delete_scim_user(&api.config, &api.approvals, &request.key, parse(&id)?).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn list_groups(api: Api, request: ScimRequest) -> Answer<Scim> {
    let search = request.asked().search(&GROUP)?;
    let (total, groups) = admin::search_scim_groups(&api.config, &request.key, &search).await?;
    Ok(list_response(
        total,
        search.skip,
        groups.iter().map(|it| request.shown(&GROUP, it)).collect(),
    ))
}

async fn create_group(api: Api, request: ScimRequest) -> Answer<Response> {
    let group = admin::create_scim_group(
        &api.config,
        &api.approvals,
        &request.key,
        GROUP.read(&request.body)?,
    )
    .await?;
    Ok(created(request.location(&GROUP, group.id), Scim(request.shown(&GROUP, &group))))
}

async fn read_group(api: Api, Path(id): Path<String>, request: ScimRequest) -> Answer<Scim> {
    Ok(Scim(
        request
            .shown(&GROUP, &admin::get_scim_group(&api.config, &request.key, parse(&id)?).await?),
    ))
}

async fn change_group(api: Api, Path(id): Path<String>, request: ScimRequest) -> Answer<Scim> {
    let edit = |stored| request.edited(&GROUP, stored);
    let group =
        admin::update_scim_group(&api.config, &api.approvals, &request.key, parse(&id)?, edit)
            .await?;
    Ok(Scim(request.shown(&GROUP, &group)))
}

async fn delete_group(
    api: Api,
    Path(id): Path<String>,
    request: ScimRequest,
) -> Answer<StatusCode> {
    admin::delete_scim_group(&api.config, &api.approvals, &request.key, parse(&id)?).await?;
    Ok(StatusCode::NO_CONTENT)
}

fn created(location: String, resource: Scim) -> Response {
    (StatusCode::CREATED, [(header::LOCATION, location)], resource).into_response()
}

fn parse<Id: FromStr>(id: &str) -> Result<Id, Problem> {
    id.parse().map_err(|_| Code::NotFound.because("Nothing has such an id."))
}
