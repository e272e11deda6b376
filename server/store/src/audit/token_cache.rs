//! The agents' tokens that this instance has read, so that a call needs no query to find its own.

use std::collections::{HashMap, HashSet};

use arc_swap::ArcSwap;
use bawwab_model::{TenantId, Token, TokenId};
use parking_lot::RwLock;

use crate::{Filter, Result, Store, TokenHash};

/// It only grows, so now and then it is replaced by an empty one.
#[derive(Default)]
pub(crate) struct TokenCache(ArcSwap<RwLock<Known>>);

#[derive(Default)]
struct Known {
    tokens: HashMap<TokenHash, Token>,
    /// Kept apart, since a token that was read before its revocation may be added after it.
    revoked: HashSet<TokenId>,
}

impl TokenCache {
    pub fn note_revoked(&self, token: TokenId) {
        self.0.load().write().revoked.insert(token);
    }

    pub fn clear(&self) {
        self.0.store(Default::default());
    }
}

impl Store {
    /// Returns a token that was read earlier, unless it or the token that opened its run has been
    /// revoked since.
    pub fn remembered_token(&self, hash: &TokenHash) -> Option<Token> {
        let known = self.listeners.tokens.0.load();
        let known = known.read();
        let token = known.tokens.get(hash)?;
        let is_revoked =
            token.parent_id.iter().chain([&token.id]).any(|id| known.revoked.contains(id));
        (!is_revoked).then(|| token.clone())
    }

    /// Reads a token, and remembers it.
    pub async fn read_token(&self, tenant: TenantId, hash: TokenHash) -> Result<Token> {
        // Taken first, so that it has heard of every revocation that the query misses.
        let known = self.listeners.tokens.0.load_full();
        let token: Token = self.read(tenant).one(Filter::by("hash", &hash)).await?;
        known.write().tokens.insert(hash, token.clone());
        Ok(token)
    }
}
