//! Which table holds each kind of row. Every table here has the key `(tenant_id, id)`.

use std::fmt::Display;

use bawwab_model::*;
use bawwab_policy::LastInspection;

use super::column::{Cell, Column};
use crate::{Part, driver::Row};

/// A type that is stored as a row of a table. The `table!` macro implements it.
pub trait Table: Sized + Send + Sync {
    /// The type of the column `id`.
    type Id: Column + Display + Send + Sync;

    /// The table's name in SQL.
    const NAME: &str;
    /// The word that starts its audit actions, as in `grant.create`.
    const NOUN: &str;
    /// The columns' names, `id` first and without `tenant_id`.
    const COLUMNS: &[&str];
    /// Where a snapshot keeps a row, if it does.
    const PART: Option<fn(&Self) -> Part> = None;

    /// Returns the row's id.
    fn id(&self) -> &Self::Id;
    /// Returns the row's values, in the order of [`Self::COLUMNS`].
    fn cells(&self) -> Vec<Cell>;
    /// Reads the row from a query's result.
    fn from_row(row: &Row) -> sqlx::Result<Self>;
}

/// The cells of a whole row, its tenant first.
pub(crate) fn row_of<T: Table>(tenant: TenantId, row: &T) -> Vec<Cell> {
    [tenant.cell()].into_iter().chain(row.cells()).collect()
}

/// A row that follows from what happens, not from what someone chose. Only these can be written
/// without an audit entry of their own.
pub trait State: Table {}

/// A field's column has its name, unless `as` gives another because SQL reserves that word.
macro_rules! table {
    (@column $field:ident) => { stringify!($field) };
    (@column $field:ident $column:literal) => { $column };
    (
        $row:ident, $name:literal, $noun:literal, id: $id:ty,
        $($field:ident $(as $column:literal)?),* $(,)?
        $(; $part:expr)?
    ) => {
        impl $crate::Table for $row {
            type Id = $id;

            const NAME: &str = $name;
            const NOUN: &str = $noun;
            $(const PART: Option<fn(&Self) -> $crate::Part> = Some($part);)?
            const COLUMNS: &[&str] = &["id", $(table!(@column $field $($column)?)),*];

            fn id(&self) -> &$id {
                &self.id
            }

            fn cells(&self) -> Vec<$crate::mapping::column::Cell> {
                vec![$crate::Column::cell(&self.id), $($crate::Column::cell(&self.$field)),*]
            }

            fn from_row(row: &$crate::driver::Row) -> sqlx::Result<Self> {
                Ok(Self {
                    id: $crate::Column::read(row, "id")?,
                    $($field: $crate::Column::read(row, table!(@column $field $($column)?))?),*
                })
            }
        }
    };
}
pub(crate) use table;

table! {
    User, "users", "user",
    id: UserId, email, name, roles, status, needs_sign_on, was_refused, language, created_at, version;
    |user| Part::User(user.id)
}
table! {
    ApiKey, "api_keys", "api_key",
    id: ApiKeyId, name, prefix, owner_id, roles, may_act_for_users, expires_at, last_used_at,
    created_at, version
}
table! {
    OrgNode, "org_nodes", "org_node",
    id: NodeId, kind, name, parent_id, hitl_rules, created_at, version;
    |node| Part::Node(node.id)
}
table! {
    Agent, "agents", "agent",
    id: AgentId, name, status, people, node_id, supervisor_id, hold_seconds, calls_per_minute,
    draft, published, created_at, version;
    |agent| Part::Agent(agent.id)
}
table! {
    Token, "tokens", "token",
    id: TokenId, name, prefix, agent_id, project_id, user_id, client, run_id, parent_id, expires_at,
    last_used_at, created_at
}
table! { Project, "projects", "project", id: ProjectId, name, lead_id, created_at, version }
table! {
    Engagement, "engagements", "engagement",
    id: EngagementId, project_id, agent_id, connectors, created_at, version;
    |engagement| Part::Agent(engagement.agent_id)
}
table! {
    ScopeQuestion, "scope_questions", "scope_question",
    id: QuestionId, status, engagement_id, project_id, project_name, agent_id, agent_name, run_id,
    connector, connector_name, hint, scope, answered_by, created_at, answered_at
}
table! {
    Connector, "connectors", "connector",
    id: ConnectorId, slug, name, status, system, default_secret, timeout_seconds,
    max_concurrent_calls, submitted_by, created_at, version;
    |connector| Part::Connector(connector.id)
}
table! {
    Tool, "tools", "tool",
    id: ToolId, connector_id, wire_name, definition, fingerprint, policy, limits, redact, held,
    unscoped, missing_arguments, has_own_limits, allow_credentials, mask_credentials, reviewed_at;
    |tool| Part::Connector(tool.connector_id)
}
table! {
    Connection, "connections", "connection",
    id: ConnectionId, connector_id, label, node_id, enabled, secret, automatic, created_at, version;
    |connection| Part::Connector(connection.connector_id)
}
table! {
    LastInspection, "checks", "check",
    id: ConnectionId, checked_at, fault, error, compared_at, tools, flags, basis;
    |check| Part::Connection(check.id)
}
table! {
    Grant, "grants", "grant",
    id: GrantId, agent_id, node_id, tool_pattern, effect, source, role, connection_id,
    yields_to_denies, created_at, version;
    |grant| Part::of_rule(grant.agent_id, grant.node_id)
}
table! {
    ApprovalPolicy, "approval_policies", "approval_policy",
    id: ApprovalPolicyId, agent_id, node_id, tool_pattern, source, role, risk_tier, min_approvers,
    approver_role, sla_seconds, escalate_to_role, when as "conditions", confirm_by_requester,
    created_at, version;
    |policy| Part::of_rule(policy.agent_id, policy.node_id)
}
table! {
    StandingApproval, "standing_approvals", "standing_approval",
    id: StandingApprovalId, status, tool, fingerprint, agent_id, user_id, node_id,
    when as "conditions", budget, givers, comment, destinations, calls, created_at, expires_at, ended_at
}
table! {
    Stop, "stops", "stop",
    id: StopId, agent_id, connector_id, user_id, reason, created_by, created_at; |_| Part::Tenant
}
table! {
    Webhook, "webhooks", "webhook",
    id: WebhookId, name, origin, events, roles, include_arguments, format, enabled, created_at, version
}
table! {
    Delivery, "deliveries", "delivery",
    id: DeliveryId, webhook_id, event, body, status, attempts, last_error, next_attempt_at,
    approval_ids, created_at
}
table! {
    HttpCredential, "http_credentials", "http_credential",
    id: HttpCredentialId, name, kind, auth_header, auth_prefix, base_url, secret, created_at, version
}
table! {
    Run, "runs", "run",
    id: RunId, agent_id, project_id, user_id, token_id, started_at, last_active_at
}
table! {
    RegisteredClient, "oauth_clients", "oauth_client",
    id: ClientId, name, redirect_uris, confidential, agent_id, created_at, version
}
table! {
    AuditEntry, "audit_log", "audit_entry",
    id: AuditId, sequence, action, actor, target, at, before, after, comment, hash
}

impl State for LastInspection {}
impl State for Delivery {}
