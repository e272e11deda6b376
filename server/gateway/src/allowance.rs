//! Bounds what one agent can make the store keep without any call being sent, on each node. What
//! is not kept is counted.

use std::collections::{BTreeMap, HashMap};

use bawwab_model::{AgentId, Code, Rule, Run, Step, StepType, TenantId};
use bawwab_store::Durability;
use chrono::{DateTime, TimeDelta, Utc};
use parking_lot::Mutex;

use crate::{Caller, Gateway, Result};

const WINDOW: TimeDelta = TimeDelta::hours(1);
/// How often the counts of what was not kept go on the record.
const COUNTING: TimeDelta = TimeDelta::minutes(1);
/// The store cuts a step's values to about this.
const LARGEST_STEP: usize = 80 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::Display)]
pub(crate) enum Kept {
    #[strum(to_string = "refusals")]
    Refusal,
    #[strum(to_string = "notes")]
    Note,
    #[strum(to_string = "searches")]
    Search,
    #[strum(to_string = "runs")]
    Run,
    #[strum(to_string = "held calls")]
    HeldCall,
}

impl Kept {
    /// In each window: how many, and how many bytes.
    fn most(self) -> (u32, usize) {
        match self {
            Self::Refusal | Self::Note | Self::Search | Self::Run => (1_000, 4 << 20),
            Self::HeldCall => (5_000, 512 << 20),
        }
    }
}

#[derive(Default)]
pub(crate) struct Allowances {
    spent: Mutex<HashMap<(AgentId, Kept), Spent>>,
    unrecorded: Mutex<HashMap<AgentId, Unrecorded>>,
}

struct Spent {
    since: DateTime<Utc>,
    count: u32,
    bytes: usize,
}

struct Unrecorded {
    tenant: TenantId,
    /// The run of the first of them, which gets the note.
    run: Run,
    since: DateTime<Utc>,
    /// By the refusal's code, or else by what they were.
    counts: BTreeMap<String, u64>,
}

impl Allowances {
    /// Counts one more, or refuses it until the window ends.
    pub fn spend(
        &self,
        agent: AgentId,
        what: Kept,
        bytes: usize,
        now: DateTime<Utc>,
    ) -> Result<()> {
        let mut all = self.spent.lock();
        let fresh = || Spent { since: now, count: 0, bytes: 0 };
        let spent = all.entry((agent, what)).or_insert_with(fresh);
        if spent.since + WINDOW <= now {
            *spent = fresh();
        }
        let (most, most_bytes) = what.most();
        if spent.count >= most || spent.bytes >= most_bytes {
            let left = (spent.since + WINDOW - now).num_seconds() + 1;
            let why = format!(
                "This agent has had as many {what} stored as it may in an hour. Try again later."
            );
            let refusal = Code::RateLimited.because(why).by(Rule::StorageLimit);
            return Err(refusal.retry_after(left.try_into().unwrap_or(u16::MAX)));
        }
        spent.count += 1;
        spent.bytes += bytes;
        Ok(())
    }
}

impl Gateway {
    pub(crate) async fn record_within_allowance(
        &self,
        caller: &Caller,
        run: &Run,
        what: Kept,
        step: Step,
    ) -> Result<()> {
        if self.may_keep(caller, run, what, &step) {
            self.store.record(caller.tenant, run, step, Durability::Committed).await?;
        }
        Ok(())
    }

    /// Whether the agent has room for this step. If not, the step is counted.
    pub(crate) fn may_keep(&self, caller: &Caller, run: &Run, what: Kept, step: &Step) -> bool {
        let size = step.size().min(LARGEST_STEP);
        if self.allowances.spend(run.agent_id, what, size, step.at).is_ok() {
            return true;
        }
        self.metrics.steps_not_kept.inc();
        let mut all = self.allowances.unrecorded.lock();
        let unrecorded = all.entry(run.agent_id).or_insert_with(|| Unrecorded {
            tenant: caller.tenant,
            run: run.clone(),
            since: step.at,
            counts: BTreeMap::new(),
        });
        let label = step.code.map_or_else(|| what.to_string(), |code| code.to_string());
        *unrecorded.counts.entry(label).or_default() += 1;
        false
    }

    /// Puts the counts that are a minute old on the record, or all of them when Bawwab stops.
    pub(crate) async fn record_counts(&self) -> Result<()> {
        let (now, is_last) = (self.now(), self.stopping.is_cancelled());
        self.allowances.spent.lock().retain(|_, spent| now < spent.since + WINDOW);
        let is_due = |_: &AgentId, it: &mut Unrecorded| is_last || it.since + COUNTING <= now;
        let due: Vec<_> = self.allowances.unrecorded.lock().extract_if(is_due).collect();
        for (_, Unrecorded { tenant, run, counts, .. }) in due {
            let counts: Vec<String> =
                counts.iter().map(|(label, count)| format!("{label} × {count}")).collect();
            let detail = Some(format!(
                "Over this agent's hourly allowance, and not recorded: {}.",
                counts.join(", ")
            ));
            let note = Step {
                detail,
                rule: Some(Rule::StorageLimit),
                ..Step::new(run.id, StepType::Note, "bawwab", now)
            };
            self.store.record(tenant, &run, note, Durability::Committed).await?;
        }
        Ok(())
    }
}
