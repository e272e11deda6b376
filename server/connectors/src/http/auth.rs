//! The header in which a system over HTTP is sent its credential.

use base64::{Engine, prelude::BASE64_STANDARD};
use bawwab_model::{AuthHeader, AuthKind, AuthPrefix, Fault, HttpAuthKind};
use bawwab_policy::Mask;
use bawwab_store::Credential;
use reqwest::header::{HeaderName, HeaderValue};
use secrecy::ExposeSecret;

use crate::{Failure, Target};

/// A credential, and how to present it.
#[derive(Clone)]
pub struct Auth {
    pub kind: HttpAuthKind,
    /// These two replace those of the kind.
    pub header: Option<AuthHeader>,
    pub prefix: Option<AuthPrefix>,
    pub credential: Credential,
}

impl Target {
    /// Returns `None` unless it has a credential that goes in a header.
    pub(crate) fn http_auth(&self) -> Option<Auth> {
        let kind = match self.system.auth_kind() {
            AuthKind::Bearer | AuthKind::Oauth => HttpAuthKind::Bearer,
            AuthKind::ApiKey => HttpAuthKind::ApiKey,
            AuthKind::Password => HttpAuthKind::Basic,
            AuthKind::None | AuthKind::Url => return None,
        };
        let ((header, prefix), credential) = (self.system.auth_format(), self.credential.clone()?);
        Some(Auth { kind, header: header.cloned(), prefix: prefix.cloned(), credential })
    }
}

impl Auth {
    /// Returns what hides the credential in an answer.
    #[expect(clippy::disallowed_methods, reason = "the secret is opened to be hidden")]
    pub(crate) fn mask(&self) -> Result<Mask, Failure> {
        let (secret, mut mask) = (self.credential.open()?, Mask::default());
        mask.add(secret.expose_secret());
        if self.kind == HttpAuthKind::Basic {
            let (username, password) = secret.expose_secret().split_once(':').unwrap_or_default();
            mask.add(if password.is_empty() { username } else { password });
        }
        Ok(mask)
    }

    #[expect(clippy::disallowed_methods, reason = "the secret is opened to be sent")]
    pub(crate) fn header(&self) -> Result<(HeaderName, HeaderValue), Failure> {
        let opened = self.credential.open()?;
        let secret = opened.expose_secret();
        let (name, prefix, secret) = match self.kind {
            HttpAuthKind::Bearer => ("authorization", "Bearer", secret),
            HttpAuthKind::ApiKey => ("x-api-key", "", secret),
            HttpAuthKind::Basic => ("authorization", "Basic", &*BASE64_STANDARD.encode(secret)),
        };
        let prefix = self.prefix.as_deref().unwrap_or(prefix);
        let space = if prefix.is_empty() || prefix.ends_with(['=', ':']) { "" } else { " " };
        let name = HeaderName::try_from(self.header.as_deref().unwrap_or(name)).ok();
        let value = HeaderValue::try_from([prefix, space, secret].concat()).ok();
        let (name, mut value) = name.zip(value).ok_or_else(|| {
            Failure::new(Fault::CredentialUnusable, "its credential cannot be sent in a header")
        })?;
        value.set_sensitive(true);
        Ok((name, value))
    }
}
