//! What has come through the door lately.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Step;

/// The last day's calls, and the recent ones whose outcome is unknown.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Activity {
    /// The last 24 hours of the clock, oldest first. The last is still under way. A held call
    /// counts when it is held, and again if it runs.
    pub hours: Vec<PeriodOfCalls>,
    /// Calls of the last 7 days that may or may not have run, and that nobody has checked: the
    /// newest 20, newest first, without arguments, result or detail.
    pub unknown_outcomes: Vec<Step>,
}

/// The calls of one period of time, by outcome.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PeriodOfCalls {
    pub start: DateTime<Utc>,
    pub succeeded: u32,
    /// The system gave no result, or one with `isError`.
    pub failed: u32,
    pub held: u32,
    pub refused: u32,
}
