//! Sealing and hashing under the secret keys, none of which is ever in the database in the clear.
//!
//! A value is sealed twice. The inner layer, under the first key, binds it to its tenant and owner.
//! The outer layer is under the current key, so a rotation replaces it without knowing either.

use std::sync::{Arc, OnceLock};

use arc_swap::ArcSwap;
use base64::{Engine, prelude::BASE64_STANDARD};
use bawwab_model::TenantId;
use secrecy::{ExposeSecret, SecretString};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::secret_key::SecretKey;
use crate::{Error, Result, mapping::column::stored};

/// Starts a value that has only its inner layer, as the oldest stored values do.
pub(crate) const BARE: &str = "v1.";
/// Starts any other, and is followed by the id of its key.
pub(crate) const WRAPPED: &str = "v2.";

/// Text under AES-256-GCM. It opens only for the tenant and the owner that it was sealed for.
#[derive(Debug, Clone, PartialEq)]
pub struct Sealed(String);

stored!(String, |sealed| sealed.0.clone(), |text| Ok(Self(text)); Sealed);

/// Every key that the data has had. Each of them opens, so a late write is never lost.
pub(crate) struct Keys {
    pub retired: Vec<SecretKey>,
    pub current: SecretKey,
    /// No value is sealed under these until every instance has had time to learn them.
    pub coming: Vec<SecretKey>,
}

impl Keys {
    pub fn only(current: SecretKey) -> Self {
        Self { retired: Vec::new(), current, coming: Vec::new() }
    }

    /// Oldest first.
    pub fn all(&self) -> impl Iterator<Item = &SecretKey> {
        self.retired.iter().chain([&self.current]).chain(&self.coming)
    }

    pub fn newest(&self) -> &SecretKey {
        self.coming.last().unwrap_or(&self.current)
    }

    /// Rises with each step of a rotation.
    fn stage(&self) -> (usize, usize) {
        (self.retired.len(), self.coming.len())
    }

    fn wrap(&self, inner: &[u8]) -> Result<Sealed> {
        let outer = BASE64_STANDARD.encode(self.current.outer.encrypt(inner, WRAPPED)?);
        Ok(Sealed(format!("{WRAPPED}{}.{outer}", self.current.id)))
    }
}

/// The inner layer, if there is no other or one of `keys` opens it.
fn peel<'a>(text: &str, mut keys: impl Iterator<Item = &'a SecretKey>) -> Option<Vec<u8>> {
    if let Some(inner) = text.strip_prefix(BARE) {
        return BASE64_STANDARD.decode(inner).ok();
    }
    let (id, outer) = text.strip_prefix(WRAPPED)?.split_once('.')?;
    keys.find(|key| key.id == id)?.outer.decrypt(&BASE64_STANDARD.decode(outer).ok()?, WRAPPED)
}

/// Seals, opens and hashes values under the secret keys, and follows their rotations.
pub struct Keyring {
    pub(super) first: SecretKey,
    keys: ArcSwap<Keys>,
    /// Unset in a store that is only inspected, if its data is older than this secret.
    pub(super) record_secret: OnceLock<SecretString>,
}

#[expect(clippy::disallowed_methods, reason = "this is where secrets are sealed")]
impl Keyring {
    pub(crate) fn new(keys: Keys) -> Self {
        let first = keys.retired.first().unwrap_or(&keys.current).clone();
        Self { first, keys: ArcSwap::from_pointee(keys), record_secret: OnceLock::new() }
    }

    pub(crate) fn keys(&self) -> Arc<Keys> {
        self.keys.load_full()
    }

    /// Never goes back, though two readings of the database may arrive out of order.
    pub(crate) fn learn(&self, read: Keys) {
        let read = Arc::new(read);
        self.keys.rcu(|known| Arc::clone(if known.stage() < read.stage() { &read } else { known }));
    }

    /// Makes a hash that nobody can compute, or test a guess against, without the first key. A
    /// rotation does not change it.
    pub fn hash(&self, purpose: &str, value: &Value) -> String {
        self.first.hash(purpose, value)
    }

    /// Encrypts a secret so that it opens only for this tenant and owner.
    pub fn seal(
        &self,
        tenant: TenantId,
        owner: impl ToString,
        plain: &SecretString,
    ) -> Result<Sealed> {
        self.seal_for(&format!("{tenant} {}", owner.to_string()), plain)
    }

