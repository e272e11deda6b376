//! Bounds what a power cut can take of SQLite's unsynced commits.

use std::time::Duration;

use tokio::time::sleep;

use super::Database;

/// Half of the second that is promised, which leaves the sync itself the other half.
const DELAY: Duration = Duration::from_millis(500);

impl Database {
    /// A synced commit syncs the whole log, and so every commit before it. Ends with the pool.
    pub(super) async fn keep_synced(self) {
        let syncing = async {
            loop {
                self.unsynced_write.notified().await;
                sleep(DELAY).await;
                let synced =
                    self.write_one("UPDATE installation SET syncs = syncs + 1", vec![]).await;
                if let Err(error) = synced {
                    tracing::warn!(%error, "cannot sync the latest commits");
                    self.unsynced_write.notify_one();
                }
            }
        };
        let _closed: sqlx::Result<()> = self.synced.close_event().do_until(syncing).await;
    }
}
