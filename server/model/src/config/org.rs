//! The org chart: departments, their sections, and those sections' units.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{HitlRule, Name, NodeId, present, words};

words!(
    /// The level of an org unit. A `department` contains sections, and a `section` contains units.
    NodeKind { Department, Section, Unit }
);

impl NodeKind {
    /// Returns the kind that this kind's parent must be, or `None` for a department.
    pub fn parent(self) -> Option<Self> {
        match self {
            Self::Department => None,
            Self::Section => Some(Self::Department),
            Self::Unit => Some(Self::Section),
        }
    }
}

/// An org unit. The agents in or under it inherit its grants, rules and connections.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct OrgNode {
    pub id: NodeId,
    pub kind: NodeKind,
    pub name: Name,
    pub parent_id: Option<NodeId>,
    pub hitl_rules: Vec<HitlRule>,
    pub created_at: DateTime<Utc>,
    /// Rises with each change. In `If-Match`, it has a request refused if there has been another.
    pub version: u32,
}

/// A request to create an org unit. A section or a unit needs a `parent_id`.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewOrgNode {
    pub kind: NodeKind,
    pub name: Name,
    pub parent_id: Option<NodeId>,
    #[serde(default)]
    pub hitl_rules: Vec<HitlRule>,
}

/// Changes to an org unit. A field that is left out stays as it is.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OrgNodePatch {
    pub name: Option<Name>,
    #[serde(default, deserialize_with = "present")]
    pub parent_id: Option<Option<NodeId>>,
    pub hitl_rules: Option<Vec<HitlRule>>,
}
