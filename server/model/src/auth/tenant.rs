//! A tenant's own settings.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    AllowedClient, Email, HitlRule, Name, NewPassword, RetentionDays, Role, SecretValue, TenantId,
    present,
};

/// The settings that apply to a whole tenant.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Settings {
    pub tenant_id: TenantId,
    pub name: Name,
    /// Whether review needs a second person. If so, an admin cannot approve a connector that they
    /// submitted, or decide a call that they made in the Playground.
    pub two_person_review: bool,
    /// Human-in-the-loop rules for every agent, on top of those of its manifest and its org units.
    pub hitl_rules: Vec<HitlRule>,
    /// The days after which steps, ended runs and ended approvals are deleted. `null` keeps them.
    pub retention_days: Option<RetentionDays>,
    /// The only MCP clients that people may sign in, by id or URL. `null` allows any.
    pub allowed_clients: Option<Vec<AllowedClient>>,
    /// Whether an email about held calls shows their arguments, redacted.
    pub arguments_in_email: bool,
    /// The role that reads all of the record, as an admin does. It lets nobody change anything.
    pub auditor_role: Option<Role>,
    /// Rises with each change. In `If-Match`, it has a request refused if there has been another.
    pub version: u32,
}

/// Changes to the tenant's settings. A field that is left out stays as it is.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SettingsPatch {
    pub name: Option<Name>,
    pub two_person_review: Option<bool>,
    pub hitl_rules: Option<Vec<HitlRule>>,
    pub arguments_in_email: Option<bool>,
    /// The days to keep steps, ended runs and ended approvals. Permanent deletion of older ones
    /// starts within seconds. `null` keeps everything.
    #[serde(default, deserialize_with = "present")]
    pub retention_days: Option<Option<RetentionDays>>,
    /// A client that is signed in and no longer allowed ends at its next refresh, within an hour.
    #[serde(default, deserialize_with = "present")]
    pub allowed_clients: Option<Option<Vec<AllowedClient>>>,
    /// The role that reads all of the record. It cannot be `member`, which everyone has.
    #[serde(default, deserialize_with = "present")]
    pub auditor_role: Option<Option<Role>>,
}

/// A request to create the first tenant and its admin.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Setup {
    /// The token from the link that `bawwab serve` printed.
    pub token: SecretValue,
    pub tenant: Name,
    pub email: Email,
    pub name: Option<Name>,
    pub password: NewPassword,
}
