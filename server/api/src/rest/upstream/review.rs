//! The routes that every kind of connector shares. They are mounted under each kind's path, where
//! they know only that kind, and under `/v1/integrations`, where they know all.

use axum::{Extension, extract::FromRequestParts, http::request::Parts};
use bawwab_http::reply::Refusal;

use crate::rest::prelude::*;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(list_tool_summaries))
        .merge(mount(None, "integration"))
        .merge(mount(Some(ConnectorKind::Mcp), "mcp_server"))
        .merge(mount(Some(ConnectorKind::Database), "database"))
        .merge(mount(Some(ConnectorKind::A2a), "remote_agent"))
        .merge(mount(Some(ConnectorKind::Openapi), "openapi_connector"))
}

/// Mounts the shared routes under one kind's path. `noun` replaces `connector` in each operation's
/// id.
fn mount(kind: Option<ConnectorKind>, noun: &str) -> Routes {
    let base = kind.map_or("/v1/integrations", ConnectorKind::path);
    let shared: [utoipa_axum::router::UtoipaMethodRouter<Api>; 8] = [
        routes!(list_connectors),
        routes!(read_connector, delete_connector),
        routes!(test_connector),
        routes!(read_connector_tool_policy, review_connector_tools),
        routes!(read_connector_drift),
        routes!(list_connector_agents),
        routes!(read_connector_mentions),
        routes!(advance_connector),
    ];
    let mut mounted = Routes::default();
    for (schemas, mut paths, handlers) in shared {
        for (path, mut item) in std::mem::take(&mut paths.paths) {
            let operations = [&mut item.get, &mut item.post, &mut item.put, &mut item.delete];
            for id in operations.into_iter().flatten().filter_map(|it| it.operation_id.as_mut()) {
                *id = id.replace("connector", noun);
            }
            paths.paths.insert(format!("{base}{}", path.trim_end_matches('/')), item);
        }
        mounted = mounted.routes((schemas, paths, handlers));
    }
    mounted.layer(Extension(Only(kind)))
}

/// The kind under whose path the request came.
#[derive(Clone, Copy)]
struct Only(Option<ConnectorKind>);

impl FromRequestParts<Api> for Only {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &Api) -> Done<Self> {
        let why = "This route is mounted under no kind of connector.";
        Ok(parts.extensions.get().copied().ok_or_else(|| Code::Internal.because(why))?)
    }
}

/// The id in the path, unless it is that of another kind's connector.
struct Mounted(ConnectorId);

impl FromRequestParts<Api> for Mounted {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, api: &Api) -> Done<Self> {
        let Path(id) = Path::<ConnectorId>::from_request_parts(parts, api).await?;
        if let Only(Some(kind)) = Only::from_request_parts(parts, api).await? {
            let me = Person::from_request_parts(parts, api).await?;
            admin::expect_kind(&api.config, &me, id, kind).await?;
        }
        Ok(Self(id))
    }
}

/// List connectors
#[utoipa::path(
    get, path = "/", params(Paging, ConnectorFilter),
    responses((status = 200, body = Page<ConnectorReport>))
)]
async fn list_connectors(
    api: Api,
    me: Person,
    Only(kind): Only,
    List(paging, filter): List<ConnectorFilter>,
) -> Reply<Page<ConnectorReport>> {
    ok(admin::list_connectors(&api.config, &api.upstream, &me, kind, filter, &paging).await)
}

/// Read a connector
#[utoipa::path(get, path = "/{id}", responses((status = 200, body = ConnectorReport)))]
async fn read_connector(api: Api, me: Person, Mounted(id): Mounted) -> Tagged<ConnectorReport> {
    tagged(admin::get_connector(&api.config, &api.upstream, &me, id).await)
}

/// Delete a connector
///
/// Refused while a rule names it. Its connections go with it.
#[utoipa::path(delete, path = "/{id}", responses((status = 204)))]
async fn delete_connector(api: Api, admin: Admin, Mounted(id): Mounted) -> Deleted {
    deleted(admin::delete_connector(&api.config, &admin, id).await)
}

/// Check a connector now, and list its tools
#[utoipa::path(
    post, path = "/{id}/test", responses((status = 200, body = Discovery))
)]
async fn test_connector(api: Api, admin: Admin, Mounted(id): Mounted) -> Reply<Discovery> {
    ok(admin::test_connector(&api.config, &api.upstream, &admin, id).await)
}

/// Read the reviewed tools
#[utoipa::path(
    get, path = "/{id}/tool-policy", responses((status = 200, body = ReviewedTools))
)]
async fn read_connector_tool_policy(
    api: Api,
    me: Person,
    Mounted(id): Mounted,
) -> Reply<ReviewedTools> {
    ok(admin::get_tool_policy(&api.config, &me, id).await)
}

/// Review tools
///
/// Answers 409 if the system no longer offers a tool under the fingerprint that was named.
#[utoipa::path(
    put, path = "/{id}/tool-policy", responses((status = 200, body = ReviewedTools))
)]
async fn review_connector_tools(
    api: Api,
    admin: Admin,
    Mounted(id): Mounted,
    Json(review): Json<Review>,
) -> Reply<ReviewedTools> {
    ok(admin::review_tools(&api.config, &api.upstream, &admin, id, review).await)
}

/// See how the system's tools differ from the reviewed ones
#[utoipa::path(get, path = "/{id}/drift", responses((status = 200, body = Drift)))]
async fn read_connector_drift(api: Api, me: Person, Mounted(id): Mounted) -> Reply<Drift> {
    ok(admin::get_drift(&api.config, &me, id).await)
}

/// List the agents that use a connector
///
/// Those whose published manifest lists some of its tools that a grant allows.
#[utoipa::path(
    get, path = "/{id}/agents", params(Paging),
    responses((status = 200, body = Page<AgentUse>))
)]
async fn list_connector_agents(
    api: Api,
    me: Person,
    Mounted(id): Mounted,
    List(paging, _): List,
) -> Reply<Page<AgentUse>> {
    ok(admin::agents_using(&api.config, &me, id, &paging).await)
}

/// See what names a connector, and so keeps it from being deleted
#[utoipa::path(get, path = "/{id}/mentions", responses((status = 200, body = Mentions)))]
async fn read_connector_mentions(api: Api, admin: Admin, Mounted(id): Mounted) -> Reply<Mentions> {
    ok(admin::get_mentions(&api.config, &admin, id).await)
}

/// List every reviewed tool without its definition
///
/// All of them at once, connector by connector.
#[utoipa::path(
    get, path = "/v1/tool-summaries", responses((status = 200, body = Page<ToolSummary>))
)]
async fn list_tool_summaries(api: Api, me: Person, _: Query<NoFilter>) -> Reply<Page<ToolSummary>> {
    ok(admin::list_tool_summaries(&api.config, &me).await)
}

/// Move a connector through review
#[utoipa::path(
    post, path = "/{id}/lifecycle", responses((status = 200, body = ConnectorReport))
)]
async fn advance_connector(
    api: Api,
    admin: Admin,
    Mounted(id): Mounted,
    Json(asked): Json<Lifecycle>,
) -> Tagged<ConnectorReport> {
    tagged(admin::advance_lifecycle(&api.config, &api.upstream, &admin, id, asked).await)
}
