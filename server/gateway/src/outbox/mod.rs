//! Telling webhooks what has happened.

mod deliver;
pub(crate) mod notice;

use bawwab_connectors::Egress;
use bawwab_model::Address;
use bawwab_store::Store;

/// Stores a delivery with each change that a webhook wants to hear of, and sends it.
pub struct Outbox {
    pub(crate) store: Store,
    pub(crate) egress: Egress,
    pub(crate) public_url: Address,
}
