//! Secrets, and the origins that they are bound to.

use std::sync::Arc;

use bawwab_model::{
    AuthKind, Code, Connection, ConnectionId, Connector, FieldError, Flaw, HttpCredential, Page,
    Paging, Secret, SecretName, SecretValue, SetSecret, SignOn, System, VaultAccess,
};
use bawwab_policy::LastInspection;
use bawwab_store::{Change, Filter, OauthSession, Reader, SecretContent, StoredSecret};

use super::origins::{connection_origins, git_users};
use crate::{
    admin::edit::{in_use, refuse_if_used_by},
    config::{ConfigService, snapshot::Snapshot},
    identity::{Admin, Person},
    result::Result,
    upstream::Upstream,
};

/// Lists the secrets and the connectors that use them, without their values.
pub async fn list_secrets(
    config: &Arc<ConfigService>,
    person: &Person,
    paging: &Paging,
) -> Result<Page<Secret>> {
    let snapshot = config.latest_snapshot(person.tenant).await?;
    let page = config.read(person).page(Filter::all(), paging).await?;
    Ok(page.map(|secret| report(secret, &snapshot)))
}

/// Describes a secret, without its value.
pub async fn get_secret(
    config: &Arc<ConfigService>,
    person: &Person,
    name: &SecretName,
) -> Result<Secret> {
    let snapshot = config.latest_snapshot(person.tenant).await?;
    Ok(report(config.read(person).one(Filter::by("name", name)).await?, &snapshot))
}

/// Sets or rotates a secret's value, and starts inspecting the connections that use it.
pub async fn set_secret(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    admin: &Admin,
    name: &SecretName,
    SetSecret { value, vault, comment }: SetSecret,
) -> Result<Secret> {
    let content = match (&value, vault) {
        (Some(value), None) => SecretContent::Value(value),
        (None, Some(reference)) => {
            let read = upstream.connectors.vault.read_now(admin.tenant, &reference).await;
            read.map_err(|why| FieldError::invalid("vault.path", format!("is of no use: {why}")))?;
            SecretContent::InVault(reference)
        }
        (None, None) => return Err(Flaw::Required.at("value").into()),
        (Some(_), Some(_)) => {
            return Err(FieldError::invalid("vault", "cannot be given with `value`").into());
        }
    };
    let mut change = config.change(admin).await?;
    change.comment = comment;
    let users = enter_content(&mut change, name, content).await?;
    config.apply(change).await?;
    upstream.inspect_briefly(admin.tenant, users.iter().map(|connection| connection.id)).await;
    get_secret(config, admin, name).await
}

/// Lists the paths of the operator's vault that the tenant's secrets may refer to.
pub fn get_vault_access(upstream: &Upstream, person: &Person) -> VaultAccess {
    VaultAccess { paths: upstream.connectors.vault.paths_of(person.tenant) }
}

/// Deletes a secret. It refuses while anything uses it.
pub async fn delete_secret(
    config: &Arc<ConfigService>,
    admin: &Admin,
    name: &SecretName,
) -> Result<()> {
    let mut change = config.change(admin).await?;
    let secret: StoredSecret = change.one(Filter::by("name", name)).await?;
    refuse_if_taken(&mut change, name).await?;
    refuse_if_used_by::<HttpCredential>(&mut change, Filter::by("secret", name)).await?;
    refuse_if_used_by::<SignOn>(&mut change, Filter::by("secret", name)).await?;
    change.delete(&secret).await?;
    Ok(change.commit().await?)
}

/// Sets or rotates a secret, and returns the connections that use it, whose OAuth sign-ins it ends.
/// Only this can move a secret to another origin, since whoever enters the value has it already.
pub(crate) async fn enter_secret(
    change: &mut Change,
    name: &SecretName,
    value: &SecretValue,
) -> Result<Vec<Connection>> {
    enter_content(change, name, SecretContent::Value(value)).await
}

