//! Tools: as a server describes them, and as a person reviewed them.

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    Advice, Comment, ConnectorId, HealthReport, JsonObject, Name, NamedAgent, Primitive,
    ReviewFlag, ToolId, present, words,
};

words!(
    /// A reviewer's decision on a tool's calls. With `read` they run unless another rule holds
    /// them, with `approve` they wait for a person, and with `block` they are refused.
    ToolPolicy { Read, Approve, Block }
);
words!(
    /// How a tool has drifted: its server has changed or dropped it since its review.
    Hold { Changed, Dropped }
);

/// A tool as its server describes it, which is everything that a model is told about it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ToolDefinition {
    pub name: String,
    pub title: Option<String>,
    pub description: Option<String>,
    #[schema(value_type = Object)]
    pub input_schema: JsonObject,
    #[schema(value_type = Option<Object>)]
    pub output_schema: Option<JsonObject>,
    /// The server's hints, under their MCP names.
    #[schema(value_type = Option<Object>)]
    pub annotations: Option<JsonObject>,
    /// Set if it is a resource, a prompt or the like, and not a tool.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub primitive: Option<Primitive>,
}

impl ToolDefinition {
    /// The key of the annotation in which Bawwab notes why a tool is unusable and cannot be
    /// adopted.
    pub const DEFECT: &str = "bawwab/defect";
    /// The key of the annotation in which Bawwab notes that the server runs a tool only as a task.
    pub const TASK_ONLY: &str = "bawwab/taskOnly";

    /// Makes the definition of something that cannot be adopted.
    pub fn defective(name: String, why: &str) -> Self {
        let annotations = Some(JsonObject::from_iter([(Self::DEFECT.to_owned(), why.into())]));
        Self { name, annotations, ..Self::default() }
    }

    /// Returns the value of an annotation, if the tool has it.
    pub fn annotation(&self, key: &str) -> Option<&serde_json::Value> {
        self.annotations.as_ref()?.get(key)
    }

    /// Says whether the annotation named `hint` is `true`.
    pub fn hints(&self, hint: &str) -> bool {
        self.annotation(hint).is_some_and(|value| *value == true)
    }

    /// Says whether the server claims that the tool only reads.
    pub fn only_reads(&self) -> bool {
        self.hints("readOnlyHint")
    }
}

words!(
    /// The kind of rule that names an argument.
    NamedBy { Limits, Redact, Scope }
);

/// An argument that a rule names, but that the server has removed or given another type.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct MissingArgument {
    pub named_by: NamedBy,
    /// The path to the argument: the names of the objects that contain it, then its own.
    pub path: Vec<String>,
    /// The JSON types that it had. For a redact path, which of `input` and `output` had it.
    pub types: BTreeSet<String>,
}

/// A reviewed tool, as it is stored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    pub id: ToolId,
    pub connector_id: ConnectorId,
    pub wire_name: String,
    pub definition: ToolDefinition,
    pub fingerprint: String,
    pub policy: ToolPolicy,
    #[serde(default)]
    pub unscoped: bool,
    pub limits: Option<JsonObject>,
    /// Whether a reviewer gave `limits` in place of the catalog's, which then no longer apply.
    #[serde(default)]
    pub has_own_limits: bool,
    pub redact: Vec<Name>,
    #[serde(default)]
    pub allow_credentials: bool,
    #[serde(default)]
    pub mask_credentials: bool,
    /// How the tool has drifted, if it has.
    pub held: Option<Hold>,
    #[serde(default)]
    pub missing_arguments: Vec<MissingArgument>,
    pub reviewed_at: DateTime<Utc>,
}

/// A tool that an admin has adopted, with the policy and limits from its review.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ReviewedTool {
    #[serde(flatten)]
    pub definition: ToolDefinition,
    /// The name under which MCP lists the tool, such as `shop__orders_get`.
    pub wire_name: String,
    pub fingerprint: String,
    pub policy: ToolPolicy,
    /// Whether the tool may be called with no scope argument.
    pub unscoped: bool,
    #[schema(value_type = Option<Object>)]
    pub limits: Option<JsonObject>,
    pub redact: Vec<Name>,
    /// Whether its arguments may carry a key without the call waiting for a person.
    pub allow_credentials: bool,
    /// Whether the keys in its results are masked before the agent gets them.
    pub mask_credentials: bool,
    /// How the tool has drifted, if it has. Its calls are refused until it is reviewed again.
    pub held: Option<Hold>,
    /// The arguments that a rule names and the tool has lost. Calls are refused while there are
    /// any. Review the tool again with the `limits` or `redact` that it should have now, or with
    /// `unscoped` to accept the loss of a scope argument.
    pub missing_arguments: Vec<MissingArgument>,
    pub reviewed_at: DateTime<Utc>,
    /// What the catalog recommends for the tool.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub advice: Option<Advice>,
}

