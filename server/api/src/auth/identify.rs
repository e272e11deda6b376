//! Finds out who is calling. A handler names whom it serves by taking a `Person`, an `Admin`, an
//! `InPerson` or a `Caller`.

use axum::{
    extract::{FromRequestParts, Request},
    http::{HeaderMap, request::Parts},
    middleware::Next,
    response::Response,
};
use bawwab_gateway::{Admin, Caller, Identity, InPerson, MemoryPermit, Person};
use bawwab_http::{
    body::counted,
    credentials::{agent, presented},
    reply::{Done, Refusal},
};
use bawwab_model::{Address, COMMENT_HEADER, Code, Flaw, Problem, TenantId};
use tower_sessions::Session;

use super::session;
use crate::Api;

/// The header in which a request with an API key names its tenant.
pub const TENANT_HEADER: &str = "X-Tenant-Id";

/// Identifies a REST request's sender and reserves a memory permit for it, before its handler runs.
pub async fn identify(
    api: Api,
    session: Session,
    mut request: Request,
    next: Next,
) -> Done<Response> {
    let headers = request.headers();
    let identity = match presented(&api, headers).await? {
        None if !request.method().is_safe()
            && is_cross_origin(headers, &api.options.public_url) =>
        {
            return Err(Code::CrossOrigin
                .because("This request came from another site's page.")
                .into());
        }
        None => session::person(&api, &session).await?.map(Identity::Person),
        presented => presented,
    };
    let memory = match &identity {
        Some(Identity::Agent(caller)) => caller.memory.clone(),
        Some(Identity::Person(person)) => {
            api.admission.permit_for_person(person.tenant, person.user.id)?
        }
        None => api.admission.permit_for_stranger()?,
    };
    if let Some(identity) = identity {
        check_tenant(&identity, headers)?;
        request.extensions_mut().insert(identity);
    }
    request.extensions_mut().insert(memory.clone());
    Ok(counted(memory, next.run(request).await))
}

fn check_tenant(identity: &Identity, headers: &HeaderMap) -> Result<(), Problem> {
    let (tenant, is_key) = match identity {
        Identity::Person(person) => (person.tenant, person.api_key.is_some()),
        Identity::Agent(caller) => (caller.tenant, false),
    };
    match headers.get(TENANT_HEADER).map(|value| value.to_str().ok()?.parse::<TenantId>().ok()) {
        None if is_key => {
            Err(Code::TenantRequired.because("An API key needs the header `X-Tenant-Id`."))
        }
        Some(named) if named != Some(tenant) => {
            Err(Code::WrongTenant.because("`X-Tenant-Id` is not the tenant of this credential."))
        }
        _ => Ok(()),
    }
}

/// Browsers say where a request came from, and a page cannot change that. A request that says
/// nothing came from no browser, so it carries no cookie that its sender does not have.
fn is_cross_origin(headers: &HeaderMap, public_url: &Address) -> bool {
    let text = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    match (text("sec-fetch-site"), text("origin")) {
        (Some(site), _) => !matches!(site, "same-origin" | "none"),
        (None, Some(origin)) => {
            let host = origin.split_once("://").map(|(_, host)| host);
            origin != public_url.origin() && (host.is_none() || host != text("host"))
        }
        (None, None) => false,
    }
}

impl FromRequestParts<Api> for Identity {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &Api) -> Done<Self> {
        let why = "Send `Authorization: Bearer` with an API key or an agent's token, or sign in.";
        Ok(parts.extensions.get().cloned().ok_or_else(|| Code::Unauthenticated.because(why))?)
    }
}

impl FromRequestParts<Api> for Person {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, api: &Api) -> Done<Self> {
        let Identity::Person(person) = Identity::from_request_parts(parts, api).await? else {
            let why = "This route takes an API key or a console session, not an agent's token.";
            return Err(Code::Unauthenticated.because(why).into());
        };
        let Some(comment) = parts.headers.get(COMMENT_HEADER) else { return Ok(person) };
        let comment = str::from_utf8(comment.as_bytes()).or(Err(Flaw::Invalid));
        let comment = comment.and_then(str::parse).map_err(|flaw| flaw.at(COMMENT_HEADER));
        Ok(person.commenting(comment.map_err(Problem::from)?))
    }
}

impl FromRequestParts<Api> for Admin {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, api: &Api) -> Done<Self> {
        Ok(Person::from_request_parts(parts, api).await?.into_admin()?)
    }
}

impl FromRequestParts<Api> for InPerson {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, api: &Api) -> Done<Self> {
        Ok(Person::from_request_parts(parts, api).await?.in_person()?)
    }
}

impl FromRequestParts<Api> for Caller {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &Api) -> Done<Self> {
        Ok(agent(parts.extensions.get().cloned())?)
    }
}

impl FromRequestParts<Api> for MemoryPermit {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &Api) -> Done<Self> {
        let unadmitted = || Code::Internal.because("This request was never admitted.");
        Ok(parts.extensions.get::<Self>().cloned().ok_or_else(unadmitted)?)
    }
}
