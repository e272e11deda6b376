//! Scopes: the part of a system that an engagement may touch, and the questions that ask for one.

use std::{fmt, str::FromStr};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{
    AgentId, EngagementId, FieldError, Flaw, JsonObject, Name, ProjectId, QuestionId, RunId, Slug,
    UserId, values::text::as_string, words,
};

/// The settings that make a connector scoped. A scoped connector works only inside a project.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ScopeSettings {
    /// The tool arguments that say what a call works on. At least one is required.
    pub arguments: Vec<ScopeArgument>,
    /// An example to show whoever types a scope, such as `group/project`.
    pub hint: Option<Name>,
    /// Whether the system treats `Acme` and `acme` as the same.
    #[serde(default)]
    pub ignore_case: bool,
    pub discovery: Option<ScopeDiscovery>,
}

impl ScopeSettings {
    /// Checks that there is at least one scope argument.
    pub fn check(&self) -> Result<(), FieldError> {
        match self.arguments.is_empty() {
            true => Err(Flaw::Required.at("scope.arguments")),
            false => Ok(()),
        }
    }

    /// Says whether a tool with this input schema has a scope argument. A tool without one could
    /// reach anywhere.
    pub fn confines(&self, input_schema: &JsonObject) -> bool {
        self.arguments.iter().any(|it| it.keys().all(|key| declares(input_schema, key)))
    }
}

/// Says whether a tool's input schema lists this argument in its `properties`.
pub fn declares(input_schema: &JsonObject, key: &str) -> bool {
    input_schema.get("properties").is_some_and(|properties| properties.get(key).is_some())
}

/// A tool argument that says what a call works on, such as `project_id`. Two arguments that do so
/// together are joined by a slash: `owner/repo`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String")]
pub struct ScopeArgument(String);

impl ScopeArgument {
    /// Lists the argument's name, or both names of a pair.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.split('/')
    }

    /// Says whether this is two arguments, such as `owner/repo`.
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

/// The tool call that lists the scopes a person can choose from. The tool must be reviewed as
/// `read`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ScopeDiscovery {
    /// The tool's name, without the connector's slug.
    pub tool: Name,
    #[serde(default)]
    #[schema(value_type = Object)]
    pub arguments: JsonObject,
    /// The path to the values in the tool's result, such as `items.full_name`. At a list, the path
    /// continues into every item.
    pub path: Name,
}

words!(
    /// Whether a scope question has been answered.
    QuestionStatus { Pending, Answered }
);

/// A request for a person to say what an agent may touch through a connector. It opens when the
/// agent needs a scoped connector for which its engagement has no scope.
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
    /// The scope that was given as the answer.
    pub scope: Vec<Name>,
    pub answered_by: Option<UserId>,
    pub created_at: DateTime<Utc>,
    pub answered_at: Option<DateTime<Utc>>,
}

/// A scope question, and whether the caller may answer it.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ScopeQuestionReport {
    #[serde(flatten)]
    pub question: ScopeQuestion,
    /// Whether the caller may answer it now.
    pub can_answer: bool,
}

/// The query parameters that narrow a list of scope questions.
#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct QuestionFilter {
    pub status: Option<QuestionStatus>,
}

/// The query parameter that narrows the scopes to choose from.
#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ScopeSearch {
    /// Only the values that contain this text, in any case.
    pub q: Option<String>,
}

/// The scopes that the connector's discovery tool lists. Empty if it has no such tool.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct ScopeOptions {
    pub options: Vec<Name>,
    /// Whether there are more than these 200, which `q` can find.
    pub truncated: bool,
    /// Why the discovery tool gave nothing.
    pub error: Option<String>,
}

/// The answer to a scope question.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ScopeAnswer {
    /// What the agent may touch, each as a value such as `acme/web` or as its address.
    pub scope: Vec<Name>,
}
