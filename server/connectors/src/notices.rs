//! The connections whose servers have said that their tools changed.

use std::{collections::HashMap, time::Duration};

use bawwab_model::{ConnectionId, TenantId};
use parking_lot::Mutex;
use tokio::{
    sync::Notify,
    time::{Instant, timeout_at},
};

const SHORTEST_REST: Duration = Duration::from_millis(500);
const LONGEST_REST: Duration = Duration::from_secs(60);
/// A server that says nothing for so long after a rest starts afresh.
const CALM: Duration = Duration::from_secs(10);

type Source = (TenantId, ConnectionId);

/// Queues the connections whose tools have changed, to be inspected. Each inspection is stored and
/// read by every instance, so a server that keeps sending notices is heard ever less often.
#[derive(Default)]
pub struct Notices {
    paces: Mutex<HashMap<Source, NoticeRate>>,
    arrived: Notify,
}

struct NoticeRate {
    has_news: bool,
    rests_until: Instant,
    next_rest: Duration,
}

impl Notices {
    pub(crate) fn add(&self, tenant: TenantId, connection: ConnectionId) {
        self.add_at((tenant, connection), Instant::now());
    }

    /// Waits until some connections have a notice and have rested, and returns them.
    pub async fn take(&self) -> Vec<Source> {
        loop {
            let due = self.take_at(Instant::now());
            if !due.is_empty() {
                return due;
            }
            match self.next_due() {
                Some(at) => timeout_at(at, self.arrived.notified()).await.unwrap_or_default(),
                None => self.arrived.notified().await,
            }
        }
    }

    fn add_at(&self, source: Source, now: Instant) {
        let mut paces = self.paces.lock();
        paces.retain(|_, pace| pace.has_news || now < pace.rests_until + CALM);
        let fresh = NoticeRate { has_news: false, rests_until: now, next_rest: SHORTEST_REST };
        let pace = paces.entry(source).or_insert(fresh);
        if !pace.has_news {
            pace.has_news = true;
            self.arrived.notify_one();
        }
    }

    fn take_at(&self, now: Instant) -> Vec<Source> {
        let mut due = Vec::new();
        for (source, pace) in self.paces.lock().iter_mut() {
            if pace.has_news && pace.rests_until <= now {
                let next_rest = LONGEST_REST.min(pace.next_rest * 2);
                *pace =
                    NoticeRate { has_news: false, rests_until: now + pace.next_rest, next_rest };
                due.push(*source);
            }
        }
        due
    }

    fn next_due(&self) -> Option<Instant> {
        self.paces.lock().values().filter(|pace| pace.has_news).map(|pace| pace.rests_until).min()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_that_keeps_on_is_heard_less_often_and_delays_no_other() {
        let (notices, start, tenant) = (Notices::default(), Instant::now(), TenantId::generate());
        let (noisy, other) =
            ((tenant, ConnectionId::generate()), (tenant, ConnectionId::generate()));
        let at = |second: u64| start + Duration::from_secs(second);
        let is_heard = |source: Source, second: u64| {
            notices.add_at(source, at(second));
            notices.take_at(at(second)) == [source]
        };

        let heard: Vec<u64> = (0..200).filter(|second| is_heard(noisy, *second)).collect();
        assert_eq!(heard, [0, 1, 2, 4, 8, 16, 32, 64, 124, 184]);
        assert!(is_heard(other, 200));

        // Its last notice is kept, and after a calm it starts afresh.
        assert_eq!(notices.next_due(), Some(at(244)));
        assert_eq!(notices.take_at(at(244)), [noisy]);
        assert_eq!(notices.next_due(), None);
        assert!(is_heard(noisy, 314) && is_heard(noisy, 315));
    }
}
