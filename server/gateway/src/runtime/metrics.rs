//! The metrics of one instance, over all its tenants.

use std::time::Duration;

use bawwab_model::{ApprovalStatus, Code, ConnectorKind};
use prometheus_client::{
    metrics::{counter::Counter, family::Family, histogram::Histogram},
    registry::Registry,
};
use strum::IntoEnumIterator;

use super::labels::{ByKind, ByOutcome, ByStatus, Kind, Outcome, Word};

const SECONDS: [f64; 16] = [
    0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0,
    60.0,
];

pub(crate) struct Metrics {
    calls: Family<ByOutcome, Counter>,
    call_seconds: Family<ByKind, Histogram>,
    upstream_seconds: Family<ByKind, Histogram>,
    approvals_ended: Family<ByStatus, Counter>,
    pub approvals_held: Counter,
    pub record_failures: Counter,
    pub steps_not_kept: Counter,
    pub job_failures: Counter,
}

impl Default for Metrics {
    fn default() -> Self {
        let timings =
            || Family::<ByKind, Histogram>::new_with_constructor(|| Histogram::new(SECONDS));
        let metrics = Self {
            calls: Family::default(),
            call_seconds: timings(),
            upstream_seconds: timings(),
            approvals_ended: Family::default(),
            approvals_held: Counter::default(),
            record_failures: Counter::default(),
            steps_not_kept: Counter::default(),
            job_failures: Counter::default(),
        };
        // Prometheus sees no increase in a series that begins at 1, so those to alert on begin at
        // 0.
        for kind in ConnectorKind::iter().map(Kind::Connector).chain([Kind::Git, Kind::Http]) {
            for code in [Code::UpstreamError, Code::UpstreamTimeout, Code::OutcomeUnknown] {
                let labels = ByOutcome { kind: Word(kind), code: Word(Outcome::Code(code)) };
                metrics.calls.get_or_create(&labels).inc_by(0);
            }
        }
        for status in ApprovalStatus::iter().filter(|status| !status.is_live()) {
            metrics.approvals_ended.get_or_create(&ByStatus { status: Word(status) }).inc_by(0);
        }
        metrics
    }
}

impl Metrics {
    /// Notes how long a system took to answer.
    pub fn time_upstream(&self, kind: Kind, took: Duration) {
        let labels = ByKind { kind: Word(kind) };
        self.upstream_seconds.get_or_create(&labels).observe(took.as_secs_f64());
    }

    /// Counts a call by its outcome, and notes how long it took.
    pub fn count_call(&self, kind: Kind, outcome: Outcome, took: Duration) {
        self.calls.get_or_create(&ByOutcome { kind: Word(kind), code: Word(outcome) }).inc();
        self.call_seconds.get_or_create(&ByKind { kind: Word(kind) }).observe(took.as_secs_f64());
        if outcome == Outcome::Code(Code::StoreUnavailable) {
            self.record_failures.inc();
        }
    }

    /// Counts a held call that has ended with this status.
    pub fn count_ended(&self, status: ApprovalStatus) {
        self.approvals_ended.get_or_create(&ByStatus { status: Word(status) }).inc();
    }

    /// Adds these metrics to a scrape's registry.
    pub fn register(&self, all: &mut Registry) {
        all.register("bawwab_calls", "Calls, by what the door made of them", self.calls.clone());
        let help = "Time from a call's entry to its result, hold or refusal";
        all.register("bawwab_call_duration_seconds", help, self.call_seconds.clone());
        let help = "Time that a system took to answer";
        all.register("bawwab_upstream_duration_seconds", help, self.upstream_seconds.clone());
        all.register("bawwab_approvals_held", "Calls held for people", self.approvals_held.clone());
        all.register(
            "bawwab_approvals_ended",
            "Held calls that ended",
            self.approvals_ended.clone(),
        );
        let help = "Refusals and notes that were over their agent's allowance, and only counted";
        all.register("bawwab_steps_not_kept", help, self.steps_not_kept.clone());
        let help = "Calls or results that could not be recorded";
        all.register("bawwab_record_failures", help, self.record_failures.clone());
        all.register(
            "bawwab_job_failures",
            "Background jobs that failed",
            self.job_failures.clone(),
        );
    }
}

/// Converts a duration to a log line's `duration_ms`, exact to the microsecond.
pub fn milliseconds(took: Duration) -> f64 {
    took.as_micros() as f64 / 1000.0
}
