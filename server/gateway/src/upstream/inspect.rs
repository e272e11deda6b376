//! Inspecting a connection: listing its tools, which also shows its health. Only one inspection of
//! a connection runs at a time.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use bawwab_connectors::{Inspection, Target};
use bawwab_model::{ConnectionId, ConnectorId, ConnectorStatus, HealthBasis, TenantId};
use bawwab_policy::{ConnectionState, LastInspection, Permitted, health::StaleBefore};
use chrono::{DateTime, TimeDelta, Utc};
use futures::{
    StreamExt,
    future::{join_all, try_join_all},
    stream,
};
use tokio::time::timeout;

use super::{
    Upstream,
    refresh::Tried,
    schedule::{Freshness, Span},
};
use crate::{identity::Person, result::Result};

/// How many connections one round inspects at once. Rounds overlap, so that a slow server delays no
/// connection that falls due later.
const SWEPT_AT_ONCE: usize = 8;
/// Longer than an inspection can take. If its instance dies, another sweeps the connection after
/// this.
const SWEEP_LEASE: TimeDelta = TimeDelta::seconds(25);
/// Leaves a tool list time to answer within two seconds.
const BRIEFLY: Duration = Duration::from_millis(1500);

impl Upstream {
    /// Returns the time before which a connection's health counts as stale.
    pub(crate) fn stale_before(&self) -> StaleBefore {
        StaleBefore::new(self.store.now(), self.sweep_interval)
    }

    /// Inspects a connection, unless another inspection is fresh enough. What it finds is stored, a
    /// failure too, so an error is the store's.
    pub(crate) async fn inspect(
        self: &Arc<Self>,
        tenant: TenantId,
        id: ConnectionId,
        wanted: Freshness,
    ) -> Result<()> {
        let asked = Instant::now();
        let turn = self.schedule.turns.lock().entry(id).or_default().clone();
        let this = self.clone();
        self.runtime
            .run_to_completion(async move {
                let mut last = turn.lock().await;
                let will_do = last.as_ref().is_some_and(|last| match wanted {
                    Freshness::EndedNow => last.ended >= asked,
                    Freshness::BegunNow => last.began >= asked,
                });
                if !will_do {
                    let began = Instant::now();
                    this.list_and_store(tenant, id).await?;
                    *last = Some(Span { began, ended: Instant::now() });
                }
                Ok(())
            })
            .await
    }

    /// Starts inspections and waits only a moment for them, so that one slow server delays nobody.
    pub(crate) async fn inspect_briefly(
        self: &Arc<Self>,
        tenant: TenantId,
        ids: impl IntoIterator<Item = ConnectionId>,
    ) {
        let checks: Vec<_> =
            ids.into_iter().map(|id| self.inspect(tenant, id, Freshness::EndedNow)).collect();
        let _ = timeout(BRIEFLY, join_all(checks)).await;
    }

    /// Inspects the connections that are due.
    pub(crate) async fn sweep(self: &Arc<Self>) -> Result<()> {
        let mut due = Vec::new();
        for (tenant, snapshot) in self.config.snapshots.all().iter() {
            let swept = snapshot
                .config
                .connectors()
                .filter(|it| it.connector.status != ConnectorStatus::Disabled)
                .filter(|it| it.connector.system.is_swept());
            let ripe = swept
                .flat_map(|owner| owner.usable())
                .filter(|state| self.next_sweep(state) <= self.store.now());
            due.extend(ripe.map(|state| self.sweep_if_ours(*tenant, state.connection.id)));
        }
        let done: Vec<Result<()>> =
            stream::iter(due).buffer_unordered(SWEPT_AT_ONCE).collect().await;
        done.into_iter().collect()
    }

