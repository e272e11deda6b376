//! The grants and approval policies of an attachment. None is made twice.

use bawwab_model::{ApprovalPolicy, ApprovalPolicyId, Grant, Quorum, RiskTier, Source};
use bawwab_policy::{
    Config,
    attach::{self, Allow, Chosen, Subject},
};
use bawwab_store::{Change, Filter};

use crate::{admin::rules::grants::store_once, result::Result};

/// Allows the tools for each subject. Returns the allows that it made, and the denies in their way.
pub(super) async fn grant(
    change: &mut Change,
    config: &Config,
    subjects: &[Subject],
    tools: &[Chosen],
    override_denies: bool,
) -> Result<(Vec<Grant>, Vec<Grant>)> {
    let (mut made, mut denies) = (Vec::new(), Vec::<Grant>::new());
    for subject in subjects {
        for tool in tools {
            let Some(Allow { grant, beats }) =
                attach::allow(config, *subject, tool, override_denies)
            else {
                continue;
            };
            if beats.is_none() || override_denies {
                made.push(store_once(change, grant.made_at(change.now)).await?);
            }
            denies.extend(beats);
        }
    }
    denies.sort_by_key(|deny| deny.id);
    denies.dedup();
    Ok((made, denies))
}

/// Makes an approval policy for each tool that needs approval, and returns the new ones. One that
/// exists keeps its approvers and its SLA.
pub(super) async fn hold(
    change: &mut Change,
    subjects: &[Subject],
    tools: &[Chosen],
) -> Result<Vec<ApprovalPolicy>> {
    let mut made = Vec::new();
    for subject in subjects {
        let (agent_id, node_id) = subject.ids();
        let own = Filter::by("agent_id", &agent_id).and("node_id", &node_id);
        let mut own: Vec<ApprovalPolicy> = change.all(own.and("source", &None::<Source>)).await?;
        own.retain(|it| it.when.is_empty());
        for tool in tools {
            let tool_pattern = tool.pattern();
            if !tool.requires_approval || own.iter().any(|it| it.tool_pattern == tool_pattern) {
                continue;
            }
            let policy = ApprovalPolicy {
                id: ApprovalPolicyId::generate(),
                agent_id,
                node_id,
                tool_pattern,
                source: None,
                role: None,
                when: Vec::new(),
                confirm_by_requester: false,
                risk_tier: RiskTier::default(),
                min_approvers: Quorum::default(),
                approver_role: None,
                sla_seconds: None,
                escalate_to_role: None,
                created_at: change.now,
                version: 1,
            };
            change.create(&policy).await?;
            made.push(policy);
        }
    }
    Ok(made)
}
