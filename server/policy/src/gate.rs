//! Which rules block a call or make it wait. All of them count, and the strictest wins: block over
//! hold over run.

use bawwab_model::{
    ApprovalPolicy, Code, Condition, HitlAction, HitlDefault, HitlRule, JsonObject, OnTimeout,
    Quorum, Requirement, Role, Rule, Tool, ToolPolicy,
};

use crate::{
    Refusal, condition,
    config::{AgentRules, RuleLevel},
    credentials,
    pattern::{MatchBias, Named, specificity},
};

impl<'a> AgentRules<'a> {
    /// Runs the `block` check, and collects what the `approval` check will make the call wait for,
    /// which may be nothing.
    pub(crate) fn gate(
        &self,
        tool: Named<'_>,
        policy: ToolPolicy,
    ) -> Result<Vec<Requirement>, Refusal> {
        let blocked = |rule: Rule| Err(Refusal { code: Code::ToolBlocked, rule });
        let mut requirements = match policy {
            ToolPolicy::Read => Vec::new(),
            ToolPolicy::Approve => vec![one_person(Rule::ToolPolicy { policy })],
            ToolPolicy::Block => return blocked(Rule::ToolPolicy { policy }),
        };
        if tool.source.always_holds(tool.bare) {
            requirements.push(one_person(Rule::ForcedGate));
        }

        let mut any_rule_spoke = false;
        for rule_level in &self.levels {
            for hitl in self.most_specific_rules(rule_level, tool) {
                any_rule_spoke = true;
                let tool_pattern = hitl.tool_pattern.clone();
                let rule = Rule::HitlRule {
                    level: rule_level.level,
                    node_id: rule_level.node_id,
                    tool_pattern,
                };
                match hitl.action {
                    HitlAction::Auto => {}
                    HitlAction::RequireApproval => requirements.push(asked_by_rule(rule, hitl)),
                    HitlAction::Block => return blocked(rule),
                }
            }
            let policies = rule_level.policies.matching(tool).filter(|policy| {
                policy.source.is_none_or(|source| source == tool.source)
                    && self.has_role(policy.role.as_ref())
                    && self.config.reaches(&policy.tool_pattern, MatchBias::Restricts, tool)
            });
            requirements.extend(policies.map(|it| asked_by_policy(it, self.roles.is_some())));
        }
        if !any_rule_spoke && self.manifest.hitl.default == HitlDefault::Review {
            requirements.push(one_person(Rule::HitlDefault));
        }

        requirements.sort();
        requirements.dedup();
        Ok(requirements)
    }

    /// Rules that are equally specific all count.
    pub(crate) fn most_specific_rules(
        &self,
        rule_level: &RuleLevel<'a>,
        tool: Named<'_>,
    ) -> Vec<&'a HitlRule> {
        let reaches = |rule: &&HitlRule| {
            let leaning = match rule.action {
                HitlAction::Auto => MatchBias::Loosens,
                HitlAction::RequireApproval | HitlAction::Block => MatchBias::Restricts,
            };
            self.config.reaches(&rule.tool_pattern, leaning, tool)
        };
        let mut rules: Vec<&HitlRule> = rule_level.hitl.iter().filter(reaches).collect();
        let most = rules.iter().map(|rule| specificity(&rule.tool_pattern)).max();
        rules.retain(|rule| Some(specificity(&rule.tool_pattern)) == most);
        rules.sort_by_key(|rule| &rule.tool_pattern);
        rules
    }
}

/// Narrows what a tool's calls may wait for to what a call with these arguments does.
pub(crate) fn narrow(requirements: &mut Vec<Requirement>, tool: &Tool, arguments: &JsonObject) {
    let mut is_confirmed = false;
    requirements.retain(|it| {
        let fits = condition::all_hold(conditions_of(it), arguments);
        is_confirmed |= it.by_requester && fits == Some(true);
        fits != Some(false)
    });
    // Only a policy that clearly applies stands in for the tool's own hold.
    requirements.retain(|it| !(is_confirmed && matches!(it.rule, Rule::ToolPolicy { .. })));
    if credentials::are_misplaced_in(tool, arguments) {
        requirements.push(one_person(Rule::Credential));
    }
}

/// Returns the conditions under which a requirement applies. With none, it always does.
pub(crate) fn conditions_of(requirement: &Requirement) -> &[Condition] {
    match &requirement.rule {
        Rule::ApprovalPolicy { when, .. } => when,
        _ => &[],
    }
}

pub(crate) fn one_person(rule: Rule) -> Requirement {
    Requirement {
        rule,
        approvers: Quorum::default(),
        role: None,
        risk_tier: None,
        sla_seconds: None,
        escalate_to_role: None,
        by_requester: false,
    }
}

fn asked_by_rule(rule: Rule, hitl: &HitlRule) -> Requirement {
    Requirement {
        role: hitl.approver_role.clone(),
        sla_seconds: hitl.sla_seconds,
        escalate_to_role: (hitl.on_timeout == OnTimeout::Escalate).then(Role::admin),
        ..one_person(rule)
    }
}

/// A service agent's call has nobody to confirm it, and so waits for an approver.
fn asked_by_policy(policy: &ApprovalPolicy, has_person: bool) -> Requirement {
    Requirement {
        rule: Rule::ApprovalPolicy {
            id: policy.id,
            tool_pattern: policy.tool_pattern.clone(),
            when: policy.when.clone(),
        },
        approvers: policy.min_approvers,
        role: policy.approver_role.clone(),
        risk_tier: Some(policy.risk_tier),
        sla_seconds: policy.sla_seconds,
        escalate_to_role: policy.escalate_to_role.clone(),
        by_requester: policy.confirm_by_requester && has_person,
    }
}
