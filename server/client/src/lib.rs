//! A typed client of the REST API, which the console, `apply` and the demo share.
//!
//! Each operation is a method of [`Client`]. It gives a [`Request`], which is sent when awaited.
//!
//! ```
//! use bawwab_client::{Client, Error, body};
//! use bawwab_model::{Agent, AgentPatch};
//!
//! async fn rename(client: &Client, agent: &Agent, name: &str) -> Result<Agent, Error> {
//!     client.update_agent(agent.id, body!(AgentPatch { name })).if_match(agent.version).await
//! }
//! ```

mod body;
mod error;
mod operations;
mod request;

use std::sync::Arc;

use bytes::Bytes;
use futures::future::BoxFuture;

pub use self::{
    body::Body,
    error::{Error, TransportError},
    operations::{AnyConnector, OPERATIONS, Operation},
    request::Request,
};

/// Carries requests to Bawwab, over a socket or in process, and says who is calling.
pub trait Transport: Send + Sync {
    /// Sends a request whose address is only a path and a query.
    fn send(
        &self,
        request: http::Request<Bytes>,
    ) -> BoxFuture<'_, Result<http::Response<Bytes>, TransportError>>;
}

/// The REST API, as one caller sees it. Clones share the transport.
#[derive(Clone)]
pub struct Client(Arc<dyn Transport>);

impl Client {
    /// Makes a client that sends through this transport.
    pub fn new(transport: impl Transport + 'static) -> Self {
        Self(Arc::new(transport))
    }
}
