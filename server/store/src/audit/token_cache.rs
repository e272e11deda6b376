//! The tokens and personal accounts that this instance has read, so that a call needs no query to
//! find its own.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use arc_swap::ArcSwap;
use bawwab_model::{AccountId, ConnectorId, TenantId, Token, TokenId, UserId};
use parking_lot::RwLock;

use crate::{Bearer, BearerKind, Filter, Result, Store, StoredAccount, TokenHash};

/// It only grows, so now and then it is replaced by an empty one.
#[derive(Default)]
pub(crate) struct TokenCache(ArcSwap<RwLock<Known>>);

#[derive(Default)]
struct Known {
    tokens: HashMap<TokenHash, Arc<Token>>,
    accounts: HashMap<(UserId, ConnectorId), Arc<StoredAccount>>,
    /// These two are kept apart, since a row that was read before its end may be added after it.
    revoked: HashSet<TokenId>,
    removed: HashSet<AccountId>,
}

impl TokenCache {
    pub fn note_revoked(&self, token: TokenId) {
        self.0.load().write().revoked.insert(token);
    }

    pub fn note_removed(&self, account: AccountId) {
        self.0.load().write().removed.insert(account);
    }

    pub fn clear(&self) {
        self.0.store(Default::default());
    }
}

impl Store {
    /// Returns a token that was read earlier, unless it or the token that opened its run has been
    /// revoked since.
    pub fn remembered_token(&self, hash: &TokenHash) -> Option<Arc<Token>> {
        let known = self.listeners.tokens.0.load();
        let known = known.read();
        let token = known.tokens.get(hash)?;
        let is_revoked =
            token.parent_id.iter().chain([&token.id]).any(|id| known.revoked.contains(id));
        (!is_revoked).then(|| token.clone())
    }

    /// Reads an agent's token, or the sign-in that an access token is of, and remembers it.
    pub async fn read_token(&self, Bearer { kind, tenant, hash }: Bearer) -> Result<Arc<Token>> {
        // Taken first, so that it has heard of every revocation that the query misses.
        let known = self.listeners.tokens.0.load_full();
        let token = Arc::new(match kind {
            BearerKind::AccessToken => self.read(tenant).opened_by_access_token(&hash).await?,
            _ => self.read(tenant).one(Filter::by("hash", &hash)).await?,
        });
        known.write().tokens.insert(hash, token.clone());
        Ok(token)
    }

    /// Returns a person's account that was read earlier, unless it has been removed or replaced
    /// since. Another instance may have renewed its token.
    pub fn remembered_account(
        &self,
        user: UserId,
        connector: ConnectorId,
    ) -> Option<Arc<StoredAccount>> {
        let known = self.listeners.tokens.0.load();
        let known = known.read();
        known.accounts.get(&(user, connector)).filter(|it| !known.removed.contains(&it.id)).cloned()
    }

    /// Reads a person's account at a connector, and remembers it.
    pub async fn read_account(
        &self,
        tenant: TenantId,
        user: UserId,
        connector: ConnectorId,
    ) -> Result<Option<Arc<StoredAccount>>> {
        let known = self.listeners.tokens.0.load_full();
        let own = Filter::by("user_id", &user).and("connector_id", &connector);
        let account = self.read(tenant).first(own).await?.map(Arc::new);
        known.write().accounts.extend(account.clone().map(|it| ((user, connector), it)));
        Ok(account)
    }
}
