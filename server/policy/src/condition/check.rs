//! Checking conditions against the tools that they are for, as they are saved.

use std::collections::BTreeSet;

use bawwab_model::{
    Amount, Condition, FieldError, Flaw, Name, Operator, Pattern, ToolDefinition, ToolPolicy,
    path_keys,
};
use serde_json::{Value, json};

use super::path::EVERY;
use crate::{
    Config,
    limits::OF_ITEMS,
    pattern::MatchBias,
    subschemas::{under, with_branches},
};

const MOST_CONDITIONS: usize = 20;
const MOST_LISTED: usize = 200;
const LONGEST_TEXT: usize = 1000;

/// The JSON types that an argument is declared with. It is empty if the schema does not say.
type Types = BTreeSet<String>;

impl Config {
    /// Returns a policy's conditions as they are stored. Each tool that the policy can hold must
    /// declare their arguments, or the policy would hold all of that tool's calls.
    pub fn clean_conditions(
        &self,
        pattern: &Pattern,
        when: &[Condition],
    ) -> Result<Vec<Condition>, FieldError> {
        if when.is_empty() {
            return Ok(Vec::new());
        }
        let listings = self.listings().into_iter();
        let reached = listings.filter(|it| self.reaches(pattern, MatchBias::Restricts, it.named()));
        let reviewed = reached.filter_map(|it| it.reviewed()).map(|it| &it.tool);
        let tools: Vec<_> =
            reviewed.filter(|it| it.policy != ToolPolicy::Block).map(|it| &it.definition).collect();
        if tools.is_empty() {
            let why = "needs a reviewed tool to be about, and `tool_pattern` matches none";
            return Err(FieldError::invalid("when", why));
        }
        clean(&tools, when)
    }
}

/// Returns conditions as they are stored: with dotted paths, and values of their arguments' types.
pub(crate) fn clean(
    tools: &[&ToolDefinition],
    when: &[Condition],
) -> Result<Vec<Condition>, FieldError> {
    if when.len() > MOST_CONDITIONS {
        return Err(FieldError::invalid("when", format!("has over {MOST_CONDITIONS} conditions")));
    }
    let one = |(place, Condition { argument, op, value }): (usize, &Condition)| {
        let field = |name: &str| format!("when[{place}].{name}");
        let (argument, types) = declared_path(tools, argument, &field("argument"))?;
        let needs = match op {
            Operator::Equal | Operator::NotEqual | Operator::In => None,
            Operator::StartsWith | Operator::EndsWith => Some("string"),
            _ => Some("number"),
        };
        if let Some(kind) = needs.filter(|kind| !types.is_empty() && !types.contains(*kind)) {
            let why = format!("needs an argument that is a {kind}, and `{argument}` is not");
            return Err(FieldError::invalid(field("op"), why));
        }
        let types = needs.map_or(types, |kind| [kind.to_owned()].into());
        let value = operand(*op, value, &types).map_err(|flaw| flaw.at(field("value")))?;
        if needs.is_none() {
            check_listed(tools, &argument, &value)
                .map_err(|why| FieldError::invalid(field("value"), why))?;
        }
        Ok(Condition { argument, op: *op, value })
    };
    when.iter().enumerate().map(one).collect()
}

/// Returns a typed path in its dotted form, with the types of its value. It refuses one that a tool
/// does not declare, or that leads to no single values.
pub(crate) fn declared_path(
    tools: &[&ToolDefinition],
    typed: &Name,
    field: &str,
) -> Result<(Name, Types), FieldError> {
    let undeclared = |tool: &ToolDefinition| FieldError {
        detail: format!("names `{typed}`, which the tool `{:.100}` does not declare", tool.name),
        ..Flaw::NotAnArgument.at(field)
    };
    // As it is first, since a name such as `$filter` or `page[size]` has the signs of a path.
    let as_typed: Vec<String> = typed.split('.').map(str::to_owned).collect();
    let mut keys = match tools.iter().all(|tool| types_at(tool, &as_typed).is_some()) {
        true => as_typed,
        false => path_keys(typed),
    };
    keys.iter_mut().filter(|key| key.parse::<usize>().is_ok()).for_each(|key| *key = EVERY.into());

    let mut types = Types::new();
    for tool in tools {
        types.extend(types_at(tool, &keys).ok_or_else(|| undeclared(tool))?);
    }
    let path: Name = keys.join(".").parse().map_err(|flaw: Flaw| flaw.at(field))?;
    if !types.is_empty() && types.iter().all(|kind| kind == "array" || kind == "object") {
        let why = format!("names a list or an object. For each value in it, write `{path}.*`");
        return Err(FieldError::invalid(field, why));
    }
    Ok((path, types))
}

