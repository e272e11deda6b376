//! Counting the calls that fit a filter, for a chart.

use bawwab_model::{CallCounts, CallFilter, PeriodOfCalls, RecordedOutcome};
use chrono::{DateTime, Utc};

use super::{
    Record,
    search::{MOST_OPENED, OPENED_AT_ONCE, Search, open},
    sight::Sight,
    view::Readings,
};
use crate::{identity::Person, result::Result};

const MOST_COUNTED: usize = 100_000;
const COUNTED_AT_ONCE: usize = 4000;
const FEWEST_PERIODS: i64 = 12;
const MOST_PERIODS: i64 = 48;
const HOUR: u32 = 3600;
const DAY: u32 = 24 * HOUR;
const PERIODS: [u32; 9] = [60, 300, 900, HOUR, 6 * HOUR, DAY, 7 * DAY, 30 * DAY, 365 * DAY];

impl Record {
    /// Counts the calls that fit a filter, by outcome and over time.
    pub async fn count_calls(&self, person: &Person, filter: CallFilter) -> Result<CallCounts> {
        use RecordedOutcome::{Held, Running, Unknown};
        let snapshot = self.config.latest_snapshot(person.tenant).await?;
        let (search, sight) =
            (Search::new(filter, &snapshot.config)?, Sight::of(person, &snapshot.config));
        let (query, mut readings) = (search.query(&sight), Readings::default());
        let mut walk = self.walk(&sight, &search, &query, None).await?;

        // The index is enough, except for words and for an outcome that may have changed since.
        let opens_all =
            search.sought.is_some() || matches!(search.filter.outcome, Some(Held | Unknown));
        let (at_once, most) =
            if opens_all { (OPENED_AT_ONCE, MOST_OPENED) } else { (COUNTED_AT_ONCE, MOST_COUNTED) };
        let (mut calls, mut seen, mut counted_back_to) = (Vec::new(), 0, None);
        while seen < most {
            let docs = walk.take(at_once).await?;
            counted_back_to = docs.last().map(|doc| doc.started_at());
            seen += if docs.is_empty() { most } else { docs.len() };
            let (doubtful, sure): (Vec<_>, Vec<_>) =
                docs.into_iter().partition(|doc| opens_all || doc.outcome == Running);
            calls.extend(sure.iter().map(|doc| (doc.started_at().timestamp(), doc.outcome)));
            for docs in doubtful.chunks(OPENED_AT_ONCE) {
                let stored =
                    open(&mut walk, docs.to_vec()).await?.into_iter().filter_map(|(_, it)| it);
                for call in stored.filter_map(|it| search.matching(&query, &sight, it)) {
                    calls.push((call.started_at.timestamp(), call.outcome));
                    search.as_listed(call, &sight, &mut readings);
                }
            }
        }
        let is_cut = !walk.take(1).await?.is_empty();
        drop(walk);
        self.audit_readings(person, readings).await?;

        let (counted_back_to, now) = (counted_back_to.filter(|_| is_cut), self.store.now());
        let since = counted_back_to.or(search.filter.since);
        let (period_seconds, periods) =
            in_periods(&calls, since, search.filter.until.map_or(now, |it| it.min(now)));
        Ok(CallCounts { period_seconds, periods, counted_back_to })
    }
}

/// Sorts calls, each given by its start in seconds, into periods of a round length.
fn in_periods(
    calls: &[(i64, RecordedOutcome)],
    since: Option<DateTime<Utc>>,
    until: DateTime<Utc>,
) -> (u32, Vec<PeriodOfCalls>) {
    let times = || calls.iter().map(|(time, _)| *time).chain([until.timestamp()]);
    let last = times().max().unwrap_or_default();
    let first = times().chain(since.map(|it| it.timestamp().max(0))).min().unwrap_or_default();
    let fits = |length: &u32| (last - first) / i64::from(*length) < MOST_PERIODS;
    let seconds = PERIODS.into_iter().find(fits).unwrap_or(365 * DAY);
    let (length, first) = (i64::from(seconds), first.div_euclid(seconds.into()));
    let first = first.min(last.div_euclid(length) + 1 - FEWEST_PERIODS);

    let empty = |number: i64| PeriodOfCalls {
        start: DateTime::from_timestamp(number * length, 0).unwrap_or_default(),
        ..Default::default()
    };
    let mut periods: Vec<PeriodOfCalls> = (first..=last.div_euclid(length)).map(empty).collect();
    for (time, outcome) in calls {
        use RecordedOutcome::*;
        let Some(period) = periods.get_mut((time.div_euclid(length) - first) as usize) else {
            continue;
        };
        *match outcome {
            Succeeded => &mut period.succeeded,
            Failed | Unknown | Unpaired => &mut period.failed,
            Held | Running => &mut period.held,
            Refused | Rejected | Expired | Cancelled => &mut period.refused,
        } += 1;
    }
    (seconds, periods)
}
