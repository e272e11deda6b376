//! When this instance last found its snapshots to be current.

use std::sync::atomic::AtomicI64;

use bawwab_store::AuditEnds;
use tokio::sync::{Mutex, broadcast};
use tokio_util::sync::CancellationToken;

/// Stands for the time of confirmation on an instance that follows no other.
pub(super) const ALONE: i64 = i64::MAX;

/// The state of the tasks that follow other instances.
pub(crate) struct Following {
    /// When the snapshots were last confirmed, in milliseconds since 1970.
    pub(super) confirmed_at: AtomicI64,
    /// How far this instance has followed the audit logs.
    pub(super) audit_ends: Mutex<Option<AuditEnds>>,
    pub(super) cancellations: broadcast::Sender<String>,
    /// Ends the following. That comes late in a shutdown, since calls that are under way still need
    /// the snapshots.
    pub ended: CancellationToken,
}

impl Default for Following {
    fn default() -> Self {
        Self {
            confirmed_at: AtomicI64::new(ALONE),
            audit_ends: Mutex::default(),
            cancellations: broadcast::Sender::new(256),
            ended: CancellationToken::new(),
        }
    }
}
