//! Copying all the data to a file, and back into either kind of database.

mod format;
mod restore;
pub(crate) mod review;

use std::{
    fs::File,
    io::{self, BufWriter},
    path::Path,
};

use futures::TryStreamExt;
use serde_json::json;

use self::format::{FORMAT, Header, Line, Writer};
use crate::{
    Error, OpenError, Result, Store,
    database::schema::APPLIED_MIGRATIONS,
    keys::{
        key_file::folder_of,
        key_lock::{Locks, key_ids},
    },
    progress::Progress,
};

pub use self::restore::{RestoreMode, Restored};

/// Why a backup could not be made or restored. "It" in a message is the backup's file.
#[derive(Debug, thiserror::Error)]
pub enum BackupError {
    #[error("it exists already")]
    Exists,
    #[error("it is read twice, so it must be a regular file")]
    NotAFile,
    #[error("it is not a Bawwab backup")]
    Foreign,
    #[error("it is truncated or damaged")]
    Damaged,
    #[error("it was made by a newer release of Bawwab")]
    Newer,
    #[error("its table `{0}` is not as Bawwab's migrations make it")]
    Unfit(String),
    #[error("the secret_key is not the one that it was made under, whose id is {0}")]
    WrongKey(String),
    #[error("the destination has data already; give an empty `--data` or `--database-url`")]
    NotEmpty,
    #[error(transparent)]
    File(#[from] io::Error),
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error(transparent)]
    Store(#[from] Error),
}

/// What a finished backup holds.
#[derive(Debug)]
pub struct BackedUp {
    pub rows: u64,
    /// The id of the key that it needs.
    pub key_id: String,
}

impl Store {
    /// Writes all the data, as it is at one moment, to a new file. The file appears only once it is
    /// whole and on disk, and only its owner can read it.
    pub async fn back_up(&self, file: &Path) -> Result<BackedUp, BackupError> {
        if file.symlink_metadata().is_ok() {
            return Err(BackupError::Exists);
        }
        let folder = folder_of(file);
        let draft = tempfile::Builder::new().prefix("unfinished-backup-").tempfile_in(folder)?;
        let backed_up = self.write_backup(draft.as_file()).await?;
        draft.as_file().sync_all()?;
        draft.persist_noclobber(file).map_err(|refused| refused.error)?;
        File::open(folder)?.sync_all()?;
        Ok(backed_up)
    }

    async fn write_backup(&self, file: &File) -> Result<BackedUp, BackupError> {
        let mut moment = self.database.snapshot().await?;
        let latest = format!("SELECT MAX(version) AS value FROM {APPLIED_MIGRATIONS}");
        let header = Header {
            bawwab_backup: FORMAT,
            migration: moment.value::<i64>(latest, vec![]).await?.ok_or(OpenError::NoData)?,
            key_checks: Locks::read(&mut moment).await?.checks(),
            made_at: self.clock.now(),
        };
        let tables = self.database.tables(&mut moment).await?;
        let mut rows = 0;
        for table in &tables {
            let count = format!(r#"SELECT COUNT(*) AS value FROM "{}""#, table.name);
            rows += moment.value::<i64>(count, vec![]).await?.map_or(0, i64::unsigned_abs);
        }

        let progress = Progress::start("rows backed up", Some(rows));
        let mut writer = Writer::start(BufWriter::new(file), &header)?;
        for table in &tables {
            let columns = table.names().map(str::to_owned).collect();
            writer.write(&Line::Table { name: table.name.clone(), columns })?;
            let mut stream = moment.stream(table.select(), vec![]);
            while let Some(row) = stream.try_next().await.map_err(Error::from)? {
                let cells = table.cells(&row).map_err(Error::from)?;
                writer.write(&Line::Row(cells.iter().map(|cell| json!(cell)).collect()))?;
                progress.add(1);
            }
        }
        writer.end()?;
        Ok(BackedUp { rows, key_id: key_ids(&header.key_checks) })
    }
}
