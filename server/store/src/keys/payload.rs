//! Sealing the arguments and results in the record.
//!
//! A payload's key is derived from two things: the secret key that is current when it is written,
//! and the installation's record secret. A rotation seals that secret again and leaves the payloads
//! alone. The old key then opens none of them, since it no longer opens the secret.

use std::fmt::Display;

use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};
use bawwab_model::TenantId;
use serde::{Serialize, de::DeserializeOwned};

use super::{
    random::random,
    secret_key::{Cipher, SecretKey},
};
use crate::{Column, Error, Keyring, Result, Sealed, Store, mapping::column::stored};

const RECORD_SECRET: &str = "record secret";
/// The bytes that encrypting adds: a nonce and a tag.
const OVERHEAD: usize = 28;

/// A value of the record under AES-256-GCM, as `<number of its key>.<base64>`. It opens only in
/// the place that it was sealed for.
#[derive(Debug, Clone, PartialEq)]
pub struct Payload(String);

stored!(String, |payload| payload.0.clone(), |text| Ok(Self(text)); Payload);

impl Payload {
    /// Returns about how long the payload of so many bytes of JSON is.
    pub(crate) const fn length_of(bytes: usize) -> usize {
        "0.".len() + ((bytes + OVERHEAD) * 4).div_ceil(3)
    }
}

/// Where a payload is kept: one column of one row.
pub(crate) struct Place<Id>(pub TenantId, pub Id, pub &'static str);

impl Keyring {
    pub(crate) fn seal_payload(
        &self,
        place: Place<impl Display>,
        value: &impl Serialize,
    ) -> Result<Payload> {
        self.seal_bytes(place, &serde_json::to_vec(value).map_err(Error::cryptography)?)
    }

    pub(crate) fn open_payload<T: DeserializeOwned>(
        &self,
        place: Place<impl Display>,
        payload: &Payload,
    ) -> Result<T> {
        serde_json::from_slice(&self.open_bytes(place, payload)?).map_err(|_| Error::Undecryptable)
    }

    pub(crate) fn seal_bytes(&self, place: Place<impl Display>, bytes: &[u8]) -> Result<Payload> {
        let key = self.keys().retired.len();
        let encrypted = self.payload_cipher(key, place)?.encrypt(bytes, "")?;
        let mut text = format!("{key}.");
        BASE64_STANDARD_NO_PAD.encode_string(encrypted, &mut text);
        Ok(Payload(text))
    }

    pub(crate) fn open_bytes(
        &self,
        place: Place<impl Display>,
        payload: &Payload,
    ) -> Result<Vec<u8>> {
        let open = || {
            let (key, encrypted) = payload.0.split_once('.')?;
            let cipher = self.payload_cipher(key.parse().ok()?, place).ok()?;
            cipher.decrypt(&BASE64_STANDARD_NO_PAD.decode(encrypted).ok()?, "")
        };
        open().ok_or(Error::Undecryptable)
    }

    /// Derives a tenant's key for one purpose. A rotation does not change it.
    pub(crate) fn lasting_key(&self, tenant: TenantId, purpose: &str) -> Result<[u8; 32]> {
        self.derive(&self.first, tenant, purpose)
    }

    /// Derives a tenant's key for one purpose from one of the secret keys.
    pub(crate) fn derive(
        &self,
        key: &SecretKey,
        tenant: TenantId,
        purpose: &str,
    ) -> Result<[u8; 32]> {
        let secret = self.record_secret.get().ok_or(Error::Undecryptable)?;
        // A payload's context starts with its tenant, so no key is both.
        Ok(key.record_key(secret, &format!("{purpose} {tenant}")))
    }

    fn payload_cipher(&self, key: usize, place: Place<impl Display>) -> Result<Cipher> {
        let (keys, Place(tenant, id, column)) = (self.keys(), place);
        let (key, secret) =
            keys.all().nth(key).zip(self.record_secret.get()).ok_or(Error::Undecryptable)?;
        key.record_cipher(secret, &format!("{tenant} {id} {column}"))
    }
}

impl Store {
    /// Gives the keyring the record secret, which the first instance to get here makes.
    pub(crate) async fn load_record_secret(&self) -> Result<()> {
        let new = self.keyring.seal_for(RECORD_SECRET, &hex::encode(random::<32>()?).into())?;
        let sql = "UPDATE installation SET record_secret = $1 WHERE record_secret IS NULL";
        self.database.write_one(sql, vec![new.cell()]).await?;
        self.read_record_secret().await
    }

    /// Gives the keyring the record secret that is stored.
    pub(crate) async fn read_record_secret(&self) -> Result<()> {
        let sql = "SELECT record_secret AS value FROM installation WHERE record_secret IS NOT NULL";
        let stored = self.database.read().value::<Sealed>(sql, vec![]).await?;
        let secret = self.keyring.open_for(RECORD_SECRET, &stored.ok_or(Error::Undecryptable)?)?;
        self.keyring.record_secret.get_or_init(|| secret);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::keys::{keyring::Keys, secret_key::SecretKey};

    fn keyring(keys: &[&str], record_secret: &str) -> Keyring {
        let key = |digit: &&str| SecretKey::parse(&digit.repeat(64).into()).unwrap();
        let mut retired: Vec<SecretKey> = keys.iter().map(key).collect();
        let current = retired.pop().unwrap();
        let keyring = Keyring::new(Keys { retired, ..Keys::only(current) });
        keyring.record_secret.set(record_secret.into()).unwrap();
        keyring
    }

    #[test]
    fn a_payload_opens_only_in_its_place_and_with_both_its_key_and_the_secret() {
        let (tenant, other) = (TenantId::generate(), TenantId::generate());
        let own = || Place(tenant, "one", "request");
        let payload = keyring(&["a", "b"], "secret").seal_payload(own(), &"value").unwrap();
        let open = |keys, secret, place| {
            keyring(keys, secret).open_payload::<String>(place, &payload).ok()
        };

        assert_eq!(payload.0.len(), Payload::length_of(r#""value""#.len()));
        assert_eq!(open(&["a", "b", "c"], "secret", own()).unwrap(), "value");
        assert_eq!(open(&["a"], "secret", own()), None);
        assert_eq!(open(&["a", "b"], "a guess", own()), None);
        for (tenant, id, column) in
            [(other, "one", "request"), (tenant, "two", "request"), (tenant, "one", "response")]
        {
            assert_eq!(open(&["a", "b"], "secret", Place(tenant, id, column)), None);
        }
    }
}
