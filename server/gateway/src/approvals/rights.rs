//! Who may decide or cancel a held call.

use bawwab_model::{Agent, ApprovalStatus, Code, OpenRequirement, Problem, Requester, RiskTier};
use bawwab_policy::approval::Approver;
use bawwab_store::{Reader, StoredApproval};

use crate::{identity::Person, result::Result};

const OWN_CALL: &str = "You asked for this call, so someone else must decide it.";

/// A person, with the setting that says whether they may decide a call that they asked for.
#[derive(Clone, Copy)]
pub(super) struct Viewer<'a> {
    pub person: &'a Person,
    pub two_person_review: bool,
}

impl<'a> Viewer<'a> {
    /// Pairs a person with their tenant's `two_person_review` setting.
    pub async fn of(person: &'a Person, reader: &mut Reader) -> Result<Self> {
        Ok(Self { person, two_person_review: reader.settings().await?.two_person_review })
    }

    /// Says how their approval counts for a call that `requester` asked for. The roles of that
    /// person do not count, unless they are an admin and `two_person_review` is off.
    pub fn approver(self, requester: Option<&Requester>) -> Approver<'a> {
        let (person, requester) = (self.person, requester.map(|it| it.user_id));
        let is_exempt = person.roles.is_admin() && !self.two_person_review;
        let roles = (requester != Some(person.user.id) || is_exempt).then_some(&person.roles);
        Approver { user: person.user.id, roles, is_requester: person.is(requester) }
    }

    /// Refuses the person who asked for the call, if their roles do not count for it.
    pub fn check_is_not_requester(self, requester: Option<&Requester>) -> Result<()> {
        self.approver(requester).roles.map(drop).ok_or_else(|| Code::Forbidden.because(OWN_CALL))
    }

    /// Whether a call waits for a decision of theirs.
    pub fn is_awaited_by(self, call: &StoredApproval) -> bool {
        let approver = self.approver(call.requested_by.as_ref());
        call.status == ApprovalStatus::Pending
            && approver.may_decide(&call.requirements)
            && approver.is_awaited(&call.requirements, &call.decisions)
    }
}

pub(super) fn check_may_decide(viewer: Viewer<'_>, approval: &StoredApproval) -> Result<()> {
    let StoredApproval { requirements, requested_by, .. } = approval;
    let approver = viewer.approver(requested_by.as_ref());
    if !approver.may_decide(requirements) {
        let why = match requirements.iter().all(|it| it.requirement.by_requester) {
            true => "Only the call's own person decides it, signed in to the console.",
            false if approver.roles.is_none() => OWN_CALL,
            false => "You have none of the roles that may decide this call.",
        };
        Err(Code::Forbidden.because(why))
    } else if approval.status != ApprovalStatus::Pending {
        Err(finished(approval))
    } else if approver.has_decided(&approval.decisions) {
        Err(Code::AlreadyDecided
            .because("You have decided this call already. It needs someone else."))
    } else {
        Ok(())
    }
}

pub(super) fn check_may_cancel(
    person: &Person,
    agent: Option<&Agent>,
    approval: &StoredApproval,
) -> Result<()> {
    if !person.oversees(agent) && !person.is(approval.user_id) {
        Err(Code::Forbidden
            .because("Only an admin, the agent's supervisor or its own person cancels a call."))
    } else {
        check_has_not_started(approval)
    }
}

pub(super) fn check_has_not_started(approval: &StoredApproval) -> Result<()> {
    match approval.status {
        ApprovalStatus::Pending | ApprovalStatus::Approved => Ok(()),
        _ => Err(finished(approval)),
    }
}

fn finished(approval: &StoredApproval) -> Problem {
    let why = format!("This call no longer waits: it is `{}`.", approval.status);
    Code::ApprovalFinished.because(why).of(approval.id)
}

/// Returns the highest risk tier among the requirements.
pub(super) fn risk_tier(requirements: &[OpenRequirement]) -> Option<RiskTier> {
    requirements.iter().filter_map(|open| open.requirement.risk_tier).max()
}
