//! The count of one agent's steps that were not kept.

use std::collections::BTreeMap;

use bawwab_model::{Run, TenantId};
use chrono::{DateTime, Utc};

pub(crate) struct Unrecorded {
    pub(super) tenant: TenantId,
    /// The run of the first of them, which gets the note.
    pub(super) run: Run,
    pub(super) since: DateTime<Utc>,
    /// By the refusal's code, or else by what they were.
    pub(super) counts: BTreeMap<String, u64>,
}
