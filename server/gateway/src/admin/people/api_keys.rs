//! API keys, each of which acts as the user who made it.

use std::sync::Arc;

use bawwab_model::{
    ApiKey, ApiKeyId, ApiKeyPatch, FieldError, IssuedApiKey, NewApiKey, Roles, User, UserId,
};
use bawwab_store::{BearerKind, Change};

use crate::{
    admin::edit::{check_is_ahead, set},
    config::ConfigService,
    identity::{Admin, can_lend},
    result::Result,
};

/// Issues an API key that acts as this admin. Only this response has its value.
pub async fn create_api_key(
    config: &Arc<ConfigService>,
    admin: &Admin,
    new: NewApiKey,
) -> Result<IssuedApiKey> {
    let mut change = config.change(admin).await?;
    check_roles(new.roles.as_ref(), &admin.user)?;
    let issued = issue_key(&mut change, admin.user.id, new).await?;
    change.commit().await?;
    Ok(issued)
}

/// Changes an API key's name, roles or power to act for users. It cannot get a role that its owner
/// lacks.
pub async fn update_api_key(
    config: &Arc<ConfigService>,
    admin: &Admin,
    id: ApiKeyId,
    patch: ApiKeyPatch,
) -> Result<ApiKey> {
    let mut change = config.change(admin).await?;
    let mut key: ApiKey = change.get(&id).await?;
    let owner: User = change.get(&key.owner_id).await?;
    check_roles(patch.roles.as_ref(), &owner)?;
    set(&mut key.name, patch.name);
    set(&mut key.roles, patch.roles);
    set(&mut key.may_act_for_users, patch.may_act_for_users);
    change.update(&mut key).await?;
    change.commit().await?;
    Ok(key)
}

/// Revokes an API key.
pub async fn delete_api_key(
    config: &Arc<ConfigService>,
    admin: &Admin,
    id: ApiKeyId,
) -> Result<()> {
    let mut change = config.change(admin).await?;
    let key: ApiKey = change.get(&id).await?;
    change.delete(&key).await?;
    Ok(change.commit().await?)
}

fn check_roles(asked: Option<&Roles>, owner: &User) -> Result<(), FieldError> {
    match asked.and_then(|asked| asked.0.iter().find(|role| !can_lend(&owner.roles, role))) {
        Some(role) => {
            let detail = format!("has `{role}`, which the key's owner {} lacks", owner.email);
            Err(FieldError::invalid("roles", detail))
        }
        None => Ok(()),
    }
}

/// Adds an API key to a change. It has the role `admin` unless roles are given.
pub(super) async fn issue_key(
    change: &mut Change,
    owner_id: UserId,
    new: NewApiKey,
) -> Result<IssuedApiKey> {
    check_is_ahead(new.expires_at, change.now)?;
    let mut api_key = ApiKey {
        id: ApiKeyId::generate(),
        name: new.name,
        prefix: None,
        owner_id,
        roles: new.roles.unwrap_or_else(Roles::admin),
        may_act_for_users: new.may_act_for_users,
        expires_at: new.expires_at,
        last_used_at: None,
        created_at: change.now,
        version: 1,
    };
    let key = change.issue(&mut api_key, BearerKind::ApiKey).await?;
    Ok(IssuedApiKey { api_key, key })
}
