//! Environment variables in a file's text, which keep credentials out of it.

use std::env;

use bawwab_model::trim;
use bawwab_policy::embedded::PLACEHOLDER;
use serde_json::Value;

/// Replaces each `${NAME}` in a value's texts, and `$${` with `${`. A variable that is not set
/// becomes the placeholder, which keeps what the server has. Returns the names of those.
pub fn expand(value: &mut Value) -> Vec<String> {
    let mut unset = Vec::new();
    edit_texts(value, &mut |text| {
        *text = replace(text, &mut |name| {
            read(name).unwrap_or_else(|| {
                unset.push(name.to_owned());
                PLACEHOLDER.to_owned()
            })
        });
    });
    unset
}

/// Lists the variables that a value's texts use and that are set, each with its value.
pub fn used(value: &Value) -> Vec<(String, String)> {
    let mut found = Vec::new();
    edit_texts(&mut value.clone(), &mut |text| {
        replace(text, &mut |name| {
            found.extend(read(name).map(|value| (name.to_owned(), value)));
            String::new()
        });
    });
    found
}

fn read(name: &str) -> Option<String> {
    let value = env::var(name).ok().filter(|value| !trim(value).is_empty())?;
    Some(value.trim_end_matches(['\r', '\n']).to_owned())
}

/// Does the reverse of [`expand`]: each placeholder becomes a variable that `name` gives.
pub fn introduce(value: &mut Value, name: &mut dyn FnMut() -> String) {
    edit_texts(value, &mut |text| {
        *text = text.replace("${", "$${");
        while text.contains(PLACEHOLDER) {
            *text = text.replacen(PLACEHOLDER, &format!("${{{}}}", name()), 1);
        }
    });
}

/// Whether a text uses a variable.
pub fn has_variable(text: &str) -> bool {
    let mut found = false;
    replace(text, &mut |_| {
        found = true;
        String::new()
    });
    found
}

/// Whether a word can name a variable.
pub fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| !first.is_ascii_digit())
        && word.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
}

/// Whether the server would show `typed` as `shown`, whose placeholders hide credentials.
pub fn is_shown_as(typed: &Value, shown: &Value) -> bool {
    match (typed, shown) {
        _ if typed == shown || shown == PLACEHOLDER => true,
        (Value::String(typed), Value::String(shown)) if shown.contains(PLACEHOLDER) => {
            // In an address, a credential is one segment of the path or one value of the query.
            let (hidden, pattern) = (regex::escape(PLACEHOLDER), regex::escape(shown));
            let pattern = pattern.replace(&format!("/{hidden}"), "/[^/?]*");
            let pattern = regex::Regex::new(&format!("^{}$", pattern.replace(&hidden, "[^&]*")));
            pattern.is_ok_and(|pattern| pattern.is_match(typed))
        }
        (Value::Array(typed), Value::Array(shown)) => {
            typed.len() == shown.len() && typed.iter().zip(shown).all(|(a, b)| is_shown_as(a, b))
        }
        (Value::Object(typed), Value::Object(shown)) => {
            let fits = |(name, typed)| shown.get(name).is_some_and(|it| is_shown_as(typed, it));
            typed.len() == shown.len() && typed.iter().all(fits)
        }
        _ => false,
    }
}

fn replace(text: &str, value_of: &mut dyn FnMut(&str) -> String) -> String {
    let mut pieces = text.split("${");
    let mut done = pieces.next().unwrap_or_default().to_owned();
    let mut is_escaped = done.ends_with('$');
    for piece in pieces {
        match piece.split_once('}').filter(|(name, _)| is_name(name)) {
            _ if is_escaped => done.extend(["{", piece]),
            Some((name, rest)) => done.extend([&value_of(name), rest]),
            None => done.extend(["${", piece]),
        }
        is_escaped = piece.ends_with('$');
    }
    done
}

fn edit_texts(value: &mut Value, edit: &mut dyn FnMut(&mut String)) {
    match value {
        Value::String(text) => edit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| edit_texts(item, edit)),
        Value::Object(fields) => fields.values_mut().for_each(|field| edit_texts(field, edit)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn exported_text_reads_back_as_it_was() {
        for text in ["${HOME}", "$${HOME}", "a$", "${", "${1} ${a b}", "k=********&l=********"] {
            let mut value = json!([text]);
            introduce(&mut value, &mut || "BAWWAB_NEVER_SET".to_owned());
            assert_eq!(expand(&mut value).len(), text.matches(PLACEHOLDER).count());
            assert_eq!(value, json!([text]));
        }
    }

    #[test]
    fn a_placeholder_hides_one_credential_and_nothing_beside_it() {
        for (typed, shown, fits) in [
            ("https://a/?key=x/y", "https://a/?key=********", true),
            ("https://a/?key=x&mode=all", "https://a/?key=********", false),
            ("https://a/x/mcp", "https://a/********/mcp", true),
            ("https://a/x/v2/mcp", "https://a/********/mcp", false),
            ("https://b/x/mcp", "https://a/********/mcp", false),
        ] {
            assert_eq!(is_shown_as(&json!(typed), &json!(shown)), fits, "{typed}");
        }
    }

    #[test]
    fn fuzzed_text_reads_back_from_an_export() {
        bawwab_fuzz::texts(&["${HOME} $${a} ${1", "k=********&l=${********}"], |text| {
            // A file has no way to write a dollar sign right before a variable.
            if text.contains(&format!("${PLACEHOLDER}")) {
                return;
            }
            let mut value = json!([text]);
            introduce(&mut value, &mut || "BAWWAB_NEVER_SET".to_owned());
            assert_eq!(expand(&mut value).len(), text.matches(PLACEHOLDER).count());
            assert_eq!(value, json!([text]));
        });
    }
}
