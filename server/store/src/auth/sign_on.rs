//! A tenant's single sign-on, and who each user is at its provider.

use bawwab_model::{SignOn, TenantId, UserId};

use crate::{State, mapping::table::table};

table! {
    SignOn, "sign_ons", "sign_on",
    id: TenantId, issuer, client_id, secret, token_origin, scopes, groups_claim, group_roles,
    passwords, version
}

/// Who a user is at the single sign-on provider.
#[derive(Debug, Clone)]
pub struct ProviderAccount {
    pub id: UserId,
    pub issuer: String,
    pub subject: String,
}

table! { ProviderAccount, "provider_accounts", "user", id: UserId, issuer, subject }
impl State for ProviderAccount {}
