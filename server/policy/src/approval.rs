//! Who may decide a held call, when its decisions are enough, and what time does to it.

use std::collections::BTreeMap;

use bawwab_model::{Decision, OpenRequirement, Requirement, Role, Roles, UserId, Verdict};
use chrono::{DateTime, TimeDelta, Utc};

/// How long a call waits with no SLA, and after it has escalated.
const LONGEST_WAIT: TimeDelta = TimeDelta::days(7);

/// Gives each requirement its deadline. One with no SLA outlasts those that have one, so that it
/// never cuts their time short.
pub fn open(requirements: &[Requirement], now: DateTime<Utc>) -> Vec<OpenRequirement> {
    let sla = |it: &Requirement| it.sla_seconds.map(|sla| TimeDelta::seconds(sla.get().into()));
    let life =
        |it: &Requirement| Some(sla(it)? + LONGEST_WAIT * i32::from(it.escalate_to_role.is_some()));
    let longest = requirements.iter().filter_map(life).fold(LONGEST_WAIT, Ord::max);
    let open = |it: &Requirement| OpenRequirement {
        requirement: it.clone(),
        due_at: now + sla(it).unwrap_or(longest),
        escalated: false,
    };
    requirements.iter().map(open).collect()
}

/// Whether `roles` include the one asked for, which is `approver` or `admin` if none is stated.
pub fn qualifies(roles: &Roles, asked: Option<&Role>) -> bool {
    match asked {
        Some(role) => roles.has(role),
        None => roles.has(Role::APPROVER) || roles.is_admin(),
    }
}

fn holds_role(roles: &Roles, requirement: &Requirement, escalated: bool) -> bool {
    let second_role = requirement.escalate_to_role.as_ref().filter(|_| escalated);
    qualifies(roles, requirement.role.as_ref()) || second_role.is_some_and(|role| roles.has(role))
}

/// Whether the approval of someone with `roles` counts towards the requirement `open`. Whoever may
/// decide a call at all also counts for its requirements that name no role.
pub fn counts_for(roles: &Roles, open: &OpenRequirement, all: &[OpenRequirement]) -> bool {
    match open.requirement.role {
        Some(_) => holds_role(roles, &open.requirement, open.escalated),
        None => is_approver(roles, all),
    }
}

/// Whether someone with `roles` may decide a call that has these requirements.
pub fn is_approver(roles: &Roles, requirements: &[OpenRequirement]) -> bool {
    requirements.iter().any(|open| holds_role(roles, &open.requirement, open.escalated))
}

/// Whether a call waited for this person at an earlier moment, whatever has happened since.
pub fn waited_for(
    user: UserId,
    roles: &Roles,
    requirements: &[OpenRequirement],
    decisions: &[Decision],
    at: DateTime<Utc>,
) -> bool {
    let as_it_was = |open: &OpenRequirement| {
        let escalated = match open.escalated {
            true => open.due_at - LONGEST_WAIT <= at,
            false => open.due_at <= at && lacking(open, requirements, &approvers(decisions)) > 0,
        };
        OpenRequirement { escalated, ..open.clone() }
    };
    let requirements: Vec<OpenRequirement> = requirements.iter().map(as_it_was).collect();
    let earlier: Vec<Decision> = decisions.iter().filter(|it| it.at <= at).cloned().collect();
    waits_for(user, roles, &requirements, &earlier)
}

/// Whether this person has yet to decide, and their approval would bring the call closer.
pub fn waits_for(
    user: UserId,
    roles: &Roles,
    requirements: &[OpenRequirement],
    decisions: &[Decision],
) -> bool {
    decisions.iter().all(|decision| decision.user_id != user)
        && needed_after(roles, requirements, decisions) < approvals_needed(requirements, decisions)
}

/// How many people must still approve, if nobody holds two of the roles that are named.
pub fn approvals_needed(requirements: &[OpenRequirement], decisions: &[Decision]) -> usize {
    needed(requirements, &approvers(decisions))
}

/// How many people must still approve once someone with `roles` has approved too.
pub fn needed_after(
    roles: &Roles,
    requirements: &[OpenRequirement],
    decisions: &[Decision],
) -> usize {
    needed(requirements, &[approvers(decisions), vec![roles]].concat())
}

fn needed(requirements: &[OpenRequirement], approvers: &[&Roles]) -> usize {
    let mut by_role = BTreeMap::<Option<&Role>, usize>::new();
    for open in requirements {
        let most = by_role.entry(open.requirement.role.as_ref()).or_default();
        *most = lacking(open, requirements, approvers).max(*most);
    }
    let unnamed = by_role.remove(&None).unwrap_or(0);
    unnamed.max(by_role.values().sum())
}

/// The roles of each person who has approved.
fn approvers(decisions: &[Decision]) -> Vec<&Roles> {
    decisions.iter().filter(|it| it.decision == Verdict::Approve).map(|it| &it.roles).collect()
}

fn lacking(open: &OpenRequirement, all: &[OpenRequirement], approvers: &[&Roles]) -> usize {
    let given = approvers.iter().filter(|roles| counts_for(roles, open, all)).count();
    (open.requirement.approvers.get() as usize).saturating_sub(given)
}

/// Returns the call's next deadline: the earliest among the requirements that are not yet met.
pub fn due_at(requirements: &[OpenRequirement], decisions: &[Decision]) -> Option<DateTime<Utc>> {
    let approvers = approvers(decisions);
    let unmet = requirements.iter().filter(|open| lacking(open, requirements, &approvers) > 0);
    unmet.map(|open| open.due_at).min()
}

/// What a missed deadline did to a held call.
#[derive(Debug, PartialEq)]
pub enum Lapse {
    Escalated,
    Expired,
}

/// Applies the deadlines that have passed. Time escalates or expires a call; it never approves.
pub fn lapse(
    requirements: &mut [OpenRequirement],
    decisions: &[Decision],
    now: DateTime<Utc>,
) -> Option<Lapse> {
    let (mut lapse, before) = (None, requirements.to_vec());
    for open in requirements.iter_mut().filter(|open| open.due_at <= now && !open.escalated) {
        let Requirement { sla_seconds, escalate_to_role, .. } = &open.requirement;
        if sla_seconds.is_some()
            && escalate_to_role.is_some()
            && lacking(open, &before, &approvers(decisions)) > 0
        {
            open.escalated = true;
            open.due_at += LONGEST_WAIT;
            lapse = Some(Lapse::Escalated);
        }
    }
    match due_at(requirements, decisions) {
        Some(due_at) if due_at <= now => Some(Lapse::Expired),
        _ => lapse,
    }
}
