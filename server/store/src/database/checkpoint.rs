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

    use bawwab_model::TenantId;
    use tokio::time::{sleep, timeout};

    use super::*;
    use crate::{
        Durability,
        database::Insert,
        mapping::table::{row_of, table},
    };

    struct Note {
        id: String,
        text: String,
    }

    table! { Note, "notes", "note", id: String, text }

    #[tokio::test]
    async fn a_busy_writers_rows_reach_the_file_long_before_the_log_is_full() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let url = format!("sqlite://{}", file.path().display());
        let database = Database::connect(&url).await.unwrap();
        database.maintain("CREATE TABLE notes (tenant_id, id, text)").await.unwrap();

        let mut writer = database.batch_writer();
        for id in 0..400 {
            let note = Note { id: id.to_string(), text: "in the file".to_owned() };
            let statements = Insert::of::<Note>([row_of(TenantId::generate(), &note)], "");
            writer.write(Durability::Synced, statements).await.unwrap();
        }

        let has_them = || {
            String::from_utf8_lossy(&std::fs::read(file.path()).unwrap()).contains("in the file")
        };
        let moved = async {
            while !has_them() {
                sleep(Duration::from_millis(10)).await;
            }
        };
        timeout(Duration::from_secs(30), moved).await.expect("a checkpoint");
    }
}
