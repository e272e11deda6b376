//! Runs: each stretch of an agent's work, and its steps.

pub mod step;

use super::{prelude::*, projects};

pub fn routes() -> Router {
    Router::new().route("/runs", get(list_page)).route("/runs/{id}", get(run_page))
}

async fn list_page(visit: Visit) -> Answer {
    let query = visit.query.only(&["agent_id", "project_id", "user_id", "cursor"]);
    let page: Page<RunReport> = visit.list_runs().params(query.clone()).await?;
    let people: Vec<UserId> = page.data.iter().filter_map(|it| it.run.user_id).collect();
    let directory = Directory::load(&visit).await?.with_people(&visit, people).await?;
    let is_filtered = query.has("user_id") || query.has("agent_id") || query.has("project_id");
    show(move || {
        let runs = match (page.data.is_empty(), is_filtered) {
            (false, _) => run_table(&page.data, &directory),
            (true, true) => empty(t!("run-no-match"), button_link("/runs", t!("clear-filters"))),
            (true, false) => empty(t!("run-none"), button_link("/agents", t!("run-see-agents"))),
        };
        let filter = (is_filtered || !page.data.is_empty()).then(|| filter(&directory));
        let body = (filter, runs, pager(page.next_cursor.as_deref()));
        Sheet::new(t!("runs")).note(t!("run-list-note")).body(body)
    })
}

fn filter(directory: &Directory) -> Html {
    let form = Form::filter();
    let agents = or_none(t!("run-any-agent"), directory.agent_choices());
    let agent = form.field("agent_id").label("agent").select(agents);
    let project = (!directory.projects.is_empty()).then(|| {
        let offered = or_none(t!("project-any"), projects::offered(&directory.projects));
        form.field("project_id").select(offered)
    });
    form.wrap(inline((agent, project, button(Weight::Plain, t!("filter")))))
}

fn run_table(runs: &[RunReport], directory: &Directory) -> Html {
    let rows = runs.iter().map(|RunReport { run, calls, first_tool, last_tool }| {
        let opened = link(format!("/runs/{}", run.id), clock(run.started_at));
        let last = last_tool.iter().filter(|_| last_tool != first_tool);
        let tools = joined(first_tool.iter().chain(last).map(code), " … ".to_owned());
        let count =
            if *calls >= 100 { t!("run-many-calls") } else { t!("call-count", count = *calls) };
        let project = run.project_id.map(|_| directory.project(run.project_id));
        let caller =
            dotted([directory.caller(run.agent_id, run.user_id)].into_iter().chain(project));
        [opened, caller, (tools, soft(count)).into_html(), ago(run.last_active_at)]
    });
    bare_card(table([t!("call-started"), t!("agent"), t!("calls"), t!("run-last-activity")], rows))
}

async fn run_page(visit: Visit, Path(id): Path<RunId>) -> Answer {
    let run: Run = visit.read_run(id).await?;
    let steps: Page<Step> = visit.list_steps(id).after(visit.query.get("cursor")).await?;
    let directory = Directory::naming(&visit, [run.agent_id].into()).await?;
    let directory = directory.with_people(&visit, run.user_id).await?;
    show(move || {
        let note = dotted([
            directory.caller(run.agent_id, run.user_id),
            directory.project(run.project_id),
            say!("run-started", when = clock(run.started_at)),
            say!("run-last-active", when = ago(run.last_active_at)),
        ]);
        let others = button_link(format!("/runs?agent_id={}", run.agent_id), t!("run-same-agent"));
        let body = (timeline(&steps.data), pager(steps.next_cursor.as_deref()));
        Sheet::new(t!("run-title")).back("/runs", t!("runs")).note(note).actions(others).body(body)
    })
}

fn timeline(steps: &[Step]) -> Html {
    if steps.is_empty() {
        return empty(t!("run-no-steps"), button_link(visit().address(), t!("refresh")));
    }
    let entries = steps.iter().map(step::entry).collect_view();
    card(t!("run-steps"), view! { <ol class="run-steps">{entries}</ol> })
}
