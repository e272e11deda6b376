//! Keeps a variable's value from going where the server would store it in clear.

use bawwab_model::{FieldError, HttpCredentialId, WorkflowNode};
use bawwab_policy::{
    embedded::{hidden_address, hidden_header},
    workflow::credentials::take_out,
};
use serde_json::{Value, json};

use super::field::{Field, Form};

/// Refuses a variable that the server would not take for a credential. `used` are those that went
/// into `value`, each with its own value.
pub fn check_is_hidden(
    field: &Field,
    value: &Value,
    used: &[(String, String)],
) -> Result<(), FieldError> {
    let Some(stored) = as_stored(field, value) else { return Ok(()) };
    // The start of an address says where a system is, which is no secret.
    let is_place = |given: &str| value.is_string() && !is_past_the_host(value, given);
    let shows = |given: &str| stored.contains(json!(given).to_string().trim_matches('"'));
    let Some((name, _)) = used.iter().find(|(_, given)| !is_place(given) && shows(given)) else {
        return Ok(());
    };
    let why = format!(
        "would store the value of {name} in clear, since nothing marks it as a credential. \
         Write it out if it is none, and else give it as a secret"
    );
    Err(FieldError::invalid(field.name, why))
}

fn is_past_the_host(address: &Value, part: &str) -> bool {
    let after_host = address.as_str().and_then(|text| text.splitn(4, ['/', '?']).nth(3));
    after_host.is_some_and(|rest| rest.contains(part))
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
