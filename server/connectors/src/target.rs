//! The target of a call or an inspection, and the masking of its credentials in what comes back.

use std::{
    borrow::Cow,
    sync::{Arc, OnceLock},
    time::Duration,
};

use bawwab_model::{AuthKind, ConcurrentCalls, ConnectionId, ConnectorId, Fault, System, TenantId};
use bawwab_policy::{Mask, embedded};
use bawwab_store::{Credential, StoredAccount};
use percent_encoding::percent_decode_str;
use secrecy::ExposeSecret;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::json;

use crate::Failure;

const LONGEST_INSPECTION: Duration = Duration::from_secs(20);
const LONGEST_DETAIL: usize = 500;

/// Says how to reach a system through one connection: its settings, limits and sealed credentials.
#[derive(Clone, PartialEq)]
pub struct Target {
    pub tenant: TenantId,
    pub connector_id: ConnectorId,
    pub connection_id: ConnectionId,
    pub system: System,
    pub timeout: Duration,
    pub max_concurrent_calls: ConcurrentCalls,
    pub credential: Option<Credential>,
    /// The credentials that were typed into its headers or addresses. `system` has placeholders for
    /// them.
    pub embedded: Option<Credential>,
    /// The text of its OpenAPI document, if that was pasted.
    pub document: Option<Arc<str>>,
    /// Bound to the origin of its git remote.
    pub git_credential: Option<Credential>,
    /// Set if the credentials are a person's own, in place of the connection's.
    pub account: Option<Arc<StoredAccount>>,
    pub mask: KeptMask,
}

/// A target's mask, once a call has needed it. A clone has none, since a target is cloned to be
/// given other credentials.
#[derive(Default)]
pub struct KeptMask(OnceLock<Mask>);

impl Clone for KeptMask {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for KeptMask {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Target {
    /// Returns its system's settings, or fails if it is another kind of connector.
    pub(crate) fn system_as<T>(&self, kind: fn(&System) -> Option<&T>) -> Result<&T, Failure> {
        as_kind(&self.system, kind)
    }

    /// Its system with the credentials of its headers and addresses, for one request.
    pub(crate) fn opened_system(&self) -> Result<Cow<'_, System>, Failure> {
        Ok(match &self.embedded {
            Some(sealed) => Cow::Owned(embedded::put_back(&self.system, &sealed.open_embedded()?)),
            None => Cow::Borrowed(&self.system),
        })
    }

    /// Whether a session that was opened for one may serve the other.
    pub(crate) fn is_same_login(&self, other: &Self) -> bool {
        self.is_same_account(other) && self.credential == other.credential
    }

    /// Like `is_same_login`, but ignores an OAuth token, which is refreshed while a session lasts.
    pub(crate) fn is_same_account(&self, other: &Self) -> bool {
        self.is_same_way(other)
            && self.account == other.account
            && (self.system.auth_kind() == AuthKind::Oauth || self.credential == other.credential)
    }

    /// Whether both go to the same system through the same connection, with whatever credential.
    pub(crate) fn is_same_way(&self, other: &Self) -> bool {
        (self.connection_id, &self.system, &self.embedded)
            == (other.connection_id, &other.system, &other.embedded)
    }

    /// The time allowed for an inspection, or to open a session. It is short whatever a call may
    /// take, so that a system which hangs does not delay the sweep.
    pub(crate) fn inspection_timeout(&self) -> Duration {
        self.timeout.min(LONGEST_INSPECTION)
    }

    pub(crate) fn mask(&self) -> Result<&Mask, Failure> {
        match self.mask.0.get() {
            Some(mask) => Ok(mask),
            None => self.new_mask().map(|mask| self.mask.0.get_or_init(|| mask)),
        }
    }

    fn new_mask(&self) -> Result<Mask, Failure> {
        let mut mask = match (&self.credential, self.system.auth_kind()) {
            (None, _) => Mask::default(),
            (Some(credential), AuthKind::Password) => mask_for_login(credential)?,
            (Some(credential), auth_kind) => mask_for(credential, auth_kind == AuthKind::Url)?,
        };
        let embedded = self.embedded.as_ref().map(Credential::open_embedded).transpose()?;
        for value in embedded.iter().flat_map(|it| it.values()) {
            mask.add(value);
            mask.add(&percent_decode_str(value).decode_utf8_lossy());
            // What follows a scheme, as in `Bearer <token>`, or a cookie's name.
            for part in value.split(';').map(str::trim) {
                part.split_once([' ', '=']).inspect(|(_, token)| mask.add(token.trim()));
            }
        }
        Ok(mask)
    }
}

pub(crate) fn as_kind<T>(system: &System, kind: fn(&System) -> Option<&T>) -> Result<&T, Failure> {
    kind(system).ok_or_else(|| Failure::declined("it is another kind of connector"))
}

/// Masks the target's credentials in an answer or in its failure.
pub(crate) fn masked<T: Serialize + DeserializeOwned>(
    target: &Target,
    answer: Result<T, Failure>,
) -> Result<T, Failure> {
    let mask = target.mask()?;
    let mut value = json!(answer.map_err(|failure| failure.masked(mask))?);
    mask.json(&mut value);
    // From text, since `from_value` cannot carry a very long number into an unknown field.
    serde_json::from_str(&value.to_string()).map_err(|_| {
        Failure::new(Fault::Malformed, "its answer cannot be told from its credential").maybe_ran()
    })
}

#[expect(clippy::disallowed_methods, reason = "the secret is opened to be hidden")]
pub(crate) fn mask_for(credential: &Credential, is_address: bool) -> Result<Mask, Failure> {
    let secret = credential.open()?;
    let mut mask = Mask::default();
    mask.add(secret.expose_secret());
    if is_address && let Ok(address) = secret.expose_secret().parse() {
        mask.add_address(&address);
    }
    Ok(mask)
}

/// Masks a login and its password. The user's name is no secret, and is often an ordinary word.
#[expect(clippy::disallowed_methods, reason = "the password is opened to be hidden")]
fn mask_for_login(credential: &Credential) -> Result<Mask, Failure> {
    let mut mask = mask_for(credential, false)?;
    if let Some((_, password)) = credential.open_login()? {
        mask.add(password.expose_secret());
    }
    Ok(mask)
}

impl Failure {
    /// Masks the detail, and then cuts it, since half a secret would not be found.
    pub(crate) fn masked(mut self, mask: &Mask) -> Self {
        self.answer.iter_mut().for_each(|answer| mask.result(answer));
        self.page.iter_mut().for_each(|page| mask.text(page));
        mask.text(&mut self.detail);
        self.detail.truncate(self.detail.floor_char_boundary(LONGEST_DETAIL));
        self
    }
}
