//! Importing an API from its OpenAPI document, and changing the import.

use std::sync::Arc;

use bawwab_connectors::import_openapi;
use bawwab_model::{
    Address, AuthKind, Code, Connector, ConnectorId, ConnectorReport, FieldError, Flaw,
    HttpAuthKind, HttpCredential, NewOpenApiConnector, OpenApiConnectorPatch, OpenApiSystem,
    PastedSpec, SecretName, System,
};
use bawwab_policy::review::digest;
use bawwab_store::{Change, Filter, PastedDocument};
use serde_json::Value;

use super::definition::{Definition, add_connector, edit_connector, get_connector, save_connector};
use crate::{
    admin::edit::set,
    config::{ConfigService, snapshot::no_such_connector},
    identity::Admin,
    result::Result,
    upstream::Upstream,
};

/// Where the document comes from.
enum Spec {
    At(Address),
    Pasted(String),
}

impl Spec {
    /// Reads the request's choice of document. A pasted one is refused unless it can be imported.
    async fn given(
        url: Option<Address>,
        pasted: Option<Value>,
    ) -> Result<Option<Self>, FieldError> {
        let source = match (url, pasted) {
            (url, None) => return Ok(url.map(Self::At)),
            (None, Some(Value::String(text))) => text,
            (None, Some(json)) => json.to_string(),
            (Some(_), Some(_)) => {
                return Err(FieldError::invalid("spec", "cannot be given with `spec_url`"));
            }
        };
        let imported = import_openapi(source.as_str().into()).await;
        imported.map_err(|why| FieldError::invalid("spec", why))?;
        Ok(Some(Self::Pasted(source)))
    }

    fn describe_in(&self, api: &mut OpenApiSystem) {
        (api.spec_url, api.spec_fingerprint) = match self {
            Self::At(url) => (Some(url.clone()), None),
            Self::Pasted(source) => (None, Some(digest(source.as_str().into()))),
        };
    }

    async fn keep(self, change: &mut Change, id: ConnectorId) -> Result<()> {
        match self {
            Self::At(_) => change.forget::<PastedDocument>(Filter::by("id", &id)).await?,
            Self::Pasted(source) => change.put(&PastedDocument { id, source }).await?,
        }
        Ok(())
    }
}

/// Creates a draft connector from an OpenAPI document, which is pasted or given by its URL.
pub async fn create_openapi_connector(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    admin: &Admin,
    new: NewOpenApiConnector,
) -> Result<ConnectorReport> {
    let spec = Spec::given(new.spec_url, new.spec).await?;
    let spec = spec.ok_or(Flaw::Required.at("spec_url"))?;
    let own = [
        ("credentials", new.credentials.is_some()),
        ("auth_header", new.auth_header.is_some()),
        ("auth_prefix", new.auth_prefix.is_some()),
    ];
    check_has_one_way(new.http_credential_id.is_some(), &own)?;
    let mut api = OpenApiSystem {
        base_url: new.base_url,
        spec_url: None,
        spec_fingerprint: None,
        http_credential_id: new.http_credential_id,
        auth_kind: AuthKind::None,
        auth_header: new.auth_header,
        auth_prefix: new.auth_prefix,
        account: new.account,
        check_operation: new.check_operation,
    };
    spec.describe_in(&mut api);

    let mut change = config.change(admin).await?;
    let default_secret = authenticate(&mut change, &mut api, new.auth_kind).await?;
    let definition = Definition {
        slug: new.slug,
        name: new.name,
        system: System::Openapi(api),
        default_secret,
        credentials: new.credentials,
        timeout_seconds: new.timeout_seconds,
        max_concurrent_calls: new.max_concurrent_calls,
    };
    let connector = add_connector(config, &mut change, &definition).await?;
    spec.keep(&mut change, connector.id).await?;
    save_connector(config, upstream, admin, change, &connector, definition.credentials).await
}

