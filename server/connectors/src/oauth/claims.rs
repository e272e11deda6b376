//! What a provider says of a person, in the ID token or else at its userinfo endpoint.

use bawwab_model::{Email, JsonObject, Name};
use serde_json::Value;

const EMAIL: &str = "email";
const VERIFIED: &str = "email_verified";

/// Who has signed on, according to their provider.
pub struct Claims {
    pub subject: String,
    pub name: Option<Name>,
    pub email: Option<Email>,
    /// `None` if the provider does not say.
    pub is_verified: Option<bool>,
    pub groups: Vec<String>,
}

impl Claims {
    pub(super) fn are_lacking(signed: &JsonObject, groups_claim: &str) -> bool {
        [EMAIL, VERIFIED, groups_claim].iter().any(|name| claim(signed, name).is_none())
    }

    pub(super) fn read(
        signed: &JsonObject,
        userinfo: Option<&JsonObject>,
        groups_claim: &str,
    ) -> Result<Self, &'static str> {
        let subject = text(signed, "sub").ok_or("The ID token names nobody.")?;
        if userinfo.is_some_and(|userinfo| text(userinfo, "sub") != Some(subject)) {
            return Err("The provider's userinfo is not about the ID token's subject.");
        }
        let sources = || std::iter::once(signed).chain(userinfo);
        let groups = match sources().find_map(|source| claim(source, groups_claim)) {
            Some(Value::Array(groups)) => groups.iter().map(written).collect(),
            Some(group) => vec![written(group)],
            // Taking these for no groups would end the person's access.
            None if claim(signed, &format!("_claim_names.{groups_claim}")).is_some() => {
                return Err(
                    "The provider left the groups out, as it does when there are too many.",
                );
            }
            None => Vec::new(),
        };
        // An email is verified only by the source that gives it.
        let with_email = sources().filter(|source| text(source, EMAIL).is_some());
        let about = with_email.min_by_key(|source| claim(source, VERIFIED).is_none());
        Ok(Self {
            subject: subject.to_owned(),
            name: sources().find_map(|source| text(source, "name")?.parse().ok()),
            email: about.and_then(|source| text(source, EMAIL)?.parse().ok()),
            // Some providers quote it.
            is_verified: about.and_then(|it| claim(it, VERIFIED)).map(|it| written(it) == "true"),
            groups,
        })
    }
}

/// The claim of that very name, which may be a URL, or else the one that its dots lead to.
fn claim<'a>(source: &'a JsonObject, name: &str) -> Option<&'a Value> {
    let nested = || {
        let (outer, inner) = name.split_once('.')?;
        claim(source.get(outer)?.as_object()?, inner)
    };
    source.get(name).or_else(nested).filter(|value| !value.is_null())
}

fn text<'a>(source: &'a JsonObject, name: &str) -> Option<&'a str> {
    source.get(name)?.as_str().filter(|text| !text.is_empty())
}

fn written(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
