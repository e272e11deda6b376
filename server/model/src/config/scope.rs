//! Scopes: the part of a system that an engagement may touch, and the questions that ask for one.

use std::{fmt, str::FromStr};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{
    AgentId, EngagementId, FieldError, Flaw, JsonObject, Name, ProjectId, QuestionId, RunId, Slug,
    UserId, values::text::as_string, words,
};

/// What makes a connector scoped: it serves only inside a project.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ScopeSettings {
    pub arguments: Vec<ScopeArgument>,
    /// For whoever types a scope, such as `group/project`.
    pub hint: Option<Name>,
    /// The system takes `Acme` for `acme`.
    #[serde(default)]
    pub ignore_case: bool,
    pub discovery: Option<ScopeDiscovery>,
}

impl ScopeSettings {
    pub fn check(&self) -> Result<(), FieldError> {
        match self.arguments.is_empty() {
            true => Err(Flaw::Required.at("scope.arguments")),
            false => Ok(()),
        }
    }

    /// Whether a tool that takes this input has a scope argument. One that has none could reach
    /// anywhere.
    pub fn confines(&self, input_schema: &JsonObject) -> bool {
        self.arguments.iter().any(|it| it.keys().all(|key| declares(input_schema, key)))
    }
}

/// Whether a tool's input schema has this argument.
pub fn declares(input_schema: &JsonObject, key: &str) -> bool {
    input_schema.get("properties").is_some_and(|properties| properties.get(key).is_some())
}

/// An argument that names a scope, such as `project_id`, or two that do so together: `owner/repo`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String")]
pub struct ScopeArgument(String);

impl ScopeArgument {
    /// One, or the two of a pair.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.split('/')
    }

    pub fn is_pair(&self) -> bool {
        self.0.contains('/')
    }
}

impl FromStr for ScopeArgument {
    type Err = Flaw;

    fn from_str(typed: &str) -> Result<Self, Flaw> {
        let typed: Name = typed.parse()?;
        let keys: Vec<&str> = typed.split('/').map(str::trim).collect();
        let is_key = |key: &&str| !key.is_empty() && !key.contains([' ', ',', '،']);
        match keys.len() <= 2 && keys.iter().all(is_key) {
            true => Ok(Self(keys.join("/"))),
            false => Err(Flaw::NotAScopeArgument),
        }
    }
}

impl fmt::Display for ScopeArgument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

as_string!(ScopeArgument);

/// A tool that lists real scopes. It must be reviewed as `read`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ScopeDiscovery {
    /// Without the connector's slug.
    pub tool: Name,
    #[serde(default)]
    #[schema(value_type = Object)]
    pub arguments: JsonObject,
    /// Where its result has the values, such as `items.full_name`. Each list on the way is walked.
    pub path: Name,
}

words!(QuestionStatus { Pending, Answered });

/// An agent has met a locked connector, and a person must say what it may touch there.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ScopeQuestion {
    pub id: QuestionId,
    pub status: QuestionStatus,
    pub engagement_id: EngagementId,
    pub project_id: ProjectId,
    pub project_name: Name,
    pub agent_id: AgentId,
    pub agent_name: Name,
    /// The run that asked first.
    pub run_id: RunId,
    pub connector: Slug,
    pub connector_name: Name,
    pub hint: Option<Name>,
    /// The answer.
    pub scope: Vec<Name>,
    pub answered_by: Option<UserId>,
    pub created_at: DateTime<Utc>,
    pub answered_at: Option<DateTime<Utc>>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ScopeQuestionReport {
    #[serde(flatten)]
    pub question: ScopeQuestion,
    /// Whether the caller may answer it now.
    pub can_answer: bool,
}

#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct QuestionFilter {
    pub status: Option<QuestionStatus>,
}

/// What the connector's discovery tool lists. Empty if it has none.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct ScopeOptions {
    pub options: Vec<Name>,
    /// Why the discovery tool gave nothing.
    pub error: Option<String>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ScopeAnswer {
    /// Each is a value, or the address of what it names.
    pub scope: Vec<Name>,
}
