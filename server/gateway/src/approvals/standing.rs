//! Giving, joining and revoking standing approvals.

use bawwab_model::{
    Actor, Agent, Code, FieldError, Flaw, Giver, NewStandingApproval, OrgNode, Page, Paging,
    StandingApproval, StandingApprovalFilter, StandingApprovalId, StandingApprovalReport,
    StandingStatus, trim,
};
use bawwab_policy::{Config, standing::Reach};
use bawwab_store::{Change, Filter, Reader};
use chrono::{DateTime, TimeDelta, Utc};

use super::Approvals;
use crate::{
    config::references::{check_chosen_person, referred},
    identity::Person,
    record::view::visible_to,
    result::Result,
};

const LONGEST_LIFE: TimeDelta = TimeDelta::days(90);
/// Each change of the configuration looks at all of them.
const MOST_ACTIVE: u32 = 1000;

impl Approvals {
    /// Lists the standing approvals that this person may see, newest first.
    pub async fn standing_approvals(
        &self,
        person: &Person,
        asked: StandingApprovalFilter,
        paging: &Paging,
    ) -> Result<Page<StandingApprovalReport>> {
        let snapshot = self.config.latest_snapshot(person.tenant).await?;
        let tool = asked.tool.map(|it| trim(&it).to_owned());
        let filter =
            seen_by(person, &snapshot.config).maybe("agent_id", asked.agent_id).maybe("tool", tool);
        let filter = match asked.active {
            Some(true) => filter.and("status", &StandingStatus::Active),
            Some(false) => filter.not("status", &StandingStatus::Active),
            None => filter,
        };
        let mut reader = self.store.read_at_once(person.tenant).await?;
        let page: Page<StandingApproval> = reader.page(filter.newest_first(), paging).await?;
        let mut data = Vec::new();
        for standing in page.data {
            data.push(
                report(&mut reader, &snapshot.config, person, standing, self.store.now()).await?,
            );
        }
        Ok(Page { data, next_cursor: page.next_cursor })
    }

    /// Returns a standing approval, with what is left of it.
    pub async fn standing_approval(
        &self,
        person: &Person,
        id: StandingApprovalId,
    ) -> Result<StandingApprovalReport> {
        let snapshot = self.config.latest_snapshot(person.tenant).await?;
        let mut reader = self.store.read_at_once(person.tenant).await?;
        let standing = reader.one(seen_by(person, &snapshot.config).and("id", &id)).await?;
        report(&mut reader, &snapshot.config, person, standing, self.store.now()).await
    }

    /// Stores a person's approval of calls that have yet to be made.
    pub async fn give_standing(
        &self,
        person: &Person,
        new: NewStandingApproval,
    ) -> Result<StandingApprovalReport> {
        let mut change = self.config.change(person).await?;
        let id = self.add_standing(&mut change, person, new).await?;
        change.commit().await?;
        self.standing_approval(person, id).await
    }

    /// Checks a new standing approval, and adds it to a change.
    pub(crate) async fn add_standing(
        &self,
        change: &mut Change,
        person: &Person,
        new: NewStandingApproval,
    ) -> Result<StandingApprovalId> {
        let snapshot = self.config.snapshot_in(change).await?;
        if !snapshot.config.makes_approver(&person.roles) {
            return Err(Code::Forbidden
                .because("Only someone who decides held calls approves them in advance."));
        }
        check_subject(change, &new).await?;
        if new.expires_at <= change.now || new.expires_at > change.now + LONGEST_LIFE {
            return Err(FieldError::invalid("expires_at", "must be within the next 90 days").into());
        }
        let active = Filter::by("status", &StandingStatus::Active);
        if change.count::<StandingApproval>(active).await? >= MOST_ACTIVE {
            let why = format!("{MOST_ACTIVE} standing approvals are in force. Revoke one first.");
            return Err(Code::WrongStatus.because(why));
        }
        let terms = snapshot.config.terms(&new)?;
        let mut standing = StandingApproval {
            id: StandingApprovalId::generate(),
            status: StandingStatus::Active,
            tool: terms.tool,
            fingerprint: terms.fingerprint,
            agent_id: new.agent_id,
            user_id: new.user_id,
            node_id: new.node_id,
            when: terms.when,
            budget: terms.budget,
            givers: Vec::new(),
            comment: new.comment.filter(|it| !it.is_empty()),
            destinations: terms.reach.destinations.iter().cloned().collect(),
            calls: 0,
            created_at: change.now,
            expires_at: new.expires_at,
            ended_at: None,
        };
        standing.givers.push(as_giver(person, &standing, &terms.reach, change.now)?);
        change.comment = standing.comment.clone();
        change.create(&standing).await?;
        Ok(standing.id)
    }

    /// Adds a person to a standing approval's givers, so that it can meet a quorum.
    pub async fn join_standing(
        &self,
        person: &Person,
        id: StandingApprovalId,
    ) -> Result<StandingApprovalReport> {
        let mut change = self.config.change(person).await?;
        self.add_giver(&mut change, person, id).await?;
        change.commit().await?;
        self.standing_approval(person, id).await
    }

    /// Adds a person to a standing approval's givers, as part of `change`.
    pub(crate) async fn add_giver(
        &self,
        change: &mut Change,
        person: &Person,
        id: StandingApprovalId,
    ) -> Result<()> {
        let snapshot = self.config.snapshot_in(change).await?;
        let mut standing: StandingApproval =
            change.one(seen_by(person, &snapshot.config).and("id", &id)).await?;
        let giver = as_giver(person, &standing, &snapshot.config.reach_of(&standing), change.now)?;
        standing.givers.push(giver);
        Ok(change.update_unversioned("standing_approval.join", &standing).await?)
    }

