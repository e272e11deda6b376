//! The stored state of a call whose server has asked a question or started a task. The instance
//! that runs the call and the ones that its client's requests reach share it through the store.

use std::time::Duration;

use bawwab_model::{
    Actor, Answers, Code, Principal, Problem, Questions, Slug, TenantId, ToolResult,
};
use bawwab_policy::review::digest;
use bawwab_store::{Change, OpenCall, Reader};
use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Upstream;
use crate::result::Result;

/// How long a row outlives its last change.
pub(crate) const LIFE: TimeDelta = TimeDelta::hours(1);

/// Where an open call stands.
#[derive(Serialize, Deserialize)]
pub(crate) struct OpenState {
    /// The hash of its principal.
    pub owner: String,
    pub connector: Slug,
    pub created_at: DateTime<Utc>,
    pub updated_at: DateTime<Utc>,
    /// Counts the times that questions were put.
    pub round: u32,
    /// The questions of this round that have no answer yet.
    pub questions: Questions,
    pub answers: Answers,
    pub is_task: bool,
    pub is_cancelled: bool,
    /// Its instance renews this while a client may come back for the outcome.
    pub running_until: Option<DateTime<Utc>>,
    pub outcome: Option<Result<ToolResult>>,
}

impl OpenState {
    pub fn new(principal: Principal, connector: Slug, now: DateTime<Utc>) -> Self {
        Self {
            owner: Self::owner_of(principal),
            connector,
            created_at: now,
            updated_at: now,
            round: 0,
            questions: Questions::new(),
            answers: Answers::new(),
            is_task: false,
            is_cancelled: false,
            running_until: None,
            outcome: None,
        }
    }

    pub fn owner_of(Principal { tenant: _, agent_id, project_id, user_id }: Principal) -> String {
        digest(json!([agent_id, project_id, user_id]))
    }
}

/// Yields the pauses between looks at an open call. They grow, since a person takes seconds.
pub(crate) fn pauses() -> impl Iterator<Item = Duration> {
    (1..).map(|looks: u64| Duration::from_millis(looks.min(25) * 20))
}

pub(crate) fn no_such_call() -> Problem {
    Code::NotFound.because("This agent has no such call under way.")
}

impl Upstream {
    pub(crate) async fn open_state(
        &self,
        reader: &mut Reader,
        id: &str,
    ) -> Result<Option<OpenState>> {
        let row = reader.find::<OpenCall>(&id.to_owned()).await?;
        let open = |row: OpenCall| self.store.keyring.open_json(reader.tenant(), id, &row.state);
        Ok(row.map(open).transpose()?)
    }

    pub(super) async fn put_open_state(
        &self,
        change: &mut Change,
        id: &str,
        mut state: OpenState,
    ) -> Result<()> {
        state.updated_at = change.now;
        let state = self.store.keyring.seal_json(change.tenant(), id, &state)?;
        Ok(change
            .put(&OpenCall { id: id.to_owned(), state, expires_at: change.now + LIFE })
            .await?)
    }

    /// Edits an open call under its tenant's lock, so that no other edit is lost.
    pub(crate) async fn edit_open_state<T>(
        &self,
        tenant: TenantId,
        id: &str,
        edit: impl FnOnce(&mut OpenState) -> T,
    ) -> Result<T> {
        let mut change = self.store.change(tenant, Actor::System).await?;
        let mut state = self.open_state(&mut change, id).await?.ok_or_else(no_such_call)?;
        let edited = edit(&mut state);
        self.put_open_state(&mut change, id, state).await?;
        change.commit().await?;
        Ok(edited)
    }
}
