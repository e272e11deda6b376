//! Making changes in a transaction that is never committed, by the code that would really make them.

use bawwab_model::{
    AgentId, ApprovalPolicy, Code, Connector, FieldError, ProposedChange, RuleChange,
    StandingStatus,
};
use bawwab_store::Change;

use super::{Simulations, world::World};
use crate::{
    admin::{
        agents::manifest::{add_use, publish_if_seen, replace_draft},
        connectors::review::add_review,
        rules::{
            approval_policies::{add_policy, patch_policy},
            grants::{add_grant, patch_grant, remove_grant, split_grant},
        },
    },
    config::snapshot::no_such_connector,
    identity::Person,
    result::Result,
};

const MOST_CHANGES: usize = 200;

/// The rules without some changes, and with them.
pub(super) struct Trial {
    pub before: World,
    pub after: World,
    /// The agents whose manifest the changes leave as a draft.
    pub unpublished: Vec<AgentId>,
}

impl Simulations {
    /// Refuses whatever the requests themselves would be refused for. An auditor may try what an
    /// admin could change.
    pub(super) async fn try_changes(
        &self,
        person: &Person,
        proposed: &[ProposedChange],
    ) -> Result<Trial> {
        if !(1..=MOST_CHANGES).contains(&proposed.len()) {
            return Err(FieldError::invalid(
                "changes",
                format!("must have from 1 to {MOST_CHANGES} requests"),
            )
            .into());
        }
        let part = |place: usize| format!("changes[{place}]");
        let read = |(place, it): (usize, &ProposedChange)| {
            it.read().map_err(|problem| problem.within(&part(place)))
        };
        let changes: Vec<RuleChange> =
            proposed.iter().enumerate().map(read).collect::<Result<_>>()?;

        let mut change = self.config.change(person).await?;
        let mut snapshot = self.config.snapshot_in(&mut change).await?;
        let (before, mut drafted) = (World::read(&mut change, &snapshot.config).await?, Vec::new());
        for (place, asked) in changes.into_iter().enumerate() {
            if let RuleChange::WriteManifest(agent, _) | RuleChange::UseConnector(agent, _) = asked
            {
                drafted.push(agent);
            }
            self.stage(&mut change, person, asked).await.map_err(|problem| {
                match problem.errors.is_empty() {
                    true => problem.within(&part(place)),
                    false => problem.within(&format!("{}.body", part(place))),
                }
            })?;
            snapshot = self.config.preview(&mut change).await?;
        }
        drafted.sort();
        drafted.dedup();
        drafted.retain(|id| snapshot.config.agent(*id).is_some_and(|it| it.draft.is_some()));
        Ok(Trial {
            before,
            after: World::read(&mut change, &snapshot.config).await?,
            unpublished: drafted,
        })
    }

    async fn stage(&self, change: &mut Change, person: &Person, asked: RuleChange) -> Result<()> {
        let config = &self.config;
        match asked {
            RuleChange::GiveStanding(new) => {
                self.approvals.add_standing(change, person, *new).await.map(drop)
            }
            RuleChange::JoinStanding(id) => self.approvals.add_giver(change, person, id).await,
            RuleChange::RevokeStanding(id) => {
                let standing = self.approvals.revocable(change, person, id).await?;
                Ok(change.end_standing(&standing, StandingStatus::Revoked).await?)
            }
            _ if !person.reads_record() => {
                Err(Code::Forbidden.because("Only an admin or an auditor tries this change."))
            }
            RuleChange::CreateGrant(new) => add_grant(config, change, new).await.map(drop),
            RuleChange::UpdateGrant(id, patch) => {
                patch_grant(config, change, id, patch).await.map(drop)
            }
            RuleChange::NarrowGrant(id, to) => split_grant(config, change, id, to).await.map(drop),
            RuleChange::DeleteGrant(id) => remove_grant(change, id).await,
            RuleChange::CreatePolicy(new) => add_policy(config, change, new).await.map(drop),
            RuleChange::UpdatePolicy(id, patch) => patch_policy(config, change, id, patch).await,
            RuleChange::DeletePolicy(id) => Ok(change.delete_by_id::<ApprovalPolicy>(&id).await?),
            RuleChange::WriteManifest(id, manifest) => {
                replace_draft(config, change, id, manifest).await.map(drop)
            }
            RuleChange::Publish(id, seen) => publish_if_seen(change, id, seen).await.map(drop),
            RuleChange::UseConnector(id, asked) => {
                add_use(config, change, id, asked).await.map(drop)
            }
            RuleChange::ReviewTools(kind, id, review) => {
                let own = change.get::<Connector>(&id).await?.system.kind();
                match kind.is_none_or(|kind| kind == own) {
                    true => add_review(config, change, id, review).await,
                    false => Err(no_such_connector()),
                }
            }
        }
    }
}
