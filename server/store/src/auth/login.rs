//! How a person proves who they are: invitations, passwords and sessions.

use argon2::{Argon2, PasswordHasher, PasswordVerifier, password_hash::phc};
use bawwab_model::{Actor, Email, Password, TenantId, UserId};
use chrono::{DateTime, TimeDelta, Utc};
use secrecy::ExposeSecret;
use serde_json::json;
use tokio::{sync::Semaphore, task::spawn_blocking};

use crate::{
    BearerKind, Change, Column, Durability, Error, Filter, PasswordReset, Result, State, Store,
    TokenHash,
    keys::random::random,
    mapping::{column::stored, table::table},
};

const ATTEMPT_WINDOW: TimeDelta = TimeDelta::minutes(15);

/// Each hash takes 19 MiB and a core, so a flood of sign-ins queues instead of starving calls.
static HASHING: Semaphore = Semaphore::const_new(2);

/// A password's salted Argon2 hash.
#[derive(Debug, Clone)]
pub struct PasswordHash(String);

stored!(String, |hash| hash.0.clone(), |text| Ok(Self(text)); PasswordHash);

#[expect(clippy::disallowed_methods, reason = "the password is opened to be hashed")]
impl PasswordHash {
    /// Hashes a password under a new salt.
    pub async fn of(password: Password) -> Result<Self> {
        let hash = move || Argon2::default().hash_password(password.0.expose_secret().as_bytes());
        let hash = in_turn(hash).await?.map_err(Error::cryptography)?;
        Ok(Self(hash.to_string()))
    }

    /// Whether `password` is the one that was hashed.
    pub async fn fits(&self, password: Password) -> Result<bool> {
        let hash = phc::PasswordHash::new(&self.0).map_err(Error::cryptography)?;
        let typed = password.0;
        in_turn(move || {
            Argon2::default().verify_password(typed.expose_secret().as_bytes(), &hash).is_ok()
        })
        .await
    }
}

async fn in_turn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let turn = HASHING.acquire().await;
    let done = spawn_blocking(move || (work(), drop(turn)).0);
    done.await.map_err(Error::cryptography)
}

/// A user's password hash and open invitation.
#[derive(Debug, Clone)]
pub struct Login {
    pub id: UserId,
    pub password_hash: Option<PasswordHash>,
    pub invitation_hash: Option<TokenHash>,
    pub invited_at: DateTime<Utc>,
    /// The admin who made the invitation, which ends when they stop being one.
    pub invited_by: Option<UserId>,
}

table! { Login, "logins", "user", id: UserId, password_hash, invitation_hash, invited_at, invited_by }
impl State for Login {}

impl Filter {
    /// Selects the users who were invited, and have neither chosen a password nor signed on.
    pub fn only_invited() -> Self {
        let condition = "id IN (SELECT id FROM logins WHERE password_hash IS NULL)
            AND id NOT IN (SELECT id FROM provider_accounts)";
        Self::all().such_that(condition, Vec::new())
    }
}

/// A signed-in browser's session.
#[derive(Debug, Clone)]
pub struct StoredSession {
    /// The hash of the cookie's value.
    id: String,
    pub user_id: UserId,
    pub expires_at: DateTime<Utc>,
}

table! { StoredSession, "sessions", "session", id: String, user_id, expires_at }
impl State for StoredSession {}

impl Change {
    /// Invites a user to set a password, and returns the invitation's token. An earlier invitation
    /// stops working.
    pub async fn invite(&mut self, id: UserId) -> Result<String> {
        let (token, hash) = BearerKind::Invitation.mint(self.tenant)?;
        let password_hash = self.find::<Login>(&id).await?.and_then(|login| login.password_hash);
        let invited_by = if let Actor::User { id, .. } = self.actor { Some(id) } else { None };
        self.put(&Login {
            id,
            password_hash,
            invitation_hash: Some(hash),
            invited_at: self.now,
            invited_by,
        })
        .await?;
        self.audit("user.invite", &id, None, None).await?;
        Ok(token)
    }

    /// Ends the open invitations that this user made, since whoever made a link can use it.
    pub async fn revoke_invitations_by(&mut self, admin: UserId) -> Result<()> {
        let open = Filter::by("invited_by", &admin).not("invitation_hash", &None::<TokenHash>);
        for login in self.all::<Login>(open).await? {
            self.audit("user.revoke_invitation", &login.id, None, None).await?;
            self.put(&Login { invitation_hash: None, invited_by: None, ..login }).await?;
        }
        Ok(())
    }

