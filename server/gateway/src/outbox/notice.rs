//! What a webhook is told: the facts and a link, never a call's arguments or result.

use bawwab_model::{
    Address, ConnectionId, Connector, Drift, DriftedTool, Event, Health, ScopeQuestion,
    WebhookFormat,
};
use bawwab_store::StoredApproval;
use chrono::{DateTime, Utc};
use serde_json::{Value, json};

/// One event to tell webhooks of.
pub(crate) struct Notice {
    pub event: Event,
    sentence: String,
    path: String,
    data: Value,
}

impl Notice {
    /// Says that a call is held, and waits for approval.
    pub fn requested(approval: &StoredApproval) -> Self {
        Self::of_approval(Event::ApprovalRequested, approval, "waits for approval")
    }

    /// Says that a held call is past its SLA, and who can decide it now.
    pub fn escalated(approval: &StoredApproval) -> Self {
        let roles = roles_of(approval).join(" or ");
        let what = format!("is past its SLA, and can now be decided by {roles}");
        Self::of_approval(Event::ApprovalEscalated, approval, &what)
    }

    /// Says what status a held call has reached.
    pub fn decided(approval: &StoredApproval) -> Self {
        Self::of_approval(Event::ApprovalDecided, approval, &format!("is {}", approval.status))
    }

    /// Says that an agent needs a scope.
    pub fn scope_requested(question: &ScopeQuestion) -> Self {
        let ScopeQuestion { id, agent_name, project_name, connector_name, .. } = question;
        Self {
            event: Event::ScopeRequested,
            sentence: format!("{agent_name} needs a scope on {connector_name} for {project_name}."),
            path: format!("/approvals/questions/{id}"),
            data: json!({
                "question_id": id,
                "agent_id": question.agent_id,
                "agent_name": agent_name,
                "project_id": question.project_id,
                "project_name": project_name,
                "connector": question.connector,
            }),
        }
    }

    /// Says which of a connector's tools have drifted.
    pub fn drift(connector: &Connector, drift: &Drift) -> Self {
        let names =
            |tools: &[DriftedTool]| json!(tools.iter().map(|it| &it.name).collect::<Vec<_>>());
        let data = json!({"added": names(&drift.added), "changed": names(&drift.changed), "dropped": names(&drift.dropped)});
        let what = format!("has changed its tools. Held for review: {}", drift.count());
        Self::of_connector(Event::DriftDetected, connector, &what, data)
    }

    /// Says that a connection's health has changed.
    pub fn health(
        connector: &Connector,
        connection: ConnectionId,
        from: Health,
        to: Health,
    ) -> Self {
        let data = json!({"connection_id": connection, "previous_health": from, "health": to});
        let what = format!("has a connection that went from {from} to {to}");
        Self::of_connector(Event::HealthChanged, connector, &what, data)
    }

    /// Renders the notice in a webhook's format.
    pub fn body(&self, format: WebhookFormat, public_url: &Address, now: DateTime<Utc>) -> Value {
        let url = public_url.link(&self.path);
        match format {
            WebhookFormat::Standard => {
                json!({"type": self.event, "timestamp": now, "url": url, "data": self.data})
            }
            WebhookFormat::Slack => {
                // Escaped, so that a name cannot mention a channel or pose as a link.
                let text =
                    self.sentence.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
                json!({"text": format!("{text} <{url}|Open in Bawwab>")})
            }
        }
    }

    fn of_approval(event: Event, approval: &StoredApproval, what: &str) -> Self {
        let StoredApproval { id, status, agent_id, agent_name, tool, due_at, .. } = approval;
        Self {
            event,
            sentence: format!("The call of {agent_name} to {tool} {what}."),
            path: format!("/approvals/{id}"),
            data: json!({
                "approval_id": id,
                "status": status,
                "agent_id": agent_id,
                "agent_name": agent_name,
                "tool": tool,
                "roles": roles_of(approval),
                "due_at": due_at,
            }),
        }
    }

    fn of_connector(event: Event, connector: &Connector, what: &str, mut data: Value) -> Self {
        let Connector { id, slug, name, .. } = connector;
        if let Some(fields) = data.as_object_mut() {
            fields
                .extend([("connector_id".to_owned(), json!(id)), ("slug".to_owned(), json!(slug))]);
        }
        Self { event, sentence: format!("{name} {what}."), path: format!("/tools/{slug}"), data }
    }
}

/// The roles that may decide now.
fn roles_of(approval: &StoredApproval) -> Vec<&str> {
    let mut roles = Vec::new();
    for open in &approval.requirements {
        roles.push(open.requirement.role.as_deref().unwrap_or(bawwab_model::Role::APPROVER));
        roles.extend(open.requirement.escalate_to_role.as_deref().filter(|_| open.escalated));
    }
    roles.sort_unstable();
    roles.dedup();
    roles
}
