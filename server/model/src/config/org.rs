//! The org tree: departments, their sections, and those sections' units.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{HitlRule, Name, NodeId, present, words};

words!(NodeKind { Department, Section, Unit });

impl NodeKind {
    /// The kind that a node of this kind sits in.
    pub fn parent(self) -> Option<Self> {
        match self {
            Self::Department => None,
            Self::Section => Some(Self::Department),
            Self::Unit => Some(Self::Section),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct OrgNode {
    pub id: NodeId,
    pub kind: NodeKind,
    pub name: Name,
    pub parent_id: Option<NodeId>,
    pub hitl_rules: Vec<HitlRule>,
    pub created_at: DateTime<Utc>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewOrgNode {
    pub kind: NodeKind,
    pub name: Name,
    pub parent_id: Option<NodeId>,
    #[serde(default)]
    pub hitl_rules: Vec<HitlRule>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OrgNodePatch {
    pub name: Option<Name>,
    #[serde(default, deserialize_with = "present")]
    pub parent_id: Option<Option<NodeId>>,
    pub hitl_rules: Option<Vec<HitlRule>>,
}
