//! Review: a connector's lifecycle, and what is fixed about a tool when a person adopts it.

use std::{collections::BTreeSet, net::IpAddr};

use bawwab_model::{
    ConnectorStatus, DEEPEST_JSON, DiscoveredTool, LifecycleAction, ReviewFlag, Slug, System,
    TlsMode, Tool, ToolDefinition, ToolPolicy, nesting,
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{ConnectorState, Schema, catalog, egress, warnings::Screen};

/// Model APIs refuse longer names.
const LONGEST_WIRE_NAME: usize = 64;
const SUFFIX_DIGITS: usize = 8;
/// The console shows no more of one text.
const LONGEST_TEXT: usize = 100_000;

/// Returns a connector's status after `action`, or `None` if its status does not allow that.
pub fn next_status(from: ConnectorStatus, action: LifecycleAction) -> Option<ConnectorStatus> {
    use {ConnectorStatus::*, LifecycleAction::*};
    match (from, action) {
        (Draft, Submit) => Some(Review),
        (Review, Approve) | (Disabled, Enable) => Some(Active),
        (Review, SendBack) | (Active | Disabled, Rework) => Some(Draft),
        (Active, Disable) => Some(Disabled),
        _ => None,
    }
}

/// Lists the warnings for a connector's reviewer: those of its definition, and those that the
/// inspections of its connections found.
pub fn flags(state: &ConnectorState) -> Vec<ReviewFlag> {
    let system = &state.connector.system;
    let remote = system.git().map(|git| git.remote.address());
    let plain = system
        .address()
        .into_iter()
        .chain(remote)
        .any(|it| it.scheme() == "http" && !egress::is_loopback(it));
    let is_local =
        |host: &str| host == "localhost" || host.parse().is_ok_and(|it: IpAddr| it.is_loopback());
    let tls_off = system.database().is_some_and(|it| it.tls == TlsMode::Off && !is_local(&it.host));
    let is_loose = |tool: &Tool| {
        tool.policy != ToolPolicy::Block
            && !tool.unscoped
            && system.scope().is_some_and(|scope| !scope.confines(&tool.definition.input_schema))
    };
    let flags = [
        plain.then_some(ReviewFlag::PlainHttp),
        tls_off.then_some(ReviewFlag::PlainDatabase),
        state.tools.iter().any(is_loose).then_some(ReviewFlag::NoScopeArgument),
    ];
    let found =
        state.usable().filter_map(|it| it.last_inspection.as_ref()).flat_map(|it| &it.flags);
    let all: BTreeSet<ReviewFlag> = flags.into_iter().flatten().chain(found.copied()).collect();
    all.into_iter().collect()
}

/// Why a tool cannot be adopted, if it cannot.
pub fn defect(definition: &ToolDefinition) -> Option<String> {
    if let Some(why) = definition.annotation(ToolDefinition::DEFECT).and_then(Value::as_str) {
        return Some(why.to_owned());
    }
    if !(1..=256).contains(&definition.name.len()) || definition.name.contains(char::is_control) {
        return Some("its name is empty, over 256 bytes, or has a control character".to_owned());
    }
    if nesting(&json!(definition)) > DEEPEST_JSON {
        return Some(format!("its definition nests over {DEEPEST_JSON} deep"));
    }
    if longest_text(&json!(definition)) > LONGEST_TEXT {
        return Some(format!(
            "it has a text of over {LONGEST_TEXT} characters, which no reviewer would read"
        ));
    }
    // Clients drop a whole list over one tool that does not take an object.
    if definition.input_schema.get("type").is_none_or(|kind| kind != "object") {
        return Some("its input schema does not have `type: object`".to_owned());
    }
    let error = Schema::compile(&definition.input_schema).err()?;
    Some(format!("its input schema does not compile: {error}"))
}

fn longest_text(value: &Value) -> usize {
    match value {
        Value::String(text) => text.chars().count(),
        Value::Array(items) => items.iter().map(longest_text).max().unwrap_or(0),
        Value::Object(fields) => fields.values().map(longest_text).max().unwrap_or(0),
        _ => 0,
    }
}
/// Describes a server's tool for a reviewer, with its fingerprint, the suggested policy and any
/// defect.
pub fn discovered(
    system: &System,
    screen: &Screen<'_>,
    definition: &ToolDefinition,
) -> DiscoveredTool {
    let warnings = screen.warnings(definition);
    DiscoveredTool {
        fingerprint: fingerprint(definition),
        suggested_policy: screen.suggested_policy(definition, &warnings),
        warnings,
        advice: catalog::advice(system, definition),
        error: defect(definition),
        definition: definition.clone(),
    }
}

/// Hashes a tool's definition. The hash changes with anything that a model is told about the tool,
/// but not with the order of keys.
pub fn fingerprint(definition: &ToolDefinition) -> String {
    digest(json!(definition))
}

/// Returns the SHA-256 of a JSON value in hex, whatever the order of its keys.
pub fn digest(mut value: Value) -> String {
    value.sort_all_objects();
    hex::encode(Sha256::digest(value.to_string()))
}

/// Makes the name `<slug>__<tool>` in the characters that model APIs accept. One that is too long
/// or taken is cut, and ends in a hash of the tool's real name.
pub fn wire_name(slug: &Slug, name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut wire_name = format!("{slug}__{}", name.replace(|c| !is_safe(c), "_"));
    let mut suffix = name.to_owned();
    while wire_name.len() > LONGEST_WIRE_NAME || is_taken(&wire_name) {
        suffix = digest(json!(suffix));
        wire_name.truncate(LONGEST_WIRE_NAME - SUFFIX_DIGITS - 1);
        wire_name = format!("{wire_name}_{suffix:.SUFFIX_DIGITS$}");
    }
    wire_name
}

/// Whether model APIs accept this character in a tool's name.
pub fn is_safe(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

/// Picks a free slug for a connector that was given none: `shop` for `mcp.shop.example.com`.
pub fn slug_for(system: &System, is_taken: impl Fn(&Slug) -> bool) -> Option<Slug> {
    let is_numeric = system.address().is_some_and(|address| address.domain().is_none());
    let label = if is_numeric { String::new() } else { system.label().replace('_', "-") };
    let labels = label.split('.');
    let mut telling = labels.filter(|label| !["www", "api", "mcp"].contains(label));
    let stem = telling.next().filter(|label| label.len() <= 36 && label.parse::<Slug>().is_ok());
    let stem = stem.unwrap_or("server");
    let numbered = (2..1000).map(|number| format!("{stem}-{number}"));
    let mut slugs =
        [stem.to_owned()].into_iter().chain(numbered).filter_map(|slug| slug.parse().ok());
    slugs.find(|slug| !is_taken(slug))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn definition(fields: Value) -> ToolDefinition {
        serde_json::from_value(fields).unwrap()
    }

    #[test]
    fn a_fingerprint_follows_the_words_and_not_their_order() {
        let of =
            |schema: Value| fingerprint(&definition(json!({"name": "t", "input_schema": schema})));
        assert_eq!(
            of(json!({"a": {"x": 1, "y": 2}, "b": 2})),
            of(json!({"b": 2, "a": {"y": 2, "x": 1}}))
        );
        assert_ne!(of(json!({"a": 1})), of(json!({"a": 2})));
    }

    #[test]
    fn wire_names_are_safe_short_and_distinct() {
        let slug = "shop".parse().unwrap();
        let long = "x".repeat(80);
        let mut taken: Vec<String> = Vec::new();
        for name in ["a_b", "a.b", "a:b", "طلب", "بحث", &long, &format!("{long}y")] {
            let wire = wire_name(&slug, name, |wire| taken.iter().any(|taken| taken == wire));
            assert!(
                wire.len() <= 64 && wire.chars().all(is_safe) && !taken.contains(&wire),
                "{wire}"
            );
            taken.push(wire);
        }
        assert_eq!(taken[0], "shop__a_b");
    }
}
