//! What many operations do: apply a patch, and refuse to delete what is in use.

use bawwab_model::{Code, Problem};
use bawwab_store::{Filter, Reader, Table};

use crate::result::Result;

/// Applies one field of a `PATCH`.
pub(super) fn set<T>(field: &mut T, patch: Option<T>) {
    if let Some(value) = patch {
        *field = value;
    }
}

/// Refuses a deletion while any row that fits `filter` depends on what would be deleted.
pub(super) async fn refuse_if_used_by<T: Table>(reader: &mut Reader, filter: Filter) -> Result<()> {
    match reader.first::<T>(filter).await? {
        Some(row) => Err(in_use(&format!("{} {}", T::NOUN.replace('_', " "), row.id()))),
        None => Ok(()),
    }
}

/// Makes the refusal for deleting something that `by` uses.
pub(super) fn in_use(by: &str) -> Problem {
    Code::InUse.because(format!("It is in use by {by}. Change or delete that first."))
}
