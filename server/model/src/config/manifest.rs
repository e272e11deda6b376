//! Manifests: the tools that an agent's builder asks for, and when a person is in the loop.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter};
use utoipa::ToSchema;

use crate::{FieldError, Flaw, Pattern, Role, SlaSeconds, words};

/// The tools that an agent asks for, and which of its calls should wait for a person. A manifest
/// can narrow the agent's rights, and never adds to them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub tools: ManifestTools,
    #[serde(default)]
    pub hitl: Hitl,
}

impl Manifest {
    /// Returns the empty manifest that attaching starts from for an agent that has none. It holds
    /// no calls itself, and leaves that to tool policies and admins' rules.
    pub fn first() -> Self {
        Self { hitl: Hitl { default: HitlDefault::Auto, rules: Vec::new() }, ..Self::default() }
    }
}

/// The tools that a manifest asks for: patterns for connectors' tools, and builtins by name.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, default)]
pub struct ManifestTools {
    pub allow: Vec<Pattern>,
    pub builtin: Vec<Builtin>,
    /// With `tools.call`, the tools that are still listed. Pinning a tool does not allow it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pinned: Vec<Pattern>,
}

impl ManifestTools {
    /// Whether it gives the agent this builtin.
    pub fn has(&self, builtin: Builtin) -> bool {
        self.builtin.contains(&builtin)
            || builtin == Builtin::ToolsSearch && self.builtin.contains(&Builtin::ToolsCall)
    }
}

/// A tool that Bawwab serves itself. It needs no grant to allow it, but a deny refuses it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, Display, EnumIter)]
pub enum Builtin {
    #[serde(rename = "tools.search")]
    #[strum(serialize = "tools.search")]
    ToolsSearch,
    /// Calls any of the agent's tools by name. With it the agent also has `tools.search`, and its
    /// list has only builtins and pinned tools.
    #[serde(rename = "tools.call")]
    #[strum(serialize = "tools.call")]
    ToolsCall,
    #[serde(rename = "run.note")]
    #[strum(serialize = "run.note")]
    RunNote,
}

impl Builtin {
    /// Whether this is the full name of one, or of a tool that needs no manifest to list it.
    pub fn is_named(name: &str) -> bool {
        matches!(name, "approval.wait" | "scope.request")
            || <Self as strum::IntoEnumIterator>::iter().any(|it| it.to_string() == name)
    }

    /// Returns the name of the builtin's one required argument, which is text.
    pub fn argument(self) -> &'static str {
        match self {
            Self::ToolsSearch => "query",
            Self::ToolsCall => "name",
            Self::RunNote => "text",
        }
    }
}

/// A manifest's human-in-the-loop settings, which say which calls wait for a person.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Hitl {
    /// What happens to a call that no rule matches. With `review`, every such call waits.
    pub default: HitlDefault,
    pub rules: Vec<HitlRule>,
}

words!(
    /// What a manifest does with a call that no rule matches. `review` holds it, and `auto` does
    /// not.
    #[derive(Default)]
    HitlDefault {
        Auto,
        #[default]
        Review
    }
);
words!(
    /// What a human-in-the-loop rule does with a call. `require_approval` holds it and `block`
    /// refuses it. `auto` lets it run, unless something else holds or blocks it.
    HitlAction { Auto, RequireApproval, Block }
);
words!(
    /// What happens when a rule's `sla_seconds` pass. With `reject` the held call expires, and with
    /// `escalate` admins may decide it too.
    #[derive(Default)]
    OnTimeout {
        #[default]
        Reject,
        Escalate
    }
);

/// A human-in-the-loop rule, which says whether calls to some tools run, wait or are blocked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct HitlRule {
    pub tool_pattern: Pattern,
    pub action: HitlAction,
    pub approver_role: Option<Role>,
    pub sla_seconds: Option<SlaSeconds>,
    /// With `escalate`, admins may also decide once `sla_seconds` have passed.
    #[serde(default)]
    pub on_timeout: OnTimeout,
}

impl HitlRule {
    /// Checks that each rule that escalates has `sla_seconds`. `field` is the path of the rules in
    /// the request, for the error.
    pub fn check_all(rules: &[Self], field: &str) -> Result<(), FieldError> {
        let never_escalates =
            |rule: &Self| rule.on_timeout == OnTimeout::Escalate && rule.sla_seconds.is_none();
        match rules.iter().position(never_escalates) {
            Some(place) => Err(Flaw::Required.at(format!("{field}[{place}].sla_seconds"))),
            None => Ok(()),
        }
    }
}

/// A manifest with its version number.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ManifestVersion {
    pub version: u32,
    pub manifest: Manifest,
}

words!(
    /// Which of an agent's manifests to use. With no draft, `draft` means the published one.
    #[derive(Default)]
    ManifestChoice {
        Draft,
        #[default]
        Published
    }
);

/// A request to publish an agent's draft manifest.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Publication {
    /// The draft as the admin saw it. If the draft has changed since, nothing is published.
    pub manifest: Option<Manifest>,
}
