//! Finds out who is calling. A handler names whom it serves by taking a `Person`, an `Admin` or a
//! `Caller`.

use axum::{
    extract::{FromRequestParts, Request},
    http::{HeaderMap, header, request::Parts},
    middleware::Next,
    response::Response,
};
use bawwab_gateway::{Admin, Caller, Identity, MemoryPermit, Person};
use bawwab_model::{Address, Code, Flaw, Problem, RunId, SecretValue, TenantId};
use tower_sessions::Session;

use super::session;
use crate::{
    Api,
    request::{
        body::counted,
        reply::{Done, Refusal},
    },
};

/// The header in which a request with an API key names its tenant.
pub const TENANT_HEADER: &str = "X-Tenant-Id";
/// The header in which an agent names the run to join.
pub const RUN_HEADER: &str = "Bawwab-Run";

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

/// Identifies the owner of the key or token in the headers, if there is one.
pub async fn presented(api: &Api, headers: &HeaderMap) -> Result<Option<Identity>, Problem> {
    let Some(value) = headers.get(header::AUTHORIZATION).or(headers.get("x-api-key")) else {
        return Ok(None);
    };
    // Someone who pasted `Bearer <token>` into a client's token field sends the word twice.
    let text = String::from_utf8_lossy(value.as_bytes()).replacen("Bearer ", "", 1);
    let empty =
        |_| Code::Unauthenticated.because("The `Authorization` header holds no key or token.");
    api.auth.identify(&SecretValue::try_from(text).map_err(empty)?).await.map(Some)
}

/// The run that an agent's request asks to join.
pub fn named_run(headers: &HeaderMap) -> Result<Option<RunId>, Problem> {
    let parse = |value: &[u8]| {
        String::from_utf8_lossy(value).parse().map_err(|flaw: Flaw| flaw.at(RUN_HEADER))
    };
    Ok(headers.get(RUN_HEADER).map(|value| parse(value.as_bytes())).transpose()?)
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
        Ok(person)
    }
}

impl FromRequestParts<Api> for Admin {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, api: &Api) -> Done<Self> {
        Ok(Person::from_request_parts(parts, api).await?.into_admin()?)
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

pub fn agent(identity: Option<Identity>) -> Result<Caller, Problem> {
    match identity {
        Some(Identity::Agent(caller)) => Ok(caller),
        _ => {
            Err(Code::Unauthenticated
                .because("Send `Authorization: Bearer` with an agent's token."))
        }
    }
}
