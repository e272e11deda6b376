//! What many operations do: apply a patch, and refuse to delete what is in use.

use bawwab_model::{Code, FieldError, Problem};
use bawwab_store::{Filter, Reader, Table};
use chrono::{DateTime, Utc};

use crate::result::Result;

/// Applies one field of a `PATCH`.
pub(super) fn set<T>(field: &mut T, patch: Option<T>) {
    if let Some(value) = patch {
        *field = value;
    }
}

/// Refuses an `expires_at` that has passed.
pub(crate) fn check_is_ahead(
    expires_at: Option<DateTime<Utc>>,
    now: DateTime<Utc>,
) -> Result<(), FieldError> {
    match expires_at.is_some_and(|at| at <= now) {
        true => Err(FieldError::invalid("expires_at", "must be in the future")),
        false => Ok(()),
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
