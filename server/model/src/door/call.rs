//! What an agent sends through the door, and what comes back.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};

use crate::{
    AgentId, ApprovalId, ApprovalStatus, HoldSeconds, JsonObject, PageSize, ProjectId, Slug,
    TenantId, ToolDefinition, UserId,
};

/// A tool as one agent is offered it. Its `name` is `<slug>.<tool>`.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct OfferedTool {
    #[serde(flatten)]
    pub definition: ToolDefinition,
    /// Its name over MCP.
    pub wire_name: String,
    pub requires_approval: bool,
    /// Whether Bawwab made up its name, and not an MCP server.
    #[serde(skip)]
    pub is_named_by_us: bool,
    /// Whether it is left out of the agent's list, to be found by a search.
    #[serde(skip)]
    pub is_unlisted: bool,
}

/// Which page of an agent's tools to list.
#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ToolPaging {
    /// From 1 to 200. Every tool if left out.
    #[param(value_type = Option<u32>, minimum = 1, maximum = 200)]
    pub limit: Option<PageSize>,
    /// The `next_cursor` of the page before.
    pub cursor: Option<String>,
}

/// An agent's request to call a tool.
#[derive(Debug, Clone, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ToolCall {
    /// `<slug>.<tool>`, or the tool's wire name.
    pub tool: String,
    #[serde(default)]
    #[schema(value_type = Object)]
    pub arguments: JsonObject,
    /// Shown to the approver if the call is held.
    pub reason: Option<String>,
    /// The request's text had a key twice, which a scoped connector refuses as unclear.
    #[serde(skip)]
    pub repeats_a_key: bool,
}

impl ToolCall {
    /// Makes a call that gives no reason.
    pub fn new(tool: String, arguments: JsonObject) -> Self {
        Self { tool, arguments, reason: None, repeats_a_key: false }
    }
}

/// Whom a call is made for. Runs, retries, upstream sessions and remote tasks are each kept under
/// one, and nothing that is kept for one principal reaches another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Principal {
    pub tenant: TenantId,
    pub agent_id: AgentId,
    pub project_id: Option<ProjectId>,
    /// The person for whom an agent for people acts. A service agent has none.
    pub user_id: Option<UserId>,
}

/// Whose limits a call counts against: an agent's, or those of one of its people.
pub type Quota = (AgentId, Option<UserId>);

impl Principal {
    /// Returns whose limits its calls count against, in whichever project.
    pub fn quota(&self) -> Quota {
        (self.agent_id, self.user_id)
    }
}

/// A system's answer, in MCP's shape and under MCP's names.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ToolResult {
    #[schema(value_type = Vec<Object>)]
    pub content: Vec<Value>,
    #[serde(default, deserialize_with = "crate::present", skip_serializing_if = "Option::is_none")]
    pub structured_content: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub is_error: Option<bool>,
    #[serde(rename = "_meta", skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    pub meta: Option<JsonObject>,
    /// Fields that Bawwab does not know.
    #[serde(flatten)]
    pub others: BTreeMap<String, Value>,
    /// The connector that gave it, at which its links are read.
    #[serde(skip)]
    pub connector: Option<Slug>,
}

impl ToolResult {
    /// Appends a block of text to the content.
    pub fn with_text(mut self, text: impl Into<String>) -> Self {
        self.content.push(json!({"type": "text", "text": text.into()}));
        self
    }

    /// Lists the URIs that its content links to.
    pub fn links(&self) -> impl Iterator<Item = &str> {
        let is_link = |block: &&Value| block.get("type").is_some_and(|it| it == "resource_link");
        self.content.iter().filter(is_link).filter_map(|link| link.get("uri")?.as_str())
    }

    /// Sets one key of `_meta`.
    pub fn with_meta(mut self, key: &str, value: Value) -> Self {
        self.meta.get_or_insert_default().insert(key.to_owned(), value);
        self
    }
}

/// A held call, as its agent sees it.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct PendingCall {
    pub id: ApprovalId,
    /// The same as `id`, under the name that problems and MCP give it.
    pub approval_id: ApprovalId,
    pub status: ApprovalStatus,
    pub tool: String,
    /// The page at which a person decides it.
    pub url: String,
    pub created_at: DateTime<Utc>,
    /// When it next escalates or expires.
    pub due_at: DateTime<Utc>,
}

/// How long to wait for a held call.
#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Wait {
    /// Keeps the request open up to this long for an outcome: 0 if left out, and 600 at most.
    #[param(value_type = Option<u32>, maximum = 600)]
    pub wait_seconds: Option<HoldSeconds>,
}
