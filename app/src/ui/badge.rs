//! A state is a word, an icon and a colour.

use bawwab_model::{
    ApprovalStatus, ConnectorStatus, Effect, Fault, Health, HealthReport, Primitive, RiskTier,
    ToolDefinition, ToolPolicy, Verdict,
};

use super::{Icon, ago, icon, passage, technical};
use crate::{
    html::*,
    translate::{Word, say, t, word},
};

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Tone {
    Plain,
    Ok,
    Wait,
    Bad,
}

pub fn badge(tone: Tone, picture: Icon, label: impl IntoView + 'static) -> Html {
    let class = format!("badge {tone}");
    view! { <span class=class>{icon(picture)}<span>{label}</span></span> }.into_html()
}

pub trait State: Word {
    fn look(self) -> (Tone, Icon);
}

pub fn state(state: impl State) -> Html {
    let (tone, picture) = state.look();
    badge(tone, picture, word(state))
}

/// A check that is stale takes the green out.
pub fn health(report: &HealthReport) -> Html {
    let stale = report.last_checked_at.filter(|_| report.stale);
    let shown = match report.health {
        Health::Connected if report.stale => badge(Tone::Plain, Icon::Check, word(report.health)),
        other => state(other),
    };
    let age = stale.map(|at| badge(Tone::Plain, Icon::Clock, say!("health-stale", ago = ago(at))));
    view! { <span class="badges" data-health=report.health.to_string()>{shown}{age}</span> }
        .into_html()
}

/// What went wrong with a connection, and what to do about it.
pub fn health_reason(report: &HealthReport) -> Option<Html> {
    let cause = say!(report.last_error_code?.key());
    let detail = match report.last_error_code {
        Some(Fault::Settings | Fault::Vault) => report.last_error.as_deref().map(passage),
        _ => report.last_error.as_deref().map(technical),
    };
    Some(view! { <div class="reason"><p>{cause}</p>{detail}</div> }.into_html())
}

pub fn access(read_only: bool) -> Html {
    match read_only {
        true => badge(Tone::Plain, Icon::Dot, t!("read-only")),
        false => badge(Tone::Wait, Icon::Triangle, t!("write")),
    }
}

/// Says whether a tool reads or writes, or what it is if it is not a tool.
pub fn nature(tool: &ToolDefinition) -> Html {
    let kind = match tool.primitive {
        None => return access(tool.only_reads()),
        Some(Primitive::Resource { .. }) => t!("primitive-resource"),
        Some(Primitive::Template { .. }) => t!("primitive-template"),
        Some(Primitive::Prompt { .. }) => t!("primitive-prompt"),
        Some(Primitive::Instructions) => t!("primitive-instructions"),
        Some(Primitive::Completions) => t!("primitive-completions"),
        Some(Primitive::Links) => t!("primitive-links"),
    };
    badge(Tone::Plain, Icon::Ring, kind)
}

impl State for Health {
    fn look(self) -> (Tone, Icon) {
        match self {
            Self::Disabled => (Tone::Plain, Icon::Off),
            Self::NeedsCredentials => (Tone::Wait, Icon::Key),
            Self::NeedsReauth => (Tone::Bad, Icon::Key),
            Self::Broken => (Tone::Bad, Icon::Alert),
            Self::AwaitingFirstEvent => (Tone::Wait, Icon::Clock),
            Self::Connected => (Tone::Ok, Icon::Check),
            Self::NeverChecked => (Tone::Plain, Icon::Ring),
        }
    }
}

impl State for ConnectorStatus {
    fn look(self) -> (Tone, Icon) {
        match self {
            Self::Draft => (Tone::Plain, Icon::Ring),
            Self::Review => (Tone::Wait, Icon::Clock),
            Self::Active => (Tone::Plain, Icon::Dot),
            Self::Disabled => (Tone::Plain, Icon::Off),
        }
    }
}

impl State for ApprovalStatus {
    fn look(self) -> (Tone, Icon) {
        match self {
            Self::Pending | Self::Approved | Self::Running => (Tone::Wait, Icon::Clock),
            Self::Succeeded => (Tone::Ok, Icon::Check),
            Self::Rejected | Self::Failed => (Tone::Bad, Icon::Cross),
            Self::Expired | Self::Cancelled => (Tone::Plain, Icon::Off),
            Self::OutcomeUnknown => (Tone::Bad, Icon::Alert),
        }
    }
}

impl State for RiskTier {
    fn look(self) -> (Tone, Icon) {
        match self {
            Self::Low => (Tone::Plain, Icon::Ring),
            Self::Medium => (Tone::Wait, Icon::Dot),
            Self::High => (Tone::Bad, Icon::Triangle),
            Self::Critical => (Tone::Bad, Icon::Alert),
        }
    }
}

impl State for Verdict {
    fn look(self) -> (Tone, Icon) {
        match self {
            Self::Approve => (Tone::Ok, Icon::Check),
            Self::Reject => (Tone::Bad, Icon::Cross),
        }
    }
}

impl State for ToolPolicy {
    fn look(self) -> (Tone, Icon) {
        match self {
            Self::Read => (Tone::Ok, Icon::Check),
            Self::Approve => (Tone::Wait, Icon::Clock),
            Self::Block => (Tone::Bad, Icon::Off),
        }
    }
}

impl State for Effect {
    fn look(self) -> (Tone, Icon) {
        match self {
            Self::Allow => (Tone::Ok, Icon::Check),
            Self::Deny => (Tone::Bad, Icon::Off),
        }
    }
}
