//! Links for people who have lost their password.

use bawwab_model::{Email, UserId};
use chrono::{DateTime, TimeDelta, Utc};
use serde_json::json;

use crate::{BearerKind, Change, Result, State, Store, TokenHash, mapping::table::table};

const LIFE: TimeDelta = TimeDelta::hours(1);

/// A user's open link. It is kept apart from their invitation, since anyone can ask for one.
pub struct PasswordReset {
    pub id: UserId,
    hash: TokenHash,
    expires_at: DateTime<Utc>,
}

table! { PasswordReset, "password_resets", "password_reset", id: UserId, hash, expires_at }
impl State for PasswordReset {}

impl Change {
    /// Returns a token with which a user can choose a new password. An earlier one stops working.
    pub async fn begin_password_reset(&mut self, id: UserId) -> Result<String> {
        let (token, hash) = BearerKind::Invitation.mint(self.tenant)?;
        self.put(&PasswordReset { id, hash, expires_at: self.now + LIFE }).await?;
        self.audit("user.send_password_link", &id, None, None).await?;
        Ok(token)
    }
}

impl Store {
    /// Counts a request for such a link, and returns how many there were in 15 minutes.
    pub async fn count_password_reset(&self, email: &Email) -> Result<u32> {
        self.count_under(self.keyring.hash("lost password", &json!(email))).await
    }
}
