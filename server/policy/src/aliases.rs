//! Safe names for arguments such as `ids[]`, over which model APIs refuse a whole request.
//!
//! Only agents see them. The door puts the real names back first, so rules, approvers and the record
//! have those, and a caller may use either.

use std::collections::HashSet;

use bawwab_model::{JsonObject, ToolCall};
use serde_json::Value;

use crate::{Config, review::is_safe};

const LONGEST: usize = 64;
/// Leaves room for a number.
const LONGEST_STEM: usize = 56;

/// The real name of each argument that needs a safe one, and that name.
#[derive(Debug, Default)]
pub(crate) struct Aliases(Vec<(String, String)>);

impl Aliases {
    pub fn of(schema: &JsonObject) -> Self {
        let names = || {
            schema
                .get("properties")
                .and_then(Value::as_object)
                .into_iter()
                .flat_map(JsonObject::keys)
        };
        let is_fine =
            |name: &str| (1..=LONGEST).contains(&name.len()) && name.chars().all(is_allowed);
        let (mut taken, mut aliases) = (HashSet::<String>::from_iter(names().cloned()), Vec::new());
        for name in names().filter(|name| !is_fine(name)) {
            let mut alias = stem_of(name);
            if !taken.insert(alias.clone()) {
                alias = (aliases.len() + 2..)
                    .map(|it| format!("{alias}_{it}"))
                    .find(|it| taken.insert(it.clone()))
                    .unwrap_or_default();
            }
            aliases.push((name.clone(), alias));
        }
        Self(aliases)
    }

    /// Renames the arguments in a schema. Each gets its real name as a title, unless it has one.
    pub fn apply_to(&self, schema: &mut JsonObject) {
        for (real, alias) in &self.0 {
            if let Some(Value::Object(properties)) = schema.get_mut("properties")
                && let Some(mut property) = properties.shift_remove(real)
            {
                if let Some(keywords) = property.as_object_mut() {
                    keywords.entry("title").or_insert(real.as_str().into());
                }
                properties.insert(alias.clone(), property);
            }
            let required =
                schema.get_mut("required").and_then(Value::as_array_mut).into_iter().flatten();
            required.filter(|name| *name == real).for_each(|name| *name = alias.as_str().into());
        }
    }
}

impl Config {
    /// Returns the call with its arguments under their real names, if any has its safe one.
    pub fn with_real_names(&self, call: &ToolCall) -> Option<ToolCall> {
        let arguments = self.real_arguments(&call.tool, &call.arguments)?;
        Some(ToolCall { arguments, tool: call.tool.clone(), reason: call.reason.clone(), ..*call })
    }

    /// Returns a tool's arguments under their real names, if any has its safe one. If one has both,
    /// the safe name's value counts.
    pub fn real_arguments(&self, tool: &str, arguments: &JsonObject) -> Option<JsonObject> {
        let Aliases(aliases) = &self.listing(tool)?.reviewed()?.aliases;
        let mut renamed =
            aliases.iter().any(|(_, it)| arguments.contains_key(it)).then(|| arguments.clone())?;
        for (real, alias) in aliases {
            if let Some(value) = renamed.shift_remove(alias) {
                renamed.insert(real.clone(), value);
            }
        }
        Some(renamed)
    }
}

fn is_allowed(c: char) -> bool {
    is_safe(c) || c == '.'
}

fn stem_of(name: &str) -> String {
    let spelt = name.replace('<', "_lt_").replace('>', "_gt_").replace('=', "_eq_");
    let words = spelt.split(|c| !is_allowed(c) || c == '_').filter(|word| !word.is_empty());
    let stem = words.collect::<Vec<_>>().join("_");
    if stem.is_empty() { "argument".to_owned() } else { format!("{stem:.LONGEST_STEM$}") }
}
