//! The rules that Bawwab names as the reasons for its decisions.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    ApprovalPolicyId, Condition, ConnectionId, ConnectorStatus, GrantId, NodeId, Pattern,
    StandingApprovalId, StopId, ToolPolicy, words,
};

words!(
    /// The level at which a rule is set. The levels are listed from the agent up to the tenant.
    Level { Agent, Unit, Section, Department, Tenant }
);

/// The rule that allowed, withheld or refused a tool, or that held a call.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Rule {
    /// An admin has stopped these calls.
    Stop { id: StopId },
    /// The agent is for people, and the call is for nobody who may use it.
    People,
    /// The manifest does not list the tool.
    Manifest,
    /// No grant matches, and what is not allowed is denied.
    DefaultDeny,
    /// This grant allows or denies the tool.
    Grant { id: GrantId, level: Level, tool_pattern: Pattern },
    /// The connector is scoped, and the call is in no project.
    ProjectNeeded,
    /// The project has not given this connector to the agent.
    Engagement,
    /// The connector is not active.
    ConnectorStatus { status: ConnectorStatus },
    /// The server offers the tool, but nobody has adopted it.
    NotReviewed,
    /// The tool has drifted: the server has changed or dropped it since its review.
    Drift,
    /// A limit, a redact path or the scope names an argument that the tool no longer has.
    MissingArgument,
    /// The policy from the tool's review holds or blocks its calls.
    ToolPolicy { policy: ToolPolicy },
    /// The tool is a database's `query.execute`, which always waits for approval.
    ForcedGate,
    /// A human-in-the-loop rule of the manifest, an org unit or the tenant matches the tool.
    HitlRule { level: Level, node_id: Option<NodeId>, tool_pattern: Pattern },
    /// No rule matches, and the manifest's `hitl.default` is `review`.
    HitlDefault,
    /// The same call has already run or may have, so repeating it needs approval.
    Repeat,
    /// This approval policy matches the tool, and holds the calls that fit its conditions.
    ApprovalPolicy {
        id: ApprovalPolicyId,
        tool_pattern: Pattern,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        when: Vec<Condition>,
    },
    /// The arguments carry a key or a private key, in a field that is not meant for one.
    Credential,
    /// This standing approval counted towards a held call.
    StandingApproval { id: StandingApprovalId },
    /// No connection was found, or this one cannot be used.
    Connection { connection_id: Option<ConnectionId> },
    /// The connector uses each person's own account, and the caller has none that works.
    PersonalAccount,
    /// The tool has no scope argument, and is not marked `unscoped`.
    NoScopeArgument,
    /// The engagement has no scope for this connector.
    ScopeLocked,
    /// The arguments do not fit the tool's reviewed input schema.
    InputSchema,
    /// The call does not clearly stay within the engagement's scope.
    Scope,
    /// The arguments do not fit the tool's `limits`.
    Limits,
    /// The SQL guard refused the statement.
    SqlGuard,
    /// A git push does more than the connector's git settings allow.
    PushRules,
    /// The agent is over its `calls_per_minute`.
    RateLimit,
    /// Too many of the agent's calls are already waiting for approval.
    PendingLimit,
    /// Bawwab has stored more for this agent in the last hour than one agent is allowed.
    StorageLimit,
}
