//! A bar for each hour, stacked by outcome, and the same numbers as a table.

use chrono::TimeDelta;

use crate::pages::prelude::*;

const OUTCOMES: [&str; 4] = ["succeeded", "held", "failed", "refused"];

pub fn of(hours: &[HourOfCalls]) -> Html {
    let tallest = hours.iter().map(total).max().unwrap_or(0);
    if tallest == 0 {
        return empty(t!("no-calls-today"), button_link("/runs", t!("runs")));
    }
    let totals = OUTCOMES.into_iter().enumerate().map(|(at, outcome)| {
        let sum: u32 = hours.iter().filter_map(|hour| counts(hour).get(at).copied()).sum();
        view! { <div><dt><i class=outcome></i>{t!(format!("calls-{outcome}"))}</dt><dd>{sum}</dd></div> }
    });
    let bars = hours.iter().zip(0u32..).map(|(hour, place)| bar(hour, place, tallest));
    let busy = hours.iter().rev().filter(|hour| total(hour) > 0).map(|hour| {
        let [succeeded, held, failed, refused] = counts(hour).map(IntoHtml::into_html);
        [code(hour.start.format("%H:%M")), succeeded, held, failed, refused]
    });
    let headings =
        ["hour", "succeeded", "held", "failed", "refused"].map(|key| t!(format!("calls-{key}")));
    let length = TimeDelta::hours(hours.len().try_into().unwrap_or_default());
    view! {
        <figure class="chart">
            <dl>{totals.collect_view()}</dl>
            {soft(t!("busiest-hour", count = tallest))}
            <svg viewBox=format!("0 0 {} {tallest}", hours.len() * 10) preserveAspectRatio="none" aria-hidden="true">
                {bars.collect_view()}
            </svg>
            {row((soft(t!("ago", span = span(length))), end(soft(t!("chart-now")))))}
            {disclosure(t!("chart-table"), table(headings, busy))}
        </figure>
    }
    .into_html()
}

fn bar(hour: &HourOfCalls, place: u32, tallest: u32) -> Html {
    let mut top = tallest;
    let parts = OUTCOMES.into_iter().zip(counts(hour)).filter(|(_, count)| *count > 0);
    let parts = parts.map(|(outcome, count)| {
        top -= count;
        view! { <rect class=outcome x=place * 10 + 1 y=top width="8" height=count/> }
    });
    parts.collect_view().into_html()
}

fn counts(hour: &HourOfCalls) -> [u32; 4] {
    [hour.succeeded, hour.held, hour.failed, hour.refused]
}

fn total(hour: &HourOfCalls) -> u32 {
    counts(hour).iter().sum()
}
