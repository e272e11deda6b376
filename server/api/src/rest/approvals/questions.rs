//! Routes for the people who answer scope questions.

use crate::rest::prelude::*;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(list_scope_questions))
        .routes(routes!(read_scope_question))
        .routes(routes!(list_scope_options))
        .routes(routes!(answer_scope_question))
}

/// List scope questions, newest first
#[utoipa::path(
    get, path = "/v1/scope-questions", params(Paging, QuestionFilter),
    responses((status = 200, body = Page<ScopeQuestionReport>))
)]
async fn list_scope_questions(
    api: Api,
    me: Person,
    List(paging, filter): List<QuestionFilter>,
) -> Reply<Page<ScopeQuestionReport>> {
    ok(api.approvals.scope_questions(&me, filter, &paging).await)
}

/// Read a scope question
#[utoipa::path(
    get, path = "/v1/scope-questions/{id}", responses((status = 200, body = ScopeQuestionReport))
)]
async fn read_scope_question(
    api: Api,
    me: Person,
    Path(id): Path<QuestionId>,
) -> Reply<ScopeQuestionReport> {
    ok(api.approvals.scope_question(&me, id).await)
}

/// List the scopes that could answer a question
///
/// For those who can answer it. It calls the connector's discovery tool.
#[utoipa::path(
    get, path = "/v1/scope-questions/{id}/options", params(ScopeSearch),
    responses((status = 200, body = ScopeOptions))
)]
async fn list_scope_options(
    api: Api,
    me: Person,
    Path(id): Path<QuestionId>,
    Query(search): Query<ScopeSearch>,
) -> Reply<ScopeOptions> {
    ok(api.approvals.scope_options(&me, id, search).await)
}

/// Answer a scope question
///
/// For an admin, the project's lead or the agent's supervisor. It sets the engagement's scope.
#[utoipa::path(
    post, path = "/v1/scope-questions/{id}/answer",
    responses((status = 200, body = ScopeQuestionReport))
)]
async fn answer_scope_question(
    api: Api,
    me: Person,
    Path(id): Path<QuestionId>,
    Json(answer): Json<ScopeAnswer>,
) -> Reply<ScopeQuestionReport> {
    ok(admin::answer_question(&api.config, &api.approvals, &me, id, answer).await)
}
