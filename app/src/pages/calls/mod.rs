//! Calls: searching them, one call's story, and the log that proves them.

mod call;
mod filter;
mod log;

use super::prelude::*;

const MOST_GLIMPSED: usize = 4;
const LONGEST_GLIMPSE: usize = 30;

pub fn routes() -> Router {
    Router::new()
        .route("/calls", get(page))
        .route("/calls/log", get(log::page))
        .route("/calls/{id}", get(call::page))
        .route("/calls/{id}/check", post(call::check))
}

/// The way from something to its calls. `filter` is the API's name for it.
pub fn calls_link(filter: &str, id: impl ToString) -> Html {
    button_link(Params::default().and(filter, id).at("/calls"), t!("see-calls"))
}

async fn page(visit: Visit) -> Answer {
    let asked = filter::asked(&visit.query);
    let paged = asked.with("cursor", visit.query.get("cursor"));
    let (found, mistake) = match visit.list_calls().params(paged).await.map_err(Problem::from) {
        Err(problem) if problem.code == Code::InvalidInput => {
            (FoundCalls::default(), Some(problem))
        }
        found => (found?, None),
    };
    let counts: Option<CallCounts> = match found.data.is_empty() || visit.query.has("cursor") {
        true => None,
        false => Some(visit.count_calls().params(asked.clone()).await?),
    };
    let people = found.data.iter().filter_map(|it| it.user_id).chain(visit.query.parsed("user_id"));
    let directory =
        Directory::load(&visit).await?.with_people(&visit, people.collect::<Vec<_>>()).await?;
    let offered = filter::Offered::load(&visit, &directory).await?;
    show(move || {
        let list = match (&mistake, found.data.is_empty()) {
            (Some(problem), _) => Some(mistakes(problem)),
            (None, false) => Some(call_table(&found.data, &directory)),
            (None, true) if found.next_cursor.is_some() => None,
            (None, true) if asked.0.is_empty() => {
                Some(empty(t!("run-none"), button_link("/agents", t!("run-see-agents"))))
            }
            (None, true) => {
                Some(empty(t!("no-calls-fit"), button_link("/calls", t!("clear-filters"))))
            }
        };
        let stopped = found.searched_back_to.map(|at| {
            notice(Tone::Wait, paragraph(say!("calls-searched-back-to", when = clock(at))))
        });
        let exports = (!found.data.is_empty()).then(|| exports(&asked));
        Sheet::new(t!("calls"))
            .note(t!("calls-note"))
            .actions((exports, button_link("/calls/log", t!("call-log"))))
            .body((
                filter::form(&directory, &offered),
                counts.as_ref().map(over_time),
                list,
                stopped,
                pager(found.next_cursor.as_deref()),
            ))
    })
}

fn over_time(counts: &CallCounts) -> Html {
    let cut =
        counts.counted_back_to.map(|at| soft(say!("calls-counted-back-to", when = clock(at))));
    bare_card(pad((chart(&counts.periods, counts.period_seconds), cut)))
}

fn call_table(calls: &[CallRecord], directory: &Directory) -> Html {
    let rows = calls.iter().map(|call| {
        let opened = link(format!("/calls/{}", call.id), clock(call.started_at));
        let what = (code(&call.tool), call.arguments.as_ref().map(glimpse)).into_html();
        [opened, directory.caller(call.agent_id, call.user_id), what, state(call.outcome)]
    });
    bare_card(table([t!("call-started"), t!("agent"), t!("tool"), t!("status")], rows))
}

fn mistakes(problem: &Problem) -> Html {
    notice(Tone::Bad, (paragraph(t!("calls-bad-filter")), flaws_of_address(problem)))
}

/// Each value stands apart, so that an Arabic one does not reorder its neighbours.
fn glimpse(arguments: &Value) -> Html {
    let fields = arguments.as_object().into_iter().flatten().take(MOST_GLIMPSED);
    soft(dotted(fields.map(|(field, value)| {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let more = if text.chars().nth(LONGEST_GLIMPSE).is_some() { "…" } else { "" };
        let (field, text) =
            (format!("{field:.LONGEST_GLIMPSE$}"), format!("{text:.LONGEST_GLIMPSE$}{more}"));
        (code(field), " ", name(&text)).into_html()
    })))
}

fn exports(asked: &Params) -> Html {
    let address = |format: ExportFormat| visit().calls_export(asked.with("format", format));
    let csv = button_link(address(ExportFormat::Csv), t!("audit-export-csv"));
    (csv, button_link(address(ExportFormat::Jsonl), t!("audit-export-jsonl"))).into_html()
}
