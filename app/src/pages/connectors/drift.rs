//! What a server has added, changed or dropped since its review, for a person to decide.

use super::policy::{KEEP, REMOVE, chooser, footer, policies};
use crate::pages::prelude::*;

pub fn panel(
    form: &Form,
    drift: &Drift,
    tools: &[ReviewedTool],
    users: &[AgentUse],
) -> Option<Html> {
    let is_first = tools.is_empty();
    let changed = drift.changed.iter().map(|tool| {
        let was = tools.iter().find(|it| it.definition.name == tool.name);
        let note = was.map(|was| t!("drift-was", policy = word(was.policy)));
        entry(form, tool, badge(Tone::Wait, Icon::Triangle, t!("drift-changed")), note, None)
    });
    let added = drift.added.iter().map(|tool| {
        let note = tool
            .suggested_policy
            .map(|it| t!("drift-suggested", policy = t!(format!("choose-{it}"))));
        let start = tool.suggested_policy.filter(|_| is_first);
        entry(form, tool, badge(Tone::Ok, Icon::Dot, t!("drift-new")), note, start)
    });
    let dropped = drift.dropped.iter().map(|tool| {
        let count = users.iter().filter(|user| user.tools.contains(&tool.name)).count();
        let note = t!("drift-had-it", count = count);
        entry(form, tool, badge(Tone::Bad, Icon::Cross, t!("drift-dropped")), Some(note), None)
    });
    let entries: Vec<Html> = changed.chain(added).chain(dropped).collect();
    let title = if is_first { t!("drift-first-title") } else { t!("drift-title") };
    (!entries.is_empty()).then(|| {
        let content = list((entries, visit().is_admin().then(footer)));
        card((title, subtitle(t!("drift-note"))), content)
    })
}

fn entry(
    form: &Form,
    tool: &DriftedTool,
    mark: Html,
    note: Option<String>,
    start: Option<ToolPolicy>,
) -> Html {
    let is_adoptable = tool.live.is_some() && tool.error.is_none();
    let mut offered = vec![(KEEP.to_owned(), t!("choose-keep"))];
    offered.extend(policies().into_iter().filter(|_| is_adoptable));
    offered.extend(tool.reviewed.as_ref().map(|_| (REMOVE.to_owned(), t!("choose-remove"))));
    let start = start.filter(|_| is_adoptable).map_or(KEEP.to_owned(), |policy| policy.to_string());
    let choice = (visit().is_admin() && offered.len() > 1).then(|| {
        let fingerprint = tool.fingerprint.as_deref().unwrap_or_default();
        chooser(form, &tool.name, fingerprint, KEEP).value(start).segments(offered)
    });

    let defect =
        tool.error.as_deref().map(|error| (warning(t!("not-adoptable")), technical(error)));
    let content = match (&tool.reviewed, &tool.live) {
        (Some(reviewed), Some(live)) if reviewed == live => soft(t!("drift-changed-back")),
        (Some(reviewed), Some(live)) => changes(reviewed, live),
        (None, Some(live)) => whole(live),
        (_, None) => ().into_html(),
    };
    let advice = super::catalog::preselected(tool.advice.as_ref());
    pad((
        row((mark, code(&tool.name), note.map(soft), end(choice))),
        defect,
        is_adoptable.then(|| receivers(tool)),
        warnings(&tool.warnings),
        advice,
        content,
    ))
}

/// Who gets the tool as soon as it is adopted.
fn receivers(tool: &DriftedTool) -> Html {
    if tool.given_to.is_empty() {
        return soft(t!("drift-given-to-nobody"));
    }
    let agents = tool.given_to.iter().map(|it| link(format!("/agents/{}", it.id), name(&it.name)));
    let is_namesake = tool.is_granted_by_name && tool.reviewed.is_none();
    let who = soft(say!("drift-given-to", agents = listed(agents)));
    (is_namesake.then(|| warning(t!("drift-namesake"))), who).into_html()
}

/// What in a definition may mislead a model, with the text in question.
pub fn warnings(all: &[ToolWarning]) -> Html {
    let one =
        |it: &ToolWarning| (warning(word(it.kind)), soft(code(&it.place)), quoted(&it.excerpt));
    all.iter().map(one).collect_view().into_html()
}

/// Everything that a model would be told, since any of it can carry an instruction.
fn whole(tool: &ToolDefinition) -> Html {
    (row(nature(tool)), definition(tool)).into_html()
}

fn changes(was: &ToolDefinition, is: &ToolDefinition) -> Html {
    let words = |title: String, was: &Option<String>, is: &Option<String>| {
        let [before, after] = [was, is].map(|text| text.as_deref().unwrap_or_default());
        (was != is).then(|| part(title, boxed(word_diff(before, after))))
    };
    let fields =
        |title: String, was: Value, is: Value| field_diff(&was, &is).map(|it| part(title, it));
    let now_does = (was.only_reads() != is.only_reads())
        .then(|| row((access(was.only_reads()), icon(Icon::Next), access(is.only_reads()))));
    let hints = field_diff(&json!(was.annotations), &json!(is.annotations));
    (
        words(t!("tool-title"), &was.title, &is.title),
        words(t!("tool-description"), &was.description, &is.description),
        fields(t!("tool-listed-as"), json!(was.primitive), json!(is.primitive)),
        fields(t!("tool-inputs"), json!(was.input_schema), json!(is.input_schema)),
        fields(t!("tool-outputs"), json!(was.output_schema), json!(is.output_schema)),
        hints.map(|hints| part(t!("tool-hints"), (now_does, hints))),
    )
        .into_html()
}
