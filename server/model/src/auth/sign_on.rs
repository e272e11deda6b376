//! Single sign-on: people sign in to the console at their tenant's OpenID Connect provider.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Address, BaseUrl, Name, Roles, SecretName, SecretValue, Session, TenantId};

/// The console's page to which the provider sends the browser back.
pub const SIGN_ON_CALLBACK: &str = "/sign-on/callback";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SignOn {
    /// Its tenant's.
    pub id: TenantId,
    /// As the provider itself writes it.
    pub issuer: String,
    pub client_id: Name,
    /// The secret that keeps the client secret.
    pub secret: SecretName,
    /// The one origin that the client secret goes to.
    pub token_origin: String,
    pub scopes: Vec<Name>,
    pub groups_claim: Name,
    pub group_roles: Vec<GroupRoles>,
    /// Whether people may still sign in with a password.
    pub passwords: bool,
}

impl SignOn {
    pub const SCOPES: [&str; 3] = ["openid", "email", "profile"];
    pub const GROUPS_CLAIM: &str = "groups";
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct GroupRoles {
    /// Exactly as the provider sends it.
    pub group: Name,
    pub roles: Roles,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SetSignOn {
    pub issuer: BaseUrl,
    pub client_id: Name,
    /// Needed the first time, and when the provider's token endpoint is on another origin.
    pub client_secret: Option<SecretValue>,
    /// `openid`, `email` and `profile` if left out. `openid` is always asked for.
    #[serde(default)]
    pub scopes: Vec<Name>,
    /// `groups` if left out. Dots reach into an object, as in `realm_access.roles`.
    pub groups_claim: Option<Name>,
    pub group_roles: Vec<GroupRoles>,
    /// As it was if left out, and `true` at first.
    pub passwords: Option<bool>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct SignOnReport {
    /// To register with the provider.
    pub redirect_uri: String,
    /// `null` until it is set up.
    pub sign_on: Option<SignOn>,
}

/// All that a stranger is told.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct SignOnOffer {
    /// Some tenant has single sign-on.
    pub offered: bool,
    /// There are several tenants, so beginning needs one's name.
    pub needs_tenant: bool,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BeginSignOn {
    /// The tenant's name. Needed when there are several.
    pub tenant: Option<Name>,
    /// The console's page to show afterwards.
    pub return_to: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct BegunSignOn {
    /// To open in the browser that got this answer's cookie.
    pub authorization_url: Address,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct SignedOn {
    pub session: Session,
    pub return_to: Option<String>,
}
