//! Keeping up with the other instances, and refusing calls when that fails.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use bawwab_model::{Code, Problem, TenantId};
use bawwab_store::Signal;
use tokio::{
    sync::{Notify, broadcast},
    time::timeout,
};

use super::{ConfigService, following::ALONE};
use crate::result::Result;

/// How long the snapshots are trusted after they were last found to be current.
const TRUST: Duration = Duration::from_secs(5);
/// With no signal, a change still arrives within a second.
const LOOK_AGAIN: Duration = Duration::from_millis(500);
/// Leaves time to load large snapshots, and gives up on a connection that leads nowhere.
const LONGEST_LOOK: Duration = Duration::from_secs(30);

impl ConfigService {
    /// Starts following other instances' changes, and returns after the first look at the database.
    /// A test that moves the clock leaves this out, and its instance then trusts its snapshots for
    /// good.
    pub async fn start_following(self: &Arc<Self>) {
        self.following.confirmed_at.store(0, Ordering::Relaxed);
        self.look().await;

        let signalled = Arc::new(Notify::new());
        let listening = self.clone().listen_for_signals(signalled.clone());
        let this = self.clone();
        let looking = async move {
            loop {
                this.look().await;
                let _ = timeout(LOOK_AGAIN, signalled.notified()).await;
            }
        };
        tokio::spawn(self.following.ended.clone().run_until_cancelled_owned(listening));
        tokio::spawn(self.following.ended.clone().run_until_cancelled_owned(looking));
    }

    /// Subscribes to the calls that agents have cancelled on an instance that was not running them.
    pub fn cancellations(&self) -> broadcast::Receiver<String> {
        self.following.cancellations.subscribe()
    }

    /// Fails unless this instance can take calls now.
    pub async fn check_ready(&self) -> Result<()> {
        self.check_current()?;
        let _turn = self.admission.lookups.probes.take().await?;
        let probed = timeout(TRUST, self.store.probe()).await;
        Ok(probed.map_err(|late| silence().caused_by(late))??)
    }

    /// Fails if the snapshots have gone unconfirmed for too long. It makes no query, so it returns
    /// at once even while the database hangs.
    pub(crate) fn check_current(&self) -> Result<()> {
        let confirmed_at = self.following.confirmed_at.load(Ordering::Acquire);
        // A clock that is put back must not lengthen the trust.
        let age = Duration::from_millis(self.store.now().timestamp_millis().abs_diff(confirmed_at));
        if age < TRUST || confirmed_at == ALONE {
            return Ok(());
        }
        Err(unconfirmed())
    }

    /// Does what [`Self::check_current`] does, and also fails if this tenant's newest version would
    /// not load.
    pub(crate) fn check_current_for(&self, tenant: TenantId) -> Result<()> {
        if self.snapshots.is_behind(tenant) { Err(unconfirmed()) } else { self.check_current() }
    }

    async fn listen_for_signals(self: Arc<Self>, signalled: Arc<Notify>) {
        let hear = |signal: Signal| match signal {
            Signal::Changed => signalled.notify_one(),
            // An error means that nothing here serves agents.
            Signal::Cancelled(call) => drop(self.following.cancellations.send(call)),
        };
        self.store.listen(&hear).await;
    }

    async fn look(&self) {
        let asked_at = self.store.now().timestamp_millis();
        let looked = timeout(LONGEST_LOOK, self.catch_up()).await;
        match looked.unwrap_or_else(|_| Err(silence())) {
            Ok(()) => self.following.confirmed_at.store(asked_at, Ordering::Release),
            Err(error) => self.runtime.note_failed_job("follow the other instances", error),
        }
    }

    /// Loads new versions, and then forgets revoked tokens and wakes waiting requests. In that
    /// order, a request finds the change that woke it in the snapshot.
    pub async fn catch_up(&self) -> Result<()> {
        let mut seen = self.following.audit_ends.lock().await;
        let ends = self.store.audit_ends().await?;
        self.follow_versions().await?;
        self.store.follow_audit(seen.as_ref(), &ends).await?;
        *seen = Some(ends);
        Ok(())
    }
}

fn unconfirmed() -> Problem {
    Code::StoreUnavailable.because(
        "This instance of Bawwab cannot confirm with its database that its rules are current, so it takes no calls. Try again shortly.",
    )
}

fn silence() -> Problem {
    Code::StoreUnavailable.because("Bawwab's database does not answer.")
}
