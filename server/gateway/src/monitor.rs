//! Gathering the metrics for a scrape.

use std::time::Duration;

use bawwab_model::ApprovalStatus;
use bawwab_store::{Filter, StoredApproval};
use prometheus_client::{
    metrics::{
        family::Family,
        gauge::{ConstGauge, Gauge},
    },
    registry::Registry,
};
use tokio::time::timeout;

use crate::{
    gateway::Gateway,
    result::Result,
    runtime::labels::{ByHealth, Word},
};

/// The other metrics matter most when the database is down, so they do not wait long for it.
const STORE_PATIENCE: Duration = Duration::from_secs(3);

impl Gateway {
    /// Gathers the metrics as they stand now.
    pub async fn gather_metrics(&self) -> Registry {
        let pending = Filter::by("status", &ApprovalStatus::Pending);
        let counting = self.store.count_across_tenants::<StoredApproval>(pending);
        let pending = timeout(STORE_PATIENCE, counting).await.ok().and_then(Result::ok);

        let mut all = Registry::default();
        self.runtime.metrics.register(&mut all);
        all.register(
            "bawwab_connections",
            "Connections, by their health",
            self.connection_counts(),
        );
        let is_up = ConstGauge::new(i64::from(pending.is_some()));
        all.register("bawwab_store_up", "Whether the database answered this scrape", is_up);
        if let Some(pending) = pending {
            let help = "Held calls that wait for people, on every instance";
            all.register("bawwab_approvals_pending", help, ConstGauge::new(pending));
        }
        all
    }

    fn connection_counts(&self) -> Family<ByHealth, Gauge> {
        let (counts, stale) = (Family::<ByHealth, Gauge>::default(), self.upstream.stale_before());
        for owner in self.config.snapshots.all().values().flat_map(|it| it.config.connectors()) {
            for state in &owner.connections {
                let (kind, report) = (owner.connector.system.kind(), owner.health_of(state, stale));
                let labels = ByHealth { kind: Word(kind), health: Word(report.health) };
                counts.get_or_create(&labels).inc();
            }
        }
        counts
    }
}
