//! A tenant's single sign-on, and who each user is at its provider.

use bawwab_model::{SignOn, TenantId, UserId};
use chrono::{DateTime, Utc};

use crate::{OauthClient, Sealed, State, mapping::table::table};

table! {
    SignOn, "sign_ons", "sign_on",
    id: TenantId, issuer, client_id, secret, token_origin, scopes, groups_claim, group_roles,
    domains, passwords, version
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

/// When the provider last vouched for a user, and how to ask it again.
#[derive(Debug, Clone)]
pub struct ProviderSession {
    pub id: UserId,
    /// These two are `None` if the provider gave no refresh token.
    pub client: Option<OauthClient>,
    pub refresh_token: Option<Sealed>,
    pub confirmed_at: DateTime<Utc>,
    /// Until then no instance asks, since one is asking.
    pub busy_until: Option<DateTime<Utc>>,
    /// When a timer next asks. `None` while the user has nothing that could be used.
    pub due_at: Option<DateTime<Utc>>,
}

table! {
    ProviderSession, "provider_sessions", "user",
    id: UserId, client, refresh_token, confirmed_at, busy_until, due_at
}
impl State for ProviderSession {}
