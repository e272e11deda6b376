//! Approval policies: which calls must wait for people, and who may decide them.

use std::sync::Arc;

use bawwab_model::{
    ApprovalPolicy, ApprovalPolicyId, ApprovalPolicyPatch, ApprovalPolicyReport, FieldError,
    NewApprovalPolicy, Page, Paging, Role, Source, SubjectFilter, User, WarningCode,
};
use bawwab_policy::{Config, approval::qualifies, mistakes::Mistakes};
use bawwab_store::{Change, Filter};

use super::grants::check_subject;
use crate::{
    admin::edit::set,
    config::ConfigService,
    identity::{Admin, Person},
    result::Result,
};

/// Lists approval policies, optionally those on one agent or org unit.
pub async fn list_approval_policies(
    config: &Arc<ConfigService>,
    person: &Person,
    on: SubjectFilter,
    paging: &Paging,
) -> Result<Page<ApprovalPolicyReport>> {
    let snapshot = config.latest_snapshot(person.tenant).await?;
    let mut reader = config.read(person);
    let users = reader.all(Filter::all()).await?;
    let filter = Filter::all().maybe("agent_id", on.agent_id).maybe("node_id", on.node_id);
    Ok(reader.page(filter, paging).await?.map(|policy| report(&snapshot.config, policy, &users)))
}

/// Returns an approval policy, with warnings of likely mistakes.
pub async fn get_approval_policy(
    config: &Arc<ConfigService>,
    person: &Person,
    id: ApprovalPolicyId,
) -> Result<ApprovalPolicyReport> {
    let snapshot = config.latest_snapshot(person.tenant).await?;
    let mut reader = config.read(person);
    Ok(report(&snapshot.config, reader.get(&id).await?, &reader.all(Filter::all()).await?))
}

/// Creates an approval policy on an agent, an org unit or the tenant.
pub async fn create_approval_policy(
    config: &Arc<ConfigService>,
    admin: &Admin,
    new: NewApprovalPolicy,
) -> Result<ApprovalPolicyReport> {
    let mut change = config.change(admin).await?;
    let id = add_policy(config, &mut change, new).await?;
    config.apply(change).await?;
    get_approval_policy(config, admin, id).await
}

/// Checks a new approval policy, and adds it to a change.
pub(crate) async fn add_policy(
    config: &ConfigService,
    change: &mut Change,
    new: NewApprovalPolicy,
) -> Result<ApprovalPolicyId> {
    let snapshot = config.snapshot_in(change).await?;
    snapshot.config.check_pattern(&new.tool_pattern, "tool_pattern")?;
    let policy = ApprovalPolicy {
        when: snapshot.config.clean_conditions(&new.tool_pattern, &new.when)?,
        confirm_by_requester: new.confirm_by_requester,
        id: ApprovalPolicyId::generate(),
        agent_id: new.agent_id,
        node_id: new.node_id,
        tool_pattern: new.tool_pattern,
        source: new.source,
        role: new.role,
        risk_tier: new.risk_tier,
        min_approvers: new.min_approvers,
        approver_role: new.approver_role,
        sla_seconds: new.sla_seconds,
        escalate_to_role: new.escalate_to_role,
        created_at: change.now,
        version: 1,
    };
    check_subject(change, policy.agent_id, policy.node_id).await?;
    check_can_work(&policy)?;
    change.create(&policy).await?;
    Ok(policy.id)
}

/// Changes an approval policy. What it is on stays the same.
pub async fn update_approval_policy(
    config: &Arc<ConfigService>,
    admin: &Admin,
    id: ApprovalPolicyId,
    patch: ApprovalPolicyPatch,
) -> Result<ApprovalPolicyReport> {
    let mut change = config.change(admin).await?;
    patch_policy(config, &mut change, id, patch).await?;
    config.apply(change).await?;
    get_approval_policy(config, admin, id).await
}

