//! Manifests: the tools that an agent's builder asks for, and when a person is in the loop.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter};
use utoipa::ToSchema;

use crate::{FieldError, Flaw, Pattern, Role, SlaSeconds, words};

/// What an agent's builder asks for. It can narrow the agent's rights and never adds one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub tools: ManifestTools,
    #[serde(default)]
    pub hitl: Hitl,
}

impl Manifest {
    /// One that Bawwab begins for an agent. It leaves waiting to the reviewed policies and the
    /// admins' rules.
    pub fn first() -> Self {
        Self { hitl: Hitl { default: HitlDefault::Auto, rules: Vec::new() }, ..Self::default() }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, default)]
pub struct ManifestTools {
    pub allow: Vec<Pattern>,
    pub builtin: Vec<Builtin>,
}

/// A tool that Bawwab serves itself. It needs no allow, and only a deny stops it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, Display, EnumIter)]
pub enum Builtin {
    #[serde(rename = "tools.search")]
    #[strum(serialize = "tools.search")]
    ToolsSearch,
    #[serde(rename = "run.note")]
    #[strum(serialize = "run.note")]
    RunNote,
}

impl Builtin {
    /// The name of the one text that it takes.
    pub fn argument(self) -> &'static str {
        match self {
            Self::ToolsSearch => "query",
            Self::RunNote => "text",
        }
    }
}

/// When a person is in the loop.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Hitl {
    /// What applies when no rule matches. With `review`, everything waits.
    pub default: HitlDefault,
    pub rules: Vec<HitlRule>,
}

words!(
    #[derive(Default)]
    HitlDefault {
        Auto,
        #[default]
        Review
    }
);
words!(HitlAction { Auto, RequireApproval, Block });
words!(
    #[derive(Default)]
    OnTimeout {
        #[default]
        Reject,
        Escalate
    }
);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct HitlRule {
    pub tool_pattern: Pattern,
    pub action: HitlAction,
    pub approver_role: Option<Role>,
    pub sla_seconds: Option<SlaSeconds>,
    /// With `escalate`, admins may also decide once the SLA has passed.
    #[serde(default)]
    pub on_timeout: OnTimeout,
}

impl HitlRule {
    /// `field` is where a request has these rules.
    pub fn check_all(rules: &[Self], field: &str) -> Result<(), FieldError> {
        let never_escalates =
            |rule: &Self| rule.on_timeout == OnTimeout::Escalate && rule.sla_seconds.is_none();
        match rules.iter().position(never_escalates) {
            Some(place) => Err(Flaw::Required.at(format!("{field}[{place}].sla_seconds"))),
            None => Ok(()),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ManifestVersion {
    pub version: u32,
    pub manifest: Manifest,
}

words!(
    #[derive(Default)]
    ManifestChoice {
        Draft,
        #[default]
        Published
    }
);

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Publication {
    /// The draft as the admin saw it. If it is now another, nothing is published.
    pub manifest: Option<Manifest>,
}
