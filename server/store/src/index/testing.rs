//! An index of made-up calls, for tests.

use std::path::Path;

use bawwab_model::{CallId, RecordedOutcome, TenantId};

use super::{Contents, Doc, SealedSegment, pages::Index, terms::TermHasher};
use crate::{Clock, Durability, Location, Purpose, Reader, Store, Term};

pub async fn with_empty_index(folder: &Path, tenant: TenantId) -> Store {
    let location = Location { data: folder.into(), database_url: None, secret_key: None };
    let store = Store::open(&location, Purpose::Work, Clock::default()).await.unwrap();
    let mut write = writer(&store, tenant).await;
    write.save_head(&Index::default()).await.unwrap();
    write.access.commit().await.unwrap();
    store
}

/// Each call is its time in microseconds, and its terms.
pub async fn add_segment<const N: usize>(
    store: &Store,
    tenant: TenantId,
    calls: impl IntoIterator<Item = (i64, [Term<'static>; N])>,
) {
    let hasher = TermHasher::new(&store.keyring, tenant).unwrap();
    let mut contents = Contents::default();
    for (micros, terms) in calls {
        let (id, outcome) = (CallId::generate(), RecordedOutcome::Succeeded);
        contents.add(Doc { micros, id, position: 0, outcome }, &terms.map(|it| hasher.hash(it)));
    }
    let segment = SealedSegment::of(store.keyring.clone(), tenant, contents, |_| true).await;
    let mut write = writer(store, tenant).await;
    write.add_segment(segment.unwrap()).await.unwrap();
    write.access.commit().await.unwrap();
}

async fn writer(store: &Store, tenant: TenantId) -> Reader {
    store.reader(tenant, store.database.write(Durability::Committed).await.unwrap())
}
