//! A budget in memory, for a simulation.

use std::collections::{HashMap, VecDeque};

use bawwab_model::{Amount, Budget};
use chrono::{DateTime, TimeDelta, Utc};

use super::Charge;

/// What one standing approval has spent. Its charges must come oldest first.
#[derive(Default)]
pub struct Ledger {
    /// Those that have yet to lapse.
    charges: VecDeque<(DateTime<Utc>, Charge)>,
    spent: Amount,
    spent_each: HashMap<String, Amount>,
}

impl Ledger {
    /// Charges a call, and returns whether the budget had room.
    pub fn charge(&mut self, budget: &Budget, charge: Charge, at: DateTime<Utc>) -> bool {
        let period = budget.period_seconds.map(|it| TimeDelta::seconds(it.get().into()));
        let has_lapsed = |(then, _): &mut (DateTime<Utc>, Charge)| {
            period.is_some_and(|period| *then + period <= at)
        };
        while let Some((_, lapsed)) = self.charges.pop_front_if(has_lapsed) {
            self.adjust(&lapsed, |spent| spent - &lapsed.amount);
        }
        let each = charge.per.as_ref().and_then(|per| self.spent_each.get(per));
        let fits = charge.fits(budget, &self.spent, each.unwrap_or(&Amount::default()));
        if fits {
            self.adjust(&charge, |spent| spent + &charge.amount);
            self.charges.extend(period.map(|_| (at, charge)));
        }
        fits
    }

    fn adjust(&mut self, charge: &Charge, change: impl Fn(&Amount) -> Amount) {
        self.spent = change(&self.spent);
        if let Some(per) = &charge.per {
            let spent = change(&self.spent_each.remove(per).unwrap_or_default());
            self.spent_each.extend(spent.is_positive().then(|| (per.clone(), spent)));
        }
    }
}
