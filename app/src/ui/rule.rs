//! The rule behind a decision, as a sentence.

use std::fmt::Display;

use bawwab_model::{Actor, AgentId, Code, Level, Quorum, Requirement, Role, Rule};

use super::{code, conditions, joined, link, name, paragraph};
use crate::{
    html::*,
    translate::{say, t, word},
};

pub fn rule(rule: &Rule) -> Html {
    match rule {
        Rule::Stop { .. } => say!("rule-stop"),
        Rule::MissingArgument => say!("rule-missing-argument"),
        Rule::Repeat => say!("rule-repeat"),
        Rule::StorageLimit => say!("rule-storage-limit"),
        Rule::People => say!("rule-people"),
        Rule::PersonalAccount => say!("rule-personal-account"),
        Rule::Manifest => say!("rule-manifest"),
        Rule::DefaultDeny => say!("rule-default-deny"),
        Rule::Grant { level, tool_pattern, .. } => {
            say!("rule-grant", pattern = code(tool_pattern), level = word(*level))
        }
        Rule::ConnectorStatus { status } => say!("rule-connector-status", status = word(*status)),
        Rule::NotReviewed => say!("rule-not-reviewed"),
        Rule::Drift => say!("rule-drift"),
        Rule::ToolPolicy { policy } => say!("rule-tool-policy", policy = word(*policy)),
        Rule::ForcedGate => say!("rule-forced-gate"),
        Rule::HitlRule { level: Level::Agent, tool_pattern, .. } => {
            say!("rule-hitl-manifest", pattern = code(tool_pattern))
        }
        Rule::HitlRule { level, tool_pattern, .. } => {
            say!("rule-hitl", pattern = code(tool_pattern), level = word(*level))
        }
        Rule::HitlDefault => say!("rule-hitl-default"),
        Rule::ApprovalPolicy { tool_pattern, when, .. } if when.is_empty() => {
            say!("rule-approval-policy", pattern = code(tool_pattern))
        }
        Rule::ApprovalPolicy { tool_pattern, when, .. } => {
            say!("rule-approval-policy-when", pattern = code(tool_pattern), when = conditions(when))
        }
        Rule::Credential => say!("rule-credential"),
        Rule::StandingApproval { id } => {
            link(format!("/approvals/standing/{id}"), t!("rule-standing"))
        }
        Rule::Connection { connection_id: None } => say!("rule-no-connection"),
        Rule::Connection { .. } => say!("rule-connection"),
        Rule::ProjectNeeded => say!("rule-project-needed"),
        Rule::Engagement => say!("rule-engagement"),
        Rule::NoScopeArgument => say!("rule-no-scope-argument"),
        Rule::ScopeLocked => say!("rule-scope-locked"),
        Rule::Scope => say!("rule-scope"),
        Rule::InputSchema => say!("rule-input-schema"),
        Rule::Limits => say!("rule-limits"),
        Rule::SqlGuard => say!("rule-sql-guard"),
        Rule::PushRules => say!("rule-push-rules"),
        Rule::RateLimit => say!("rule-rate-limit"),
        Rule::PendingLimit => say!("rule-pending-limit"),
    }
}

/// A rule that refuses a tool or a call. A grant that does so is a deny.
pub fn refusing_rule(refusing: &Rule) -> Html {
    match refusing {
        Rule::Grant { level, tool_pattern, .. } => {
            say!("rule-deny", pattern = code(tool_pattern), level = word(*level))
        }
        other => rule(other),
    }
}

/// A rule as a sentence, with a link to where it is changed. `agent` is whom it applied to.
pub fn linked_rule(applied: &Rule, refuses: bool, agent: AgentId) -> Html {
    let sentence = match applied {
        _ if refuses => refusing_rule(applied),
        Rule::Grant { level, tool_pattern, .. } => {
            say!("rule-allow", pattern = code(tool_pattern), level = word(*level))
        }
        other => rule(other),
    };
    let place = match applied {
        Rule::Grant { id, .. } => Some(rule_address("grants", id)),
        Rule::ApprovalPolicy { id, .. } => Some(rule_address("policies", id)),
        Rule::HitlRule { node_id: Some(id), .. } => Some(format!("/agents/nodes/{id}")),
        Rule::HitlRule { level: Level::Tenant, .. } => Some("/admin?tab=settings".to_owned()),
        Rule::HitlRule { .. } | Rule::HitlDefault | Rule::Manifest => {
            Some(format!("/agents/{agent}?tab=manifest"))
        }
        _ => None,
    };
    (sentence, place.map(|to| (" ", link(to, t!("rule-open"))))).into_html()
}

/// The page of one grant or approval policy.
pub fn rule_address(tab: &str, id: impl Display) -> String {
    format!("/tools?tab={tab}&id={id}")
}

/// Why a call had no result, and by which rule.
pub fn cause(problem: Option<Code>, refused_by: Option<&Rule>) -> Option<Html> {
    let code = problem.map(|it| word(it).into_html());
    let sentences: Vec<Html> = code.into_iter().chain(refused_by.map(refusing_rule)).collect();
    (!sentences.is_empty()).then(|| paragraph(joined(sentences, " ".to_owned())))
}

/// Who made a change.
pub fn actor(actor: &Actor) -> Html {
    match actor {
        Actor::User { email, .. } => name(email),
        Actor::Agent { name: agent, .. } => name(agent),
        Actor::Operator => say!("audit-operator"),
        Actor::System => say!("bawwab"),
    }
}

/// Why a call waits, and for whom.
pub fn requirement(asked: &Requirement) -> Html {
    let needs = match asked.by_requester {
        true => say!("needs-requester"),
        false => quorum(asked.approvers, asked.role.as_ref()),
    };
    (rule(&asked.rule), " ", needs).into_html()
}

/// Who must approve.
pub fn quorum(approvers: Quorum, role: Option<&Role>) -> Html {
    match role {
        Some(role) => say!("needs-role", count = approvers.get(), role = code(role)),
        None => say!("needs-approvers", count = approvers.get()),
    }
}
