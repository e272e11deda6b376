//! HTTP credentials. Each keeps its value in a secret that is bound to its base URL's origin.

use std::sync::Arc;

use bawwab_model::{
    AuthHeader, AuthPrefix, Code, Connector, FieldError, HttpAuthKind, HttpCredential,
    HttpCredentialId, HttpCredentialPatch, NewHttpCredential, OpenApiSystem,
};
use bawwab_store::{Filter, Reader, StoredSecret};

use super::secrets::{enter_secret, refuse_if_taken};
use crate::{
    admin::{
        edit::{in_use, set},
        workflows::definition::refuse_if_presented,
    },
    config::ConfigService,
    identity::Admin,
    result::Result,
};

/// Creates an HTTP credential, and seals its value in a secret of its own.
pub async fn create_http_credential(
    config: &Arc<ConfigService>,
    admin: &Admin,
    new: NewHttpCredential,
) -> Result<HttpCredential> {
    let NewHttpCredential { name, kind, auth_header, auth_prefix, base_url, credentials } = new;
    check_auth_format((auth_header.as_ref(), auth_prefix.as_ref()), kind != HttpAuthKind::Basic)?;
    let value = credentials.for_kind(kind)?;
    let id = HttpCredentialId::generate();
    let unnamed = |_| Code::Internal.because("The credential's secret cannot be named.");
    let secret = id.to_string().parse().map_err(unnamed)?;
    let mut change = config.change(admin).await?;
    let credential = HttpCredential {
        id,
        name,
        kind,
        auth_header,
        auth_prefix,
        base_url,
        secret,
        created_at: change.now,
        version: 1,
    };
    change.create(&credential).await?;
    enter_secret(&mut change, &credential.secret, &value).await?;
    config.apply(change).await?;
    Ok(credential)
}

/// Changes or rotates an HTTP credential. Moving it to another origin needs its value again.
pub async fn update_http_credential(
    config: &Arc<ConfigService>,
    admin: &Admin,
    id: HttpCredentialId,
    patch: HttpCredentialPatch,
) -> Result<HttpCredential> {
    let mut change = config.change(admin).await?;
    let mut credential: HttpCredential = change.get(&id).await?;
    set(&mut credential.name, patch.name);
    set(&mut credential.base_url, patch.base_url);
    let is_left_outside = |api: &OpenApiSystem| !credential.base_url.holds(&api.base_url);
    refuse_if_imported(&mut change, id, is_left_outside).await?;
    change.update(&mut credential).await?;
    if let Some(mut entered) = patch.credentials {
        let secret = change.one(Filter::by("name", &credential.secret)).await?;
        let stored = config.store.credential(admin.tenant, &secret, &credential.base_url.origin());
        let stored = stored.filter(|it| it.in_vault().is_none());
        if let Some(stored) = stored.filter(|_| credential.kind == HttpAuthKind::Basic) {
            entered = entered.completed_from(&stored.open()?);
        }
        let value = entered.for_kind(credential.kind)?;
        enter_secret(&mut change, &credential.secret, &value).await?;
    }
    let secret: StoredSecret = change.one(Filter::by("name", &credential.secret)).await?;
    let origin = credential.base_url.origin();
    if !secret.may_go_to(&origin) {
        return Err(Code::SecretBoundElsewhere.because(format!(
            "This credential goes only to {}. Enter its value again to send it to {origin}.",
            secret.origins.join(" and "),
        )));
    }
    config.apply(change).await?;
    Ok(credential)
}

/// Deletes an HTTP credential and its secret. It refuses while anything uses either.
pub async fn delete_http_credential(
    config: &Arc<ConfigService>,
    admin: &Admin,
    id: HttpCredentialId,
) -> Result<()> {
    let mut change = config.change(admin).await?;
    let credential: HttpCredential = change.get(&id).await?;
    let name = &credential.secret;
    refuse_if_imported(&mut change, id, |_| true).await?;
    refuse_if_taken(&mut change, name).await?;
    refuse_if_presented(&mut change, id).await?;
    change.delete(&credential).await?;
    change.delete_all::<StoredSecret>(Filter::by("name", name)).await?;
    config.apply(change).await?;
    Ok(())
}

/// Refuses an `auth_header` or an `auth_prefix` unless a token or a key is sent.
pub(crate) fn check_auth_format(
    (header, prefix): (Option<&AuthHeader>, Option<&AuthPrefix>),
    sends_a_token: bool,
) -> Result<(), FieldError> {
    let given = header.map(|_| "auth_header").or(prefix.map(|_| "auth_prefix"));
    let why = "goes only with a `bearer` token or an `api_key` that is sent over HTTP";
    given.filter(|_| !sends_a_token).map_or(Ok(()), |field| Err(FieldError::invalid(field, why)))
}

/// Refuses a change that would break one of the imports that present this credential.
async fn refuse_if_imported(
    reader: &mut Reader,
    id: HttpCredentialId,
    breaks: impl Fn(&OpenApiSystem) -> bool,
) -> Result<()> {
    let connectors: Vec<Connector> = reader.all(Filter::all()).await?;
    let broken = connectors.iter().find_map(|connector| {
        let api = connector.system.openapi().filter(|api| api.http_credential_id == Some(id))?;
        breaks(api).then(|| format!("the import `{}`, at {}", connector.slug, api.base_url))
    });
    broken.map_or(Ok(()), |import| Err(in_use(&import)))
}
