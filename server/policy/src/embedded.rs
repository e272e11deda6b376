//! Credentials that an admin has typed into a connector's headers or addresses. They are taken out
//! of its definition, so that they can be sealed and masked like any other.

use std::collections::BTreeMap;

use bawwab_model::{Address, Endpoint, System};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use crate::recognise::{is_credential, looks_random, secrets_in};

/// Stands in a definition where a credential was. Sent back as it is, it keeps that credential.
pub const PLACEHOLDER: &str = "********";

/// Each credential as it was written, under the name of its place, such as `headers.X-Token`.
pub type Embedded = BTreeMap<String, String>;

/// Replaces each credential with the placeholder, and returns them. A placeholder that stood there
/// already is returned too.
pub fn take_out(system: &mut System) -> Embedded {
    let mut taken = Embedded::new();
    edit_places(system, &mut |place, value, is_credential| {
        if is_credential || value == PLACEHOLDER {
            taken.insert(place, std::mem::replace(value, PLACEHOLDER.to_owned()));
        }
    });
    taken
}

/// Returns the definition as it was typed, with its credentials in their places.
pub fn put_back(system: &System, embedded: &Embedded) -> System {
    let mut system = system.clone();
    edit_places(&mut system, &mut |place, value, _| {
        embedded.get(&place).inspect(|typed| value.clone_from(typed));
    });
    system
}

/// Returns the origin that the credential of this place is sent to.
pub fn origin_of(system: &System, place: &str) -> Option<String> {
    match place.starts_with("spec_url") {
        true => Some(system.openapi()?.spec_url.as_ref()?.origin()),
        false => Some(system.origin()),
    }
}

/// Hides the credentials of a connector's JSON, as an audit entry has it.
pub fn hide_in(connector: &mut Value) {
    let Some(stored) = connector.get_mut("system") else { return };
    if let Ok(mut system) = serde_json::from_value::<System>(stored.clone())
        && !take_out(&mut system).is_empty()
    {
        *stored = json!(system);
    }
}

/// Returns an address as it is stored.
pub fn hidden_address(mut address: Address) -> Address {
    edit_address("", &mut address, &mut |_, value, is_credential| {
        if is_credential {
            PLACEHOLDER.clone_into(value);
        }
    });
    address
}

/// Returns a header's value as it is stored.
pub fn hidden_header<'a>(name: &str, value: &'a str) -> &'a str {
    if is_credential(name, value) { PLACEHOLDER } else { value }
}

/// Is given each place's name, its value, and whether that is a credential.
type Edit<'a> = dyn FnMut(String, &mut String, bool) + 'a;

fn edit_places(system: &mut System, edit: &mut Edit<'_>) {
    match system {
        System::Mcp(mcp) => {
            for (name, value) in &mut mcp.headers {
                let is_credential = !value.is_empty() && is_credential(name, value);
                edit(format!("headers.{name}"), value, is_credential);
            }
            if let Endpoint::Http(address) = &mut mcp.endpoint {
                edit_address("endpoint", address, edit);
            }
        }
        System::A2a(agent) => edit_address("card_url", &mut agent.card_url, edit),
        System::Openapi(api) => {
            api.spec_url.iter_mut().for_each(|address| edit_address("spec_url", address, edit));
            edit_address("base_url", api.base_url.address_mut(), edit);
        }
        System::Database(_) => {}
    }
}

/// Works on the text as it was written, since a server may check a signature of that.
fn edit_address(field: &str, address: &mut Address, edit: &mut Edit<'_>) {
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let mut segments: Vec<String> = address.path().split('/').map(str::to_owned).collect();
    for (place, segment) in segments.iter_mut().enumerate() {
        let text = decoded(segment);
        let is_credential = looks_random(&text) || !secrets_in(&text).is_empty();
        edit(format!("{field}/{place}"), segment, is_credential);
    }
    let mut names = Vec::new();
    let mut pairs: Vec<String> =
        address.query().into_iter().flat_map(|it| it.split('&')).map(str::to_owned).collect();
    for pair in &mut pairs {
        let Some((name, value)) = pair.split_once('=') else { continue };
        let repeats = "+".repeat(names.iter().filter(|earlier| *earlier == name).count());
        names.push(name.to_owned());
        let mut value = value.to_owned();
        let is_credential = !value.is_empty() && is_credential(&decoded(name), &decoded(&value));
        edit(format!("{field}?{name}{repeats}"), &mut value, is_credential);
        *pair = format!("{name}={value}");
    }
    let query = address.query().map(|_| pairs.join("&"));
    address.set_path_and_query(&segments.join("/"), query.as_deref());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hiding_the_credentials_of_a_fuzzed_address_keeps_its_origin_and_needs_no_repeat() {
        bawwab_fuzz::texts(
            &["https://example.com/s/a8Kq2ZxP0vLm93TrYw7B/mcp?api_key=abc123&n=1"],
            |typed| {
                let Ok(address) = typed.parse::<Address>() else { return };
                let hidden = hidden_address(address.clone());
                assert_eq!(hidden.origin(), address.origin());
                assert_eq!(hidden_address(hidden.clone()), hidden);
            },
        );
    }
}