    pub(super) fn seal_for(&self, context: &str, plain: &SecretString) -> Result<Sealed> {
        let inner = self.first.inner.encrypt(plain.expose_secret().as_bytes(), context)?;
        self.keys.load().wrap(&inner)
    }

    pub(crate) fn open(
        &self,
        tenant: TenantId,
        owner: impl ToString,
        sealed: &Sealed,
    ) -> Result<SecretString> {
        self.open_for(&format!("{tenant} {}", owner.to_string()), sealed)
    }

    pub(super) fn open_for(&self, context: &str, sealed: &Sealed) -> Result<SecretString> {
        let open = || {
            let plain = self.first.inner.decrypt(&self.inner_of(sealed)?, context)?;
            String::from_utf8(plain).ok()
        };
        open().map(SecretString::from).ok_or(Error::Undecryptable)
    }

    /// Encrypts a value as JSON, for [`Self::open_json`].
    pub fn seal_json(
        &self,
        tenant: TenantId,
        owner: impl ToString,
        value: &impl Serialize,
    ) -> Result<Sealed> {
        self.seal(tenant, format!("json {}", owner.to_string()), &json!(value).to_string().into())
    }

    /// Opens only what [`Self::seal_json`] sealed, and so never a credential.
    pub fn open_json<T: DeserializeOwned>(
        &self,
        tenant: TenantId,
        owner: impl ToString,
        sealed: &Sealed,
    ) -> Result<T> {
        let text = self.open(tenant, format!("json {}", owner.to_string()), sealed)?;
        serde_json::from_str(text.expose_secret()).map_err(|_| Error::Undecryptable)
    }

    /// The same value under the current key. `None` unless `text` is bare or under a retired one.
    pub(crate) fn reseal(&self, text: &str) -> Result<Option<Sealed>> {
        let keys = self.keys();
        let inner = peel(text, keys.retired.iter());
        inner.map(|inner| keys.wrap(&inner)).transpose()
    }

    /// Whether they are one sealing, whatever rotations came between.
    pub(crate) fn is_same(&self, one: &Sealed, other: &Sealed) -> bool {
        one == other || self.inner_of(one).is_some_and(|inner| Some(inner) == self.inner_of(other))
    }

    fn inner_of(&self, sealed: &Sealed) -> Option<Vec<u8>> {
        let keys = self.keys.load();
        peel(&sealed.0, keys.all())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(digit: &str) -> SecretKey {
        SecretKey::parse(&digit.repeat(64).into()).unwrap()
    }

    fn keyring(digit: &str) -> Keyring {
        Keyring::new(Keys::only(key(digit)))
    }

    #[test]
    fn a_sealed_value_opens_only_under_its_key_tenant_and_owner() {
        let (tenant, other) = (TenantId::generate(), TenantId::generate());
        let sealed = keyring("a").seal_json(tenant, "one", &"value").unwrap();
        let open =
            |digit, tenant, owner| keyring(digit).open_json::<String>(tenant, owner, &sealed);
        assert_eq!(open("a", tenant, "one").unwrap(), "value");
        assert!(open("b", tenant, "one").is_err());
        assert!(open("a", other, "one").is_err());
        assert!(open("a", tenant, "two").is_err());
    }

    #[test]
    fn a_resealed_value_is_the_same_value_and_closed_to_the_old_key() {
        let (tenant, old, rotated) = (TenantId::generate(), keyring("a"), keyring("a"));
        rotated.learn(Keys { retired: vec![key("a")], ..Keys::only(key("b")) });
        rotated.learn(Keys { coming: vec![key("b")], ..Keys::only(key("a")) });
        let seal = || old.seal_json(tenant, "one", &"value").unwrap();
        let sealed = seal();
        let resealed = rotated.reseal(&sealed.0).unwrap().unwrap();

        assert_eq!(rotated.open_json::<String>(tenant, "one", &resealed).unwrap(), "value");
        assert!(old.open_json::<String>(tenant, "one", &resealed).is_err());
        assert!(rotated.is_same(&sealed, &resealed) && !rotated.is_same(&seal(), &resealed));
        assert_eq!(rotated.reseal(&resealed.0).unwrap(), None);
    }

    #[test]
    fn a_key_saved_by_an_editor_is_the_same_key() {
        let saved = SecretKey::parse(&format!("\u{feff}{}\r\n", "A".repeat(64)).into()).unwrap();
        assert_eq!(saved.check, key("a").check);
        assert!(SecretKey::parse(&"a".repeat(62).into()).is_none());
    }
}
