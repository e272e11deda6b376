//! What lets processes start together on the same data, even on none.

use std::{fs::File, path::Path};

use sqlx::migrate::MigrateError;

use super::{Database, has_code, schema::MIGRATIONS};
use crate::OpenError;

/// PostgreSQL's code for a lock that was not had in time.
pub(crate) const LOCK_NOT_AVAILABLE: &str = "55P03";

/// SQLite has no lock for migrations, so its folder is locked instead, where the file system can.
pub(crate) async fn lock_folder(folder: &Path) -> Option<File> {
    let folder = File::open(folder).ok()?;
    tokio::task::spawn_blocking(move || folder.lock().ok().map(|()| folder)).await.ok()?
}

/// Migrates the database. Waits for an instance that is migrating already, however long that takes.
pub(crate) async fn migrate(database: &Database) -> Result<(), OpenError> {
    loop {
        match database.synced.migrate(&MIGRATIONS).await {
            Err(MigrateError::Execute(error)) if has_code(&error, LOCK_NOT_AVAILABLE) => {
                tracing::info!("waiting for another instance to migrate the database");
            }
            done => return done.map_err(OpenError::Migration),
        }
    }
}
