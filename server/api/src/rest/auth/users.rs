//! Routes for users and their invitations.

use crate::rest::prelude::*;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(list_users, create_user))
        .routes(routes!(read_user, update_user, delete_user))
        .routes(routes!(invite_again))
        .routes(routes!(remove_users_account))
}

/// List users
#[utoipa::path(
    get, path = "/v1/users", params(Paging, UserFilter), responses((status = 200, body = Page<User>))
)]
async fn list_users(
    api: Api,
    me: Person,
    List(paging, which): List<UserFilter>,
) -> Reply<Page<User>> {
    let filter = if which.invited { Filter::only_invited() } else { Filter::all() };
    ok(api.config.read(&me).page(filter, &paging).await)
}

/// Create a user
#[utoipa::path(post, path = "/v1/users", responses((status = 201, body = InvitedUser)))]
async fn create_user(api: Api, admin: Admin, Json(new): Json<NewUser>) -> Created<InvitedUser> {
    created(admin::create_user(&api.config, &api.outbox, &admin, new).await)
}

/// Read a user
#[utoipa::path(get, path = "/v1/users/{id}", responses((status = 200, body = User)))]
async fn read_user(api: Api, me: Person, Path(id): Path<UserId>) -> Tagged<User> {
    tagged(api.config.read(&me).get(&id).await)
}

/// Change a user
///
/// The `status` `suspended` ends their access at once, whatever they supervise or lead.
#[utoipa::path(patch, path = "/v1/users/{id}", responses((status = 200, body = User)))]
async fn update_user(
    api: Api,
    admin: Admin,
    Path(id): Path<UserId>,
    Json(patch): Json<UserPatch>,
) -> Tagged<User> {
    tagged(admin::update_user(&api.config, &api.approvals, &admin, id, patch).await)
}

/// Delete a user
///
/// Their API keys and sessions end with them, and their approvals of calls that have not started.
#[utoipa::path(delete, path = "/v1/users/{id}", responses((status = 204)))]
async fn delete_user(api: Api, admin: Admin, Path(id): Path<UserId>) -> Deleted {
    deleted(admin::delete_user(&api.config, &api.approvals, &admin, id).await)
}

/// Invite a user again, as for a lost password
#[utoipa::path(post, path = "/v1/users/{id}/invite", responses((status = 201, body = InvitedUser)))]
async fn invite_again(api: Api, admin: Admin, Path(id): Path<UserId>) -> Created<InvitedUser> {
    created(admin::invite_again(&api.config, &api.approvals, &api.outbox, &admin, id).await)
}

/// Remove a user's own account at a connector
#[utoipa::path(delete, path = "/v1/users/{id}/accounts/{slug}", responses((status = 204)))]
async fn remove_users_account(
    api: Api,
    admin: Admin,
    Path((id, slug)): Path<(UserId, Slug)>,
) -> Deleted {
    deleted(admin::remove_users_account(&api.config, &admin, id, &slug).await)
}
