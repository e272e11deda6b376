//! The queue of pending calls, in one person's order: what they can decide first, then highest
//! risk, then oldest.

use std::collections::BTreeMap;

use bawwab_model::{ApprovalId, OpenRequirement, Page, Paging};
use bawwab_store::{Filter, QueueGroup, Reader, StoredApproval, foreign_cursor};
use chrono::{DateTime, Utc};

use super::{
    Approvals,
    rights::{Viewer, risk_tier},
};
use crate::{identity::Person, result::Result};

/// A call's rank and id, which sort as the queue does.
type Position = (u8, ApprovalId);

impl Approvals {
    /// Returns a page of the `pending` calls in this person's order. The cursor has the time of the
    /// first page, and later pages are ordered as of then, so that a decision or an escalation
    /// moves no call across it.
    pub(super) async fn queue_of(
        &self,
        person: &Person,
        pending: Filter,
        paging: &Paging,
    ) -> Result<Page<StoredApproval>> {
        let (as_of, after) = match &paging.cursor {
            Some(cursor) => parse(cursor)
                .map(|(as_of, position)| (as_of, Some(position)))
                .ok_or_else(foreign_cursor)?,
            None => (self.store.now(), None),
        };
        let mut reader = self.store.read_at_once(person.tenant).await?;
        let viewer = Viewer::of(person, &mut reader).await?;
        let most = paging.limit.get() + 1;
        // An index finds a few calls sooner than a walk through the queue groups does.
        let mut calls: Vec<StoredApproval> = reader.all(pending.clone().limit(most)).await?;
        if calls.len() == most as usize {
            calls = candidates(&mut reader, viewer, pending, as_of, after, most).await?;
        }
        let position = |it: &StoredApproval| {
            let approver = viewer.approver(it.requested_by.as_ref());
            let is_theirs = approver.was_awaited(&it.requirements, &it.decisions, as_of);
            (rank(is_theirs, &it.requirements), it.id)
        };
        calls.retain(|call| Some(position(call)) > after);
        calls.sort_by_cached_key(position);
        Ok(Page::cut(calls, paging, |last| {
            let (rank, id) = position(last);
            format!("{}-{rank:02}-{id}", as_of.timestamp_micros())
        }))
    }

    /// Counts the calls that wait for a decision that this person can make.
    pub(crate) async fn waiting_for(&self, person: &Person) -> Result<usize> {
        let mut reader = self.config.read(person);
        let viewer = Viewer::of(person, &mut reader).await?;
        let groups: Vec<QueueGroup> = reader.all(Filter::all()).await?;
        Ok(groups.iter().filter(|group| waits_for(viewer, group)).map(|it| it.calls as usize).sum())
    }
}

/// Reads a set of the `pending` calls that includes the `most` that follow `after`.
async fn candidates(
    reader: &mut Reader,
    viewer: Viewer<'_>,
    pending: Filter,
    as_of: DateTime<Utc>,
    after: Option<Position>,
    most: u32,
) -> Result<Vec<StoredApproval>> {
    let mut ranks = BTreeMap::<u8, Vec<QueueGroup>>::new();
    for group in reader.all::<QueueGroup>(Filter::all()).await? {
        ranks.entry(rank(waits_for(viewer, &group), &group.requirements)).or_default().push(group);
    }
    let mut positions: Vec<Position> = Vec::new();
    for (rank, groups) in ranks.split_off(&after.map_or(0, |(rank, _)| rank)) {
        let after = after.and_then(|(reached, id)| (reached == rank).then_some(id));
        for group in groups {
            for id in reader.oldest_in_group(&pending, &group, as_of, after, most).await? {
                positions.push((rank, id));
            }
        }
        if positions.len() >= most as usize {
            break;
        }
    }
    positions.sort_unstable();
    let ids: Vec<ApprovalId> =
        positions.into_iter().take(most as usize).map(|(_, id)| id).collect();
    let mut calls: Vec<StoredApproval> = reader.all(Filter::with_ids(&ids)).await?;
    calls.extend(reader.regrouped_since(pending, as_of).await?);
    Ok(calls)
}

fn waits_for(viewer: Viewer<'_>, group: &QueueGroup) -> bool {
    viewer.approver(group.requested_by.as_ref()).is_awaited(&group.requirements, &group.decisions)
}

fn rank(is_theirs: bool, requirements: &[OpenRequirement]) -> u8 {
    10 * u8::from(!is_theirs) + risk_tier(requirements).map_or(9, |tier| 8 - tier as u8)
}

fn parse(cursor: &str) -> Option<(DateTime<Utc>, Position)> {
    let (micros, position) = cursor.split_once('-')?;
    let (rank, id) = position.split_once('-')?;
    let as_of = DateTime::from_timestamp_micros(micros.parse().ok()?)?;
    Some((as_of, (rank.parse().ok()?, id.parse().ok()?)))
}
