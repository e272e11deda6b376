//! The response budget: the memory that systems' answers may take. A call that was sent is never
//! refused, so a large answer that does not fit stays in its socket until it does.
//!
//! One answer of each connector may always be read. So the answers that fill the budget cannot wait
//! for each other for ever, and one connector cannot shut out the rest.

use std::{collections::HashMap, sync::Arc};

use bawwab_model::{ConnectorId, weight};
use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore};

use crate::{CallContext, Target};

/// The request's memory permit already covers an answer of this weight.
const UNCOUNTED: usize = 64 * 1024;

tokio::task_local! {
    /// Every kind reads its answers far below `Connectors::call`, and in the same task.
    static READER: Reader;
}

/// Limits the memory that all the answers in hand take together.
pub(crate) struct ResponseBudget {
    /// A permit for each byte of weight.
    shared: Arc<Semaphore>,
    /// For each connector, the one permit to read an answer beyond the budget.
    turns: parking_lot::Mutex<HashMap<ConnectorId, Arc<Semaphore>>>,
}

/// Reserves part of the response budget for one request's answers, until its last clone is dropped.
#[derive(Debug, Clone, Default)]
pub struct ResponseReservation(Arc<Mutex<Taken>>);

#[derive(Debug, Default)]
struct Taken {
    weight: usize,
    shared: Option<OwnedSemaphorePermit>,
    turns: Vec<(ConnectorId, OwnedSemaphorePermit)>,
}

#[derive(Clone)]
struct Reader {
    budget: Arc<ResponseBudget>,
    connector: ConnectorId,
    taken: ResponseReservation,
}

impl ResponseBudget {
    pub fn of(weight: usize) -> Arc<Self> {
        Arc::new(Self { shared: Arc::new(Semaphore::new(weight)), turns: Default::default() })
    }

    fn turn_of(&self, connector: ConnectorId) -> Arc<Semaphore> {
        let mut turns = self.turns.lock();
        turns.retain(|_, turn| Arc::strong_count(turn) > 1);
        turns.entry(connector).or_insert_with(|| Arc::new(Semaphore::new(1))).clone()
    }

    /// Runs `call`, with what it reads counted.
    pub async fn meter<T>(
        self: &Arc<Self>,
        target: &Target,
        context: &CallContext,
        call: impl Future<Output = T>,
    ) -> T {
        let (budget, taken) = (self.clone(), context.reservation.clone());
        READER.scope(Reader { budget, connector: target.connector_id, taken }, call).await
    }
}

/// Waits until the budget has space for `chunk`. What is read outside a call is not counted.
pub(crate) async fn make_for(chunk: &[u8]) {
    if let Ok(reader) = READER.try_with(Reader::clone) {
        reader.take(weight(chunk.len(), values_in(chunk))).await;
    }
}

/// Counts those within strings too, since a result's text is often parsed as JSON in its turn.
fn values_in(chunk: &[u8]) -> usize {
    let starts_one = |&byte: &u8| u8::from((byte == b',') | (byte == b'[') | (byte == b'{'));
    // Sums that fit a byte are taken many at once.
    chunk.chunks(128).map(|part| usize::from(part.iter().map(starts_one).sum::<u8>())).sum()
}

impl Reader {
    async fn take(&self, weight: usize) {
        let mut taken = self.taken.0.lock().await;
        taken.weight += weight;
        if taken.weight <= UNCOUNTED || taken.turns.iter().any(|(of, _)| *of == self.connector) {
            return;
        }
        let permits = u32::try_from(weight).unwrap_or(u32::MAX);
        let turn = async { self.budget.turn_of(self.connector).acquire_owned().await };
        tokio::select! {
            biased;
            Ok(mut more) = self.budget.shared.clone().acquire_many_owned(permits) => {
                if let Some(earlier) = taken.shared.take() {
                    more.merge(earlier);
                }
                taken.shared = Some(more);
            }
            Ok(turn) = turn => taken.turns.push((self.connector, turn)),
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    const MIB: usize = 1 << 20;

    #[test]
    fn every_value_is_counted_however_dense_they_are() {
        assert_eq!(values_in(&b"[{,".repeat(1000)), 3000);
        assert_eq!(values_in(br#"{"a": "[1, 2]"}"#), 3);
    }

    #[test]
    fn without_room_a_large_answer_waits_unless_it_is_its_connectors_only_one() {
        let (budget, shop, wiki) =
            (ResponseBudget::of(MIB), ConnectorId::generate(), ConnectorId::generate());
        let reader = |connector| Reader {
            budget: budget.clone(),
            connector,
            taken: ResponseReservation::default(),
        };
        let reads = |reader: &Reader, weight| reader.take(weight).now_or_never().is_some();

        let (first, second) = (reader(shop), reader(shop));
        assert!(reads(&first, MIB));
        assert!(reads(&second, MIB) && reads(&second, 100 * MIB));
        assert!(!reads(&reader(shop), MIB));
        assert!(reads(&reader(shop), UNCOUNTED));
        assert!(reads(&reader(wiki), MIB));
        drop(first);
        assert!(reads(&reader(shop), MIB));
    }
}
