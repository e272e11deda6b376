//! Secrets: values that people can set and never read back, and the details that they can read.

use chrono::{DateTime, Utc};
use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Comment, Email, Flaw, Name, SecretName, Slug, trim, values::text};

/// A credential, token or key. Surrounding spaces and a leading `Authorization:` or `Bearer` are
/// dropped.
#[derive(Debug, Clone, Deserialize, ToSchema)]
#[serde(try_from = "String")]
#[schema(value_type = String, format = Password)]
pub struct SecretValue(pub SecretString);

impl TryFrom<String> for SecretValue {
    type Error = Flaw;

    fn try_from(pasted: String) -> Result<Self, Flaw> {
        let value = match trim(&pasted).split_once(':') {
            Some((header, rest)) if header.eq_ignore_ascii_case("authorization") => trim(rest),
            _ => trim(&pasted),
        };
        let (scheme, rest) = value.split_once(char::is_whitespace).unwrap_or((value, ""));
        let value = if scheme.eq_ignore_ascii_case("bearer") { rest } else { value };
        Ok(Self(text::line(trim(value), 16_384)?.into()))
    }
}

/// A password, exactly as typed.
#[derive(Debug, Clone, Deserialize, ToSchema)]
#[schema(value_type = String, format = Password)]
pub struct Password(pub SecretString);

/// A password of 12 to 1,024 characters.
#[derive(Debug, Clone, Deserialize, ToSchema)]
#[serde(try_from = "String")]
#[schema(value_type = String, format = Password)]
pub struct NewPassword(pub Password);

impl TryFrom<String> for NewPassword {
    type Error = Flaw;

    fn try_from(typed: String) -> Result<Self, Flaw> {
        match typed.chars().count() {
            ..12 => Err(Flaw::WeakPassword),
            12..=1024 => Ok(Self(Password(typed.into()))),
            _ => Err(Flaw::TooLong),
        }
    }
}

/// A named, encrypted credential. Its value is never returned.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Secret {
    pub name: SecretName,
    pub is_set: bool,
    pub set_at: Option<DateTime<Utc>>,
    pub set_by: Option<Email>,
    /// The connectors whose connections or git settings use it.
    pub used_by: Vec<Slug>,
    /// The only origins to which its value is ever sent.
    pub origins: Vec<String>,
    /// Where its value is, if that stays in the operator's vault.
    pub vault: Option<VaultReference>,
}

/// A value in the KV version 2 engine of Vault or OpenBao.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct VaultReference {
    /// The path with its mount, such as `secret/acme/github`.
    pub path: Name,
    /// The key that has the token, the key or the password.
    pub field: Name,
    /// For a login, the key that has the user's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub username_field: Option<Name>,
}

/// What a tenant may read from the operator's vault.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct VaultAccess {
    /// A secret may refer to these paths, and to any under them. Empty if there is no vault.
    pub paths: Vec<String>,
}

/// A request to set or replace a secret's value. It has either `value` or `vault`.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SetSecret {
    pub value: Option<SecretValue>,
    pub vault: Option<VaultReference>,
    /// A note for the audit log.
    pub comment: Option<Comment>,
}

#[cfg(test)]
#[expect(clippy::disallowed_methods, reason = "the test reads what was kept")]
mod tests {
    use secrecy::ExposeSecret;

    use super::*;

    #[test]
    fn a_scheme_with_no_token_is_no_value() {
        for pasted in ["Bearer ", "bearer", "Authorization: Bearer ", "Authorization:"] {
            assert_eq!(SecretValue::try_from(pasted.to_owned()).err(), Some(Flaw::Required));
        }
    }

    #[test]
    fn a_pasted_token_is_the_token_alone_and_never_prints() {
        for pasted in [
            "sk-123",
            "sk-123\r\n",
            " Bearer sk-123\n",
            "bearer  sk-123",
            "\u{feff}sk-123",
            "Authorization: Bearer sk-123",
            "authorization:sk-123",
        ] {
            let value = SecretValue::try_from(pasted.to_owned()).unwrap();
            assert_eq!(value.0.expose_secret(), "sk-123");
            assert!(!format!("{value:?}").contains("sk-123"));
        }
    }
}
