//! The calls that wait, in one person's order: what they can decide first, then highest risk, then
//! oldest.

use std::collections::BTreeMap;

use bawwab_model::{AgentId, ApprovalId, ApprovalStatus, OpenRequirement, Page, Paging};
use bawwab_policy::approval::{self, waited_for};
use bawwab_store::{Filter, Lane, Reader, StoredApproval, foreign_cursor};
use chrono::{DateTime, Utc};

use super::{
    Approvals,
    rights::{Viewer, risk_tier},
};
use crate::{identity::Person, result::Result};

/// A call's rank and id, which sort as the queue does.
type Place = (u8, ApprovalId);

impl Approvals {
    /// The cursor has the time of the first page, as of which later pages are ordered, so that a
    /// decision or an escalation moves no call across it.
    pub(super) async fn queue_of(
        &self,
        person: &Person,
        agent: Option<AgentId>,
        paging: &Paging,
    ) -> Result<Page<StoredApproval>> {
        let (as_of, after) = match &paging.cursor {
            Some(cursor) => parse(cursor)
                .map(|(as_of, place)| (as_of, Some(place)))
                .ok_or_else(foreign_cursor)?,
            None => (self.store.now(), None),
        };
        let mut reader = self.store.read_at_once(person.tenant).await?;
        let viewer = Viewer::of(person, &mut reader).await?;
        let mut calls: Vec<StoredApproval> = match agent {
            // One agent can have only so many.
            Some(agent) => {
                let pending = Filter::by("status", &ApprovalStatus::Pending);
                reader.all(pending.and("agent_id", &agent)).await?
            }
            None => candidates(&mut reader, viewer, as_of, after, paging.limit.get() + 1).await?,
        };
        let place = |it: &StoredApproval| {
            let is_theirs =
                waited_for(person.user.id, &person.roles, &it.requirements, &it.decisions, as_of)
                    && viewer.check_is_not_requester(it.requested_by.as_ref()).is_ok();
            (rank(is_theirs, &it.requirements), it.id)
        };
        calls.retain(|call| Some(place(call)) > after);
        calls.sort_by_cached_key(place);
        Ok(Page::cut(calls, paging, |last| {
            let (rank, id) = place(last);
            format!("{}-{rank:02}-{id}", as_of.timestamp_micros())
        }))
    }

    /// How many calls wait for a decision that this person can make.
    pub(crate) async fn waiting_for(&self, person: &Person) -> Result<usize> {
        let mut reader = self.config.read(person);
        let viewer = Viewer::of(person, &mut reader).await?;
        let lanes: Vec<Lane> = reader.all(Filter::all()).await?;
        Ok(lanes.iter().filter(|lane| waits_for(viewer, lane)).map(|it| it.calls as usize).sum())
    }
}

/// Calls among which are the `most` that follow `after`.
async fn candidates(
    reader: &mut Reader,
    viewer: Viewer<'_>,
    as_of: DateTime<Utc>,
    after: Option<Place>,
    most: u32,
) -> Result<Vec<StoredApproval>> {
    let mut ranks = BTreeMap::<u8, Vec<Lane>>::new();
    for lane in reader.all::<Lane>(Filter::all()).await? {
        ranks.entry(rank(waits_for(viewer, &lane), &lane.requirements)).or_default().push(lane);
    }
    let mut places: Vec<Place> = Vec::new();
    for (rank, lanes) in ranks.split_off(&after.map_or(0, |(rank, _)| rank)) {
        let after = after.and_then(|(reached, id)| (reached == rank).then_some(id));
        for lane in lanes {
            for id in reader.oldest_in_lane(&lane, as_of, after, most).await? {
                places.push((rank, id));
            }
        }
        if places.len() >= most as usize {
            break;
        }
    }
    places.sort_unstable();
    let ids: Vec<ApprovalId> = places.into_iter().take(most as usize).map(|(_, id)| id).collect();
    let mut calls: Vec<StoredApproval> = reader.all(Filter::with_ids(&ids)).await?;
    calls.extend(reader.out_of_lane(as_of).await?);
    Ok(calls)
}

fn waits_for(viewer: Viewer<'_>, lane: &Lane) -> bool {
    let Person { user, roles, .. } = viewer.person;
    approval::waits_for(user.id, roles, &lane.requirements, &lane.decisions)
        && viewer.check_is_not_requester(lane.requested_by.as_ref()).is_ok()
}

fn rank(is_theirs: bool, requirements: &[OpenRequirement]) -> u8 {
    10 * u8::from(!is_theirs) + risk_tier(requirements).map_or(9, |tier| 8 - tier as u8)
}

fn parse(cursor: &str) -> Option<(DateTime<Utc>, Place)> {
    let (micros, place) = cursor.split_once('-')?;
    let (rank, id) = place.split_once('-')?;
    let as_of = DateTime::from_timestamp_micros(micros.parse().ok()?)?;
    Some((as_of, (rank.parse().ok()?, id.parse().ok()?)))
}