    /// Ends a standing approval. Calls that it has approved and that have not started wait again.
    pub async fn revoke_standing(&self, person: &Person, id: StandingApprovalId) -> Result<()> {
        let mut change = self.config.change(person).await?;
        let standing = self.revocable(&mut change, person, id).await?;
        self.withdraw_standing(&mut change, &standing, StandingStatus::Revoked).await?;
        Ok(change.commit().await?)
    }

    /// Reads a standing approval, or refuses if this person cannot revoke it.
    pub(crate) async fn revocable(
        &self,
        change: &mut Change,
        person: &Person,
        id: StandingApprovalId,
    ) -> Result<StandingApproval> {
        let snapshot = self.config.snapshot_in(change).await?;
        let standing: StandingApproval =
            change.one(seen_by(person, &snapshot.config).and("id", &id)).await?;
        if !may_revoke(person, &snapshot.config, &standing) {
            let why =
                "Only an approver, an admin, the agent's supervisor or its own person revokes it.";
            return Err(Code::Forbidden.because(why));
        }
        check_is_in_force(&standing, change.now).and(Ok(standing))
    }

    /// Ends the standing approvals whose time has passed. They cover nothing from that moment,
    /// whenever this runs.
    pub(crate) async fn expire_standing_approvals(&self) -> Result<()> {
        let due =
            Filter::by("status", &StandingStatus::Active).at_most("expires_at", &self.store.now());
        for (tenant, found) in self.store.locate::<StandingApproval>(due.clone().limit(100)).await?
        {
            let mut change = self.store.change(tenant, Actor::System).await?;
            if let Some(standing) =
                change.first::<StandingApproval>(due.clone().and("id", &found.id)).await?
            {
                self.withdraw_standing(&mut change, &standing, StandingStatus::Expired).await?;
            }
            change.commit().await?;
        }
        Ok(())
    }
}

async fn check_subject(change: &mut Change, new: &NewStandingApproval) -> Result<()> {
    let agent = referred::<Agent>(change, "agent_id", new.agent_id).await?;
    let node = referred::<OrgNode>(change, "node_id", new.node_id).await?;
    let error = match (agent, node) {
        (Some(agent), None) => return check_chosen_person(change, &agent, new.user_id).await,
        (None, Some(_)) if new.user_id.is_none() => return Ok(()),
        (None, Some(_)) => FieldError::invalid("user_id", "needs `agent_id`"),
        (Some(_), Some(_)) => FieldError::invalid("node_id", "cannot be given with `agent_id`"),
        (None, None) => FieldError {
            detail: "is required, or else `node_id`".to_owned(),
            ..Flaw::Required.at("agent_id")
        },
    };
    Err(error.into())
}

/// Returns the person as a giver of this standing approval, or refuses if they cannot be one.
fn as_giver(
    person: &Person,
    standing: &StandingApproval,
    reach: &Reach,
    at: DateTime<Utc>,
) -> Result<Giver> {
    let (id, email) = (person.user.id, person.user.email.clone());
    let Some(roles) = reach.roles_that_count(&person.roles) else {
        return Err(
            Code::Forbidden.because("You have none of the roles that may decide these calls.")
        );
    };
    check_is_in_force(standing, at)?;
    if standing.user_id == Some(id) {
        Err(Code::Forbidden.because("These are your own calls, so someone else must approve them."))
    } else if standing.is_given_by(id) {
        Err(Code::AlreadyDecided.because("You are one of its givers already."))
    } else {
        Ok(Giver { id, email, roles, at })
    }
}

fn check_is_in_force(standing: &StandingApproval, now: DateTime<Utc>) -> Result<()> {
    match standing.is_in_force(now) {
        true => Ok(()),
        false => Err(Code::WrongStatus.because("This standing approval has ended.")),
    }
}

/// Revoking only makes calls wait, so anyone with a stake in them may.
fn may_revoke(person: &Person, config: &Config, standing: &StandingApproval) -> bool {
    config.makes_approver(&person.roles)
        || person.is(standing.user_id)
        || person.oversees(standing.agent_id.and_then(|id| config.agent(id)))
}

/// One that is for a person's calls is hidden from ordinary members, as those calls are.
fn seen_by(person: &Person, config: &Config) -> Filter {
    if config.makes_approver(&person.roles) { Filter::all() } else { visible_to(person) }
}

async fn report(
    reader: &mut Reader,
    config: &Config,
    person: &Person,
    mut standing: StandingApproval,
    now: DateTime<Utc>,
) -> Result<StandingApprovalReport> {
    if !standing.is_in_force(now) {
        if standing.status == StandingStatus::Active {
            (standing.status, standing.ended_at) =
                (StandingStatus::Expired, Some(standing.expires_at));
        }
        return Ok(StandingApprovalReport {
            standing,
            left: None,
            unmet: Vec::new(),
            can_join: false,
            can_revoke: false,
        });
    }
    let reach = config.reach_of(&standing);
    Ok(StandingApprovalReport {
        left: Some(reader.left_of(&standing, now).await?),
        unmet: reach.unmet_by(&standing),
        can_join: as_giver(person, &standing, &reach, now).is_ok(),
        can_revoke: may_revoke(person, config, &standing),
        standing,
    })
}
