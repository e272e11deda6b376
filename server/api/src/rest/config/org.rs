//! Routes for org units.

use crate::rest::prelude::*;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(list_org_nodes, create_org_node)).routes(routes!(
        read_org_node,
        update_org_node,
        delete_org_node
    ))
}

/// List org nodes
#[utoipa::path(
    get, path = "/v1/org-nodes", params(Paging), responses((status = 200, body = Page<OrgNode>))
)]
async fn list_org_nodes(api: Api, me: Person, List(paging, _): List) -> Reply<Page<OrgNode>> {
    ok(api.config.read(&me).page(Filter::all(), &paging).await)
}

/// Create an org node
#[utoipa::path(post, path = "/v1/org-nodes", responses((status = 201, body = OrgNode)))]
async fn create_org_node(api: Api, admin: Admin, Json(new): Json<NewOrgNode>) -> Created<OrgNode> {
    created(admin::create_org_unit(&api.config, &admin, new).await)
}

/// Read an org node
#[utoipa::path(get, path = "/v1/org-nodes/{id}", responses((status = 200, body = OrgNode)))]
async fn read_org_node(api: Api, me: Person, Path(id): Path<NodeId>) -> Tagged<OrgNode> {
    tagged(api.config.read(&me).get(&id).await)
}

/// Change an org node
#[utoipa::path(patch, path = "/v1/org-nodes/{id}", responses((status = 200, body = OrgNode)))]
async fn update_org_node(
    api: Api,
    admin: Admin,
    Path(id): Path<NodeId>,
    Json(patch): Json<OrgNodePatch>,
) -> Tagged<OrgNode> {
    tagged(admin::update_org_unit(&api.config, &admin, id, patch).await)
}

/// Delete an org node
#[utoipa::path(delete, path = "/v1/org-nodes/{id}", responses((status = 204)))]
async fn delete_org_node(api: Api, admin: Admin, Path(id): Path<NodeId>) -> Deleted {
    deleted(admin::delete_org_unit(&api.config, &admin, id).await)
}
