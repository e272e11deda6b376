//! The fields of an API that is imported from its OpenAPI document.

use super::system::{self, Kind};
use crate::pages::prelude::*;

const AUTH_KINDS: [AuthKind; 4] =
    [AuthKind::None, AuthKind::ApiKey, AuthKind::Bearer, AuthKind::Password];

/// The field that names a saved HTTP credential.
pub const SAVED: &str = "http_credential_id";

pub struct OpenApi;

impl Kind for OpenApi {
    fn fields(&self, form: &Form, stored: Option<&System>, with_credential: bool) -> Html {
        let api = stored.and_then(System::openapi);
        let base_url = form.field("base_url").label("api-base-url");
        let base_url = base_url.values(api.map(|it| &it.base_url)).code();
        let spec_url = api.and_then(|it| it.spec_url.as_ref());
        let spec_url = form.field("spec_url").optional().values(spec_url).code();
        let spec = match api.is_some_and(|it| it.spec_fingerprint.is_some()) {
            true => form.field("spec").optional().hint(t!("spec-kept")),
            false => form.field("spec").optional(),
        };
        let authentication = match shares_a_credential(stored) {
            true => soft(t!("api-shares-credential")),
            false => system::authentication(form, &AUTH_KINDS, stored, with_credential),
        };
        (
            base_url,
            spec_url,
            spec.lines(),
            system::account(form, stored),
            authentication,
            check_field(form, api),
        )
            .into_html()
    }

    fn body(
        &self,
        typed: &Params,
        stored: Option<&System>,
        with_credential: bool,
    ) -> Result<Body<AnyConnector>, FieldError> {
        let was_pasted = stored.and_then(System::openapi).is_some_and(|it| it.spec_url.is_none());
        if !(was_pasted || typed.has("spec_url") || typed.has("spec")) {
            return Err(Flaw::Required.at("spec_url"));
        }
        let mut body = body!((NewOpenApiConnector, OpenApiConnectorPatch) {
            base_url: typed.get("base_url"),
            spec_url: typed.given("spec_url"),
            spec: typed.given("spec"),
            account: system::typed_account(typed, stored),
            ..typed_check(typed)
        });
        if !shares_a_credential(stored) {
            body = match typed.given(SAVED) {
                Some(http_credential_id) => {
                    body!((NewOpenApiConnector, OpenApiConnectorPatch) { http_credential_id, ..body })
                }
                None => {
                    let auth_kind = system::typed_auth_kind(typed, stored, with_credential)?;
                    let [auth_header, auth_prefix] =
                        system::typed_auth_format(typed, "auth_kind", stored);
                    body!((NewOpenApiConnector, OpenApiConnectorPatch) { auth_kind, auth_header, auth_prefix, ..body })
                }
            };
        }
        Ok(body.into())
    }

    fn facts(&self, stored: &System) -> Vec<(String, Html)> {
        let Some(api) = stored.openapi() else { return Vec::new() };
        let document = match &api.spec_url {
            Some(url) => code(url),
            None => t!("spec-pasted").into_html(),
        };
        let always = [
            (t!("api-base-url"), code(&api.base_url)),
            (t!("spec-source"), document),
            (t!("field-auth_kind"), word(api.auth_kind).into_html()),
            (t!("connector-account"), word(api.account).into_html()),
        ];
        always.into_iter().chain(system::auth_format_fact(stored)).collect()
    }
}

pub fn check_field(form: &Form, api: Option<&OpenApiSystem>) -> Html {
    form.field("check_operation")
        .optional()
        .values(api.and_then(|it| it.check_operation.as_ref()))
        .code()
}

pub fn typed_check(typed: &Params) -> Body<(NewOpenApiConnector, OpenApiConnectorPatch)> {
    body!((NewOpenApiConnector, OpenApiConnectorPatch) { check_operation: json!(typed.given("check_operation")) })
}

/// Whether it is an API that nothing has called yet.
pub fn is_untried(connector: &ConnectorReport) -> bool {
    connector.system.openapi().is_some() && connector.health.health == Health::NeverChecked
}

/// For a new import, in place of a credential of its own.
pub fn saved_credential(form: &Form, saved: &[HttpCredential]) -> Option<Html> {
    let named = saved.iter().map(|it| (it.id.to_string(), plain(&it.name)));
    let offered = or_none(t!("api-no-saved-credential"), named.collect());
    (!saved.is_empty()).then(|| form.field(SAVED).label("api-saved-credential").select(offered))
}

fn shares_a_credential(stored: Option<&System>) -> bool {
    stored.and_then(System::openapi).is_some_and(|it| it.http_credential_id.is_some())
}
