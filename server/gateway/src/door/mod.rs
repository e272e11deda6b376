//! The door, through which every call passes. It runs the checks in order, and then refuses the
//! call, holds it or sends it.

mod builtin;
mod call;
pub(crate) mod git;
mod list;
mod playground;
mod refusal;
mod transfer;
mod watch;

use std::sync::Arc;

use bawwab_store::Store;

use crate::{
    admission::Admission, approvals::Approvals, auth::Auth, config::ConfigService, record::Record,
    runtime::Runtime, upstream::Upstream,
};

/// Decides each call that an agent makes.
pub struct Door {
    pub(crate) runtime: Arc<Runtime>,
    pub(crate) store: Store,

    pub(crate) admission: Arc<Admission>,
    pub(crate) config: Arc<ConfigService>,
    pub(crate) auth: Arc<Auth>,
    pub(crate) record: Arc<Record>,
    pub(crate) upstream: Arc<Upstream>,
    pub(crate) approvals: Arc<Approvals>,
}