    async fn sweep_if_ours(self: &Arc<Self>, tenant: TenantId, id: ConnectionId) -> Result<()> {
        let Ok(_place) = self.schedule.sweeps.try_acquire() else { return Ok(()) };
        // Another round or instance may have swept it since this round began.
        let snapshot = self.config.snapshot(tenant).await?;
        let Ok((_, state)) = snapshot.connection(id) else { return Ok(()) };
        let due = self.next_sweep(state);
        if due <= self.store.now() && self.store.claim_sweep(tenant, id, due, SWEEP_LEASE).await? {
            self.inspect(tenant, id, Freshness::EndedNow).await?;
        }
        Ok(())
    }

    /// Says when a connection is next due, which is after its own fraction of the interval, from 85
    /// to 95 percent. That spreads the inspections out, and renews a comparison before it lapses.
    fn next_sweep(&self, state: &ConnectionState) -> DateTime<Utc> {
        let last = match &state.last_inspection {
            Some(LastInspection { fault: None, compared_at: Some(at), .. }) => *at,
            Some(it) => it.compared_at.map_or(it.checked_at, |at| at.max(it.checked_at)),
            None => state.connection.created_at,
        };
        let spread = state.connection.id.to_string().bytes().map(i32::from).sum::<i32>() % 101;
        last + self.sweep_interval * (850 + spread) / 1000
    }

    async fn list_and_store(self: &Arc<Self>, tenant: TenantId, id: ConnectionId) -> Result<()> {
        let snapshot = self.config.snapshot(tenant).await?;
        let Some(target) = snapshot.targets.get(&id) else { return Ok(()) };
        let listed =
            self.runtime.stopping.run_until_cancelled(self.list_system_tools(target)).await;
        let Some((target, listed)) = listed else { return Ok(()) };
        self.schedule.count(id, listed.is_err(), self.store.now());
        let basis = match target.system.is_shown_only_by_calls() {
            true => HealthBasis::Document,
            false => HealthBasis::Inspection,
        };
        match listed {
            Ok(mut found) => {
                self.store_finding(&target, basis, found.failure.take().as_ref(), Some(found)).await
            }
            Err(failure) => self.store_finding(&target, basis, Some(&failure), None).await,
        }
    }

    /// Whether the server's tools must be compared with the reviewed ones again before a call.
    pub(crate) fn comparison_has_lapsed(&self, tool: &Permitted) -> bool {
        tool.owner().comparison_has_lapsed(tool.connection_id(), self.store.now())
    }

    /// Whether the door should inspect the tool's connection now. It leaves a failing server alone
    /// for a while.
    pub(crate) fn should_inspect(&self, tool: &Permitted) -> bool {
        self.comparison_has_lapsed(tool)
            && !self.schedule.is_backing_off(tool.connection_id(), self.store.now())
    }

    /// Starts the task that inspects a server again when it says that its tools have changed.
    pub fn start_listening(self: &Arc<Self>) {
        let this = self.clone();
        self.runtime.spawn_until_stopping(async move {
            loop {
                for (tenant, connection) in this.connectors.notices.take().await {
                    let upstream = this.clone();
                    let inspecting = async move {
                        upstream.inspect(tenant, connection, Freshness::BegunNow).await
                    };
                    this.runtime.spawn("inspect a server", inspecting);
                }
            }
        });
    }

    async fn list_system_tools(self: &Arc<Self>, target: &Arc<Target>) -> Tried<Inspection> {
        let send = move |to: Arc<Target>| async move { self.connectors.inspect(&to).await };
        self.with_fresh_token(target, send).await
    }

    /// Inspects all of a connector's usable connections afresh, and waits for them.
    pub(crate) async fn inspect_connector(
        self: &Arc<Self>,
        person: &Person,
        id: ConnectorId,
    ) -> Result<()> {
        let snapshot = self.config.latest_snapshot(person.tenant).await?;
        let connections = snapshot.connector(id)?.usable().map(|state| state.connection.id);
        let checks: Vec<_> =
            connections.map(|id| self.inspect(person.tenant, id, Freshness::BegunNow)).collect();
        try_join_all(checks).await.map(drop)
    }
}
