//! Tokens, API keys and invitations. Each names its tenant, so that finding one takes a tenant like
//! any other query. The store keeps only a hash.

use bawwab_model::{ApiKey, RegisteredClient, SecretValue, TenantId, Token};
use secrecy::ExposeSecret;
use sha2::{Digest, Sha256};
use strum::{EnumIter, IntoEnumIterator};

use crate::{Result, Table, keys::random::random, mapping::column::stored};

/// The SHA-256 of a token, which is stored in its place.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct TokenHash(pub(crate) String);

stored!(String, |hash| hash.0.clone(), |text| Ok(Self(text)); TokenHash);

impl TokenHash {
    pub(crate) fn of(token: &str) -> Self {
        Self(hex::encode(Sha256::digest(token)))
    }

    /// Hashes a token that someone presented.
    #[expect(clippy::disallowed_methods, reason = "the token is opened to be hashed")]
    pub fn of_secret(token: &SecretValue) -> Self {
        Self::of(token.0.expose_secret())
    }
}

/// What a token is for, which its prefix shows.
#[derive(Debug, Clone, Copy, PartialEq, EnumIter)]
pub enum BearerKind {
    AgentToken,
    AccessToken,
    RefreshToken,
    AuthorizationCode,
    ClientSecret,
    ApiKey,
    Invitation,
    RestoreLink,
}

impl BearerKind {
    fn prefix(self) -> &'static str {
        match self {
            Self::AgentToken => "bwa_",
            Self::AccessToken => "bwo_",
            Self::RefreshToken => "bwf_",
            Self::AuthorizationCode => "bwc_",
            Self::ClientSecret => "bws_",
            Self::ApiKey => "bwk_",
            Self::Invitation => "bwi_",
            Self::RestoreLink => "bwr_",
        }
    }

    pub(crate) fn mint(self, tenant: TenantId) -> Result<(String, TokenHash)> {
        let tenant = tenant.to_string().replacen("ten_", self.prefix(), 1);
        let token = format!("{tenant}_{}", hex::encode(random::<24>()?));
        let hash = TokenHash::of(&token);
        Ok((token, hash))
    }
}

/// A row that a token opens.
pub trait Issued: Table {
    /// Keeps the start of the row's token, if people are shown it.
    fn note_prefix(&mut self, _token: &str) {}
}

impl Issued for RegisteredClient {}

impl Issued for ApiKey {
    fn note_prefix(&mut self, token: &str) {
        self.prefix = Some(prefix_of(token));
    }
}

impl Issued for Token {
    fn note_prefix(&mut self, token: &str) {
        self.prefix = self.client.is_none().then(|| prefix_of(token));
    }
}

/// The kind, the tenant, and 6 of the 48 random digits.
fn prefix_of(token: &str) -> String {
    format!("{token:.43}")
}

/// A token that someone presented. It has the right shape, and may still be unknown.
#[derive(Debug)]
pub struct Bearer {
    pub kind: BearerKind,
    pub tenant: TenantId,
    pub hash: TokenHash,
}

impl Bearer {
    /// Reads a token's kind and tenant, and hashes it. Returns `None` if it has another shape.
    #[expect(clippy::disallowed_methods, reason = "the token is opened to be hashed")]
    pub fn parse(token: &SecretValue) -> Option<Self> {
        BearerKind::iter().find_map(|kind| {
            let (tenant, _) =
                token.0.expose_secret().strip_prefix(kind.prefix())?.split_once('_')?;
            let tenant = format!("ten_{tenant}").parse().ok()?;
            Some(Self { kind, tenant, hash: TokenHash::of_secret(token) })
        })
    }
}
