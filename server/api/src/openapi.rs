//! Adds to the generated document what holds for every route, so that no handler repeats it.

use axum::http::StatusCode;
use bawwab_model::Problem;
use utoipa::{
    OpenApi as _,
    openapi::{
        ContentBuilder, ObjectBuilder, OpenApi, Ref, RefOr, Required, Response, ResponseBuilder,
        SecurityRequirement, Type,
        path::{Operation, Parameter, ParameterBuilder, ParameterIn},
        security::{ApiKey, ApiKeyValue, Http, HttpAuthScheme, SecurityScheme},
    },
};

use crate::{
    auth::{identify::TENANT_HEADER, session},
    request::versions::SINGLE_ROWS,
    rest::idempotency,
};

#[derive(utoipa::OpenApi)]
#[openapi(
    info(
        title = "Bawwab",
        description = "Reading needs the role `member`. Changing, testing and `effective-config` need `admin`, unless a route says otherwise. A change may have the header `X-Audit-Comment`, whose text goes on its audit entries. `/mcp`, `/git`, `/oauth` and `/scim` follow their own standards, and are described in the manual."
    ),
    paths(crate::hooks::receive),
    components(schemas(Problem))
)]
struct Frame;

pub fn complete(routes: OpenApi) -> OpenApi {
    let mut document = Frame::openapi().merge_from(routes);
    let bearer = || SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_schemes_from_iter([
        ("api_key", bearer()),
        ("tenant", SecurityScheme::ApiKey(ApiKey::Header(ApiKeyValue::new(TENANT_HEADER)))),
        ("session", SecurityScheme::ApiKey(ApiKey::Cookie(ApiKeyValue::new(session::COOKIE)))),
        ("agent_token", bearer()),
    ]);
    let none: [&str; 0] = [];
    let with_key = SecurityRequirement::new("api_key", none).add("tenant", none);
    document.security = Some(vec![with_key, SecurityRequirement::new("session", none)]);

    for (path, item) in &mut document.paths.paths {
        if let Some(post) = item.post.as_mut().filter(|_| path.starts_with("/v1/")) {
            let text = text().min_length(Some(1)).max_length(Some(idempotency::LONGEST_KEY));
            let key = parameter(idempotency::HEADER, ParameterIn::Header, Required::False, text);
            post.parameters.get_or_insert_default().push(key.into());
        }
        if has_version(path) {
            for change in [&mut item.put, &mut item.patch, &mut item.delete].into_iter().flatten() {
                let version = text().pattern(Some(r#"^"[0-9]{1,9}"$"#));
                let version = parameter("If-Match", ParameterIn::Header, Required::False, version);
                change.parameters.get_or_insert_default().push(version.into());
            }
        }
        let operations =
            [&mut item.get, &mut item.post, &mut item.put, &mut item.patch, &mut item.delete];
        operations.into_iter().flatten().for_each(|operation| fill_in(operation, path));
    }
    document
}

fn has_version(path: &str) -> bool {
    let is_of_another_kind = ["/v1/stops", "/v1/me/", "/v1/simulations", "/tokens/", "/accounts/"]
        .iter()
        .any(|it| path.contains(it));
    path.contains("{id}") && !is_of_another_kind || SINGLE_ROWS.iter().any(|(own, _)| *own == path)
}

fn fill_in(operation: &mut Operation, path: &str) {
    operation.tags = path
        .split('/')
        .find(|part| !matches!(*part, "" | "v1"))
        .map(|collection| vec![collection.to_owned()]);
    let parameters = operation.parameters.get_or_insert_default();
    for name in path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}')) {
        // utoipa leaves out a path's parameter beside an extractor that it does not know.
        if !parameters.iter().any(|it| matches!(it, RefOr::T(it) if it.name == name)) {
            parameters.insert(0, parameter(name, ParameterIn::Path, Required::True, text()).into());
        }
    }
    for (status, response) in &mut operation.responses.responses {
        if let RefOr::T(Response { description, .. }) = response
            && description.is_empty()
        {
            let reason = status.parse().ok().and_then(|it: StatusCode| it.canonical_reason());
            description.push_str(reason.unwrap_or(status));
        }
    }
    let problem = ContentBuilder::new().schema(Some(Ref::from_schema_name("Problem"))).build();
    let refusal = ResponseBuilder::new()
        .description("A problem")
        .content("application/problem+json", problem);
    operation.responses.responses.insert("default".to_owned(), refusal.into());
}

fn text() -> ObjectBuilder {
    ObjectBuilder::new().schema_type(Type::String)
}

fn parameter(name: &str, place: ParameterIn, required: Required, text: ObjectBuilder) -> Parameter {
    ParameterBuilder::new()
        .name(name)
        .parameter_in(place)
        .required(required)
        .schema(Some(text))
        .build()
}
