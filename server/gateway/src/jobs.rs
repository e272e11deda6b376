//! What Bawwab does unasked, and how it stops.

use std::{fmt::Display, time::Duration};

use chrono::TimeDelta;
use tokio::time::{MissedTickBehavior, interval, timeout};
use tokio_util::task::TaskTracker;

use crate::{Gateway, Result, check::Freshness};

const TICK: Duration = Duration::from_secs(1);
const TIDYING: Duration = Duration::from_secs(600);
const LAST_CALLS: Duration = Duration::from_secs(25);
/// Of one timer at once. More than its slowest webhooks and checks keep busy.
const MOST_ROUNDS: usize = 32;

/// A process that is running an approved call or a workflow's node says so this often.
pub(crate) const LEASE: TimeDelta = TimeDelta::seconds(5);
/// How late it may be with that before the outcome counts as unknown.
pub(crate) const GRACE: TimeDelta = TimeDelta::seconds(10);

impl Gateway {
    /// Starts the timers. A test leaves them out, moves the clock, and calls [`Self::do_due_work`].
    pub fn start_timers(&self) {
        self.start_upkeep();
        self.every(TICK, "do the work that is due", async |gateway: Self| gateway.attend().await);
        // Apart, so that rounds which hang on slow servers never hold up a deadline or a lease.
        self.every(TICK, "sweep the connections", async |gateway: Self| gateway.sweep().await);
        self.every(TICK, "follow the secret key", async |gateway: Self| {
            Ok(gateway.store.follow_keys().await?)
        });
        self.every(TIDYING, "tidy up", async |gateway: Self| {
            gateway.runs.forget_idle(gateway.now());
            gateway.checks.forget_idle(gateway.now());
            Ok(gateway.store.forget_expired().await?)
        });
    }

    /// Checks a server again when it says that its tools have changed.
    pub fn start_listening(&self) {
        let gateway = self.clone();
        self.spawn_until_stopping(async move {
            loop {
                for (tenant, connection) in gateway.connectors.notices.take().await {
                    let checker = gateway.clone();
                    let check =
                        async move { checker.check(tenant, connection, Freshness::BegunNow).await };
                    gateway.spawn("check a server", check);
                }
            }
        });
    }

    /// One round of the timers, for a node that has none and follows no other.
    pub async fn do_due_work(&self) -> Result<()> {
        self.follow_versions().await?;
        let (attended, swept) = tokio::join!(self.attend(), self.sweep());
        attended.and(swept)
    }

    /// Safe to run beside itself, here or on another node.
    async fn attend(&self) -> Result<()> {
        let (sessions, counts, approvals, deliveries, executions) = tokio::join!(
            self.close_idle_sessions(),
            self.record_counts(),
            self.attend_to_approvals(),
            self.deliver_due(),
            self.attend_to_executions()
        );
        approvals.and(deliveries).and(executions).and(sessions).and(counts)
    }

    /// A session stays while a held call is yet to run in it.
    async fn close_idle_sessions(&self) -> Result<()> {
        if self.connectors.note_idle(self.now()) {
            self.connectors.close_idle(self.now(), &self.store.principals_with_held_calls().await?);
        }
        Ok(())
    }

    /// Ends the waits and the timers. Calls that are under way go on.
    pub fn begin_stopping(&self) {
        self.stopping.cancel();
    }

    /// Gives the calls that are under way time to reach the record, then closes the sessions
    /// and the store.
    pub async fn stop(&self) {
        self.begin_stopping();
        self.tasks.close();
        let ended = timeout(LAST_CALLS, self.tasks.wait()).await;
        if let Ok(Err(error)) = timeout(TICK, self.record_counts()).await {
            self.note_failed_job("record the last counts", error);
        }
        self.following.ended.cancel();
        self.connectors.close().await;
        match ended {
            Ok(()) => self.store.close().await,
            Err(_) => tracing::warn!("stopping while calls are still under way"),
        }
    }

    pub(crate) fn spawn(
        &self,
        what: &'static str,
        job: impl Future<Output = Result<()>> + Send + 'static,
    ) {
        let gateway = self.clone();
        self.tasks.spawn(async move {
            if let Err(error) = job.await {
                gateway.note_failed_job(what, error);
            }
        });
    }

    /// A stop breaks it off wherever it is.
    pub(crate) fn spawn_until_stopping(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.tasks.spawn(self.stopping.clone().run_until_cancelled_owned(work));
    }

    pub(crate) fn note_failed_job(&self, what: &str, error: impl Display) {
        self.metrics.job_failures.inc();
        tracing::warn!(%error, "cannot {what}");
    }

    /// Each round is a task of its own, so that a slow server does not delay a deadline. Rounds
    /// are skipped while too many hang. One that is running a call does not count, since later
    /// rounds must renew its lease.
    fn every<F>(
        &self,
        period: Duration,
        what: &'static str,
        job: impl Fn(Self) -> F + Send + 'static,
    ) where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        let gateway = self.clone();
        self.spawn_until_stopping(async move {
            let (mut ticks, rounds) = (interval(period), TaskTracker::new());
            ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
            loop {
                ticks.tick().await;
                if rounds.len() < MOST_ROUNDS + gateway.calls_in_hand() {
                    gateway.spawn(what, rounds.track_future(job(gateway.clone())));
                }
            }
        });
    }

    fn calls_in_hand(&self) -> usize {
        let approved = self.approvals_in_hand.lock().len();
        approved + self.nodes_in_hand.lock().len()
    }
}
