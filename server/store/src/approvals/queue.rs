//! The queue of pending calls. Their order and their count differ for each person, so no index of
//! the calls has them. Calls that are alike to everyone share a queue group, and groups are few.
//! The table `lanes` has the groups.

use std::collections::BTreeSet;

use bawwab_model::{ApprovalId, ApprovalStatus, Decision, OpenRequirement, Requester, Requirement};
use chrono::{DateTime, Utc};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::{Change, Column, Filter, Reader, Result, StoredApproval, mapping::table::table};

/// The pending calls of one risk that the same roles may decide, and the same people have decided.
pub struct QueueGroup {
    id: String,
    /// These and the `decisions` are copied from one call. The group's other calls match them only
    /// in risk, in who may decide, and in who has decided.
    pub requirements: Vec<OpenRequirement>,
    pub decisions: Vec<Decision>,
    pub requested_by: Option<Requester>,
    pub calls: u32,
}

table! { QueueGroup, "lanes", "lane", id: String, requirements, decisions, requested_by, calls }

/// A call's place in the queue. Its queue group describes it from `since` until `due_at`.
struct Queued {
    id: ApprovalId,
    lane_id: String,
    since: DateTime<Utc>,
    due_at: DateTime<Utc>,
}

table! { Queued, "queue", "approval", id: ApprovalId, lane_id, since, due_at }

impl QueueGroup {
    fn of(approval: &StoredApproval) -> Self {
        let StoredApproval { requirements, decisions, requested_by, .. } = approval.clone();
        let mut asked = BTreeSet::new();
        for open in &requirements {
            let Requirement { role, approvers, escalate_to_role, risk_tier, by_requester, .. } =
                &open.requirement;
            asked.insert((
                role,
                approvers,
                escalate_to_role.as_ref().filter(|_| open.escalated),
                risk_tier,
                by_requester,
            ));
        }
        let deciders: BTreeSet<_> = decisions
            .iter()
            .map(|it| (it.user_id, &it.roles.0, it.own_call, it.by_requester))
            .collect();
        let id = hex::encode(Sha256::digest(json!([asked, deciders, requested_by]).to_string()));
        Self { id, requirements, decisions, requested_by, calls: 1 }
    }
}

impl Change {
    /// Keeps the queue in step with a held call that was just stored.
    pub(crate) async fn requeue(&mut self, approval: &StoredApproval) -> Result<()> {
        self.leave_queue(approval.id).await?;
        if approval.status == ApprovalStatus::Pending {
            self.join_queue(approval).await?;
        }
        Ok(())
    }

    async fn join_queue(&mut self, approval: &StoredApproval) -> Result<()> {
        let (tenant, lane) = (self.tenant, QueueGroup::of(approval));
        let one_more = "ON CONFLICT (tenant_id, id) DO UPDATE SET calls = lanes.calls + 1";
        self.access.insert(tenant, &lane, None, one_more).await?;

        // A new call has never been in another queue group.
        let since = if approval.created_at == self.now { DateTime::UNIX_EPOCH } else { self.now };
        let queued = Queued { id: approval.id, lane_id: lane.id, since, due_at: approval.due_at };
        self.access.insert(tenant, &queued, None, "").await.map(drop)
    }

    async fn leave_queue(&mut self, id: ApprovalId) -> Result<()> {
        let tenant = self.tenant;
        let sql = "DELETE FROM queue WHERE tenant_id = $1 AND id = $2 RETURNING lane_id AS value";
        let left: Option<String> = self.access.value(sql, vec![tenant.cell(), id.cell()]).await?;
        let Some(lane) = left else { return Ok(()) };
        for sql in [
            "UPDATE lanes SET calls = calls - 1 WHERE tenant_id = $1 AND id = $2",
            "DELETE FROM lanes WHERE tenant_id = $1 AND id = $2 AND calls = 0",
        ] {
            self.access.run(sql, vec![tenant.cell(), lane.cell()]).await?;
        }
        Ok(())
    }
}

impl Reader {
    /// Lists the oldest of `calls` that are in this queue group, and were at `as_of`.
    pub async fn oldest_in_group(
        &mut self,
        calls: &Filter,
        lane: &QueueGroup,
        as_of: DateTime<Utc>,
        after: Option<ApprovalId>,
        most: u32,
    ) -> Result<Vec<ApprovalId>> {
        // Each plus sign keeps SQLite from preferring the index of that time to the queue group's.
        let mut filter = Filter::by("lane_id", &lane.id)
            .such_that("+since <= ? AND +due_at > ?", vec![as_of.cell(), as_of.cell()])
            .also_in::<Queued, StoredApproval>(calls);
        if let Some(after) = after {
            filter = filter.past(&after);
        }
        let queued: Vec<Queued> = self.all(filter.limit(most)).await?;
        Ok(queued.into_iter().map(|it| it.id).collect())
    }

    /// Lists those of `calls` that their queue groups do not describe at `as_of`: they have changed
    /// since, or had passed a deadline that no timer has applied.
    pub async fn regrouped_since(
        &mut self,
        calls: Filter,
        as_of: DateTime<Utc>,
    ) -> Result<Vec<StoredApproval>> {
        let clause = "id IN (SELECT id FROM queue WHERE tenant_id = ? AND since > ?
            UNION ALL SELECT id FROM queue WHERE tenant_id = ? AND due_at <= ?)";
        let cells = vec![self.tenant.cell(), as_of.cell(), self.tenant.cell(), as_of.cell()];
        self.all(calls.such_that(clause, cells)).await
    }
}