/// Checks an approval policy's patch, and adds it to a change.
pub(crate) async fn patch_policy(
    config: &ConfigService,
    change: &mut Change,
    id: ApprovalPolicyId,
    patch: ApprovalPolicyPatch,
) -> Result<()> {
    let mut policy: ApprovalPolicy = change.get(&id).await?;
    let snapshot = config.snapshot_in(change).await?;
    if let Some(pattern) = &patch.tool_pattern {
        snapshot.config.check_pattern(pattern, "tool_pattern")?;
    }
    let has_new_conditions = patch.when.is_some() || patch.tool_pattern.is_some();
    set(&mut policy.tool_pattern, patch.tool_pattern);
    set(&mut policy.when, patch.when);
    if has_new_conditions {
        policy.when = snapshot.config.clean_conditions(&policy.tool_pattern, &policy.when)?;
    }
    set(&mut policy.confirm_by_requester, patch.confirm_by_requester);
    set(&mut policy.source, patch.source);
    set(&mut policy.role, patch.role);
    set(&mut policy.risk_tier, patch.risk_tier);
    set(&mut policy.min_approvers, patch.min_approvers);
    set(&mut policy.approver_role, patch.approver_role);
    set(&mut policy.sla_seconds, patch.sla_seconds);
    set(&mut policy.escalate_to_role, patch.escalate_to_role);
    check_can_work(&policy)?;
    Ok(change.update(&mut policy).await?)
}

/// Deletes an approval policy. The calls that it has held still wait.
pub async fn delete_approval_policy(
    config: &Arc<ConfigService>,
    admin: &Admin,
    id: ApprovalPolicyId,
) -> Result<()> {
    let mut change = config.change(admin).await?;
    change.delete_by_id::<ApprovalPolicy>(&id).await?;
    config.apply(change).await.map(drop)
}

fn check_can_work(policy: &ApprovalPolicy) -> Result<(), FieldError> {
    if policy.source == Some(Source::Builtin) {
        return Err(FieldError::invalid(
            "source",
            "cannot be `builtin`, since builtins never wait",
        ));
    }
    let names_others = policy.min_approvers.get() > 1
        || policy.approver_role.is_some()
        || policy.escalate_to_role.is_some();
    if policy.confirm_by_requester && names_others {
        let why = "asks the call's own person alone. To ask others too, add a second policy";
        return Err(FieldError::invalid("confirm_by_requester", why));
    }
    match (&policy.escalate_to_role, policy.sla_seconds) {
        (Some(_), None) => {
            Err(FieldError::invalid("escalate_to_role", "needs `sla_seconds`, to say when"))
        }
        _ => Ok(()),
    }
}

fn report(config: &Config, policy: ApprovalPolicy, users: &[User]) -> ApprovalPolicyReport {
    let asked = policy.min_approvers.get() as usize;
    let is_first = |user: &User| qualifies(&user.roles, policy.approver_role.as_ref());
    let mut mistakes = Mistakes::new(config, users);
    let able = users.iter().filter(|user| is_first(user)).count();
    if able < asked {
        let detail = format!(
            "It asks for {asked} different people, and the role has {able}. Its calls cannot be approved yet."
        );
        let role = policy.approver_role.as_deref().unwrap_or(Role::APPROVER);
        mistakes.add(WarningCode::TooFewApprovers, "approver_role", role, detail);
    }
    if let Some(role) = &policy.escalate_to_role {
        let holders = users.iter().filter(|user| user.roles.has(role)).count();
        let able = users.iter().filter(|user| is_first(user) || user.roles.has(role)).count();
        if holders == 0 || able < asked {
            let detail = format!(
                "It escalates to `{role}`, and that role has {holders}. Escalating cannot get its calls approved yet."
            );
            mistakes.add(WarningCode::TooFewApprovers, "escalate_to_role", role, detail);
        }
    }
    mistakes.pattern("tool_pattern", &policy.tool_pattern);
    mistakes.roles("role", &policy.role);
    ApprovalPolicyReport { policy, warnings: mistakes.found }
}
