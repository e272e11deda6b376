//! git requests, in the form that the door checks.

use serde::Serialize;
use serde_json::json;

use crate::{GitService, JsonObject, Repository};

/// One HTTP request from an agent's git client.
#[derive(Debug, Clone, PartialEq)]
pub struct GitCall {
    /// The connector's slug, as the agent gave it.
    pub connector: String,
    pub repository: Repository,
    pub action: GitAction,
}

impl GitCall {
    /// Returns the full name of the tool that the request counts as. The slug is unchecked input,
    /// so it is cut to 100 characters.
    pub fn tool(&self) -> String {
        format!("{:.100}.{}", self.connector, self.action.service().tool())
    }

    /// Returns the arguments to record on the run's step.
    pub fn arguments(&self) -> JsonObject {
        let repository = ("repository".to_owned(), json!(self.repository.to_string()));
        let rest = match &self.action {
            GitAction::ListRefs(_) => Some(("lists_refs".to_owned(), json!(true))),
            GitAction::Fetch => None,
            GitAction::Push(push) => Some(("refs".to_owned(), json!(push.updates))),
        };
        [repository].into_iter().chain(rest).collect()
    }
}

/// What a git request asks for.
#[derive(Debug, Clone, PartialEq)]
pub enum GitAction {
    /// Lists the refs, which is how both a fetch and a push begin.
    ListRefs(GitService),
    Fetch,
    Push(Push),
}

impl GitAction {
    /// Returns whether the request is part of a fetch or of a push.
    pub fn service(&self) -> GitService {
        match self {
            Self::ListRefs(service) => *service,
            Self::Fetch => GitService::Fetch,
            Self::Push(_) => GitService::Push,
        }
    }

    /// Returns the `Content-Type` of the response to this request.
    pub fn media_type(&self) -> String {
        let kind = if matches!(self, Self::ListRefs(_)) { "advertisement" } else { "result" };
        format!("application/x-{}-{kind}", self.service().program())
    }
}

/// The commands at the start of a git push.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Push {
    pub updates: Vec<RefUpdate>,
    /// Whether it has push options, as from `git push -o`.
    pub has_options: bool,
    /// Whether the push itself is signed, as from `git push --signed`.
    pub is_signed: bool,
}

/// One change to a ref in a push. An id of all zeros stands for a ref that does not exist.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct RefUpdate {
    #[serde(rename = "ref")]
    pub name: String,
    pub old: String,
    pub new: String,
    /// Whether the update counts as forced, because `old` is not known to be an ancestor of `new`.
    pub forced: bool,
}

impl RefUpdate {
    /// Says whether the ref already exists.
    pub fn moves_a_ref(&self) -> bool {
        self.old.bytes().any(|digit| digit != b'0')
    }
}