/// Refuses a misspelt value of an argument that takes only those of a list, since no call could have it.
fn check_listed(tools: &[&ToolDefinition], path: &Name, operand: &Value) -> Result<(), String> {
    let keys: Vec<String> = path.split('.').map(str::to_owned).collect();
    let mut listed: Vec<Value> = Vec::new();
    for tool in tools {
        let root = Value::Object(tool.input_schema.clone());
        for schema in schemas_at(&root, &keys) {
            match (schema.get("enum").and_then(Value::as_array), schema.get("type")) {
                (Some(values), _) => listed.extend(values.iter().cloned()),
                (None, Some(kind)) if kind != "null" => return Ok(()),
                (None, _) => listed.extend(schema.get("const").cloned()),
            }
        }
    }
    let mut given = operand.as_array().map_or(std::slice::from_ref(operand), Vec::as_slice).iter();
    let is_listed =
        |value: &Value| listed.iter().any(|it| super::is_equal(it, value) == Some(true));
    match given.find(|it| !listed.is_empty() && !is_listed(it)) {
        Some(stray) => Err(format!(
            "has {stray}, and `{path}` is always one of {:.200}",
            json!(listed).to_string()
        )),
        None => Ok(()),
    }
}

fn types_at(tool: &ToolDefinition, keys: &[String]) -> Option<Types> {
    let root = Value::Object(tool.input_schema.clone());
    let schemas = schemas_at(&root, keys);
    let types = schemas.iter().flat_map(|it| under(it, ["type"])).filter_map(Value::as_str);
    let types = types.filter(|it| *it != "null").map(|it| it.replace("integer", "number"));
    (!schemas.is_empty()).then(|| types.collect())
}

fn schemas_at<'a>(root: &'a Value, keys: &[String]) -> Vec<&'a Value> {
    let mut schemas = with_branches(vec![root], root);
    for key in keys {
        let items =
            with_branches(schemas.iter().flat_map(|it| under(it, OF_ITEMS)).collect(), root);
        let next: Vec<&Value> = match key.as_str() {
            EVERY if !items.is_empty() => items,
            EVERY => schemas.iter().flat_map(|it| fields_of(it)).collect(),
            name => schemas
                .iter()
                .chain(&items)
                .filter_map(|it| it.get("properties")?.get(name))
                .collect(),
        };
        schemas = with_branches(next, root);
    }
    schemas
}

fn fields_of(schema: &Value) -> impl Iterator<Item = &Value> {
    let named =
        schema.get("properties").and_then(Value::as_object).into_iter().flat_map(|it| it.values());
    named.chain(schema.get("additionalProperties").filter(|it| it.is_object()))
}

fn operand(op: Operator, typed: &Value, types: &Types) -> Result<Value, Flaw> {
    match (op, typed) {
        (Operator::In, Value::Array(list)) if list.is_empty() => Err(Flaw::Required),
        (Operator::In, Value::Array(list)) if list.len() > MOST_LISTED => Err(Flaw::TooLong),
        (Operator::In, Value::Array(list)) => list.iter().map(|it| single(it, types)).collect(),
        (Operator::In, _) => Err(Flaw::Invalid),
        (Operator::StartsWith | Operator::EndsWith, _) if typed == "" => Err(Flaw::Required),
        _ => single(typed, types),
    }
}

/// Gives a value its argument's type, since a form sends everything as text.
fn single(typed: &Value, types: &Types) -> Result<Value, Flaw> {
    let takes = |kind: &str| types.is_empty() || types.contains(kind);
    match typed {
        Value::Null => Err(Flaw::Required),
        Value::String(text) if text.len() > LONGEST_TEXT => Err(Flaw::TooLong),
        Value::String(_) if takes("string") => Ok(typed.clone()),
        Value::Bool(_) if takes("boolean") => Ok(typed.clone()),
        Value::String(text) if takes("boolean") && !takes("number") => {
            super::folded(text).parse().map(Value::Bool).map_err(|_| Flaw::Invalid)
        }
        Value::String(_) | Value::Number(_) if takes("number") => {
            Amount::try_from(typed.clone()).map(|it| json!(it))
        }
        Value::Number(number) if takes("string") => Ok(number.to_string().into()),
        _ => Err(Flaw::Invalid),
    }
}
