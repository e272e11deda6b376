//! Routes for agents: their manifests, their tokens, what they can call, and the Playground.

use crate::rest::prelude::*;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(list_agents, create_agent))
        .routes(routes!(list_agent_summaries))
        .routes(routes!(read_agent, update_agent, delete_agent))
        .routes(routes!(write_manifest))
        .routes(routes!(publish))
        .routes(routes!(use_connector))
        .routes(routes!(effective_config))
        .routes(routes!(try_call))
        .routes(routes!(list_tokens, create_token))
        .routes(routes!(revoke_token))
}

/// List agents
#[utoipa::path(
    get, path = "/v1/agents", params(Paging, AgentFilter),
    responses((status = 200, body = Page<Agent>))
)]
async fn list_agents(
    api: Api,
    me: Person,
    List(paging, asked): List<AgentFilter>,
) -> Reply<Page<Agent>> {
    let mut filter = Filter::all().maybe("node_id", asked.node_id);
    if asked.for_people {
        filter = filter.not("people", &None::<People>);
    }
    ok(api.config.read(&me).page(filter, &paging).await)
}

/// List agents without their manifests
///
/// All of them at once, in the order of their names.
#[utoipa::path(
    get, path = "/v1/agent-summaries", params(AgentSummaryQuery),
    responses((status = 200, body = Page<AgentSummary>))
)]
async fn list_agent_summaries(
    api: Api,
    me: Person,
    Query(asked): Query<AgentSummaryQuery>,
) -> Reply<Page<AgentSummary>> {
    ok(admin::list_agent_summaries(&api.config, &me, asked).await)
}

/// Create an agent
#[utoipa::path(post, path = "/v1/agents", responses((status = 201, body = Agent)))]
async fn create_agent(api: Api, admin: Admin, Json(new): Json<NewAgent>) -> Created<Agent> {
    created(admin::create_agent(&api.config, &admin, new).await)
}

/// Read an agent
#[utoipa::path(get, path = "/v1/agents/{id}", responses((status = 200, body = Agent)))]
async fn read_agent(api: Api, me: Person, Path(id): Path<AgentId>) -> Tagged<Agent> {
    tagged(api.config.read(&me).get(&id).await)
}

/// Change an agent
#[utoipa::path(patch, path = "/v1/agents/{id}", responses((status = 200, body = Agent)))]
async fn update_agent(
    api: Api,
    admin: Admin,
    Path(id): Path<AgentId>,
    Json(patch): Json<AgentPatch>,
) -> Tagged<Agent> {
    tagged(admin::update_agent(&api.config, &api.approvals, &admin, id, patch).await)
}

/// Delete an agent
///
/// Its tokens and the rules on it go with it. Its runs and approvals stay on the record.
#[utoipa::path(delete, path = "/v1/agents/{id}", responses((status = 204)))]
async fn delete_agent(api: Api, admin: Admin, Path(id): Path<AgentId>) -> Deleted {
    deleted(admin::delete_agent(&api.config, &api.approvals, &admin, id).await)
}

/// Write the draft manifest
#[utoipa::path(put, path = "/v1/agents/{id}/manifest", responses((status = 200, body = Agent)))]
async fn write_manifest(
    api: Api,
    admin: Admin,
    Path(id): Path<AgentId>,
    Json(manifest): Json<Manifest>,
) -> Tagged<Agent> {
    tagged(admin::write_manifest(&api.config, &admin, id, manifest).await)
}

/// Publish the draft manifest
#[utoipa::path(
    post, path = "/v1/agents/{id}/publish", request_body = Option<Publication>,
    responses((status = 200, body = Agent))
)]
async fn publish(
    api: Api,
    admin: Admin,
    Path(id): Path<AgentId>,
    Json(asked): Json<Publication>,
) -> Tagged<Agent> {
    tagged(admin::publish_agent(&api.config, &admin, id, asked).await)
}

/// Let an agent use a connector
///
/// Adds `<slug>.*` to the draft manifest and an allow on the agent. Inherited denies stay in force
/// unless `override_denies` is set.
#[utoipa::path(
    post, path = "/v1/agents/{id}/uses", responses((status = 200, body = ConnectorUsed))
)]
async fn use_connector(
    api: Api,
    admin: Admin,
    Path(id): Path<AgentId>,
    Json(asked): Json<UseConnector>,
) -> Reply<ConnectorUsed> {
    ok(admin::use_connector(&api.config, &admin, id, asked).await)
}

/// See what an agent can call, and why
#[utoipa::path(
    get, path = "/v1/agents/{id}/effective-config", params(EffectiveConfigQuery),
    responses((status = 200, body = EffectiveConfig))
)]
async fn effective_config(
    api: Api,
    admin: Admin,
    Path(id): Path<AgentId>,
    Query(query): Query<EffectiveConfigQuery>,
) -> Reply<EffectiveConfig> {
    ok(admin::effective_config(&api.config, &admin, id, query).await)
}

/// Call a tool as an agent, and see each check's verdict
///
/// For an admin or the agent's supervisor. A refused or held call answers 200 at once, with its
/// problem. Against `draft`, nothing runs.
#[utoipa::path(post, path = "/v1/agents/{id}/playground", responses((status = 200, body = Trial)))]
async fn try_call(
    api: Api,
    me: Person,
    Path(id): Path<AgentId>,
    Json(asked): Json<TrialCall>,
) -> Reply<Trial> {
    ok(api.door.try_call(&me, id, asked).await)
}

/// List an agent's tokens
#[utoipa::path(
    get, path = "/v1/agents/{id}/tokens", params(Paging),
    responses((status = 200, body = Page<Token>))
)]
async fn list_tokens(
    api: Api,
    me: Person,
    Path(id): Path<AgentId>,
    List(paging, _): List,
) -> Reply<Page<Token>> {
    ok(admin::list_tokens(&api.config, &me, id, &paging).await)
}

/// Create a token
#[utoipa::path(
    post, path = "/v1/agents/{id}/tokens", responses((status = 201, body = IssuedToken))
)]
async fn create_token(
    api: Api,
    admin: Admin,
    Path(id): Path<AgentId>,
    Json(new): Json<NewToken>,
) -> Created<IssuedToken> {
    created(admin::create_token(&api.config, &admin, id, new).await)
}

/// Revoke a token
#[utoipa::path(delete, path = "/v1/agents/{id}/tokens/{token_id}", responses((status = 204)))]
async fn revoke_token(
    api: Api,
    admin: Admin,
    Path((id, token_id)): Path<(AgentId, TokenId)>,
) -> Deleted {
    deleted(admin::revoke_token(&api.config, &admin, id, token_id).await)
}
