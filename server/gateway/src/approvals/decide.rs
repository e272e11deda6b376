//! What people do with a held call: decide it, or cancel it.

use std::sync::Arc;

use bawwab_model::{
    Agent, Approval, ApprovalId, ApprovalStatus, Cancellation, Code, Comment, Decision, Flaw,
    NewDecision, Step, StepType, User, UserId, Verdict,
};
use bawwab_policy::approval::due_at;
use bawwab_store::{Change, Filter, StoredApproval};

use super::{
    Approvals,
    rights::{Viewer, check_may_cancel, check_may_decide},
    transition::{audit, end, record, step_of},
};
use crate::{identity::Person, outbox::notice::Notice, result::Result};

impl Approvals {
    /// Stores a person's decision on a held call, and starts the call once it has enough approvals.
    pub async fn decide(
        self: &Arc<Self>,
        person: &Person,
        id: ApprovalId,
        new: NewDecision,
    ) -> Result<Approval> {
        // A deadline counts from its time, not from when the timer gets to it.
        self.apply_deadlines(person.tenant, id).await?;

        let mut change = self.config.change(person).await?;
        let decider = decider(&mut change, person, new.user_id).await?;
        change.actor = decider.actor();
        let mut approval: StoredApproval = change.get(&id).await?;
        let two_person_review = change.settings().await?.two_person_review;
        check_may_decide(Viewer { person: &decider, two_person_review }, &approval)?;
        // A key that names another user must not get its owner round the rule.
        Viewer { person, two_person_review }
            .check_is_not_requester(approval.requested_by.as_ref())?;
        let own_call =
            approval.requested_by.as_ref().is_some_and(|it| it.user_id == decider.user.id);
        let Person { user: User { id: user_id, email, .. }, roles, .. } = decider;
        let NewDecision { decision, comment, .. } = new;
        let comment = comment.filter(|comment| !comment.is_empty());
        let did = if decision == Verdict::Approve { "approved" } else { "rejected" };
        let own = if own_call { " They had asked for it themselves." } else { "" };
        let detail = Some(format!("{email} {did} it.{own}{}", quoted(comment.as_ref())));

        if decision == Verdict::Reject {
            let why = format!(
                "A person rejected this call, and it did not run.{} Do not try another way.",
                quoted(comment.as_ref())
            );
            end(
                &mut approval,
                &change,
                ApprovalStatus::Rejected,
                Code::ApprovalRejected.because(why),
            )?;
        }
        approval.decisions.push(Decision {
            user_id,
            email,
            roles,
            relayed_by: (user_id != person.user.id).then_some(person.user.id),
            own_call,
            decision,
            comment,
            at: change.now,
        });
        if decision == Verdict::Approve {
            (approval.status, approval.due_at) =
                match due_at(&approval.requirements, &approval.decisions) {
                    Some(due_at) => (ApprovalStatus::Pending, due_at),
                    None => (ApprovalStatus::Approved, change.now),
                };
        }

        let decided = Step { detail, ..step_of(&approval, &change, StepType::ApprovalDecided)? };
        record(&mut change, decided).await?;
        audit(&mut change, "approval.decide", &approval).await?;
        if approval.status != ApprovalStatus::Pending {
            self.outbox.announce(&mut change, Notice::decided(&approval)).await?;
        }
        self.save(change, &approval).await?;
        if approval.status == ApprovalStatus::Approved {
            self.start_approved(person.tenant, id);
        }
        self.view(person, approval).await
    }

    /// Cancels a held call that has not started. Only an admin or the agent's supervisor may.
    pub async fn cancel(
        &self,
        person: &Person,
        id: ApprovalId,
        asked: Cancellation,
    ) -> Result<Approval> {
        let mut change = self.config.change(person).await?;
        let mut approval: StoredApproval = change.get(&id).await?;
        let agent = change.find::<Agent>(&approval.agent_id).await?;
        check_may_cancel(person, agent.as_ref(), &approval)?;
        let why = format!(
            "A person cancelled this call, and it did not run.{}",
            quoted(asked.comment.as_ref())
        );
        end(
            &mut approval,
            &change,
            ApprovalStatus::Cancelled,
            Code::ApprovalCancelled.because(why),
        )?;
        self.close_undecided(change, "approval.cancel", &approval).await?;
        self.view(person, approval).await
    }

    /// Cancels those of these calls that have not started. `cause` begins the sentence that says
    /// why.
    pub(crate) async fn cancel_calls(
        &self,
        change: &mut Change,
        calls: Filter,
        cause: &str,
    ) -> Result<()> {
        for mut approval in change.all::<StoredApproval>(calls.unstarted()).await? {
            let why =
                Code::ApprovalCancelled.because(format!("{cause}, and this call did not run."));
            end(&mut approval, change, ApprovalStatus::Cancelled, why)?;
            self.record_undecided(change, "approval.cancel", &approval).await?;
            change.put_approval(&approval).await?;
            self.note_ended(change.tenant(), &approval);
        }
        Ok(())
    }
}

/// Returns whose decision this is. That is the caller, or the user whom a key made with
/// `may_act_for_users` names. Only an admin can make such a key, so it loses that power when its
/// owner stops being one.
async fn decider(change: &mut Change, person: &Person, named: Option<UserId>) -> Result<Person> {
    let may_act =
        person.api_key.as_ref().is_some_and(|key| key.may_act_for_users) && person.user.is_admin();
    match named {
        Some(id) if may_act => {
            let user = change.find::<User>(&id).await?.ok_or(Flaw::NotFound.at("user_id"))?;
            if !user.is_active() {
                return Err(Code::Forbidden.because(format!("That user is `{}`.", user.status)));
            }
            Ok(Person { api_key: person.api_key.clone(), ..Person::of(person.tenant, user) })
        }
        Some(id) if id != person.user.id => Err(Code::Forbidden
            .because("Only an admin's key made with `may_act_for_users` can name a user.")),
        _ => Ok(person.clone()),
    }
}

fn quoted(comment: Option<&Comment>) -> String {
    comment.map(|comment| format!(" Their comment: \"{comment}\".")).unwrap_or_default()
}
