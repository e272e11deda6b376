//! The reason behind a decision.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    ApprovalPolicyId, ConnectionId, ConnectorStatus, GrantId, NodeId, Pattern, StopId, ToolPolicy,
    words,
};

words!(
    /// Where a rule is written, nearest to the agent first.
    Level { Agent, Unit, Section, Department, Tenant }
);

/// The rule that gave, withheld, held or refused a tool.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Rule {
    /// An admin has stopped these calls.
    Stop {
        id: StopId,
    },
    /// The manifest does not list the tool.
    Manifest,
    /// No grant matches, and what is not allowed is denied.
    DefaultDeny,
    Grant {
        id: GrantId,
        level: Level,
        tool_pattern: Pattern,
    },
    /// The connector is scoped, and the call is in no project.
    ProjectNeeded,
    /// The project has not given this connector to the agent.
    Engagement,
    ConnectorStatus {
        status: ConnectorStatus,
    },
    /// The server offers the tool, but nobody has adopted it.
    NotReviewed,
    /// The server has changed or dropped the tool since its review.
    Drift,
    /// A limit, a redact path or the scope names an argument that the tool no longer has.
    MissingArgument,
    ToolPolicy {
        policy: ToolPolicy,
    },
    /// A database's `query.execute` always waits.
    ForcedGate,
    HitlRule {
        level: Level,
        node_id: Option<NodeId>,
        tool_pattern: Pattern,
    },
    /// No rule matches, and the manifest's `hitl.default` is `review`.
    HitlDefault,
    /// The same call ran a short while ago, or may have run.
    Repeat,
    ApprovalPolicy {
        id: ApprovalPolicyId,
        tool_pattern: Pattern,
    },
    /// No connection was found, or this one cannot be used.
    Connection {
        connection_id: Option<ConnectionId>,
    },
    /// The tool has no scope argument, and is not marked `unscoped`.
    NoScopeArgument,
    /// The engagement has no scope for this connector.
    ScopeLocked,
    InputSchema,
    Scope,
    Limits,
    SqlGuard,
    /// A push does more than create or update the allowed branches.
    PushRules,
    RateLimit,
    PendingLimit,
    /// The agent has had more stored in the last hour than one agent may.
    StorageLimit,
}
