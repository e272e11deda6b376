//! What a provider says of a person, in the ID token or else at its userinfo endpoint.

use bawwab_model::{Email, JsonObject, Name};
use serde_json::Value;

use super::metadata::Metadata;

const EMAIL: &str = "email";
const VERIFIED: &str = "email_verified";

/// Who has signed on, according to their provider.
pub struct Claims {
    pub subject: String,
    pub name: Option<Name>,
    pub email: Option<Email>,
    /// `None` if the provider does not say.
    pub is_verified: Option<bool>,
    /// Whether anyone can have an account at the provider, so that only `domain` says whose it is.
    pub is_public_provider: bool,
    /// The domain of their organisation, if the provider vouches for it.
    pub domain: Option<String>,
    /// `None` if the provider left the claim out.
    pub groups: Option<Vec<String>>,
    /// Entra's id for them and their sign-in name there, which are what its SCIM knows them by.
    pub object_id: Option<String>,
    pub principal_name: Option<String>,
}

impl Claims {
    pub(super) fn are_lacking(signed: &JsonObject, groups_claim: &str) -> bool {
        [EMAIL, VERIFIED, groups_claim].iter().any(|name| claim(signed, name).is_none())
    }

    pub(super) fn read(
        provider: &Metadata,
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
            Some(Value::Array(groups)) => Some(groups.iter().map(written).collect()),
            Some(group) => Some(vec![written(group)]),
            // Taking these for no groups would end the person's access.
            None if claim(signed, &format!("_claim_names.{groups_claim}")).is_some() => {
                return Err(
                    "The provider left the groups out, as it does when there are too many.",
                );
            }
            None => None,
        };
        // An email is verified only by the source that gives it.
        let with_email = sources().filter(|source| text(source, EMAIL).is_some());
        let about = with_email.min_by_key(|source| claim(source, VERIFIED).is_none());
        let email: Option<Email> = about.and_then(|source| text(source, EMAIL)?.parse().ok());
        let at_entra = |name: &str| claim(signed, name).filter(|_| provider.is_entra());
        // Entra has a claim of its own for this, and some providers quote it.
        let is_verified = about.and_then(|it| claim(it, VERIFIED)).or(at_entra("xms_edov"));
        let is_verified =
            is_verified.map(|it| matches!(&*written(it).to_lowercase(), "true" | "1"));
        // A private Google account can have a verified address at a company, and keep it on leaving.
        let domain = match provider.is_google() {
            true => text(signed, "hd"),
            false => email.as_ref().and_then(|it| Some(it.rsplit_once('@')?.1)),
        };
        Ok(Self {
            subject: subject.to_owned(),
            name: sources().find_map(|source| text(source, "name")?.parse().ok()),
            is_public_provider: provider.is_google(),
            domain: domain.filter(|_| is_verified == Some(true)).map(str::to_lowercase),
            object_id: at_entra("oid").map(written),
            principal_name: at_entra("preferred_username").map(|it| written(it).to_lowercase()),
            email,
            is_verified,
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
