//! Recording a step only while its agent has allowance left. The steps that are left out are
//! counted.

use std::collections::BTreeMap;

use bawwab_model::{AgentId, Rule, Run, Step, StepType};
use bawwab_store::Durability;
use chrono::TimeDelta;

use super::{Record, unrecorded::Unrecorded};
use crate::{admission::allowance::Stored, identity::Caller, result::Result};

/// How often the counts of what was not kept go on the record.
const COUNTING: TimeDelta = TimeDelta::minutes(1);
/// The store cuts a step's values to about this.
const LARGEST_STEP: usize = 80 << 10;

impl Record {
    /// Records a step if its agent has allowance left, and otherwise only counts it.
    pub(crate) async fn record_within_allowance(
        &self,
        caller: &Caller,
        run: &Run,
        what: Stored,
        step: Step,
    ) -> Result<()> {
        if self.may_keep(caller, run, what, &step) {
            self.store.record(caller.tenant, run, step, Durability::Committed).await?;
        }
        Ok(())
    }

    /// Spends the agent's allowance on a step, and returns whether it may be stored. If not, the
    /// step is counted.
    pub(crate) fn may_keep(&self, caller: &Caller, run: &Run, what: Stored, step: &Step) -> bool {
        let size = step.size().min(LARGEST_STEP);
        if self.admission.allowances.spend(run.agent_id, what, size, step.at).is_ok() {
            return true;
        }
        self.runtime.metrics.steps_not_kept.inc();
        let mut all = self.unrecorded.lock();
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
        let (now, is_last) = (self.store.now(), self.runtime.stopping.is_cancelled());
        self.admission.allowances.forget_old(now);
        let is_due = |_: &AgentId, it: &mut Unrecorded| is_last || it.since + COUNTING <= now;
        let due: Vec<_> = self.unrecorded.lock().extract_if(is_due).collect();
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
