//! What became of a call that was not refused.

use bawwab_model::{ApprovalId, ToolResult};

use crate::result::Result;

/// What the door made of a call that it did not refuse.
#[expect(clippy::large_enum_variant, reason = "nearly every outcome is the large one")]
pub enum CallOutcome {
    /// The call was sent, or served by a builtin, and this came of it.
    Answered(Result<ToolResult>),
    /// The call is held. Its answer is this approval's outcome.
    Held(ApprovalId),
    /// The same call has ended already as this approval, whose outcome is given again.
    Replayed(ApprovalId),
}
