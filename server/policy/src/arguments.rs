//! Rules that name a tool's arguments, and what becomes of them when the server takes one away.
//! JSON Schema ignores a property that a call does not have, so such a rule would simply lapse.

use std::{
    collections::{BTreeSet, VecDeque},
    ptr, slice,
};

use bawwab_model::{
    JsonObject, MissingArgument, NamedBy, ScopeSettings, Tool, ToolDefinition, path_keys,
    referred_to,
};
use serde_json::{Value, json};

use crate::{
    limits::{self, OF_ITEMS},
    subschemas::{under, with_branches},
};

/// Limits can refer to themselves, and then name paths without end.
const DEEPEST_PATH: usize = 16;
const MOST_VISITS: usize = 10_000;

/// Which of a tool's rules a review gave anew.
pub struct GivenRules {
    pub limits: bool,
    pub redact: bool,
    pub unscoped: bool,
}

/// Lists the arguments for which the tool `after` must be withheld. Rules named them, they have
/// gone or changed their type, and no reviewer has restated those rules since.
pub fn carried_over(
    before: &Tool,
    after: &Tool,
    scope: Option<&ScopeSettings>,
    restated: &GivenRules,
) -> Vec<MissingArgument> {
    let mut missing = before.missing_arguments.clone();
    for (named_by, path) in named(before, scope) {
        if let Some(types) = declared(&before.definition, named_by, &path) {
            missing.push(MissingArgument { named_by, path, types });
        }
    }
    let still_named = named(after, scope);
    missing.retain(|MissingArgument { named_by, path, types }| {
        let now = declared(&after.definition, *named_by, path);
        let is_dropped = !still_named.contains(&(*named_by, path.clone()));
        let is_settled = match named_by {
            NamedBy::Limits => {
                restated.limits && (is_dropped || now.is_some() && after.limits != before.limits)
            }
            NamedBy::Redact => {
                now.as_ref().is_some_and(|schemas| schemas.is_superset(types))
                    || restated.redact
                        && (is_dropped || now.is_some() && after.redact != before.redact)
            }
            NamedBy::Scope => {
                now.is_some()
                    || is_dropped
                    || restated.unscoped && after.definition == before.definition
            }
        };
        now.as_ref() != Some(types) && !is_settled
    });
    missing.sort();
    missing.dedup_by(|one, other| (one.named_by, &one.path) == (other.named_by, &other.path));
    missing
}

/// Lists the arguments that a tool's rules name and the tool lacks. They are those that its review
/// noted, or else those that its limits name and its stored schema does not declare.
pub fn missing(tool: &Tool) -> Vec<MissingArgument> {
    let schema = &tool.definition.input_schema;
    let is_unfit = tool.limits.as_ref().is_some_and(|it| limits::check(it, schema).is_err());
    if !tool.missing_arguments.is_empty() || !is_unfit {
        return tool.missing_arguments.clone();
    }
    let gone = named(tool, None).into_iter().filter(|(named_by, path)| {
        *named_by == NamedBy::Limits && declared(&tool.definition, *named_by, path).is_none()
    });
    gone.map(|(named_by, path)| MissingArgument { named_by, path, types: BTreeSet::new() })
        .collect()
}

/// The first of these arguments that the tool does not declare, if it lists what it takes.
pub fn undeclared<'a>(tool: &ToolDefinition, arguments: &'a JsonObject) -> Option<&'a String> {
    let schema = &tool.input_schema;
    let takes_others = schema.contains_key("patternProperties")
        || schema.get("additionalProperties").is_some_and(|it| *it != false);
    let lists_them = schema.contains_key("properties") && !takes_others;
    let is_gone = |name: &&String| declared(tool, NamedBy::Limits, slice::from_ref(name)).is_none();
    arguments.keys().find(is_gone).filter(|_| lists_them)
}

fn named(tool: &Tool, scope: Option<&ScopeSettings>) -> BTreeSet<(NamedBy, Vec<String>)> {
    let limited = paths_in(&json!(tool.limits));
    let redacted = tool.redact.iter().map(|path| {
        let mut keys = path_keys(path);
        keys.retain(|key| key != "*" && key.parse::<usize>().is_err());
        (NamedBy::Redact, keys)
    });
    let scoping = scope.into_iter().flat_map(|it| &it.arguments).flat_map(|it| it.keys());
    let scoping = scoping.map(|key| (NamedBy::Scope, vec![key.to_owned()]));
    limited.into_iter().map(|path| (NamedBy::Limits, path)).chain(redacted).chain(scoping).collect()
}

/// Every argument that limits name, by any keyword.
pub(crate) fn paths_in(limits: &Value) -> Vec<Vec<String>> {
    let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
    let mut pending = VecDeque::from([(limits, Vec::new())]);
    while let Some((limit, at)) = pending.pop_front().filter(|_| seen.len() < MOST_VISITS) {
        if at.len() >= DEEPEST_PATH || !seen.insert((ptr::from_ref(limit), at.clone())) {
            continue;
        }
        let below = |name: &str| [at.clone(), vec![name.to_owned()]].concat();
        let members =
            |keyword: &str| limit.get(keyword).and_then(Value::as_object).into_iter().flatten();
        found.extend(under(limit, ["required"]).filter_map(Value::as_str).map(below));
        for (name, inner) in members("properties") {
            found.push(below(name));
            pending.push_back((inner, below(name)));
        }
        for (name, then) in
            ["dependentSchemas", "dependentRequired", "dependencies"].into_iter().flat_map(members)
        {
            let required = then.as_array().into_iter().flatten().filter_map(Value::as_str);
            found.extend(required.chain([name.as_str()]).map(below));
            pending.push_back((then, at.clone()));
        }
        let alongside = under(limit, ["allOf", "anyOf", "oneOf", "not", "if", "then", "else"])
            .chain(under(limit, OF_ITEMS))
            .chain(referred_to(limit, limits));
        pending.extend(alongside.map(|inner| (inner, at.clone())));
    }
    found
}

/// What a rule relies on at `path`, or `None` if the tool declares nothing there. A limit or a
/// scope relies on the value's types. A redact path hides any, so it relies on which schemas have
/// it.
fn declared(tool: &ToolDefinition, named_by: NamedBy, path: &[String]) -> Option<BTreeSet<String>> {
    if named_by != NamedBy::Redact {
        return types_at(&tool.input_schema, path);
    }
    let schemas = [("input", Some(&tool.input_schema)), ("output", tool.output_schema.as_ref())];
    let having =
        schemas.into_iter().filter_map(|(name, it)| types_at(it?, path).map(|_| name.to_owned()));
    Some(having.collect::<BTreeSet<String>>()).filter(|names| !names.is_empty())
}

fn types_at(schema: &JsonObject, path: &[String]) -> Option<BTreeSet<String>> {
    let root = Value::Object(schema.clone());
    let mut schemas = with_branches(vec![&root], &root);
    for key in path {
        let items = schemas.iter().flat_map(|it| under(it, OF_ITEMS)).collect();
        schemas.extend(with_branches(items, &root));
        let fields = schemas.iter().filter_map(|it| it.get("properties")?.get(key));
        schemas = with_branches(fields.collect(), &root);
    }
    let types = schemas.iter().flat_map(|it| under(it, ["type"])).filter_map(Value::as_str);
    // A bound on a number holds for an integer too, and `null` passes any.
    let types = types.filter(|it| *it != "null").map(|it| it.replace("integer", "number"));
    (!schemas.is_empty()).then(|| types.collect())
}
