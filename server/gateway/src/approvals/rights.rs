//! Who may decide or cancel a held call.

use bawwab_model::{Agent, ApprovalStatus, Code, OpenRequirement, Problem, Requester, RiskTier};
use bawwab_policy::approval::is_approver;
use bawwab_store::{Reader, StoredApproval};

use crate::{identity::Person, result::Result};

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

    /// Refuses the person who asked for the call. An admin is let through while `two_person_review`
    /// is off.
    pub fn check_is_not_requester(self, requester: Option<&Requester>) -> Result<()> {
        let is_exempt = self.person.roles.is_admin() && !self.two_person_review;
        match requester.is_some_and(|it| it.user_id == self.person.user.id) && !is_exempt {
            true => {
                Err(Code::Forbidden
                    .because("You asked for this call, so someone else must decide it."))
            }
            false => Ok(()),
        }
    }
}

pub(super) fn check_may_decide(viewer: Viewer<'_>, approval: &StoredApproval) -> Result<()> {
    let person = viewer.person;
    if !is_approver(&person.roles, &approval.requirements) {
        Err(Code::Forbidden.because("You have none of the roles that may decide this call."))
    } else if approval.status != ApprovalStatus::Pending {
        Err(finished(approval))
    } else if approval.decisions.iter().any(|decision| decision.user_id == person.user.id) {
        Err(Code::AlreadyDecided
            .because("You have decided this call already. It needs someone else."))
    } else {
        viewer.check_is_not_requester(approval.requested_by.as_ref())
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
