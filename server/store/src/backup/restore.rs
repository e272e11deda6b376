//! Loading a backup. The file is checked before anything is made, and one transaction then makes
//! the tables and fills them.

use std::{mem, path::Path};

use bawwab_model::Name;
use chrono::{DateTime, Utc};
use serde_json::Value;

use super::{
    BackupError,
    format::{Line, Reader},
};
use crate::{
    Durability, Error, Location, OpenError, Purpose, Result,
    database::{
        Access, Database,
        schema::{Field, MIGRATIONS, Shape},
    },
    keys::key_lock::key_ids,
    mapping::column::Cell,
    progress::Progress,
};

const CELLS_AT_ONCE: usize = 400;

/// Whether restored tenants must be reviewed before they work again.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RestoreMode {
    /// Locks each tenant until someone has reviewed it.
    Review,
    /// Locks nothing. It is for data that has not changed since the backup.
    Resume,
}

/// What a restore loaded, and what the operator must do next.
#[derive(Debug)]
pub struct Restored {
    /// Each tenant that is locked, and the token of its review.
    pub reviews: Vec<(Name, String)>,
    pub rows: u64,
    pub made_at: DateTime<Utc>,
    /// The id of the key that the data needs, if no key is there yet.
    pub missing_key: Option<String>,
}

impl Location {
    /// Loads a backup into an empty database here, and migrates it. It loads all or nothing.
    pub async fn restore(&self, file: &Path, mode: RestoreMode) -> Result<Restored, BackupError> {
        let (header, reader) = Reader::open(file)?;
        if !MIGRATIONS.version_exists(header.migration) {
            return Err(BackupError::Newer);
        }
        if let Ok(url) = self.url(Purpose::Inspect) {
            let database = Database::connect(&url).await.map_err(Error::from)?;
            let is_empty = refuse_if_used(&database, &mut database.read()).await;
            database.close().await;
            is_empty?;
        }
        let missing_key = match self.key() {
            Ok(key) if header.key_checks.contains(&key.check) => None,
            Ok(_) => return Err(BackupError::WrongKey(key_ids(&header.key_checks))),
            Err(OpenError::KeyMissing(_)) => Some(key_ids(&header.key_checks)),
            Err(error) => return Err(error.into()),
        };
        let rows = count_rows(reader)?;

        let database = Database::connect(&self.url(Purpose::Work)?).await.map_err(Error::from)?;
        let loaded = load(&database, file, rows, mode).await;
        database.close().await;
        loaded.map(|reviews| Restored { reviews, rows, made_at: header.made_at, missing_key })
    }
}

async fn refuse_if_used(database: &Database, access: &mut Access) -> Result<(), BackupError> {
    if database.tables(access).await?.is_empty() { Ok(()) } else { Err(BackupError::NotEmpty) }
}

fn count_rows(mut reader: Reader) -> Result<u64, BackupError> {
    let progress = Progress::start("rows of the backup checked", None);
    loop {
        match reader.read()? {
            Line::Table { .. } => {}
            Line::Row(_) => progress.add(1),
            Line::Sha256(_) => return Ok(progress.done()),
        }
    }
}

async fn load(
    database: &Database,
    file: &Path,
    rows: u64,
    mode: RestoreMode,
) -> Result<Vec<(Name, String)>, BackupError> {
    let (header, reader) = Reader::open(file)?;
    let mut write = database.write(Durability::Synced).await?;
    // Again, since a server may have started while the file was checked.
    refuse_if_used(database, &mut write).await?;
    write.migrate_to(header.migration).await.map_err(OpenError::Migration)?;
    let resumptions = database.suspend_foreign_keys(&mut write).await?;
    let tables = database.tables(&mut write).await?;
    // A row that a migration wrote is in the backup too.
    for table in &tables {
        write.run(format!(r#"DELETE FROM "{}""#, table.name), vec![]).await?;
    }
    let progress = Progress::start("rows restored", Some(rows));
    fill(&mut write, tables, reader, &progress).await?;
    for resume in resumptions {
        write.run(resume, vec![]).await?;
    }
    // In this transaction, so that the data is never there without its lock.
    write.migrate_to(i64::MAX).await.map_err(OpenError::Migration)?;
    let reviews = crate::backup::review::mark(&mut write, header.made_at, mode).await?;
    write.commit().await?;
    Ok(reviews)
}

async fn fill(
    write: &mut Access,
    mut empty: Vec<Shape>,
    mut reader: Reader,
    progress: &Progress,
) -> Result<(), BackupError> {
    let (mut table, mut cells) = (Shape::default(), Vec::<Cell>::new());
    loop {
        let line = reader.read()?;
        let has_room = matches!(line, Line::Row(_)) && cells.len() < CELLS_AT_ONCE;
        if !has_room && !cells.is_empty() {
            let sql = table.insert(cells.len());
            progress.add(write.run(sql, mem::take(&mut cells)).await?);
        }
        match line {
            Line::Table { name, columns } => {
                let ours = empty.extract_if(.., |table| table.name == name).next();
                table =
                    ours.and_then(|it| arranged(it, &columns)).ok_or(BackupError::Unfit(name))?;
            }
            Line::Row(values) => match cells_of(&table, values) {
                Some(row) => cells.extend(row),
                None => return Err(BackupError::Unfit(table.name)),
            },
            Line::Sha256(_) => break,
        }
    }
    empty.pop().map_or(Ok(()), |left_out| Err(BackupError::Unfit(left_out.name)))
}

/// The table with its columns in the file's order, if they are the same columns. So only the
/// database's own names get into a statement.
fn arranged(table: Shape, columns: &[String]) -> Option<Shape> {
    let field = |name: &String| table.fields.iter().find(|field| field.name == *name).cloned();
    let fields: Vec<Field> = columns.iter().map(field).collect::<Option<_>>()?;
    (fields.len() == table.fields.len()).then_some(Shape { name: table.name, fields })
}

fn cells_of(table: &Shape, values: Vec<Value>) -> Option<Vec<Cell>> {
    let cell = |(field, value): (&Field, Value)| match (field.is_text, value) {
        (true, Value::Null) => Some(Cell::Text(None)),
        (true, Value::String(text)) => Some(Cell::Text(Some(text))),
        (false, Value::Null) => Some(Cell::Integer(None)),
        (false, Value::Number(number)) => Some(Cell::Integer(Some(number.as_i64()?))),
        _ => None,
    };
    if values.len() != table.fields.len() {
        return None;
    }
    table.fields.iter().zip(values).map(cell).collect()
}
