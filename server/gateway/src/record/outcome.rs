//! What became of a call that was not refused.

use bawwab_model::{ApprovalId, ToolResult};

use crate::result::Result;

/// What the door made of a call that it did not refuse.
pub enum CallOutcome {
    Answered(Result<ToolResult>),
    /// The answer is this approval's outcome.
    Held(ApprovalId),
    /// The same call has ended already, as this approval.
    Replayed(ApprovalId),
}
