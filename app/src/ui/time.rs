//! Times: on the clock where they are evidence, and otherwise as a distance from now.

use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};

use crate::{html::*, translate::t, visit::visit};

/// "2026-03-01 14:05:09 UTC"
pub fn clock(at: DateTime<Utc>) -> Html {
    let (exact, shown) =
        (at.to_rfc3339_opts(SecondsFormat::Secs, true), at.format("%F %T UTC").to_string());
    view! { <time class="clock" dir="ltr" datetime=exact>{shown}</time> }.into_html()
}

/// "3 minutes ago"
pub fn ago(at: DateTime<Utc>) -> Html {
    match visit().now - at {
        since if since < TimeDelta::minutes(1) => time(at, t!("just-now")),
        since => time(at, t!("ago", span = span(since))),
    }
}

/// "in 3 minutes"
pub fn ahead(at: DateTime<Utc>) -> Html {
    match at - visit().now {
        until if until < TimeDelta::minutes(1) => time(at, t!("in-a-moment")),
        until => time(at, t!("ahead", span = span(until))),
    }
}

/// In its largest unit, to the nearest one, and in the case that follows a preposition.
pub fn span(length: TimeDelta) -> String {
    let seconds = usize::try_from(length.num_seconds()).unwrap_or(0);
    let of = |unit: usize| (seconds + unit / 2) / unit;
    match seconds {
        ..60 => t!("span-seconds", count = seconds),
        60..3570 => t!("span-minutes", count = of(60)),
        3570..171_000 => t!("span-hours", count = of(3600)),
        _ => t!("span-days", count = of(86_400)),
    }
}

/// A length that someone has set, in the largest unit that needs no rounding.
pub fn exact_span(seconds: u32) -> String {
    let units = [(86_400, "span-days"), (3600, "span-hours"), (60, "span-minutes")];
    let fitting = units.into_iter().find(|(unit, _)| seconds.is_multiple_of(*unit));
    let (unit, key): (u32, &str) = fitting.unwrap_or((1, "span-seconds"));
    t!(key, count = seconds / unit)
}

fn time(at: DateTime<Utc>, words: String) -> Html {
    let exact = at.to_rfc3339_opts(SecondsFormat::Secs, true);
    view! { <time datetime=exact.clone() title=exact>{words}</time> }.into_html()
}
