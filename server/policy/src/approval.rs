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

/// Someone whose approval may count towards a call's requirements.
#[derive(Debug, Clone, Copy)]
pub struct Approver<'a> {
    pub user: UserId,
    /// `None` for the person who asked for the call, whose roles do not count for it.
    pub roles: Option<&'a Roles>,
    /// Whether they are the call's own person, signed in to the console.
    pub is_requester: bool,
}

impl<'a> Approver<'a> {
    /// Returns whoever made a decision, as they were then.
    pub fn of(decision: &'a Decision) -> Self {
        let Decision { user_id, roles, own_call, by_requester, .. } = decision;
        let roles = (*own_call || !by_requester).then_some(roles);
        Self { user: *user_id, roles, is_requester: *by_requester }
    }

    /// Whether their approval counts towards the requirement `open`. Whoever may decide a call by
    /// their roles also counts for its requirements that name no role.
    pub fn counts_for(self, open: &OpenRequirement, all: &[OpenRequirement]) -> bool {
        match (&open.requirement, self.roles) {
            (Requirement { by_requester: true, .. }, _) => self.is_requester,
            (_, None) => false,
            (Requirement { role: Some(_), .. }, Some(roles)) => holds_role(roles, open),
            (Requirement { role: None, .. }, Some(roles)) => is_approver(roles, all),
        }
    }

    /// Whether they may decide a call that has these requirements.
    pub fn may_decide(self, requirements: &[OpenRequirement]) -> bool {
        requirements.iter().any(|open| self.counts_for(open, requirements))
    }

    /// Whether they have decided this very call. What they gave in advance, they can still replace.
    pub fn has_decided(self, decisions: &[Decision]) -> bool {
        decisions.iter().any(|it| it.user_id == self.user && it.standing_approval_id.is_none())
    }

    /// Whether they have yet to decide, and their approval would bring the call closer.
    pub fn is_awaited(self, requirements: &[OpenRequirement], decisions: &[Decision]) -> bool {
        !self.has_decided(decisions)
            && self.needed_after(requirements, decisions)
                < approvals_needed(requirements, decisions)
    }

    /// Whether a call waited for them at an earlier moment, whatever has happened since.
    pub fn was_awaited(
        self,
        requirements: &[OpenRequirement],
        decisions: &[Decision],
        at: DateTime<Utc>,
    ) -> bool {
        let as_it_was = |open: &OpenRequirement| {
            let escalated = match open.escalated {
                true => open.due_at - LONGEST_WAIT <= at,
                false => {
                    open.due_at <= at && lacking(open, requirements, &approvers(decisions)) > 0
                }
            };
            OpenRequirement { escalated, ..open.clone() }
        };
        let requirements: Vec<OpenRequirement> = requirements.iter().map(as_it_was).collect();
        let earlier: Vec<Decision> = decisions.iter().filter(|it| it.at <= at).cloned().collect();
        self.is_awaited(&requirements, &earlier)
    }

    /// How many people must still approve once they have approved too.
    pub fn needed_after(self, requirements: &[OpenRequirement], decisions: &[Decision]) -> usize {
        let others = approvers(decisions).into_iter().filter(|it| it.user != self.user);
        needed(requirements, &others.chain([self]).collect::<Vec<_>>())
    }
}

fn holds_role(roles: &Roles, open: &OpenRequirement) -> bool {
    roles_of(open).any(|role| roles.has(role))
}

fn roles_of(open: &OpenRequirement) -> impl Iterator<Item = &str> {
    let Requirement { role, escalate_to_role, by_requester, .. } = &open.requirement;
    let unnamed = [Role::APPROVER, Role::ADMIN].into_iter().filter(|_| role.is_none());
    let second = escalate_to_role.as_deref().filter(|_| open.escalated);
    role.as_deref().into_iter().chain(unnamed).chain(second).filter(|_| !*by_requester)
}

/// Lists the names of the roles that let someone decide a call that has these requirements.
pub fn deciding_roles(requirements: &[OpenRequirement]) -> impl Iterator<Item = &str> {
    requirements.iter().flat_map(roles_of)
}

/// Whether `roles` let someone decide a call that has these requirements.
pub fn is_approver(roles: &Roles, requirements: &[OpenRequirement]) -> bool {
    requirements.iter().any(|open| holds_role(roles, open))
}

/// How many people must still approve, if nobody holds two of the roles that are named.
pub fn approvals_needed(requirements: &[OpenRequirement], decisions: &[Decision]) -> usize {
    needed(requirements, &approvers(decisions))
}

fn needed(requirements: &[OpenRequirement], approvers: &[Approver<'_>]) -> usize {
    let mut by_role = BTreeMap::<(bool, Option<&Role>), usize>::new();
    for open in requirements {
        let Requirement { by_requester, role, .. } = &open.requirement;
        let most = by_role.entry((*by_requester, role.as_ref())).or_default();
        *most = lacking(open, requirements, approvers).max(*most);
    }
    let [unnamed, requester] = [false, true].map(|it| by_role.remove(&(it, None)).unwrap_or(0));
    requester + unnamed.max(by_role.values().sum())
}

/// Each person who has approved.
fn approvers(decisions: &[Decision]) -> Vec<Approver<'_>> {
    decisions.iter().filter(|it| it.decision == Verdict::Approve).map(Approver::of).collect()
}

/// How many more people one of a call's requirements needs.
pub(crate) fn lacking(
    open: &OpenRequirement,
    all: &[OpenRequirement],
    approvers: &[Approver<'_>],
) -> usize {
    let given = approvers.iter().filter(|it| it.counts_for(open, all)).count();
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
