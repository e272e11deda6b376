//! What an approver must know before they approve a call.

use std::collections::{HashMap, HashSet};

use bawwab_model::{ApprovalId, ApprovalStatus, Code, Obstacle, Rule, TenantId, Token, TokenId};
use bawwab_policy::{Authorized, Config, Request, is_redacted};
use bawwab_store::{Filter, Reader, StoredApproval};
use serde_json::Value;

use crate::result::Result;

/// Finds those of these calls that would be cancelled if they were approved now, and why.
pub(super) async fn obstacles(
    reader: &mut Reader,
    config: &Config,
    calls: &[StoredApproval],
) -> Result<HashMap<ApprovalId, Obstacle>> {
    let is_unstarted = |it: &&StoredApproval| {
        matches!(it.status, ApprovalStatus::Pending | ApprovalStatus::Approved)
    };
    let unstarted: Vec<&StoredApproval> = calls.iter().filter(is_unstarted).collect();
    let asked_with: Vec<TokenId> = unstarted.iter().map(|it| it.token_id).collect();
    let tokens: Vec<Token> = reader.all(Filter::with_ids(&asked_with)).await?;
    let tokens: HashSet<TokenId> = tokens.iter().map(|it| it.id).collect();
    let found = unstarted.into_iter().filter_map(|call| match tokens.contains(&call.token_id) {
        true => Some((call.id, at_the_door(config, reader.tenant(), call)?)),
        false => Some((call.id, Obstacle::TokenRevoked)),
    });
    Ok(found.collect())
}

/// Whether a call is one that nobody should approve among many. `arguments` are its redacted ones.
pub(super) fn needs_own_decision(call: &StoredApproval, arguments: Option<&Value>) -> bool {
    let is_grave = |rule: &Rule| matches!(rule, Rule::ForcedGate | Rule::Repeat | Rule::Credential);
    call.requirements.iter().any(|open| is_grave(&open.requirement.rule))
        || call.earlier.is_some()
        || call.may_have_run
        || !call.hidden.is_empty()
        || arguments.is_some_and(is_redacted)
}

/// A stop is no obstacle, since the call is kept until it is lifted.
fn at_the_door(config: &Config, tenant: TenantId, call: &StoredApproval) -> Option<Obstacle> {
    match config.authorize(Request::new(call.principal(tenant), &call.tool), None) {
        Ok(Authorized::Tool(tool)) if tool.destination() == call.destination => None,
        Ok(_) => Some(Obstacle::Changed),
        Err(refusal) => match refusal.code {
            Code::Stopped => None,
            Code::Unauthenticated if refusal.rule.is_none() => Some(Obstacle::AgentPaused),
            _ => Some(Obstacle::NotAllowed),
        },
    }
}
