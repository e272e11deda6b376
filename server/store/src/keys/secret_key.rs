//! One `secret_key`, and what is derived from it.

use aes_gcm::{
    Aes256Gcm, Nonce,
    aead::{Aead, KeyInit, Payload},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, Mac};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use sha2::Sha256;

use super::random::random;
use crate::{Error, Result};

const NONCE_BYTES: usize = 12;
const KEY_LIST: &str = "key list";

#[derive(Clone)]
pub(crate) struct SecretKey {
    pub digits: SecretString,
    /// Tells this key from any other, and gives nothing of it away.
    pub check: String,
    pub id: String,
    pub inner: Cipher,
    pub outer: Cipher,
    hasher: Hmac<Sha256>,
    record_root: Hmac<Sha256>,
}

/// What a key is called in messages, in file names and on the values under it.
pub(crate) fn key_id(check: &str) -> String {
    format!("{check:.8}")
}

#[expect(clippy::disallowed_methods, reason = "keys are derived from it, or it is encrypted")]
impl SecretKey {
    /// `None` unless the text is 64 hexadecimal digits.
    pub fn parse(text: &SecretString) -> Option<Self> {
        let mut key = [0; 32];
        hex::decode_to_slice(bawwab_model::trim(text.expose_secret()), &mut key).ok()?;
        let root = Hmac::<Sha256>::new_from_slice(&key).ok()?;
        let derive = |purpose: &str| root.clone().chain_update(purpose).finalize().into_bytes();
        let hasher = Hmac::<Sha256>::new_from_slice(&derive("hashing")).ok()?;
        let check = hash(&hasher, "key check", &Value::Null);
        Some(Self {
            digits: hex::encode(key).into(),
            id: key_id(&check),
            check,
            inner: Cipher(Aes256Gcm::new(&derive("sealing"))),
            outer: Cipher(Aes256Gcm::new(&derive("wrapping"))),
            record_root: Hmac::<Sha256>::new_from_slice(&derive("recording")).ok()?,
            hasher,
        })
    }

    pub fn generate() -> Result<Self> {
        Self::parse(&hex::encode(random::<32>()?).into())
            .ok_or_else(|| Error::cryptography("a new key is malformed"))
    }

    pub fn hash(&self, purpose: &str, value: &Value) -> String {
        hash(&self.hasher, purpose, value)
    }

    /// Derives the cipher of one value in the record. A key for each value keeps random nonces safe
    /// however many calls there are.
    pub fn record_cipher(&self, record_secret: &SecretString, context: &str) -> Cipher {
        Cipher(Aes256Gcm::new(&self.record_key(record_secret, context).into()))
    }

    /// Derives 32 bytes that are of use only in `context`.
    pub fn record_key(&self, record_secret: &SecretString, context: &str) -> [u8; 32] {
        let root = self.record_root.clone().chain_update(record_secret.expose_secret());
        root.chain_update(context).finalize().into_bytes().into()
    }

    /// The keys as text that only this key opens.
    pub fn lock(&self, keys: &[Self]) -> Result<String> {
        let digits: Vec<&str> = keys.iter().map(|key| key.digits.expose_secret()).collect();
        Ok(BASE64_STANDARD.encode(self.outer.encrypt(digits.join(" ").as_bytes(), KEY_LIST)?))
    }

    pub fn unlock(&self, locked: &str) -> Option<Vec<Self>> {
        let list = self.outer.decrypt(&BASE64_STANDARD.decode(locked).ok()?, KEY_LIST)?;
        let list = String::from_utf8(list).ok()?;
        list.split(' ').map(|digits| Self::parse(&digits.into())).collect()
    }
}

impl PartialEq for SecretKey {
    fn eq(&self, other: &Self) -> bool {
        self.check == other.check
    }
}

fn hash(hasher: &Hmac<Sha256>, purpose: &str, value: &Value) -> String {
    hex::encode(hasher.clone().chain_update(format!("{purpose}\n{value}")).finalize().into_bytes())
}

/// AES-256-GCM, with a random nonce in front. Decrypting takes the same `context` as encrypting.
#[derive(Clone)]
pub(crate) struct Cipher(Aes256Gcm);

impl Cipher {
    pub fn encrypt(&self, plain: &[u8], context: &str) -> Result<Vec<u8>> {
        // Not from the operating system, since every call would then ask it twice.
        let nonce: [u8; NONCE_BYTES] = rand::random();
        let payload = Payload { msg: plain, aad: context.as_bytes() };
        let encrypted = self.0.encrypt(&nonce.into(), payload).map_err(Error::cryptography)?;
        Ok([&nonce[..], &encrypted].concat())
    }

    pub fn decrypt(&self, bytes: &[u8], context: &str) -> Option<Vec<u8>> {
        let (nonce, msg) = bytes.split_first_chunk::<NONCE_BYTES>()?;
        self.0.decrypt(&Nonce::from(*nonce), Payload { msg, aad: context.as_bytes() }).ok()
    }
}
