//! One entry: its sentence, its comment, and what it changed.

use super::{names::Names, sentence};
use crate::pages::prelude::*;

pub fn items(entries: &[AuditEntry], names: &Names) -> Html {
    entries.iter().map(|entry| one(entry, names)).collect_view().into_html()
}

fn one(entry: &AuditEntry, names: &Names) -> Html {
    let comment = entry.comment.as_ref().filter(|comment| !comment.is_empty());
    let comment = comment.map(|it| quoted(it));
    let changes = field_diff(&side(entry.before.as_ref()), &side(entry.after.as_ref()));
    let changes = changes.map(|diff| disclosure(t!("audit-changes"), diff));
    item((paragraph(sentence::of(entry, names)), circumstances(entry, names), comment, changes))
}

fn circumstances(entry: &AuditEntry, names: &Names) -> Html {
    let is_by_key = matches!(entry.actor, Actor::User { api_key_id: Some(_), .. });
    let history = Params::default().and("target", &entry.target).at("/audit");
    let known = [
        Some(clock(entry.at)),
        Some(ago(entry.at)),
        names.subject(entry),
        is_by_key.then(|| say!("audit-by-key")),
        entry
            .target
            .parse::<ApprovalId>()
            .ok()
            .map(|id| link(format!("/approvals/{id}"), t!("audit-open-call"))),
        entry
            .target
            .parse::<StandingApprovalId>()
            .ok()
            .map(|id| link(format!("/approvals/standing/{id}"), t!("standing-approval"))),
        entry.target.parse::<CallId>().ok().map(|id| link(format!("/calls/{id}"), t!("open-call"))),
        run(entry).map(|id| link(format!("/runs/{id}"), t!("audit-open-run"))),
        (!visit().query.has("target")).then(|| link(history, t!("audit-history"))),
    ];
    soft(dotted(known.into_iter().flatten()))
}

fn run(entry: &AuditEntry) -> Option<RunId> {
    entry.after.as_ref()?.get("run_id")?.as_str()?.parse().ok()
}

/// A review has a list of tools on each side. Under their names, each is compared with itself.
fn side(row: Option<&Value>) -> Value {
    let named = |(place, tool): (usize, &Value)| {
        let own = tool.pointer("/definition/name").and_then(Value::as_str);
        (own.map_or_else(|| place.to_string(), str::to_owned), tool.clone())
    };
    match row {
        Some(Value::Array(tools)) => Value::Object(tools.iter().enumerate().map(named).collect()),
        other => other.cloned().unwrap_or_default(),
    }
}
