//! A bar for each period of time, stacked by outcome, and the same numbers as a table.

use bawwab_model::PeriodOfCalls;

use super::{code, disclosure, end, exact_span, row, soft, table};
use crate::{html::*, translate::t};

const OUTCOMES: [&str; 4] = ["succeeded", "held", "failed", "refused"];

/// Draws periods that are each `seconds` long. Returns `None` if none has a call.
pub fn chart(periods: &[PeriodOfCalls], seconds: u32) -> Option<Html> {
    let tallest = periods.iter().map(total).max().filter(|it| *it > 0)?;
    let totals = OUTCOMES.into_iter().enumerate().map(|(at, outcome)| {
        let sum: u32 = periods.iter().filter_map(|it| counts(it).get(at).copied()).sum();
        view! { <div><dt><i class=outcome></i>{t!(format!("calls-{outcome}"))}</dt><dd>{sum}</dd></div> }
    });
    let start =
        |it: &PeriodOfCalls| code(it.start.format(if seconds < 86_400 { "%F %R" } else { "%F" }));
    let bars = periods.iter().zip(0u32..).map(|(period, place)| bar(period, place, tallest));
    let busy = periods.iter().rev().filter(|it| total(it) > 0).map(|it| {
        let [succeeded, held, failed, refused] = counts(it).map(IntoHtml::into_html);
        [start(it), succeeded, held, failed, refused]
    });
    let headings =
        ["period", "succeeded", "held", "failed", "refused"].map(|key| t!(format!("calls-{key}")));
    let figure = view! {
        <figure class="chart">
            <dl>{totals.collect_view()}</dl>
            {soft(t!("chart-scale", span = exact_span(seconds), count = tallest))}
            <svg viewBox=format!("0 0 {} {tallest}", periods.len() * 10) preserveAspectRatio="none" aria-hidden="true">
                {bars.collect_view()}
            </svg>
            {row((soft(periods.first().map(start)), end(soft(periods.last().map(start)))))}
            {disclosure(t!("chart-table"), table(headings, busy))}
        </figure>
    };
    Some(figure.into_html())
}

fn bar(period: &PeriodOfCalls, place: u32, tallest: u32) -> Html {
    let mut top = tallest;
    let parts = OUTCOMES.into_iter().zip(counts(period)).filter(|(_, count)| *count > 0);
    let parts = parts.map(|(outcome, count)| {
        top -= count;
        view! { <rect class=outcome x=place * 10 + 1 y=top width="8" height=count/> }
    });
    parts.collect_view().into_html()
}

fn counts(period: &PeriodOfCalls) -> [u32; 4] {
    [period.succeeded, period.held, period.failed, period.refused]
}

fn total(period: &PeriodOfCalls) -> u32 {
    counts(period).iter().sum()
}