impl From<Tool> for ReviewedTool {
    fn from(tool: Tool) -> Self {
        let Tool {
            definition,
            wire_name,
            fingerprint,
            policy,
            unscoped,
            limits,
            redact,
            allow_credentials,
            mask_credentials,
            held,
            missing_arguments,
            reviewed_at,
            ..
        } = tool;
        Self {
            definition,
            wire_name,
            fingerprint,
            policy,
            unscoped,
            limits,
            redact,
            allow_credentials,
            mask_credentials,
            held,
            missing_arguments,
            reviewed_at,
            advice: None,
        }
    }
}

/// The tools of a connector that have been adopted.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ReviewedTools {
    pub tools: Vec<ReviewedTool>,
}

words!(
    /// A sign that a definition is written to mislead a model. `orders` are about something other
    /// than the tool's own use, and `other_tool` is a tool of another connector.
    WarningKind { InvisibleCharacters, Orders, OtherTool, SecretFile }
);

/// Something in a tool's definition that its reviewer should look at.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ToolWarning {
    pub kind: WarningKind,
    /// Such as `input_schema.properties.note.description`.
    pub place: String,
    /// The text around it. Invisible characters are shown between `‹` and `›`.
    pub excerpt: String,
}

/// A reviewed tool without its definition, for a choice among tools.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ToolSummary {
    /// Its full name, which starts with its connector's slug.
    pub name: String,
    pub connector_id: ConnectorId,
    pub policy: ToolPolicy,
}

/// A tool as its server offers it now, with a suggested policy.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct DiscoveredTool {
    #[serde(flatten)]
    pub definition: ToolDefinition,
    pub fingerprint: String,
    pub suggested_policy: ToolPolicy,
    /// What the catalog recommends for the tool.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub advice: Option<Advice>,
    /// What in it may mislead a model. With any, the suggested policy is `block`.
    #[serde(default)]
    pub warnings: Vec<ToolWarning>,
    /// Why it cannot be adopted, if it cannot.
    pub error: Option<String>,
}

/// The result of testing a connector: its health, its risks and the tools that it offers now.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Discovery {
    #[serde(flatten)]
    pub health: HealthReport,
    pub flags: Vec<ReviewFlag>,
    pub tools: Vec<DiscoveredTool>,
}

/// A request to adopt or remove some of a connector's tools. Tools that it does not name stay as
/// they are.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Review {
    #[serde(default)]
    pub tools: Vec<ToolReview>,
    #[serde(default)]
    pub remove: Vec<String>,
    pub comment: Option<Comment>,
}

/// A reviewer's decision to adopt one tool, with its policy and limits.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ToolReview {
    pub name: String,
    /// The fingerprint of the definition that the reviewer saw.
    pub fingerprint: String,
    pub policy: ToolPolicy,
    /// Lets a scoped connector's tool be called with no scope argument. Kept if left out.
    pub unscoped: Option<bool>,
    /// A JSON Schema that the arguments must also fit. Kept if left out; `null` removes it.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<Object>)]
    pub limits: Option<Option<JsonObject>>,
    /// Paths, such as `card.number`, to keep out of the record. Kept if left out.
    pub redact: Option<Vec<Name>>,
    /// Lets its arguments carry a key without the call waiting for a person. Kept if left out.
    pub allow_credentials: Option<bool>,
    /// Masks the keys in its results before the agent gets them. Kept if left out.
    pub mask_credentials: Option<bool>,
}

/// The differences between the tools that a server offers now and those that were reviewed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Drift {
    pub added: Vec<DriftedTool>,
    pub changed: Vec<DriftedTool>,
    pub dropped: Vec<DriftedTool>,
}

impl Drift {
    /// Lists the tools that a reviewer can act on, which leaves out a new one that cannot be adopted.
    pub fn reviewable(&self) -> impl Iterator<Item = &DriftedTool> {
        let added = self.added.iter().filter(|tool| tool.error.is_none());
        added.chain(&self.changed).chain(&self.dropped)
    }

    /// Counts those.
    pub fn count(&self) -> usize {
        self.reviewable().count()
    }
}

/// A tool that its server has added, changed or dropped since the review.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DriftedTool {
    pub name: String,
    /// The fingerprint of the live definition.
    pub fingerprint: Option<String>,
    pub reviewed: Option<ToolDefinition>,
    pub live: Option<ToolDefinition>,
    /// The policy that Bawwab suggests for the live definition.
    pub suggested_policy: Option<ToolPolicy>,
    /// What the catalog recommends for the tool.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub advice: Option<Advice>,
    /// What in the live definition may mislead a model. With any, the suggested policy is `block`.
    #[serde(default)]
    pub warnings: Vec<ToolWarning>,
    /// The first 100 agents whose manifests and grants would give it to them, once it is adopted.
    #[serde(default)]
    pub given_to: Vec<NamedAgent>,
    /// Whether a grant has its exact name. For a new tool, that grant was written for an earlier one.
    #[serde(default)]
    pub is_granted_by_name: bool,
    /// Why the live definition cannot be adopted, if it cannot.
    pub error: Option<String>,
}
