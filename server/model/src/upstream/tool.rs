//! Tools: as a server describes them, and as a person reviewed them.

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    Advice, Comment, ConnectorId, HealthReport, JsonObject, Name, ReviewFlag, ToolId, present,
    words,
};

words!(
    /// `read` runs freely, `approve` waits for a person, `block` never runs.
    ToolPolicy { Read, Approve, Block }
);
words!(
    /// What the server did to a reviewed tool.
    Hold { Changed, Dropped }
);

/// Everything that a model is told about a tool.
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
}

impl ToolDefinition {
    /// The annotation that says why no call can be made of a tool.
    pub const DEFECT: &str = "bawwab/defect";

    pub fn annotation(&self, key: &str) -> Option<&serde_json::Value> {
        self.annotations.as_ref()?.get(key)
    }

    pub fn hints(&self, hint: &str) -> bool {
        self.annotation(hint).is_some_and(|value| *value == true)
    }

    pub fn only_reads(&self) -> bool {
        self.hints("readOnlyHint")
    }
}

words!(
    /// The kind of rule that names an argument.
    NamedBy { Limits, Redact, Scope }
);

/// An argument that a rule names, and that the server has taken away or given another type.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct MissingArgument {
    pub named_by: NamedBy,
    /// Its name, after those of the objects that it is in.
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
    /// A reviewer gave `limits` in place of the catalog's, which then no longer apply.
    #[serde(default)]
    pub has_own_limits: bool,
    pub redact: Vec<Name>,
    pub held: Option<Hold>,
    #[serde(default)]
    pub missing_arguments: Vec<MissingArgument>,
    pub reviewed_at: DateTime<Utc>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ReviewedTool {
    #[serde(flatten)]
    pub definition: ToolDefinition,
    pub wire_name: String,
    pub fingerprint: String,
    pub policy: ToolPolicy,
    /// It may be called with no scope argument.
    pub unscoped: bool,
    #[schema(value_type = Option<Object>)]
    pub limits: Option<JsonObject>,
    pub redact: Vec<Name>,
    pub held: Option<Hold>,
    /// While there is one, calls are refused. Review the tool again, with the `limits` or `redact`
    /// that it should have now, or with `unscoped` to let a scope argument go.
    pub missing_arguments: Vec<MissingArgument>,
    pub reviewed_at: DateTime<Utc>,
    /// What the catalog decides about it.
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
            held,
            missing_arguments,
            reviewed_at,
            advice: None,
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ReviewedTools {
    pub tools: Vec<ReviewedTool>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct DiscoveredTool {
    #[serde(flatten)]
    pub definition: ToolDefinition,
    pub fingerprint: String,
    pub suggested_policy: ToolPolicy,
    /// What the catalog decides about it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub advice: Option<Advice>,
    /// Why it cannot be adopted, if it cannot.
    pub error: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Discovery {
    #[serde(flatten)]
    pub health: HealthReport,
    pub flags: Vec<ReviewFlag>,
    pub tools: Vec<DiscoveredTool>,
}

/// Tools that are not named stay as they are.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Review {
    #[serde(default)]
    pub tools: Vec<ToolReview>,
    #[serde(default)]
    pub remove: Vec<String>,
    pub comment: Option<Comment>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ToolReview {
    pub name: String,
    /// That of the definition which the reviewer saw.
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
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Drift {
    pub added: Vec<DriftedTool>,
    pub changed: Vec<DriftedTool>,
    pub dropped: Vec<DriftedTool>,
}

impl Drift {
    pub fn count(&self) -> usize {
        self.added.len() + self.changed.len() + self.dropped.len()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DriftedTool {
    pub name: String,
    /// That of the live definition.
    pub fingerprint: Option<String>,
    pub reviewed: Option<ToolDefinition>,
    pub live: Option<ToolDefinition>,
    /// For the live definition.
    pub suggested_policy: Option<ToolPolicy>,
    /// What the catalog decides about it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub advice: Option<Advice>,
    /// Why the live definition cannot be adopted, if it cannot.
    pub error: Option<String>,
}
