//! Signing people in: by password, invitation, set-up link or single sign-on.

pub(crate) mod attempt;
pub(crate) mod confirm;
mod groups;
pub(crate) mod identify;
mod lost_password;
mod password;
pub(crate) mod session;
mod setup;
mod single_sign_on;

use std::sync::Arc;

use bawwab_connectors::{Egress, Vault};
use bawwab_model::Address;
use bawwab_store::Store;

use crate::{approvals::Approvals, config::ConfigService, outbox::Outbox, runtime::Runtime};

/// Signs people in and out.
pub struct SignInService {
    pub(crate) runtime: Arc<Runtime>,
    pub(crate) store: Store,
    pub(crate) egress: Egress,
    pub(crate) vault: Vault,
    pub(crate) config: Arc<ConfigService>,
    pub(crate) outbox: Arc<Outbox>,
    pub(crate) approvals: Arc<Approvals>,
    pub(crate) public_url: Address,
}