    /// Sets a user's password, uses up the invitation, and ends the sessions that the old password
    /// opened.
    pub async fn set_password(&mut self, id: UserId, hash: PasswordHash) -> Result<()> {
        let password_hash = Some(hash);
        self.put(&Login {
            id,
            password_hash,
            invitation_hash: None,
            invited_at: self.now,
            invited_by: None,
        })
        .await?;
        self.forget::<StoredSession>(Filter::by("user_id", &id)).await?;
        self.forget::<PasswordReset>(Filter::by("id", &id)).await?;
        self.audit("user.set_password", &id, None, None).await
    }
}

impl Store {
    /// Counts an attempt to sign in, and returns how many there were in 15 minutes. An email that
    /// nobody has is counted too, so that the answer does not tell who has an account.
    pub async fn count_attempt(&self, email: &Email) -> Result<u32> {
        self.count_under(self.email_hash(email)).await
    }

    /// Like [`Self::count_attempt`], for a known browser, which has an allowance of its own.
    pub async fn count_attempt_from(&self, browser: &str) -> Result<u32> {
        self.count_under(self.keyring.hash("sign-in from a browser", &json!(browser))).await
    }

    /// Like [`Self::count_attempt`], for the attempts whose password was wrong.
    pub async fn count_failure(&self, email: &Email) -> Result<u32> {
        self.count_under(self.keyring.hash("failed sign-in", &json!(email))).await
    }
    /// Makes a cookie's value that shows that a browser has signed in with this password. A
    /// password is salted, so no other account's cookie fits, and none outlasts it.
    pub fn vouch_for_browser(&self, password: &PasswordHash) -> Result<String> {
        Ok(self.browser_cookie(&hex::encode(random::<16>()?), password))
    }

    /// Whether [`Self::vouch_for_browser`] made this cookie for this password.
    pub fn knows_browser(&self, cookie: &str, password: &PasswordHash) -> bool {
        let nonce = cookie.split('.').next().unwrap_or_default();
        TokenHash::of(cookie) == TokenHash::of(&self.browser_cookie(nonce, password))
    }

    fn browser_cookie(&self, nonce: &str, password: &PasswordHash) -> String {
        format!("{nonce}.{}", self.keyring.hash("known browser", &json!([nonce, password.0])))
    }

    pub(super) async fn count_under(&self, hash: String) -> Result<u32> {
        let sql = "INSERT INTO sign_in_attempts AS old VALUES ($1, 1, $3)
            ON CONFLICT (email_hash) DO UPDATE SET
                attempts = CASE WHEN old.expires_at <= $2 THEN 1 ELSE old.attempts + 1 END,
                expires_at = CASE WHEN old.expires_at <= $2 THEN $3 ELSE old.expires_at END
            RETURNING attempts AS value";
        let now = self.clock.now();
        let cells = vec![hash.cell(), now.cell(), (now + ATTEMPT_WINDOW).cell()];
        let mut write = self.database.write(Durability::Committed).await?;
        let attempts = write.value(sql, cells).await?;
        write.commit().await?;
        Ok(attempts.unwrap_or(u32::MAX))
    }

    /// Resets the count that [`Self::count_attempt`] keeps for an email.
    pub async fn forget_attempts(&self, email: &Email) -> Result<()> {
        let sql = "DELETE FROM sign_in_attempts WHERE email_hash = $1";
        self.database.write_one(sql, vec![self.email_hash(email).cell()]).await.map(drop)
    }

    /// Stores a session under the hash of its cookie.
    pub async fn start_session(
        &self,
        cookie: &str,
        tenant: TenantId,
        user_id: UserId,
        life: TimeDelta,
    ) -> Result<()> {
        let expires_at = self.clock.now() + life;
        let session = StoredSession { id: TokenHash::of(cookie).0, user_id, expires_at };
        let mut write = self.database.write(Durability::Synced).await?;
        write.insert(tenant, &session, None, "").await?;
        write.commit().await
    }

    /// Finds the unexpired session that a cookie opens, and its tenant.
    pub async fn session(&self, cookie: &str) -> Result<Option<(TenantId, StoredSession)>> {
        let live =
            Filter::by("id", &TokenHash::of(cookie)).at_least("expires_at", &self.clock.now());
        Ok(self.locate(live).await?.pop())
    }

    /// Deletes the session that a cookie opens.
    pub async fn end_session(&self, cookie: &str) -> Result<()> {
        let sql = "DELETE FROM sessions WHERE id = $1";
        self.database.write_one(sql, vec![TokenHash::of(cookie).cell()]).await.map(drop)
    }

    fn email_hash(&self, email: &Email) -> String {
        self.keyring.hash("sign-in", &json!(email))
    }
}
