//! Which rules block a call or make it wait. All of them count, and the strictest wins: block over
//! hold over run.

use bawwab_model::{
    ApprovalPolicy, Code, HitlAction, HitlDefault, HitlRule, OnTimeout, Quorum, Requirement, Role,
    Rule, ToolPolicy,
};

use crate::{
    Refusal,
    config::{AgentRules, RuleLevel},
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
            requirements.extend(policies.map(asked_by_policy));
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

pub(crate) fn one_person(rule: Rule) -> Requirement {
    Requirement {
        rule,
        approvers: Quorum::default(),
        role: None,
        risk_tier: None,
        sla_seconds: None,
        escalate_to_role: None,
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

fn asked_by_policy(policy: &ApprovalPolicy) -> Requirement {
    Requirement {
        rule: Rule::ApprovalPolicy { id: policy.id, tool_pattern: policy.tool_pattern.clone() },
        approvers: policy.min_approvers,
        role: policy.approver_role.clone(),
        risk_tier: Some(policy.risk_tier),
        sla_seconds: policy.sla_seconds,
        escalate_to_role: policy.escalate_to_role.clone(),
    }
}
