//! The catalog's entries, and what their decisions come to for the tools that a server declares.

#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use bawwab_model::{
    Advice, BranchPattern, CatalogDecision, CatalogEntry, CatalogReason, JsonObject, Slug, System,
    Tool, ToolDefinition, ToolPolicy, declares,
};
use serde_json::{Value, json};

use crate::hints;

const FILES: [&str; 2] = [
    include_str!("../../../../catalog/github.toml"),
    include_str!("../../../../catalog/gitlab.toml"),
];

/// A test makes sure that each file parses.
static ENTRIES: LazyLock<Vec<CatalogEntry>> =
    LazyLock::new(|| FILES.iter().filter_map(|file| toml::from_str(file).ok()).collect());

/// Returns the catalog's entries, in the order of their keys.
pub fn entries() -> &'static [CatalogEntry] {
    &ENTRIES
}

/// Finds the catalog's entry with this key.
pub fn entry(key: &Slug) -> Option<&'static CatalogEntry> {
    entries().iter().find(|entry| entry.key == *key)
}

/// Returns the policy and limits that the catalog advises for a tool. Returns `None` if the
/// connector is not from the catalog, or no decision is about this tool.
pub fn advice(system: &System, tool: &ToolDefinition) -> Option<Advice> {
    let Some(entry) = entry(system.catalog()?) else { return Some(closed(Vec::new())) };
    let branches = &system.git().unwrap_or(&entry.git).push_branches;
    let decisions: Vec<&CatalogDecision> =
        entry.decisions.iter().filter(|decision| is_about(decision, tool)).collect();
    let mut reasons: Vec<CatalogReason> = decisions.iter().map(|it| it.reason).collect();
    reasons.sort();
    reasons.dedup();

    let mut limited = JsonObject::new();
    for decision in &decisions {
        let branch = decision.branch.iter().map(|name| (name.clone(), limited_to(branches)));
        for (name, limit) in decision.arguments.clone().into_iter().chain(branch) {
            if declares(&tool.input_schema, &name) {
                limited.entry(name).or_insert(limit);
            } else if !decision.tools.is_empty() {
                // It may live on under another name, which no limit would reach.
                return Some(closed(reasons));
            }
        }
    }

    let mut policy = decisions.iter().filter_map(|decision| decision.policy).max();
    if limited.iter().any(|(name, limit)| *limit == false && requires(tool, name)) {
        reasons.push(CatalogReason::NeedsClosedArgument);
        policy = Some(ToolPolicy::Block);
    }
    // A call that names no branch writes to the default one.
    let required: Vec<&String> = decisions.iter().filter_map(|it| it.branch.as_ref()).collect();
    let limits = (!limited.is_empty()).then(|| {
        let required = (!required.is_empty()).then(|| ("required".to_owned(), json!(required)));
        [("properties".to_owned(), Value::Object(limited))].into_iter().chain(required).collect()
    });
    (!decisions.is_empty()).then(|| Advice {
        policy: policy.unwrap_or_else(|| hints::suggested_policy(tool)),
        limits,
        unscoped: decisions.iter().any(|decision| decision.unscoped),
        reasons,
    })
}

/// Returns the catalog's policy for a tool, or else the one that the server's hints suggest.
pub fn suggested_policy(system: &System, tool: &ToolDefinition) -> ToolPolicy {
    advice(system, tool).map_or_else(|| hints::suggested_policy(tool), |advice| advice.policy)
}

/// Returns the limits that the catalog advises for a tool, if any.
pub fn limits(system: &System, tool: &ToolDefinition) -> Option<JsonObject> {
    advice(system, tool)?.limits
}

/// Returns the catalog's current limits for a tool, if it was reviewed with different ones that its
/// reviewer did not choose.
pub fn newer_limits(system: &System, tool: &Tool) -> Option<JsonObject> {
    limits(system, &tool.definition)
        .filter(|today| !tool.has_own_limits && tool.limits.as_ref() != Some(today))
}

/// Blocked, and with limits that no call fits in case someone allows it all the same.
fn closed(mut reasons: Vec<CatalogReason>) -> Advice {
    reasons.push(CatalogReason::NoLongerFits);
    let limits = JsonObject::from_iter([("not".to_owned(), json!({}))]);
    Advice { policy: ToolPolicy::Block, limits: Some(limits), unscoped: false, reasons }
}

fn is_about(decision: &CatalogDecision, tool: &ToolDefinition) -> bool {
    match decision.tools.is_empty() {
        true => decision.arguments.keys().any(|name| declares(&tool.input_schema, name)),
        false => decision.tools.contains(&tool.name),
    }
}

fn requires(tool: &ToolDefinition, argument: &str) -> bool {
    let required = tool.input_schema.get("required").and_then(Value::as_array);
    required.into_iter().flatten().any(|name| name == argument)
}

/// A JSON Schema for the name of a branch that a push could write to.
fn limited_to(branches: &[BranchPattern]) -> Value {
    if branches.is_empty() {
        return Value::Bool(false);
    }
    let spelt = |c: char| match c {
        '*' => ".*".to_owned(),
        '.' | '$' | '+' | '|' | '(' | ')' | ']' | '{' | '}' => format!("\\{c}"),
        _ => c.to_string(),
    };
    let each: Vec<String> =
        branches.iter().map(|branch| branch.as_str().chars().map(spelt).collect()).collect();
    json!({
        "type": "string",
        "pattern": format!("^({})$", each.join("|")),
        // A server puts the name into a URL, where these would make it another.
        "not": {"pattern": r"\.\.|[%?#\\]|\s"},
    })
}
