//! HTTP credentials, each of which is sent only to the addresses under its base URL.

use std::{fmt, ops::Deref, str::FromStr};

use chrono::{DateTime, Utc};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter};
use utoipa::ToSchema;

use crate::{
    Address, AuthHeader, AuthPrefix, FieldError, Flaw, HttpCredentialId, Name, SecretName,
    SecretValue, values::text::as_string, words,
};

/// An `http` or `https` URL with no query. Requests go to the paths under it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String", into = "String")]
#[schema(value_type = String, format = "uri")]
pub struct BaseUrl(Address);

impl FromStr for BaseUrl {
    type Err = Flaw;

    fn from_str(typed: &str) -> Result<Self, Flaw> {
        let address: Address = typed.parse()?;
        if address.query().is_some() { Err(Flaw::HasQuery) } else { Ok(Self(address)) }
    }
}

impl BaseUrl {
    /// Returns the address for changing in place. The caller must not give it a query.
    pub fn address_mut(&mut self) -> &mut Address {
        &mut self.0
    }
}

impl Deref for BaseUrl {
    type Target = Address;

    fn deref(&self) -> &Address {
        &self.0
    }
}

impl fmt::Display for BaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

as_string!(BaseUrl);

/// The method of an HTTP request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, Display, EnumIter)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum HttpMethod {
    Get,
    Post,
    Put,
    Patch,
    Delete,
}

words!(
    /// How an HTTP credential is sent: `bearer` and `basic` in `Authorization`, and `api_key` in
    /// `X-Api-Key`.
    HttpAuthKind { Bearer, ApiKey, Basic }
);

/// A credential for the API under a base URL, which workflows and imported APIs can use.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct HttpCredential {
    pub id: HttpCredentialId,
    pub name: Name,
    pub kind: HttpAuthKind,
    /// The header that carries the token or key, in place of the usual one of its kind.
    pub auth_header: Option<AuthHeader>,
    /// What goes before the token or key, in place of `Bearer` or nothing.
    pub auth_prefix: Option<AuthPrefix>,
    pub base_url: BaseUrl,
    /// The name of the secret that stores its value, which for `basic` is `<username>:<password>`.
    pub secret: SecretName,
    pub created_at: DateTime<Utc>,
    /// Rises with each change. In `If-Match`, it has a request refused if there has been another.
    pub version: u32,
}

/// The value of an HTTP credential. Give `token` for the kind `bearer`, `api_key` for `api_key`,
/// and `username` and `password` for `basic`.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct HttpSecret {
    pub token: Option<SecretValue>,
    pub api_key: Option<SecretValue>,
    pub username: Option<SecretValue>,
    /// Optional, since some APIs take a key as the user name and no password.
    pub password: Option<SecretValue>,
}

impl HttpSecret {
    /// Fills in a missing user name or password from the stored `username:password`.
    #[expect(clippy::disallowed_methods, reason = "the login is split to be sealed again")]
    pub fn completed_from(self, stored: &SecretString) -> Self {
        let (username, password) = stored.expose_secret().split_once(':').unwrap_or_default();
        let kept = |half: &str| (!half.is_empty()).then(|| SecretValue(half.into()));
        Self {
            username: self.username.or_else(|| kept(username)),
            password: self.password.or_else(|| kept(password)),
            ..self
        }
    }

    /// Returns the single value to store for a credential of this kind. It fails if a field that
    /// the kind needs is missing, or one of another kind is given.
    pub fn for_kind(mut self, kind: HttpAuthKind) -> Result<SecretValue, FieldError> {
        let required = |field: &str| Flaw::Required.at(format!("credentials.{field}"));
        let value = match kind {
            HttpAuthKind::Bearer => self.token.take().ok_or_else(|| required("token"))?,
            HttpAuthKind::ApiKey => self.api_key.take().ok_or_else(|| required("api_key"))?,
            HttpAuthKind::Basic => {
                let username = self.username.take().ok_or_else(|| required("username"))?;
                login(&username, self.password.take().as_ref())?
            }
        };
        let others = [
            ("token", self.token),
            ("api_key", self.api_key),
            ("username", self.username),
            ("password", self.password),
        ];
        match others.iter().find(|(_, given)| given.is_some()) {
            Some((field, _)) => Err(FieldError::invalid(
                format!("credentials.{field}"),
                format!("does not go with the kind `{kind}`"),
            )),
            None => Ok(value),
        }
    }
}

#[expect(clippy::disallowed_methods, reason = "two secrets are joined to be sealed as one")]
fn login(
    username: &SecretValue,
    password: Option<&SecretValue>,
) -> Result<SecretValue, FieldError> {
    let username = username.0.expose_secret();
    if username.contains(':') {
        return Err(FieldError::invalid("credentials.username", "must not contain a colon"));
    }
    let password = password.map_or("", |password| password.0.expose_secret());
    Ok(SecretValue(format!("{username}:{password}").into()))
}

/// A request to create an HTTP credential.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewHttpCredential {
    pub name: Name,
    pub kind: HttpAuthKind,
    /// The header that carries the token or key, in place of the usual one of its kind.
    pub auth_header: Option<AuthHeader>,
    /// What goes before the token or key, in place of `Bearer` or nothing.
    pub auth_prefix: Option<AuthPrefix>,
    pub base_url: BaseUrl,
    pub credentials: HttpSecret,
}

/// Changes to an HTTP credential. A field that is left out stays as it is.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct HttpCredentialPatch {
    pub name: Option<Name>,
    /// A new base URL. Moving to another origin needs `credentials` too.
    pub base_url: Option<BaseUrl>,
    /// Replaces the value. A user name or password that is left out is kept, unless the origin
    /// changes.
    pub credentials: Option<HttpSecret>,
}
