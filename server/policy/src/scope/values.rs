//! Scope values, as people type them and as a discovery tool lists them.

use bawwab_model::{
    FieldError, Flaw, Name, ScopeOptions, ScopeSettings, ToolResult, parse_json, trim,
};
use serde_json::Value;
use url::Url;

use super::decoded;

const MOST_VALUES: usize = 200;

/// Validates typed scope values, and returns them as they are stored, each once. `field` is where a
/// request has them.
pub fn clean(
    settings: Option<&ScopeSettings>,
    typed: &[Name],
    field: &str,
) -> Result<Vec<Name>, FieldError> {
    if typed.len() > MOST_VALUES {
        return Err(FieldError::invalid(field, format!("has over {MOST_VALUES} values")));
    }
    let mut values = Vec::new();
    for typed in typed {
        let unscoped = || FieldError::invalid(field, "has no use: this connector is not scoped");
        let value = value_of(settings.ok_or_else(unscoped)?, typed);
        let value = value.ok_or_else(|| Flaw::NotAScope.at(field))?;
        if !values.contains(&value) {
            values.push(value);
        }
    }
    Ok(values)
}

/// Lists the scope values at `path` in a result's structured content, or else in its text read as
/// JSON. It keeps those that contain `search`, in any case.
pub fn options(
    settings: &ScopeSettings,
    path: &str,
    result: &ToolResult,
    search: &str,
) -> ScopeOptions {
    let texts = result.content.iter().filter_map(|block| block.get("text")?.as_str());
    let parsed = texts.filter_map(|text| parse_json(text).ok());
    let keys = path.split(['.', '[', ']']).filter(|key| !matches!(*key, "" | "*" | "$"));
    let (keys, search): (Vec<&str>, _) = (keys.collect(), trim(search).to_lowercase());
    let mut options = Vec::new();
    for document in result.structured_content.clone().into_iter().chain(parsed) {
        for value in found(&document, &keys).iter().filter_map(|text| value_of(settings, text)) {
            if value.to_lowercase().contains(&search) && !options.contains(&value) {
                if options.len() == MOST_VALUES {
                    return ScopeOptions { options, truncated: true, error: None };
                }
                options.push(value);
            }
        }
    }
    ScopeOptions { options, ..ScopeOptions::default() }
}

fn found(value: &Value, keys: &[&str]) -> Vec<String> {
    match (value, keys) {
        (Value::Array(items), _) => items.iter().flat_map(|item| found(item, keys)).collect(),
        (Value::Object(fields), [key, rest @ ..]) => {
            fields.get(*key).map(|field| found(field, rest)).unwrap_or_default()
        }
        (Value::String(text), []) => vec![text.clone()],
        (Value::Number(number), []) => vec![number.to_string()],
        _ => Vec::new(),
    }
}

/// `acme/web`, also from the address of its page or of its git remote.
fn value_of(settings: &ScopeSettings, typed: &str) -> Option<Name> {
    let only_pairs = settings.arguments.iter().all(|argument| argument.is_pair());
    let whole = decoded(typed)?;
    let pasted = match whole.split_once(':') {
        Some((_, rest)) if rest.starts_with("//") => Some(decoded(Url::parse(typed).ok()?.path())?),
        Some((login, path)) if login.starts_with("git@") => Some(path.to_owned()),
        _ => None,
    };
    let mut segments: Vec<&str> =
        pasted.as_ref().unwrap_or(&whole).trim_matches('/').split('/').collect();
    if pasted.is_some() {
        // The address may be that of a page inside the repository.
        let end = segments.iter().position(|segment| *segment == "-").unwrap_or(segments.len());
        segments.truncate(if only_pairs { end.min(2) } else { end });
    }
    let path = segments.join("/");
    let value: Name = path.strip_suffix(".git").unwrap_or(&path).parse().ok()?;
    // Last, since `acme/.git` loses its whole name with its ending.
    let is_whole = |part: &str| !matches!(part, "" | "." | "..") && !part.contains(['*', ',', '،']);
    let fits = value.split('/').all(is_whole) && (!only_pairs || value.split('/').count() == 2);
    fits.then_some(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fuzzed_value_names_one_whole_repository() {
        let settings = serde_json::json!({"arguments": ["owner/repo"]});
        let settings: ScopeSettings = serde_json::from_value(settings).unwrap();
        let samples = ["acme/w", "https://example.com/acme/w/-/tree", "git@example.com:acme/w.git"];
        assert!(samples.iter().all(|typed| value_of(&settings, typed).is_some()));
        bawwab_fuzz::texts(&samples, |typed| {
            if let Some(value) = value_of(&settings, typed) {
                let (owner, repo) = value.split_once('/').unwrap();
                for half in [owner, repo] {
                    assert!(!matches!(half, "" | "." | ".."), "{value}");
                    assert!(!half.contains(['/', '\\', '*']), "{value}");
                }
            }
        });
    }
}
