//! The door, through which every call passes. It runs the checks in order, and then refuses the
//! call, holds it or sends it.

mod builtin;
mod call;
pub(crate) mod git;
mod list;
pub(crate) mod open_calls;
mod playground;
mod refusal;
pub(crate) mod subscriber;
mod subscriptions;
mod transfer;
pub(crate) mod watch;

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use bawwab_store::Store;
use parking_lot::Mutex;

use self::subscriber::Subscriber;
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
    /// The subscribers of the sessions that have a stream on this instance.
    pub(crate) subscribers: Mutex<HashMap<String, Weak<Subscriber>>>,
}
