//! Telling webhooks, streams and people what has happened.

mod announce;
mod deliver;
pub(crate) mod email;
pub(crate) mod format;
pub(crate) mod notice;
mod stream;
pub(crate) mod words;

use std::sync::Arc;

use bawwab_connectors::{Egress, Mailer};
use bawwab_model::Address;
use bawwab_store::Store;
use chrono::TimeDelta;

use crate::runtime::Runtime;

/// How long a message to people waits for the rest of its burst.
pub(crate) const GATHERING: TimeDelta = TimeDelta::seconds(5);
/// Longer than an attempt can take. If its instance dies, another tries again after this.
const LEASE: TimeDelta = TimeDelta::seconds(20);

/// Stores each delivery and email with the change that it tells of, and sends it at least once.
pub struct Outbox {
    pub(crate) runtime: Arc<Runtime>,
    pub(crate) store: Store,
    pub(crate) egress: Egress,
    pub(crate) mailer: Option<Mailer>,
    pub(crate) public_url: Address,
    /// Lets only one round of the timer send email at a time.
    pub(crate) sending_email: tokio::sync::Mutex<()>,
}

/// Returns the wait after so many failed attempts, or `None` after about a day of them.
fn wait_after(attempts: u32) -> Option<TimeDelta> {
    let seconds = [5, 30, 300, 1800, 7200, 18_000, 36_000, 36_000];
    seconds.get(attempts as usize - 1).copied().map(TimeDelta::seconds)
}
