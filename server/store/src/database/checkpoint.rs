//! Moves SQLite's log into its file while calls go on. SQLite's own checkpoint runs within a commit,
//! so every call waits for it. This leaves it little to do.

use super::Database;

impl Database {
    /// Runs `checkpoint` whenever the log has grown. Ends with the pool.
    pub(super) async fn keep_checkpointing(self, checkpoint: &'static str) {
        let checkpointing = async {
            loop {
                self.log_grew.notified().await;
                if let Err(error) = self.unsynced.run_script(checkpoint).await {
                    tracing::warn!(%error, "cannot checkpoint the database's log");
                }
            }
        };
        let _closed: sqlx::Result<()> = self.unsynced.close_event().do_until(checkpointing).await;
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use tokio::time::{sleep, timeout};

    use crate::{
        Durability,
        database::notes::{TEXT, notes, with_notes},
    };

    #[tokio::test]
    async fn a_busy_writers_rows_reach_the_file_long_before_the_log_is_full() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let database = with_notes(file.path()).await;

        let mut writer = database.batch_writer();
        for id in 0..400 {
            writer.write(Durability::Synced, notes(&[&id.to_string()])).await.unwrap();
        }

        let has_them =
            || String::from_utf8_lossy(&std::fs::read(file.path()).unwrap()).contains(TEXT);
        let moved = async {
            while !has_them() {
                sleep(Duration::from_millis(10)).await;
            }
        };
        timeout(Duration::from_secs(30), moved).await.expect("a checkpoint");
    }
}
