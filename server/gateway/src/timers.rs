//! The timers that do background work, and shutdown.

use std::time::Duration;

use tokio::time::{MissedTickBehavior, interval, sleep, timeout};
use tokio_util::task::TaskTracker;

use crate::{gateway::Gateway, result::Result};

const TICK: Duration = Duration::from_secs(1);
const TIDYING: Duration = Duration::from_secs(600);
const LAST_CALLS: Duration = Duration::from_secs(25);
/// How many rounds of one timer may run at once. It is more than slow webhooks and inspections keep
/// busy.
const MOST_ROUNDS: usize = 32;

impl Gateway {
    /// Starts the timers. A test leaves them out, moves the clock, and calls [`Self::do_due_work`].
    pub fn start_timers(&self) {
        self.record.start_upkeep();
        self.every(TICK, "do the work that is due", async |this: Self| this.attend().await);
        // Apart, so that rounds which hang on slow servers never delay a deadline or a lease.
        self.every(TICK, "sweep the connections", async |this: Self| this.upstream.sweep().await);
        self.every(TICK * 2, "ask the providers", async |this: Self| this.ask_providers().await);
        self.every(TICK, "send email", async |this: Self| this.send_email().await);
        self.every(TICK, "send the streams", async |this: Self| this.outbox.send_streams().await);
        self.keep_leases();
        self.every(TICK * 10, "delete the forms' results", async |this: Self| {
            Ok(this.store.forget_form_results().await?)
        });
        self.every(TICK * 10, "forget the vault's values", async |this: Self| {
            this.options.vault.forget_old();
            Ok(())
        });
        self.every(TICK, "chain the audit log", async |this: Self| {
            Ok(this.store.chain_pending_audit(None).await?)
        });
        self.every(TICK, "follow the secret key", async |this: Self| {
            Ok(this.store.follow_keys().await?)
        });
        self.every(TIDYING, "tidy up", async |this: Self| {
            this.record.runs.forget_idle(this.store.now());
            this.record.audited_readings.lock().clear();
            this.upstream.schedule.forget_idle(this.store.now());
            Ok(this.store.forget_expired().await?)
        });
    }

    /// Renews the leases of running calls, and ends those that have lapsed. Unlike the other timers
    /// it goes on during a shutdown, as the calls do.
    fn keep_leases(&self) {
        let (this, ended) = (self.clone(), self.config.following.ended.clone());
        tokio::spawn(ended.run_until_cancelled_owned(async move {
            loop {
                if let Err(error) = this.store.renew_or_end_calls().await {
                    this.runtime.note_failed_job("renew or end the running calls", error);
                }
                sleep(TICK).await;
            }
        }));
    }

    /// Runs one round of the timers, for an instance that has started none and follows no other.
    pub async fn do_due_work(&self) -> Result<()> {
        self.config.catch_up().await?;
        self.store.renew_or_end_calls().await?;
        self.store.chain_pending_audit(None).await?;
        self.store.forget_form_results().await?;
        self.store.log_all_calls().await?;
        self.ask_providers().await?;
        let (attended, swept) = tokio::join!(self.attend(), self.upstream.sweep());
        attended.and(swept).and(self.send_email().await).and(self.outbox.send_streams().await)
    }

    /// Does the work that is due. Several rounds can run at once, here or on another instance.
    async fn attend(&self) -> Result<()> {
        let (sessions, counts, approvals, expiries, deliveries, executions) = tokio::join!(
            self.upstream.close_idle_sessions(),
            self.record.record_counts(),
            self.approvals.do_due_work(),
            self.approvals.expire_standing_approvals(),
            self.outbox.deliver_due(),
            self.workflows.do_due_work()
        );
        approvals.and(expiries).and(deliveries).and(executions).and(sessions).and(counts)
    }

    /// Writes the digests that are due, and sends every email that is.
    async fn send_email(&self) -> Result<()> {
        let written = self.approvals.write_digests().await;
        written.and(self.outbox.send_due_emails().await)
    }

    /// Revokes the grants that were removed, and confirms the people who are due.
    async fn ask_providers(&self) -> Result<()> {
        let (revoked, confirmed) =
            tokio::join!(self.upstream.revoke_due(), self.sign_in.confirm_due());
        revoked.and(confirmed)
    }

    /// Begins the shutdown by ending the waits and the timers. Calls that are under way go on.
    pub fn begin_stopping(&self) {
        self.runtime.stopping.cancel();
    }

    /// Gives the calls that are under way time to reach the record, then closes the sessions
    /// and the store.
    pub async fn stop(&self) {
        self.begin_stopping();
        self.runtime.tasks.close();
        let ended = timeout(LAST_CALLS, self.runtime.tasks.wait()).await;
        if let Ok(Err(error)) = timeout(TICK, self.record.record_counts()).await {
            self.runtime.note_failed_job("record the last counts", error);
        }
        if let Ok(Err(error)) = timeout(TICK, self.store.chain_pending_audit(None)).await {
            self.runtime.note_failed_job("chain the audit log", error);
        }
        if let Ok(Err(error)) = timeout(TICK * 2, self.store.log_all_calls()).await {
            self.runtime.note_failed_job("log calls", error);
        }
        self.config.following.ended.cancel();
        self.connectors.close().await;
        match ended {
            Ok(()) => self.store.close().await,
            Err(_) => tracing::warn!("stopping while calls are still under way"),
        }
    }

    /// Runs a job at intervals. Each round is a task of its own, so that a slow server does not
    /// delay a deadline. Rounds are skipped while too many hang. One that is running a call does
    /// not count, since later rounds must renew its lease.
    fn every<F>(
        &self,
        period: Duration,
        what: &'static str,
        job: impl Fn(Self) -> F + Send + 'static,
    ) where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        let this = self.clone();
        self.runtime.spawn_until_stopping(async move {
            let (mut ticks, rounds) = (interval(period), TaskTracker::new());
            ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
            loop {
                ticks.tick().await;
                if rounds.len() < MOST_ROUNDS + this.running_calls() {
                    this.runtime.spawn(what, rounds.track_future(job(this.clone())));
                }
            }
        });
    }

    fn running_calls(&self) -> usize {
        let approved = self.approvals.running.lock().len();
        approved + self.workflows.running.lock().len()
    }
}
