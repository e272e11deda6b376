//! One `secret_key`, and what is derived from it.

use std::sync::Arc;

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use sha2::Sha256;

use super::random::random;
use crate::{Error, Result};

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
            inner: Cipher::new(&derive("sealing")).ok()?,
            outer: Cipher::new(&derive("wrapping")).ok()?,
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
    pub fn record_cipher(&self, record_secret: &SecretString, context: &str) -> Result<Cipher> {
        Cipher::new(&self.record_key(record_secret, context))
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
pub(crate) struct Cipher(Arc<LessSafeKey>);

impl Cipher {
    fn new(key: &[u8]) -> Result<Self> {
        let key = UnboundKey::new(&AES_256_GCM, key).map_err(Error::cryptography)?;
        Ok(Self(Arc::new(LessSafeKey::new(key))))
    }

    pub fn encrypt(&self, plain: &[u8], context: &str) -> Result<Vec<u8>> {
        // Not from the operating system, since every call would then ask it twice.
        let nonce: [u8; NONCE_LEN] = rand::random();
        let mut bytes = Vec::with_capacity(NONCE_LEN + plain.len() + AES_256_GCM.tag_len());
        bytes.extend_from_slice(&nonce);
        bytes.extend_from_slice(plain);
        let (nonce, text) = (Nonce::assume_unique_for_key(nonce), bytes.split_at_mut(NONCE_LEN).1);
        let tag = self.0.seal_in_place_separate_tag(nonce, Aad::from(context), text);
        bytes.extend_from_slice(tag.map_err(Error::cryptography)?.as_ref());
        Ok(bytes)
    }

    pub fn decrypt(&self, bytes: &[u8], context: &str) -> Option<Vec<u8>> {
        let (nonce, encrypted) = bytes.split_first_chunk::<NONCE_LEN>()?;
        let (nonce, mut text) = (Nonce::assume_unique_for_key(*nonce), encrypted.to_vec());
        let length = self.0.open_in_place(nonce, Aad::from(context), &mut text).ok()?.len();
        text.truncate(length);
        Some(text)
    }
}