/// Changes an OpenAPI connector. Its document, address and way of signing in change only in
/// `draft`.
pub async fn update_openapi_connector(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    admin: &Admin,
    id: ConnectorId,
    patch: OpenApiConnectorPatch,
) -> Result<ConnectorReport> {
    let spec = Spec::given(patch.spec_url, patch.spec).await?;
    let mut change = config.change(admin).await?;
    let stored: Connector = change.get(&id).await?;
    let mut api = stored.system.openapi().ok_or_else(no_such_connector)?.clone();
    set(&mut api.base_url, patch.base_url);
    set(&mut api.account, patch.account);
    let has_new_check = patch.check_operation.as_ref().is_some_and(|it| *it != api.check_operation);
    set(&mut api.check_operation, patch.check_operation);
    set(&mut api.http_credential_id, patch.http_credential_id);
    let own = [
        ("credentials", patch.credentials.is_some()),
        ("auth_header", patch.auth_header.is_some()),
        ("auth_prefix", patch.auth_prefix.is_some()),
    ];
    check_has_one_way(api.http_credential_id.is_some(), &own)?;
    set(&mut api.auth_header, patch.auth_header);
    set(&mut api.auth_prefix, patch.auth_prefix);
    let default_secret = authenticate(&mut change, &mut api, patch.auth_kind).await?;
    if let Some(spec) = spec {
        spec.describe_in(&mut api);
        spec.keep(&mut change, id).await?;
    }
    let edit = |connector: &mut Connector| -> Result<()> {
        connector.system = System::Openapi(api);
        connector.default_secret = default_secret;
        set(&mut connector.name, patch.name);
        set(&mut connector.timeout_seconds, patch.timeout_seconds);
        set(&mut connector.max_concurrent_calls, patch.max_concurrent_calls);
        Ok(())
    };
    let connector = edit_connector(config, &mut change, id, edit).await?;
    if has_new_check && patch.credentials.is_none() {
        config.apply(change).await?;
        upstream.inspect_connector(admin, id).await?;
        return get_connector(config, upstream, admin, id).await;
    }
    save_connector(config, upstream, admin, change, &connector, patch.credentials).await
}

/// Returns the document that was pasted for an OpenAPI connector.
pub async fn get_pasted_spec(
    config: &Arc<ConfigService>,
    admin: &Admin,
    id: ConnectorId,
) -> Result<PastedSpec> {
    let pasted = config.read(admin).find::<PastedDocument>(&id).await?;
    let missing = || Code::NotFound.because("No connector of this id has a pasted document.");
    Ok(PastedSpec { spec: pasted.ok_or_else(missing)?.source })
}

/// Settles how the API is signed in to, and returns the secret of its HTTP credential.
async fn authenticate(
    change: &mut Change,
    api: &mut OpenApiSystem,
    asked: Option<AuthKind>,
) -> Result<Option<SecretName>> {
    let Some(id) = api.http_credential_id else {
        if matches!(asked, Some(AuthKind::Oauth | AuthKind::Url)) {
            let detail = "must be `none`, `api_key`, `bearer` or `password`";
            return Err(FieldError::invalid("auth_kind", detail).into());
        }
        set(&mut api.auth_kind, asked);
        return Ok(None);
    };
    if asked.is_some() {
        return Err(beside_a_credential("auth_kind").into());
    }
    let credential = change.find::<HttpCredential>(&id).await?;
    let credential = credential.ok_or(Flaw::NotFound.at("http_credential_id"))?;
    if !credential.base_url.holds(&api.base_url) {
        let detail = format!("must be under {}, where its credential goes", credential.base_url);
        return Err(FieldError::invalid("base_url", detail).into());
    }
    api.auth_kind = match credential.kind {
        HttpAuthKind::Bearer => AuthKind::Bearer,
        HttpAuthKind::ApiKey => AuthKind::ApiKey,
        HttpAuthKind::Basic => AuthKind::Password,
    };
    (api.auth_header, api.auth_prefix) = (credential.auth_header, credential.auth_prefix);
    Ok(Some(credential.secret))
}

/// Refuses a given field for a credential of its own, if it has an HTTP credential.
fn check_has_one_way(has_credential: bool, fields: &[(&str, bool)]) -> Result<(), FieldError> {
    let given = fields.iter().find(|(_, is_given)| has_credential && *is_given);
    given.map_or(Ok(()), |(field, _)| Err(beside_a_credential(field)))
}

fn beside_a_credential(field: &str) -> FieldError {
    FieldError::invalid(field, "cannot be given with `http_credential_id`")
}
