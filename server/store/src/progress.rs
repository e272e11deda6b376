//! How far long work has come. It goes to the log, and so to stderr.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use tokio::{task::JoinSet, time::sleep};

const INTERVAL: Duration = Duration::from_secs(2);

/// Writes a line at once, another every interval, and a last one when it is dropped.
pub(crate) struct Progress {
    count: Arc<Count>,
    _ticker: JoinSet<()>,
}

struct Count {
    what: &'static str,
    done: AtomicU64,
    total: Option<u64>,
}

impl Count {
    fn report(&self) {
        let of = self.total.map(|it| format!(" of {it}")).unwrap_or_default();
        tracing::info!("{}: {}{of}", self.what, self.done.load(Ordering::Relaxed));
    }
}

impl Progress {
    pub fn start(what: &'static str, total: Option<u64>) -> Self {
        let count = Arc::new(Count { what, done: AtomicU64::new(0), total });
        count.report();
        let (mut ticker, ticking) = (JoinSet::<()>::new(), count.clone());
        ticker.spawn(async move {
            loop {
                sleep(INTERVAL).await;
                ticking.report();
            }
        });
        Self { count, _ticker: ticker }
    }

    pub fn add(&self, more: u64) {
        self.count.done.fetch_add(more, Ordering::Relaxed);
    }

    pub fn done(&self) -> u64 {
        self.count.done.load(Ordering::Relaxed)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.done() > 0 {
            self.count.report();
        }
    }
}
