//! Moving sealed values to the current key. They are known by what they are and not by where, so a
//! new sealed column needs nothing here.

use std::time::Duration;

use futures::TryStreamExt;

use super::keyring::{BARE, WRAPPED};
use crate::{
    Change, Column, Durability, Keyring, Result, Store, Table, database::schema::Shape,
    mapping::column::Cell, progress::Progress,
};

const BATCH: usize = 50;
/// Between batches, since a server that waits for SQLite's one writer does not queue for it.
const PAUSE: Duration = Duration::from_millis(10);

/// Where bare values were written. They cannot be told from text that looks like one, as wrapped
/// values can. Nothing writes them now, so this list never grows.
const BARE_COLUMNS: [(&str, &str); 11] = [
    ("approvals", "exact_arguments"),
    ("approvals", "exact_result"),
    ("executions", "known"),
    ("idempotent_requests", "response"),
    ("oauth_attempts", "client_secret"),
    ("oauth_sessions", "client_secret"),
    ("oauth_sessions", "refresh_token"),
    ("secrets", "value"),
    ("triggers", "secret"),
    ("webhook_secrets", "signing_key"),
    ("webhook_secrets", "url"),
];

/// What people wrote in the audit log must stay as it was hashed, whatever it looks like. The others
/// are large, and hold only payloads.
const LEFT_ALONE: [&str; 5] = ["audit_log", "calls", "steps", "log_blocks", "index_pages"];

type Update = (String, Vec<Cell>);

/// One for each outdated value in the row. It does nothing if the value has changed since.
fn updates(keyring: &Keyring, table: &str, row: &[(&str, Cell)]) -> Result<Vec<Update>> {
    let mut updates = Vec::new();
    for (column, cell) in row {
        let Cell::Text(Some(text)) = cell else { continue };
        if text.starts_with(BARE) && !BARE_COLUMNS.contains(&(table, *column)) {
            continue;
        }
        let Some(resealed) = keyring.reseal(text)? else { continue };
        let mut sql = format!(r#"UPDATE "{table}" SET "{column}" = $1 WHERE "{column}" = $2"#);
        let mut cells = vec![resealed.cell(), cell.clone()];
        for (key, value) in row.iter().filter(|(name, _)| matches!(*name, "tenant_id" | "id")) {
            cells.push(value.clone());
            sql.push_str(&format!(" AND {key} = ${}", cells.len()));
        }
        updates.push((sql, cells));
    }
    Ok(updates)
}

impl Change {
    /// For a row that was read before a rotation and is written back after it, as when a long
    /// approved call ends.
    pub(crate) async fn reseal<T: Table>(&mut self, row: &T) -> Result<()> {
        let updates = {
            let mut cells = vec![("tenant_id", self.tenant.cell())];
            cells.extend(T::COLUMNS.iter().copied().zip(row.cells()));
            updates(&self.keyring, T::NAME, &cells)?
        };
        for (sql, cells) in updates {
            self.access.run(sql, cells).await?;
        }
        Ok(())
    }
}

impl Store {
    /// Returns the number of values that it moved.
    pub(crate) async fn reseal_all(&self) -> Result<u64> {
        let progress = Progress::start("values moved to the new key", None);
        let tables = self.database.tables(&mut self.database.read()).await?;
        for table in tables.iter().filter(|table| !LEFT_ALONE.contains(&table.name.as_str())) {
            while self.reseal_table(table, &progress).await? {}
        }
        Ok(progress.done())
    }

    /// Returns whether it found anything, in which case a server may have written more.
    async fn reseal_table(&self, table: &Shape, progress: &Progress) -> Result<bool> {
        let texts = table.fields.iter().filter(|field| field.is_text);
        let tests: String = texts
            .map(|it| format!(r#" OR substr("{}", 1, 3) IN ('{BARE}', '{WRAPPED}')"#, it.name))
            .collect();
        let mut read = self.database.read();
        let mut rows = read.stream(format!("{} WHERE 1 = 0{tests}", table.select()), vec![]);
        let (mut batch, mut has_found) = (Vec::new(), false);
        while let Some(row) = rows.try_next().await? {
            let row: Vec<(&str, Cell)> = table.names().zip(table.cells(&row)?).collect();
            batch.extend(updates(&self.keyring, &table.name, &row)?);
            has_found |= !batch.is_empty();
            if batch.len() >= BATCH {
                progress.add(self.run_updates(std::mem::take(&mut batch)).await?);
                tokio::time::sleep(PAUSE).await;
            }
        }
        if !batch.is_empty() {
            progress.add(self.run_updates(batch).await?);
        }
        Ok(has_found)
    }

    async fn run_updates(&self, batch: Vec<Update>) -> Result<u64> {
        let mut write = self.database.write(Durability::Synced).await?;
        // Takes every tenant's lock, so that no change is between reading a row and writing it
        // back.
        write.run("UPDATE tenants SET version = version", vec![]).await?;
        let mut changed = 0;
        for (sql, cells) in batch {
            changed += write.run(sql, cells).await?;
        }
        write.commit().await.map(|()| changed)
    }
}
