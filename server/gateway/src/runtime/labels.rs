//! The labels of the metrics. Each is an enum, so none contains anyone's text or grows without end.

use std::fmt::{self, Display, Write};

use bawwab_model::{ApprovalStatus, Code, ConnectorKind, Health, ToolResult};
use prometheus_client::encoding::{EncodeLabelSet, EncodeLabelValue, LabelValueEncoder};

use crate::result::Result;

/// The kind of system that a call was for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Kind {
    #[strum(transparent)]
    Connector(ConnectorKind),
    Git,
    /// A workflow's request.
    Http,
    /// A builtin, or a name that no tool has.
    None,
}

/// How a call ended, as the metrics and the log name it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub(crate) enum Outcome {
    Ok,
    /// The system's result says `isError`.
    ToolError,
    /// It was given the outcome of the same call, held earlier.
    Replayed,
    #[strum(transparent)]
    Code(Code),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
pub(crate) struct ByKind {
    pub kind: Word<Kind>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
pub(crate) struct ByOutcome {
    pub kind: Word<Kind>,
    pub code: Word<Outcome>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
pub(crate) struct ByStatus {
    pub status: Word<ApprovalStatus>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
pub(crate) struct ByHealth {
    pub kind: Word<ConnectorKind>,
    pub health: Word<Health>,
}

/// A value that is spelt out only when the metrics are read.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Word<T>(pub T);

impl<T: Display> EncodeLabelValue for Word<T> {
    fn encode(&self, encoder: &mut LabelValueEncoder) -> fmt::Result {
        write!(encoder, "{}", self.0)
    }
}

impl Outcome {
    /// Classifies a system's answer, or the failure to get one.
    pub fn of(answer: &Result<ToolResult>) -> Self {
        match answer {
            Ok(result) if result.is_error == Some(true) => Self::ToolError,
            Ok(_) => Self::Ok,
            Err(problem) => Self::Code(problem.code),
        }
    }
}
