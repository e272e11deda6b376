//! What a webhook is told: the facts and a link, never a call's arguments or result.

use bawwab_model::{
    ApprovalId, ApprovalStatus, ConnectionId, Connector, Drift, DriftedTool, Event, Health, Role,
    ScopeQuestion, Webhook,
};
use bawwab_policy::approval::approvals_needed;
use bawwab_store::StoredApproval;
use serde_json::{Value, json};

/// One event to tell webhooks of.
pub(crate) struct Notice {
    pub event: Event,
    pub(super) sentence: String,
    pub(super) path: String,
    pub(super) data: Value,
    /// The held call that it is about, and the roles whose approval that needs.
    pub(super) approval: Option<ApprovalId>,
    roles: Vec<String>,
    /// The id of the held call or scope question, if that now waits for people.
    pub(super) awaited: Option<String>,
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
        let data = json!({
            "question_id": id,
            "agent_id": question.agent_id,
            "agent_name": agent_name,
            "project_id": question.project_id,
            "project_name": project_name,
            "connector": question.connector,
        });
        let sentence =
            format!("{agent_name} needs a scope on {connector_name} for {project_name}.");
        let path = format!("/approvals/questions/{id}");
        Self {
            awaited: Some(id.to_string()),
            ..Self::new(Event::ScopeRequested, sentence, path, data)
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

    /// Says that an admin is testing a webhook.
    pub fn test() -> Self {
        let sentence = "This is a test from Bawwab. The webhook works.".to_owned();
        Self::new(Event::WebhookTest, sentence, "/admin?tab=webhooks".to_owned(), json!({}))
    }

    /// Says that a burst of held calls has had this event.
    pub(super) fn several(event: Event, count: usize) -> Self {
        let (what, path) = match event {
            Event::ApprovalRequested => ("wait for approval", "/approvals"),
            Event::ApprovalEscalated => ("are past their SLA", "/approvals"),
            _ => ("no longer wait", "/approvals?history=true"),
        };
        Self::new(event, format!("{count} calls {what}."), path.to_owned(), Value::Null)
    }

    /// Whether a webhook wants it. A webhook's roles narrow only the notices of held calls.
    pub(super) fn is_for(&self, webhook: &Webhook) -> bool {
        let is_narrowed = self.approval.is_some() && !webhook.roles.is_empty();
        let has_role = webhook.roles.iter().any(|role| self.roles.iter().any(|it| **it == **role));
        webhook.events.contains(&self.event) && (has_role || !is_narrowed)
    }

    fn new(event: Event, sentence: String, path: String, data: Value) -> Self {
        Self { event, sentence, path, data, approval: None, roles: Vec::new(), awaited: None }
    }

    fn of_approval(event: Event, approval: &StoredApproval, what: &str) -> Self {
        let StoredApproval { id, status, agent_id, agent_name, tool, due_at, .. } = approval;
        let roles = roles_of(approval);
        let data = json!({
            "approval_id": id,
            "status": status,
            "agent_id": agent_id,
            "agent_name": agent_name,
            "tool": tool,
            "roles": roles,
            "due_at": due_at,
        });
        let sentence = format!("The call of {agent_name} to {tool} {what}.");
        Self {
            approval: Some(*id),
            roles: roles.into_iter().map(str::to_owned).collect(),
            awaited: (*status == ApprovalStatus::Pending).then(|| id.to_string()),
            ..Self::new(event, sentence, format!("/approvals/{id}"), data)
        }
    }

    fn of_connector(event: Event, connector: &Connector, what: &str, mut data: Value) -> Self {
        let Connector { id, slug, name, .. } = connector;
        if let Some(fields) = data.as_object_mut() {
            fields
                .extend([("connector_id".to_owned(), json!(id)), ("slug".to_owned(), json!(slug))]);
        }
        Self::new(event, format!("{name} {what}."), format!("/tools/{slug}"), data)
    }
}

/// The roles whose approval the call needs. Those that are named also meet the requirements that
/// name none, so `approver` is listed only if they are too few for that.
fn roles_of(approval: &StoredApproval) -> Vec<&str> {
    let mut named = approval.requirements.clone();
    named.retain(|it| it.requirement.role.is_some() || it.requirement.by_requester);
    let needs_others =
        approvals_needed(&named, &[]) < approvals_needed(&approval.requirements, &[]);
    let mut roles = Vec::from_iter(needs_others.then_some(Role::APPROVER));
    for open in &approval.requirements {
        roles.extend(open.requirement.role.as_deref());
        roles.extend(open.requirement.escalate_to_role.as_deref().filter(|_| open.escalated));
    }
    roles.sort_unstable();
    roles.dedup();
    roles
}
