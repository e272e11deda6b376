//! Simulations' progress, kept where every instance can read it and cancel them.

use bawwab_model::{Simulation, SimulationId, SimulationStatus, TenantId, UserId};
use chrono::{DateTime, TimeDelta, Utc};

use crate::{Durability, Filter, Result, Store, mapping::table::table};

const KEPT_FOR: TimeDelta = TimeDelta::hours(1);
/// One that has reported nothing for this long has lost its instance.
const SILENCE: TimeDelta = TimeDelta::minutes(1);
const UNLESS_ENDED: &str =
    "ON CONFLICT (tenant_id, id) DO UPDATE SET is_running = excluded.is_running,
    state = excluded.state, updated_at = excluded.updated_at, expires_at = excluded.expires_at
    WHERE simulations.is_running = 1";

struct StoredSimulation {
    id: SimulationId,
    user_id: UserId,
    is_running: bool,
    state: Simulation,
    updated_at: DateTime<Utc>,
    expires_at: DateTime<Utc>,
}

table! {
    StoredSimulation, "simulations", "simulation",
    id: SimulationId, user_id, is_running, state, updated_at, expires_at
}

impl Store {
    /// Stores how a person's simulation stands. Returns `false` if it has ended already, as it has
    /// once it is cancelled.
    pub async fn put_simulation(
        &self,
        tenant: TenantId,
        user_id: UserId,
        state: Simulation,
    ) -> Result<bool> {
        let (id, now, is_running) =
            (state.id, self.now(), state.status == SimulationStatus::Running);
        let row = StoredSimulation {
            id,
            user_id,
            is_running,
            state,
            updated_at: now,
            expires_at: now + KEPT_FOR,
        };
        let mut write = self.database.write(Durability::Committed).await?;
        let stored = write.insert(tenant, &row, None, UNLESS_ENDED).await?;
        write.commit().await.and(Ok(stored == 1))
    }

    /// Reads one of a person's own simulations.
    pub async fn simulation(
        &self,
        tenant: TenantId,
        user: UserId,
        id: SimulationId,
    ) -> Result<Simulation> {
        let row: StoredSimulation =
            self.read(tenant).one(Filter::by("id", &id).and("user_id", &user)).await?;
        let is_lost = row.is_running && row.updated_at + SILENCE < self.now();
        Ok(if is_lost {
            Simulation { status: SimulationStatus::Failed, ..row.state }
        } else {
            row.state
        })
    }
}
