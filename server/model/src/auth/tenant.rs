//! A tenant's own settings.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Email, HitlRule, Name, NewPassword, RetentionDays, SecretValue, TenantId, present};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Settings {
    pub tenant_id: TenantId,
    pub name: Name,
    /// Whoever submitted a connector for review cannot approve it.
    pub two_person_review: bool,
    /// Rules for every agent, after its manifest's and its org nodes'.
    pub hitl_rules: Vec<HitlRule>,
    /// Steps, ended runs and ended approvals are deleted after so many days. `null` keeps them.
    pub retention_days: Option<RetentionDays>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SettingsPatch {
    pub name: Option<Name>,
    pub two_person_review: Option<bool>,
    pub hitl_rules: Option<Vec<HitlRule>>,
    /// What is older starts to be deleted within seconds, for good. `null` keeps everything.
    #[serde(default, deserialize_with = "present")]
    pub retention_days: Option<Option<RetentionDays>>,
}

/// Makes the first tenant and its admin.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Setup {
    /// From the link that `bawwab serve` printed.
    pub token: SecretValue,
    pub tenant: Name,
    pub email: Email,
    pub name: Option<Name>,
    pub password: NewPassword,
}
