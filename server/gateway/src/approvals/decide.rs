//! Deciding held calls, one or several at a time.

use std::sync::Arc;

use bawwab_model::{
    Approval, ApprovalId, ApprovalStatus, Code, DecidedCalls, Decision, FieldError, Flaw,
    NewDecision, NewDecisions, PageSize, SkippedCall, Step, StepType, User, UserId, Verdict,
};
use bawwab_store::{Change, StoredApproval};

use super::{
    Approvals,
    obstacle::{needs_own_decision, obstacles},
    rights::{Viewer, check_may_decide},
    transition::{audit, count_approvals, end, quoted, record, step_of},
};
use crate::{identity::Person, outbox::notice::Notice, result::Result};

/// Whether a call is decided by itself, or together with others.
#[derive(Clone, Copy, PartialEq)]
enum Manner {
    Alone,
    Together,
}

impl Approvals {
    /// Stores a person's decision on a held call, and starts the call once it has enough approvals.
    pub async fn decide(
        self: &Arc<Self>,
        person: &Person,
        id: ApprovalId,
        new: NewDecision,
    ) -> Result<Approval> {
        self.view(person, self.store_decision(person, id, new, Manner::Alone).await?).await
    }

    /// Decides several held calls alike, and skips those that cannot be decided so. If that is all
    /// of them, the first one's refusal is the error.
    pub async fn decide_several(
        self: &Arc<Self>,
        person: &Person,
        new: NewDecisions,
    ) -> Result<DecidedCalls> {
        let NewDecisions { ids, decision, comment, user_id } = new;
        let most = PageSize::LARGEST.get() as usize;
        if !(1..=most).contains(&ids.len()) {
            return Err(FieldError::invalid(
                "ids",
                format!("must have from 1 to {most} held calls"),
            )
            .into());
        }
        let (mut outcome, mut first_refusal) = (DecidedCalls::default(), None);
        for (place, &id) in ids.iter().enumerate() {
            if ids.iter().take(place).any(|earlier| *earlier == id) {
                continue;
            }
            let new = NewDecision { decision, comment: comment.clone(), arguments: None, user_id };
            match self.store_decision(person, id, new, Manner::Together).await {
                Ok(_) => outcome.decided.push(id),
                Err(refusal) => {
                    let (code, detail) = (refusal.code, refusal.detail.clone());
                    outcome.skipped.push(SkippedCall { id, code, detail });
                    first_refusal.get_or_insert(refusal);
                }
            }
        }
        first_refusal.filter(|_| outcome.decided.is_empty()).map_or(Ok(outcome), Err)
    }

    async fn store_decision(
        self: &Arc<Self>,
        person: &Person,
        id: ApprovalId,
        new: NewDecision,
        manner: Manner,
    ) -> Result<StoredApproval> {
        // A deadline counts from its time, not from when the timer gets to it.
        self.apply_deadlines(person.tenant, id).await?;

        let mut change = self.config.change(person).await?;
        let mut approval: StoredApproval = change.get(&id).await?;
        let decision = decision_on(&mut change, person, &approval, &new).await?;
        match (decision.decision, new.arguments) {
            (Verdict::Approve, Some(_)) => {
                let why =
                    "can be suggested only with `reject`, since what runs is what the agent asked";
                return Err(FieldError::invalid("arguments", why).into());
            }
            (Verdict::Approve, None) if manner == Manner::Together => {
                self.check_fits_a_batch(&mut change, &approval).await?
            }
            (Verdict::Reject, Some(arguments)) => {
                self.suggest(&mut change, &approval, arguments).await?
            }
            (_, None) => {}
        }
        change.comment = decision.comment.clone();
        let detail = Some(sentence(&decision));
        add_decision(&mut approval, &change, decision)?;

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
        Ok(approval)
    }

    async fn check_fits_a_batch(
        &self,
        change: &mut Change,
        approval: &StoredApproval,
    ) -> Result<()> {
        let snapshot = self.config.snapshot_in(change).await?;
        let arguments = change.shown_values(approval.id).await?.arguments;
        let obstacles = obstacles(change, &snapshot.config, std::slice::from_ref(approval)).await?;
        if needs_own_decision(approval, arguments.as_ref()) || !obstacles.is_empty() {
            let why = "This call is a database write or a repeat, has hidden values, or could not run now. Decide it by itself.";
            return Err(Code::OwnDecisionNeeded.because(why).of(approval.id));
        }
        Ok(())
    }
}

/// Makes the decision that a request asks for, or refuses it. The change is then the decider's.
async fn decision_on(
    change: &mut Change,
    person: &Person,
    approval: &StoredApproval,
    new: &NewDecision,
) -> Result<Decision> {
    let decider = decider(change, person, new.user_id).await?;
    change.actor = decider.actor();
    let two_person_review = change.settings().await?.two_person_review;
    let (viewer, requester) =
        (Viewer { person: &decider, two_person_review }, approval.requested_by.as_ref());
    check_may_decide(viewer, approval)?;
    let relayed_by = (decider.user.id != person.user.id).then_some(person.user.id);
    if relayed_by.is_some() {
        // A key that names another user must not get its owner round the rule.
        Viewer { person, two_person_review }.check_is_not_requester(requester)?;
    }
    let approver = viewer.approver(requester);
    Ok(Decision {
        user_id: approver.user,
        email: decider.user.email.clone(),
        roles: decider.roles.clone(),
        relayed_by,
        own_call: approver.roles.is_some()
            && requester.is_some_and(|it| it.user_id == approver.user),
        by_requester: approver.is_requester,
        standing_approval_id: None,
        decision: new.decision,
        comment: new.comment.clone().filter(|comment| !comment.is_empty()),
        at: change.now,
    })
}

/// Adds a decision, and gives the call the status that follows.
fn add_decision(approval: &mut StoredApproval, change: &Change, decision: Decision) -> Result<()> {
    let (verdict, comment) = (decision.decision, quoted(decision.comment.as_ref()));
    approval.decisions.retain(|in_advance| in_advance.user_id != decision.user_id);
    approval.decisions.push(decision);
    if verdict == Verdict::Reject {
        let why = format!("A person rejected this call, and it did not run.{comment}");
        return end(
            approval,
            change,
            ApprovalStatus::Rejected,
            Code::ApprovalRejected.because(why),
        );
    }
    count_approvals(approval, change.now);
    Ok(())
}

fn sentence(
    Decision { email, decision, own_call, by_requester, comment, .. }: &Decision,
) -> String {
    let did = if *decision == Verdict::Approve { "approved" } else { "rejected" };
    let own = if *own_call || *by_requester { " They had asked for it themselves." } else { "" };
    format!("{email} {did} it.{own}{}", quoted(comment.as_ref()))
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
