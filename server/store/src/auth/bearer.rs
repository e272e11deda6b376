//! Tokens, API keys and invitations. Each names its tenant, so that finding one takes a tenant like
//! any other query. The store keeps only a hash.

use bawwab_model::{SecretValue, TenantId};
use secrecy::ExposeSecret;
use sha2::{Digest, Sha256};

use crate::{Result, keys::random::random, mapping::column::stored};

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
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum BearerKind {
    AgentToken,
    ApiKey,
    Invitation,
    RestoreLink,
}

impl BearerKind {
    fn prefix(self) -> &'static str {
        match self {
            Self::AgentToken => "bwa_",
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
        let kinds = [
            BearerKind::AgentToken,
            BearerKind::ApiKey,
            BearerKind::Invitation,
            BearerKind::RestoreLink,
        ];
        kinds.into_iter().find_map(|kind| {
            let (tenant, _) =
                token.0.expose_secret().strip_prefix(kind.prefix())?.split_once('_')?;
            let tenant = format!("ten_{tenant}").parse().ok()?;
            Some(Self { kind, tenant, hash: TokenHash::of_secret(token) })
        })
    }
}
