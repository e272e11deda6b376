//! Making a tenant, and its settings.

use bawwab_model::{
    Code, Email, HitlRule, Name, NewApiKey, NewUser, Roles, Settings, SettingsPatch, Setup,
    TenantId,
};
use bawwab_store::{PasswordHash, Store};

use crate::{Admin, Gateway, Person, Result, SignedIn, api_key::issue_key, set, user::add_user};

#[derive(Debug)]
pub struct Founded {
    pub tenant_id: TenantId,
    pub api_key: String,
    /// The path at which the admin chooses a password.
    pub invite_path: String,
}

/// Makes a tenant with its admin and their API key, directly in the store.
pub async fn found_tenant(store: &Store, name: &Name, email: Email) -> Result<Founded> {
    let mut change = store.create_tenant(name, None).await?;
    let admin = add_user(&mut change, NewUser { email, name: None, roles: Roles::admin() }).await?;
    let invite_path = crate::user::invite_path(&mut change, admin.id).await?;
    let first = NewApiKey { name: Name::from(&admin.email), roles: None, may_act_for_users: false };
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

impl Gateway {
    /// A one-time link that makes the first admin, if there is none yet.
    pub async fn setup_link(&self) -> Result<Option<String>> {
        let token = self.store.offer_setup().await?;
        Ok(token.map(|token| self.options.public_url.link(&format!("/setup/{token}"))))
    }

    pub async fn set_up(&self, setup: Setup) -> Result<SignedIn> {
        let Setup { token, tenant, email, name, password } = setup;
        if !self.store.is_setup_token(&token).await? {
            let why = "This set-up link has been used, or a later start of Bawwab has replaced it.";
            return Err(Code::LinkInvalid.because(why));
        }
        let password = PasswordHash::of(password.0).await?;
        let mut change = self.store.create_tenant(&tenant, Some(&token)).await?;
        let user = add_user(&mut change, NewUser { email, name, roles: Roles::admin() }).await?;
        let browser = self.store.vouch_for_browser(&password)?;
        change.set_password(user.id, password).await?;
        let admin = Person::of(change.tenant(), user);
        change.commit().await?;
        Ok(SignedIn { person: admin, browser })
    }

    pub async fn update_settings(&self, admin: &Admin, patch: SettingsPatch) -> Result<Settings> {
        let mut change = self.change(admin).await?;
        let mut settings = change.settings().await?;
        if let Some(rules) = &patch.hitl_rules {
            self.snapshot_in(&mut change).await?.config.check_rules(rules, "hitl_rules")?;
        }
        set(&mut settings.name, patch.name);
        set(&mut settings.two_person_review, patch.two_person_review);
        set(&mut settings.hitl_rules, patch.hitl_rules);
        set(&mut settings.retention_days, patch.retention_days);
        HitlRule::check_all(&settings.hitl_rules, "hitl_rules")?;
        change.update_settings(&settings).await?;
        self.apply(change).await.and(Ok(settings))
    }
}
