//! Likely mistakes in the configuration, which do not keep it from being saved.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{Name, words};

words!(
    /// The kind of a warning. `no_tool` is a pattern that matches no tool yet, and `no_holder` a
    /// role that nobody has. `too_few_approvers` means that a role has too few people to approve a
    /// call. `tool_withheld` is a workflow's tool that its agent cannot call, and
    /// `text_like_reference` a workflow's fixed text that looks like a reference.
    WarningCode { TooFewApprovers, NoTool, NoHolder, ToolWithheld, TextLikeReference }
);

/// A likely mistake.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Warning {
    pub code: WarningCode,
    /// The field that the warning is about.
    pub field: String,
    /// The pattern, the role, the tool or the text in that field.
    pub value: String,
    pub detail: String,
}

/// Whose warnings to list.
#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct WarningQuery {
    /// The id of an agent, an org unit, a workflow or a webhook. The settings if left out.
    pub target: Option<Name>,
}
