//! Clients, tokens and what they can use, as several pages show them.

use bawwab_model::{SignedInClient, UsableAgent, UsableConnector};
use chrono::{DateTime, TimeDelta, Utc};

use super::{
    Field, Icon, Tone, ago, ahead, badge, code, disclosure, listed, name, or_none, paragraph,
    plain, soft,
};
use crate::{
    html::*,
    params::Params,
    translate::{say, t},
    visit::visit,
};

const LIFETIMES_IN_DAYS: [u32; 4] = [7, 30, 90, 365];

/// Says whether an admin registered a client. Any other chose its own name.
pub fn verification(client: &SignedInClient) -> Html {
    match client.verified {
        true => badge(Tone::Ok, Icon::Check, t!("client-verified")),
        false => badge(Tone::Wait, Icon::Triangle, t!("client-unverified")),
    }
}

/// An agent, with its project if it has one.
pub fn usable_name(agent: &UsableAgent) -> String {
    match &agent.project_name {
        Some(project) => {
            t!("own-agent-in", agent = plain(&agent.agent_name), project = plain(project))
        }
        None => plain(&agent.agent_name),
    }
}

/// What a person can do through an agent, connector by connector.
pub fn usable_tools(agent: &UsableAgent) -> Html {
    let entry = |connector: &UsableConnector| {
        let UsableConnector { personal, tools, held_tools, .. } = connector;
        let account = if *personal { t!("own-as-you") } else { t!("own-shared") };
        let label = (
            name(&connector.name),
            " · ",
            t!("own-tool-count", count = tools.len() + held_tools.len()),
            " · ",
            account,
        );
        let list = |key: &str, tools: &[String]| {
            (!tools.is_empty())
                .then(|| paragraph(say!(key, tools = listed(tools.iter().map(code)))))
        };
        disclosure(label, (list("own-tools-run", tools), list("own-tools-wait", held_tools)))
    };
    match agent.connectors.is_empty() {
        true => soft(t!("own-no-tools")),
        false => agent.connectors.iter().map(entry).collect_view().into_html(),
    }
}

/// How a token or a key begins, without the tenant's id, which all of them have.
pub fn prefix(prefix: Option<&str>) -> Option<Html> {
    let mut parts = prefix?.split('_');
    Some(code(format!("{}_…_{}", parts.next()?, parts.next_back()?)))
}

pub fn last_use(at: Option<DateTime<Utc>>) -> Html {
    at.map_or_else(|| say!("token-unused"), |at| say!("last-used", when = ago(at)))
}

pub fn expiry(at: Option<DateTime<Utc>>) -> Option<Html> {
    at.map(|at| match at <= visit().now {
        true => badge(Tone::Plain, Icon::Off, t!("token-expired")),
        false => say!("token-expires", when = ahead(at)),
    })
}

/// The choice of how long a new token or key lasts, in the field `days`.
pub fn lifetime(field: Field<'_>, may_be_endless: bool) -> Html {
    let days =
        LIFETIMES_IN_DAYS.map(|days| (days.to_string(), t!("token-days", count = days))).to_vec();
    field.label("token-lifetime").select(if may_be_endless {
        or_none(t!("token-until-revoked"), days)
    } else {
        days
    })
}

/// Reads that choice.
pub fn typed_expiry(typed: &Params, now: DateTime<Utc>) -> Option<DateTime<Utc>> {
    typed.parsed::<u16>("days").map(|days| now + TimeDelta::days(days.into()))
}
