//! What standing approvals have spent. A charge is made under the tenant's lock, in the transaction
//! that approves its call, so neither a race nor a crash can overspend.
//!
//! Running totals spare each call from adding up all the earlier ones. Amounts come from calls'
//! arguments, and so are sealed as those are.

use bawwab_model::{Amount, ApprovalId, StandingApproval, StandingApprovalId};
use bawwab_policy::standing::Charge;
use chrono::{DateTime, TimeDelta, Utc};
use serde_json::json;

use crate::{
    Change, Column, Filter, Payload, Reader, Result, State, keys::payload::Place,
    mapping::table::table,
};

const AMOUNT: &str = "amount";

struct StoredCharge {
    id: String,
    standing_id: StandingApprovalId,
    approval_id: ApprovalId,
    per: Option<String>,
    amount: Payload,
    /// When its call was started. Until then it does not lapse, or calls could be saved up.
    at: Option<DateTime<Utc>>,
}

table! { StoredCharge, "budget_charges", "charge", id: String, standing_id, approval_id, per, amount, at }
impl State for StoredCharge {}

struct Total {
    id: String,
    standing_id: StandingApprovalId,
    spent: Payload,
}

table! { Total, "budget_totals", "total", id: String, standing_id, spent }
impl State for Total {}

impl Change {
    /// Charges a held call to a standing approval's budget, and returns whether that had room.
    pub async fn charge(
        &mut self,
        standing: &StandingApproval,
        approval_id: ApprovalId,
        charge: &Charge,
    ) -> Result<bool> {
        let (standing_id, now) = (standing.id, self.now);
        for lapsed in self.lapsed_charges(standing, now).await? {
            self.release(lapsed).await?;
        }
        let per =
            charge.per.as_ref().map(|it| self.keyring.hash("budget", &json!([standing_id, it])));
        let spent = self.total(standing_id, None).await?;
        if !charge.fits(&standing.budget, &spent, &self.total(standing_id, per.as_ref()).await?) {
            return Ok(false);
        }
        self.adjust(standing_id, per.as_ref(), |spent| spent + &charge.amount).await?;
        let id = format!("{approval_id} {standing_id}");
        let amount = self.seal_amount(&id, &charge.amount)?;
        self.put(&StoredCharge { id, standing_id, approval_id, per, amount, at: None }).await?;
        let sql =
            "UPDATE standing_approvals SET calls = calls + 1 WHERE tenant_id = $1 AND id = $2";
        let cells = vec![self.tenant.cell(), standing_id.cell()];
        self.access.run(sql, cells).await.map(|_| true)
    }

    /// Starts the period of a call's charges.
    pub(super) async fn date_charges(&mut self, approval: ApprovalId) -> Result<()> {
        for charge in self.all::<StoredCharge>(Filter::by("approval_id", &approval)).await? {
            self.put(&StoredCharge { at: Some(self.now), ..charge }).await?;
        }
        Ok(())
    }

    /// Gives back what a call that will never be sent has cost.
    pub(super) async fn refund(&mut self, approval: ApprovalId) -> Result<()> {
        for charge in self.all(Filter::by("approval_id", &approval)).await? {
            self.release(charge).await?;
        }
        Ok(())
    }

    pub(super) async fn forget_budget(&mut self, standing: StandingApprovalId) -> Result<()> {
        self.forget::<StoredCharge>(Filter::by("standing_id", &standing)).await?;
        self.forget::<Total>(Filter::by("standing_id", &standing)).await
    }

    async fn release(&mut self, charge: StoredCharge) -> Result<()> {
        let amount = self.open_amount(&charge.id, &charge.amount)?;
        self.adjust(charge.standing_id, charge.per.as_ref(), |spent| spent - &amount).await?;
        self.forget::<StoredCharge>(Filter::by("id", &charge.id)).await
    }

    /// Changes the total of all calls, and that of `per` if there is one.
    async fn adjust(
        &mut self,
        standing_id: StandingApprovalId,
        per: Option<&String>,
        change: impl Fn(&Amount) -> Amount,
    ) -> Result<()> {
        for per in [None].into_iter().chain(per.map(Some)).collect::<Vec<_>>() {
            let (id, spent) =
                (total_id(standing_id, per), change(&self.total(standing_id, per).await?));
            if spent.is_positive() {
                let spent = self.seal_amount(&id, &spent)?;
                self.put(&Total { id, standing_id, spent }).await?;
            } else {
                self.forget::<Total>(Filter::by("id", &id)).await?;
            }
        }
        Ok(())
    }
}

impl Reader {
    /// Returns what is left of a budget's `max`.
    pub async fn left_of(
        &mut self,
        standing: &StandingApproval,
        now: DateTime<Utc>,
    ) -> Result<Amount> {
        let mut left = &standing.budget.max - &self.total(standing.id, None).await?;
        for lapsed in self.lapsed_charges(standing, now).await? {
            left = &left + &self.open_amount(&lapsed.id, &lapsed.amount)?;
        }
        Ok(left)
    }

    /// Lists the charges that are older than the budget's period, and still in its totals.
    async fn lapsed_charges(
        &mut self,
        standing: &StandingApproval,
        now: DateTime<Utc>,
    ) -> Result<Vec<StoredCharge>> {
        let Some(period) = standing.budget.period_seconds else { return Ok(Vec::new()) };
        let since = now - TimeDelta::seconds(period.get().into());
        self.all(Filter::by("standing_id", &standing.id).at_most("at", &since).ordered_by("at"))
            .await
    }

    async fn total(
        &mut self,
        standing: StandingApprovalId,
        per: Option<&String>,
    ) -> Result<Amount> {
        let total = self.find::<Total>(&total_id(standing, per)).await?;
        total.map_or_else(|| Ok(Amount::default()), |it| self.open_amount(&it.id, &it.spent))
    }

    fn seal_amount(&self, id: &str, amount: &Amount) -> Result<Payload> {
        self.keyring.seal_payload(Place(self.tenant, id, AMOUNT), amount)
    }

    fn open_amount(&self, id: &str, sealed: &Payload) -> Result<Amount> {
        self.keyring.open_payload(Place(self.tenant, id, AMOUNT), sealed)
    }
}

fn total_id(standing: StandingApprovalId, per: Option<&String>) -> String {
    per.map_or_else(|| standing.to_string(), |per| format!("{standing} {per}"))
}
