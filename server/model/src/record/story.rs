//! All that is known about one call.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    Actor, CallRecord, Comment, Decision, Effect, Email, GrantId, Name, Pattern, SignedInClient,
    Step, TokenId,
};

/// A call's record, with the people and the rules behind it. What has been deleted since is named
/// as the audit log last had it.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct CallStory {
    #[serde(flatten)]
    pub call: CallRecord,
    pub agent_name: Option<Name>,
    pub user_email: Option<Email>,
    pub project_name: Option<Name>,
    /// A person's own is shown only to them, admins and auditors.
    pub token: Option<CallToken>,
    pub grant: Option<CallGrant>,
    /// The reason that the agent gave for a held call. It is shown as `arguments` is.
    pub reason: Option<String>,
    /// Who approved or rejected it, and why.
    pub decisions: Vec<Decision>,
    /// The questions that its server asked, as `tool.asked` steps. They are shown as `result` is.
    #[serde(default)]
    pub questions: Vec<Step>,
    /// Set once someone has checked what came of a call whose outcome is unknown.
    pub checked: Option<CallCheck>,
    /// Whether you may mark it as checked.
    pub can_check: bool,
}

/// The token or the signed-in client through which a call came.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct CallToken {
    pub id: TokenId,
    pub name: Option<Name>,
    pub prefix: Option<String>,
    /// The MCP client that the person had signed in.
    pub client: Option<SignedInClient>,
}

/// The grant that decided a call, as it was at the time.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct CallGrant {
    pub id: GrantId,
    pub tool_pattern: Pattern,
    pub effect: Effect,
    pub created_by: Actor,
    pub created_at: DateTime<Utc>,
    /// Whoever last changed it before the call, if anyone had.
    pub changed_by: Option<Actor>,
}

/// Someone's word that they have looked up what came of a call.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct CallCheck {
    pub by: Actor,
    pub at: DateTime<Utc>,
    pub comment: Option<Comment>,
}

/// A request to mark a call whose outcome is unknown as checked.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewCallCheck {
    /// What you found. It goes in the audit log.
    pub comment: Option<Comment>,
}
