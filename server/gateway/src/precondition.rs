//! A request's `If-Match`: the versions of a row that it may act on.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use bawwab_model::Code;
use bawwab_store::{Reader, RowName};

use crate::result::Result;

/// Asks that a row is still at a version that the sender has seen.
#[derive(Debug, Clone)]
pub struct Precondition {
    row: RowName,
    versions: Vec<u32>,
    was_met: Arc<AtomicBool>,
}

impl Precondition {
    /// Asks for any one of these versions.
    pub fn new(row: RowName, versions: Vec<u32>) -> Self {
        Self { row, versions, was_met: Arc::default() }
    }

    /// Refuses if the row is at another version. Only a request's first change is checked, since
    /// it may raise the version itself. A row that is gone is left for the operation to report.
    pub(crate) async fn check(&self, reader: &mut Reader) -> Result<()> {
        if self.was_met.load(Ordering::Relaxed) {
            return Ok(());
        }
        match reader.version_of(&self.row).await? {
            Some(now) if !self.versions.contains(&now) => {
                Err(Code::VersionOutdated.because(format!(
                    "It has changed since you read it, and is now at version {now}. Read it again."
                )))
            }
            _ => {
                self.was_met.store(true, Ordering::Relaxed);
                Ok(())
            }
        }
    }
}