async fn enter_content(
    change: &mut Change,
    name: &SecretName,
    content: SecretContent<'_>,
) -> Result<Vec<Connection>> {
    let mut secret = named(change, name).await?;
    let users: Vec<Connection> = change.all(Filter::by("secret", name)).await?;
    let mut wanted = Vec::new();
    for user in &users {
        wanted.push(connection_origins(&change.get::<Connector>(&user.connector_id).await?.system));
        change.forget::<LastInspection>(Filter::by("id", &user.id)).await?;
        end_sign_in(change, user.id).await?;
    }
    for user in git_users(change, name).await? {
        wanted.extend(user.system.git().map(|git| vec![git.remote.address().origin()]));
    }
    let credentials: Vec<HttpCredential> = change.all(Filter::by("secret", name)).await?;
    wanted.extend(credentials.iter().map(|credential| vec![credential.base_url.origin()]));
    let sign_on: Option<SignOn> = change.first(Filter::by("secret", name)).await?;
    wanted.extend(sign_on.map(|sign_on| vec![sign_on.token_origin]));
    // It follows one connector: the first that it could go to until now, or else the first.
    let is_served = |origins: &&Vec<String>| origins.first().is_some_and(|it| secret.may_go_to(it));
    let mut origins = wanted.iter().find(is_served).or(wanted.first()).cloned().unwrap_or_default();
    let kept = wanted.iter().flatten().filter(|origin| secret.may_go_to(origin));
    for origin in kept {
        if !origins.contains(origin) {
            origins.push(origin.clone());
        }
    }
    secret.origins = origins;
    change.set_secret(&mut secret, content).await?;
    Ok(users)
}

/// Lets a connector use a secret, which is made with no value if it is new.
pub(super) async fn take_secret(
    change: &mut Change,
    name: &SecretName,
    connector: &Connector,
) -> Result<()> {
    bind_secret(change, name, connection_origins(&connector.system)).await
}

/// Binds an unbound secret to `origins`. One that is bound already must be bound to the first of
/// them, and gains no other.
pub(crate) async fn bind_secret(
    change: &mut Change,
    name: &SecretName,
    origins: Vec<String>,
) -> Result<()> {
    let mut secret = named(change, name).await?;
    if secret.origins.is_empty() {
        secret.origins = origins;
        change.update_unversioned("secret.bind", &secret).await?;
    } else if let Some(origin) = origins.first().filter(|origin| !secret.may_go_to(origin)) {
        return Err(Code::SecretBoundElsewhere.because(format!(
            "The secret `{name}` goes only to {}. Enter its value again, under another name, to send it to {origin}.",
            secret.origins.join(" and "),
        )));
    }
    Ok(())
}

/// Refuses a deletion that would take this secret from a connection or from a git remote.
pub(crate) async fn refuse_if_taken(reader: &mut Reader, name: &SecretName) -> Result<()> {
    refuse_if_used_by::<Connection>(reader, Filter::by("secret", name)).await?;
    match git_users(reader, name).await?.first() {
        Some(user) => Err(in_use(&format!("the git settings of `{}`", user.slug))),
        None => Ok(()),
    }
}

async fn named(change: &mut Change, name: &SecretName) -> Result<StoredSecret> {
    if let Some(secret) = change.first(Filter::by("name", name)).await? {
        return Ok(secret);
    }
    let secret = StoredSecret::empty(name.clone());
    change.create(&secret).await?;
    Ok(secret)
}

fn report(secret: StoredSecret, snapshot: &Snapshot) -> Secret {
    let StoredSecret { name, set_at, set_by, origins, vault, .. } = secret;
    let mut used_by: Vec<_> = snapshot.users_of(&name).iter().map(|it| it.slug.clone()).collect();
    used_by.sort();
    Secret { name, is_set: set_at.is_some(), set_at, set_by, used_by, origins, vault }
}

/// Binds the git remote's own secret, if it has one, to that remote's origin.
pub(super) async fn take_git_secret(change: &mut Change, system: &System) -> Result<()> {
    let Some(git) = system.git() else { return Ok(()) };
    match &git.secret {
        Some(name) => bind_secret(change, name, vec![git.remote.address().origin()]).await,
        None if system.auth_kind() == AuthKind::Url => {
            let why = "is required with auth `url`, whose credential is an address";
            Err(FieldError::invalid("git.secret", why).into())
        }
        None => Ok(()),
    }
}

/// Ends a connection's OAuth sign-in. Its access token stays, as if someone had entered it.
pub(super) async fn end_sign_in(change: &mut Change, id: ConnectionId) -> Result<()> {
    Ok(change.forget::<OauthSession>(Filter::by("id", &id)).await?)
}
