//! What has come through the door lately, as every member may see it.

use bawwab_model::Activity;
use chrono::{DateTime, TimeDelta, Utc};

use super::Record;
use crate::{identity::Person, result::Result};

const HOURS: i64 = 24;
const UNKNOWN_SHOWN_FOR: TimeDelta = TimeDelta::days(7);
const MOST_UNKNOWN: u32 = 20;

impl Record {
    /// Returns the calls of each of the last 24 hours, and the recent steps whose outcome is
    /// unknown.
    pub async fn activity(&self, person: &Person) -> Result<Activity> {
        let now = self.store.now();
        let first =
            DateTime::<Utc>::UNIX_EPOCH + TimeDelta::hours(now.timestamp() / 3600 - HOURS + 1);
        let hours = self.store.calls_by_hour(person.tenant, first, HOURS).await?;
        let since = now - UNKNOWN_SHOWN_FOR;
        let mut unknown_outcomes =
            self.config.read(person).unknown_outcomes(since, MOST_UNKNOWN).await?;
        unknown_outcomes
            .retain(|it| person.reads_record() || it.user_id.is_none_or(|id| id == person.user.id));
        Ok(Activity { hours, unknown_outcomes })
    }
}
