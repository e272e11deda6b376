//! Single sign-on: people sign in to the console at their tenant's OpenID Connect provider.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Address, BaseUrl, HostName, Name, Roles, SecretName, SecretValue, Session, TenantId};

/// The path of the console's page to which the provider sends the browser back.
pub const SIGN_ON_CALLBACK: &str = "/sign-on/callback";

/// A tenant's single sign-on settings.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SignOn {
    /// The tenant's id.
    pub id: TenantId,
    /// The issuer's URL, exactly as the provider writes it.
    pub issuer: String,
    pub client_id: Name,
    /// The name of the secret that stores the client secret.
    pub secret: SecretName,
    /// The only origin to which the client secret is sent.
    pub token_origin: String,
    pub scopes: Vec<Name>,
    pub groups_claim: Name,
    /// If empty, groups play no part, and admins give the roles.
    pub group_roles: Vec<GroupRoles>,
    /// Anyone with a verified email in one of these domains may sign on, as a member.
    pub domains: Vec<HostName>,
    /// Whether people may still sign in with a password.
    pub passwords: bool,
    /// Rises with each change. In `If-Match`, it has a request refused if there has been another.
    pub version: u32,
}

impl SignOn {
    /// The OpenID Connect scopes to ask for by default.
    pub const SCOPES: [&str; 3] = ["openid", "email", "profile"];
    /// The claim that lists a person's groups by default.
    pub const GROUPS_CLAIM: &str = "groups";

    /// Returns the roles that these groups map to, or `None` if none of them is mapped.
    pub fn roles_of(&self, groups: &[String]) -> Option<Roles> {
        let theirs =
            self.group_roles.iter().filter(|it| groups.iter().any(|name| **name == *it.group));
        theirs.map(|it| it.roles.0.clone()).reduce(|all, more| &all | &more).map(Roles)
    }
}

/// The roles that the members of one of the provider's groups get.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct GroupRoles {
    /// The group's name, exactly as the provider sends it.
    pub group: Name,
    pub roles: Roles,
}

/// A request to set up or replace the tenant's single sign-on settings.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SetSignOn {
    pub issuer: BaseUrl,
    pub client_id: Name,
    /// Required the first time, and whenever the provider's token endpoint moves to another origin.
    pub client_secret: Option<SecretValue>,
    /// The scopes to ask for: `openid`, `email` and `profile` if left out, and `offline_access` if
    /// the provider offers it. `openid` is always added.
    #[serde(default)]
    pub scopes: Vec<Name>,
    /// The claim that lists a person's groups: `groups` if left out. Dots reach into an object, as
    /// in `realm_access.roles`.
    pub groups_claim: Option<Name>,
    /// Leave it empty for a provider that sends no groups.
    #[serde(default)]
    pub group_roles: Vec<GroupRoles>,
    /// Lets anyone with a verified email in one of these domains sign on, as a member.
    #[serde(default)]
    pub domains: Vec<HostName>,
    /// Whether people may still sign in with a password. It starts as `true`, and is unchanged if
    /// left out.
    pub passwords: Option<bool>,
}

/// The tenant's single sign-on settings, with the redirect URI that the provider needs.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct SignOnReport {
    /// The URI to register with the provider.
    pub redirect_uri: String,
    /// `null` until single sign-on is set up.
    pub sign_on: Option<SignOn>,
}

/// Whether the sign-in page should offer single sign-on. Anyone can read it, so it names no tenant.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct SignOnOffer {
    /// Whether any tenant has single sign-on.
    pub offered: bool,
    /// Whether a person must name their tenant to sign on, because there are several.
    pub needs_tenant: bool,
}

/// A request to begin signing on at the tenant's provider.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BeginSignOn {
    /// The tenant's name. Needed when there are several.
    pub tenant: Option<Name>,
    /// The console's page to show afterwards.
    pub return_to: Option<String>,
}

/// Where to send the browser to sign on.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct BegunSignOn {
    /// The provider's page. Open it in the browser that got this response's cookie.
    pub authorization_url: Address,
}

/// The result of a successful sign-on.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct SignedOn {
    pub session: Session,
    /// The console's page that was asked for when the sign-on began.
    pub return_to: Option<String>,
}
