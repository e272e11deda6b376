//! Recording what was not sent only while its agent has allowance left. What is left out is counted.

use std::collections::BTreeMap;

use bawwab_model::{CallRecord, Code, Quota, Rule, Run, Step, StepType};
use bawwab_store::{Durability, kept_size};
use chrono::TimeDelta;

use super::{Record, unrecorded::Unrecorded};
use crate::{admission::allowance::Stored, identity::Caller, result::Result};

/// How often the counts of what was not kept go on the record.
const COUNTING: TimeDelta = TimeDelta::minutes(1);

impl Record {
    /// Records a call that was not sent if its agent has allowance left, and otherwise only counts
    /// it.
    pub(crate) async fn record_within_allowance(
        &self,
        caller: &Caller,
        run: &Run,
        what: Stored,
        kind: StepType,
        call: CallRecord,
    ) -> Result<()> {
        if self.may_keep(caller, run, what, kept_size(&call), call.code) {
            self.store.record_call(caller.tenant, run, kind, call, Durability::Committed).await?;
        }
        Ok(())
    }

    /// Spends the agent's allowance on so many bytes, and returns whether they may be stored. If
    /// not, they are counted under their refusal's `code`, or else as `what`.
    pub(crate) fn may_keep(
        &self,
        caller: &Caller,
        run: &Run,
        what: Stored,
        size: usize,
        code: Option<Code>,
    ) -> bool {
        let now = self.store.now();
        if self.admission.allowances.spend(run.quota(), what, size, now).is_ok() {
            return true;
        }
        self.runtime.metrics.steps_not_kept.inc();
        let mut all = self.unrecorded.lock();
        let unrecorded = all.entry(run.quota()).or_insert_with(|| Unrecorded {
            tenant: caller.tenant,
            run: run.clone(),
            since: now,
            counts: BTreeMap::new(),
        });
        let label = code.map_or_else(|| what.to_string(), |code| code.to_string());
        *unrecorded.counts.entry(label).or_default() += 1;
        false
    }

    /// Puts the counts that are a minute old on the record, or all of them when Bawwab stops.
    pub(crate) async fn record_counts(&self) -> Result<()> {
        let (now, is_last) = (self.store.now(), self.runtime.stopping.is_cancelled());
        self.admission.allowances.forget_old(now);
        self.admission.rates.forget_idle(now);
        let is_due = |_: &Quota, it: &mut Unrecorded| is_last || it.since + COUNTING <= now;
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
            self.store.record_step(tenant, &run, note).await?;
        }
        Ok(())
    }
}
