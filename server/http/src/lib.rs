//! What every way into Bawwab shares: connections, bodies, credentials, refusals and metrics.

pub mod body;
pub mod credentials;
pub mod listen;
pub mod monitor;
pub mod repeated_keys;
pub mod reply;
