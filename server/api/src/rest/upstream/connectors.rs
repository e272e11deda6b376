//! MCP servers, and giving a connector's tools to agents.

use crate::rest::prelude::*;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(create_mcp_server))
        .routes(routes!(update_mcp_server))
        .routes(routes!(import_mcp_servers))
        .routes(routes!(list_stdio_servers))
        .routes(routes!(attach))
}

/// Create an MCP server
///
/// It starts as a draft.
#[utoipa::path(post, path = "/v1/mcp-servers", responses((status = 201, body = ConnectorReport)))]
async fn create_mcp_server(
    api: Api,
    admin: Admin,
    Json(new): Json<NewMcpServer>,
) -> Created<ConnectorReport> {
    created(
        admin::create_mcp_server(
            &api.config,
            &api.upstream,
            &api.options.stdio_servers,
            &admin,
            new,
        )
        .await,
    )
}

/// Import the servers of an MCP client's `mcp.json`
///
/// Remote servers become drafts, and their tokens become secrets. Local ones come back as a file for
/// the operator. A server that was imported before is left as it is.
#[utoipa::path(post, path = "/v1/mcp-servers/import", responses((status = 200, body = Import)))]
async fn import_mcp_servers(api: Api, admin: Admin, Json(new): Json<NewImport>) -> Reply<Import> {
    let declared = &api.options.stdio_servers;
    ok(admin::import_mcp_servers(&api.config, &api.upstream, declared, &admin, new).await)
}

/// Change an MCP server
#[utoipa::path(patch, path = "/v1/mcp-servers/{id}", responses((status = 200, body = ConnectorReport)))]
async fn update_mcp_server(
    api: Api,
    admin: Admin,
    Path(id): Path<ConnectorId>,
    Json(patch): Json<McpServerPatch>,
) -> Tagged<ConnectorReport> {
    tagged(
        admin::update_mcp_server(
            &api.config,
            &api.upstream,
            &api.options.stdio_servers,
            &admin,
            id,
            patch,
        )
        .await,
    )
}

/// List the stdio servers that the operator has declared
#[utoipa::path(
    get, path = "/v1/stdio-servers", params(Paging),
    responses((status = 200, body = Page<StdioServer>))
)]
async fn list_stdio_servers(
    api: Api,
    me: Person,
    List(paging, _): List,
) -> Reply<Page<StdioServer>> {
    Ok(Json(admin::list_stdio_servers(&api.options.stdio_servers, &me, &paging)))
}

/// Give some of a connector's tools to agents
///
/// Writes grants, approval policies and draft manifests in one transaction. A connector in `draft`
/// is also reviewed and submitted. For any other, the reviewed policy is a floor.
#[utoipa::path(post, path = "/v1/integrations/attach", responses((status = 200, body = Attached)))]
async fn attach(api: Api, admin: Admin, Json(asked): Json<Attachment>) -> Reply<Attached> {
    ok(admin::attach(&api.config, &api.upstream, &admin, asked).await)
}
