//! Bawwab as an OAuth authorization server, at which people sign their MCP clients in.
//!
//! A client's request is checked in `request`, a person answers it in `consent`, and the client
//! gets its tokens in `grant`. Every step is in the store, so any instance serves any of them.

mod assertion;
pub(crate) mod client;
mod consent;
pub(crate) mod grant;
mod refresh;
mod request;

use std::sync::Arc;

use bawwab_connectors::Egress;
use bawwab_model::{Address, OauthError};
use bawwab_store::Store;

use crate::{approvals::Approvals, config::ConfigService, sign_in::SignInService};

type OauthResult<T> = Result<T, OauthError>;

/// Registers clients, takes people's consent, and issues, renews and revokes clients' tokens.
pub struct AuthorizationServer {
    pub(crate) store: Store,
    pub(crate) egress: Egress,
    pub(crate) config: Arc<ConfigService>,
    pub(crate) approvals: Arc<Approvals>,
    pub(crate) sign_in: Arc<SignInService>,
    pub(crate) public_url: Address,
}
