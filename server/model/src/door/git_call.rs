//! One request of git's, as the door sees it.

use serde::Serialize;
use serde_json::json;

use crate::{GitService, JsonObject, Repository};

#[derive(Debug, Clone, PartialEq)]
pub struct GitCall {
    /// The connector's slug, as the agent gave it.
    pub connector: String,
    pub repository: Repository,
    pub action: GitAction,
}

impl GitCall {
    /// The full name of the tool that it calls.
    pub fn tool(&self) -> String {
        format!("{:.100}.{}", self.connector, self.action.service().tool())
    }

    /// What its step keeps.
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

#[derive(Debug, Clone, PartialEq)]
pub enum GitAction {
    /// What a fetch and a push both begin with.
    ListRefs(GitService),
    Fetch,
    Push(Push),
}

impl GitAction {
    pub fn service(&self) -> GitService {
        match self {
            Self::ListRefs(service) => *service,
            Self::Fetch => GitService::Fetch,
            Self::Push(_) => GitService::Push,
        }
    }

    /// That of its answer.
    pub fn media_type(&self) -> String {
        let kind = if matches!(self, Self::ListRefs(_)) { "advertisement" } else { "result" };
        format!("application/x-{}-{kind}", self.service().program())
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Push {
    pub updates: Vec<RefUpdate>,
    pub has_options: bool,
    pub is_signed: bool,
}

/// An id of zeros stands for a ref that does not exist.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct RefUpdate {
    #[serde(rename = "ref")]
    pub name: String,
    pub old: String,
    pub new: String,
    /// `old` is not known to be in the history of `new`.
    pub forced: bool,
}

impl RefUpdate {
    /// Whether the ref exists already.
    pub fn moves_a_ref(&self) -> bool {
        self.old.bytes().any(|digit| digit != b'0')
    }
}
