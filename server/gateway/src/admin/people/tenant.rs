//! Making a tenant, and its settings.

use std::sync::Arc;

use bawwab_model::{
    Email, FieldError, HitlRule, Name, NewApiKey, NewUser, Role, Roles, Settings, SettingsPatch,
    TenantId,
};
use bawwab_store::Store;

use super::{
    api_keys::issue_key,
    users::{add_user, invite_path},
};
use crate::{admin::edit::set, config::ConfigService, identity::Admin, result::Result};

/// A new tenant, with its first admin's API key and invitation.
#[derive(Debug)]
pub struct Founded {
    pub tenant_id: TenantId,
    pub api_key: String,
    /// The path at which the admin chooses a password.
    pub invite_path: String,
}

/// Changes the tenant's settings.
pub async fn update_settings(
    config: &Arc<ConfigService>,
    admin: &Admin,
    patch: SettingsPatch,
) -> Result<Settings> {
    let mut change = config.change(admin).await?;
    let mut settings = change.settings().await?;
    if let Some(rules) = &patch.hitl_rules {
        config.snapshot_in(&mut change).await?.config.check_rules(rules, "hitl_rules")?;
    }
    set(&mut settings.name, patch.name);
    set(&mut settings.two_person_review, patch.two_person_review);
    set(&mut settings.hitl_rules, patch.hitl_rules);
    set(&mut settings.arguments_in_email, patch.arguments_in_email);
    set(&mut settings.retention_days, patch.retention_days);
    set(&mut settings.allowed_clients, patch.allowed_clients);
    set(&mut settings.auditor_role, patch.auditor_role);
    if settings.auditor_role.as_deref() == Some(Role::MEMBER) {
        return Err(
            FieldError::invalid("auditor_role", "cannot be `member`, which everyone has").into()
        );
    }
    HitlRule::check_all(&settings.hitl_rules, "hitl_rules")?;
    change.update_settings(&mut settings).await?;
    config.apply(change).await.and(Ok(settings))
}

/// Makes a tenant with its admin and their API key, directly in the store.
pub async fn found_tenant(store: &Store, name: &Name, email: Email) -> Result<Founded> {
    let mut change = store.create_tenant(name, None).await?;
    let admin = add_user(&mut change, NewUser { email, name: None, roles: Roles::admin() }).await?;
    let invite_path = invite_path(&mut change, admin.id).await?;
    let first = NewApiKey {
        name: Name::from(&admin.email),
        roles: None,
        may_act_for_users: false,
        expires_at: None,
    };
    let api_key = issue_key(&mut change, admin.id, first).await?.key;
    let tenant_id = change.tenant();
    change.commit().await?;
    Ok(Founded { tenant_id, api_key, invite_path })
}

/// Keeps the tenant of that very name, or else those that have it in other letter case.
pub(crate) fn keep_named<T>(tenants: &mut Vec<T>, typed: &str, name: impl Fn(&T) -> &Name) {
    if tenants.iter().any(|it| &**name(it) == typed) {
        tenants.retain(|it| &**name(it) == typed);
    }
    tenants.retain(|it| name(it).to_lowercase() == typed.to_lowercase());
}
