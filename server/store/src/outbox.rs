//! Emails on their way to people.

use bawwab_model::{EmailId, UserId};
use chrono::{DateTime, Utc};

use crate::{Sealed, State, mapping::table::table};

/// A held call or a scope question whose deciders have yet to be found.
pub struct Announcement {
    /// The id of the held call or of the question.
    pub id: String,
    pub at: DateTime<Utc>,
}

table! { Announcement, "announcements", "announcement", id: String, at }
impl State for Announcement {}

/// What one person's next email will tell of.
pub struct Digest {
    pub id: UserId,
    /// The ids of held calls and scope questions, oldest first.
    pub items: Vec<String>,
    /// `None` while there is nothing to tell.
    pub due_at: Option<DateTime<Utc>>,
    /// They get no further digest before this.
    pub quiet_until: DateTime<Utc>,
}

table! { Digest, "digests", "digest", id: UserId, items, due_at, quiet_until }
impl State for Digest {}

/// An email that the mail server has not taken yet.
pub struct StoredEmail {
    pub id: EmailId,
    pub user_id: UserId,
    /// Sealed, since it may have a link that signs its reader in.
    pub content: Sealed,
    pub attempts: u32,
    pub due_at: DateTime<Utc>,
}

table! { StoredEmail, "emails", "email", id: EmailId, user_id, content, attempts, due_at }
impl State for StoredEmail {}
