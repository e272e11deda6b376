//! Org units, which form the tree that agents inherit rules from.

use std::sync::Arc;

use bawwab_model::{
    Agent, ApprovalPolicy, Connection, FieldError, Grant, HitlRule, NewOrgNode, NodeId, OrgNode,
    OrgNodePatch,
};
use bawwab_store::{Filter, Reader};

use crate::{
    admin::edit::{refuse_if_used_by, set},
    config::{ConfigService, references::referred},
    identity::Admin,
    result::Result,
};

/// Creates an org unit under a parent of the right kind.
pub async fn create_org_unit(
    config: &Arc<ConfigService>,
    admin: &Admin,
    new: NewOrgNode,
) -> Result<OrgNode> {
    let mut change = config.change(admin).await?;
    let NewOrgNode { kind, name, parent_id, hitl_rules } = new;
    let id = NodeId::generate();
    HitlRule::check_all(&hitl_rules, "hitl_rules")?;
    config.snapshot_in(&mut change).await?.config.check_rules(&hitl_rules, "hitl_rules")?;
    let node =
        OrgNode { id, kind, name, parent_id, hitl_rules, created_at: change.now, version: 1 };
    check_parent(&mut change, &node).await?;
    change.create(&node).await?;
    config.apply(change).await.and(Ok(node))
}

/// Changes an org unit's name, parent or approval rules.
pub async fn update_org_unit(
    config: &Arc<ConfigService>,
    admin: &Admin,
    id: NodeId,
    patch: OrgNodePatch,
) -> Result<OrgNode> {
    let mut change = config.change(admin).await?;
    let mut node: OrgNode = change.get(&id).await?;
    if let Some(rules) = &patch.hitl_rules {
        config.snapshot_in(&mut change).await?.config.check_rules(rules, "hitl_rules")?;
    }
    set(&mut node.name, patch.name);
    set(&mut node.parent_id, patch.parent_id);
    set(&mut node.hitl_rules, patch.hitl_rules);
    HitlRule::check_all(&node.hitl_rules, "hitl_rules")?;
    check_parent(&mut change, &node).await?;
    change.update(&mut node).await?;
    config.apply(change).await.and(Ok(node))
}

/// Deletes an org unit. It refuses while another unit, an agent, a rule or a connection is on it.
pub async fn delete_org_unit(config: &Arc<ConfigService>, admin: &Admin, id: NodeId) -> Result<()> {
    let mut change = config.change(admin).await?;
    let node: OrgNode = change.get(&id).await?;
    let on_node = || Filter::by("node_id", &id);
    refuse_if_used_by::<OrgNode>(&mut change, Filter::by("parent_id", &id)).await?;
    refuse_if_used_by::<Agent>(&mut change, on_node()).await?;
    refuse_if_used_by::<Grant>(&mut change, on_node()).await?;
    refuse_if_used_by::<ApprovalPolicy>(&mut change, on_node()).await?;
    refuse_if_used_by::<Connection>(&mut change, on_node()).await?;
    change.delete(&node).await?;
    config.apply(change).await.map(drop)
}

/// An org unit's kind never changes, so the right kind of parent also rules out a cycle.
async fn check_parent(reader: &mut Reader, node: &OrgNode) -> Result<()> {
    let parent = referred::<OrgNode>(reader, "parent_id", node.parent_id).await?;
    let detail = match node.kind.parent() {
        wanted if wanted == parent.map(|parent| parent.kind) => return Ok(()),
        _ if node.parent_id == Some(node.id) => "cannot be the node itself".to_owned(),
        Some(wanted) => format!("must be a {wanted}, since that is where a {} sits", node.kind),
        None => "must be left out, since a department is at the top".to_owned(),
    };
    Err(FieldError::invalid("parent_id", detail).into())
}
