//! Keeps a variable's value from going where the server would store it in clear.

use bawwab_model::{FieldError, HttpCredentialId, WorkflowNode};
use bawwab_policy::{
    embedded::{hidden_address, hidden_header},
    workflow::credentials::take_out,
};
use serde_json::{Value, json};

use super::field::{Field, Form};

const SHORTEST_KEY: usize = 8;
const LONGEST_WORD: usize = 15;
/// As in `v2` or `2024-06-01`.
const LONGEST_NUMBER: usize = 4;

/// Refuses a variable that the server would not take for a credential. `used` are those that went
/// into `value`, each with its own value.
pub fn check_is_hidden(
    field: &Field,
    value: &Value,
    used: &[(String, String)],
) -> Result<(), FieldError> {
    let Some(stored) = as_stored(field, value) else { return Ok(()) };
    let shows = |text: &str| stored.contains(json!(text).to_string().trim_matches('"'));
    let is_shown = |given: &str| match value.as_str() {
        Some(address) => telling_parts(address, given).any(shows),
        None => shows(given),
    };
    let Some((name, _)) = used.iter().find(|(_, given)| is_shown(given)) else {
        return Ok(());
    };
    let why = format!(
        "would store the value of {name} in clear, since nothing marks it as a credential. \
         Write it out if it is none, and else give it as a secret"
    );
    Err(FieldError::invalid(field.name, why))
}

/// Returns what could be a credential of a value that went into an address. The start of an address
/// says where a system is, and so do the plain words after that.
fn telling_parts<'a>(address: &'a str, given: &'a str) -> impl Iterator<Item = &'a str> {
    let past_the_host = address.splitn(4, ['/', '?']).nth(3).unwrap_or_default();
    let is_all_past_it = past_the_host.contains(given);
    let is_word = |word: &str| {
        let is_all = |kind: fn(&u8) -> bool, text: &str| text.as_bytes().iter().all(kind);
        word.len() <= LONGEST_WORD && is_all(u8::is_ascii_lowercase, word)
            || word.len() <= LONGEST_NUMBER
                && is_all(u8::is_ascii_digit, word.trim_start_matches('v'))
    };
    let is_plain =
        move |part: &str| part.len() < SHORTEST_KEY || part.split(['-', '_', '.']).all(is_word);
    let parts = past_the_host.split(['/', '?', '&']);
    let values = parts.map(|part| part.split_once('=').map_or(part, |(_, value)| value));
    let unplain = values.filter(move |value| given.contains(value) && !is_plain(value));
    is_all_past_it.then_some(given).into_iter().chain(unplain)
}

/// Returns the JSON that the server would keep in clear. `None` if it would keep none.
fn as_stored(field: &Field, value: &Value) -> Option<String> {
    let stored = match (field.form, value) {
        (Form::Embedding, Value::Object(headers)) => {
            let values = headers.iter().map(|(name, it)| Some(hidden_header(name, it.as_str()?)));
            json!(Vec::from_iter(values))
        }
        (Form::Embedding, _) => json!(hidden_address(serde_json::from_value(value.clone()).ok()?)),
        (Form::Steps, _) => {
            let nodes =
                field.to_rest(value.clone(), &mut |_, _| json!(HttpCredentialId::generate()));
            let mut nodes: Vec<WorkflowNode> = serde_json::from_value(nodes).ok()?;
            nodes.iter_mut().for_each(|node| drop(take_out(node, "")));
            json!(nodes)
        }
        _ => return None,
    };
    Some(stored.to_string())
}
