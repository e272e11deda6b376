//! Step 3: which tools. No box starts ticked.

use super::{
    GRANT, TOOLS, VERIFY,
    candidate::{self, Candidate},
    sheet,
};
use crate::pages::{connectors::catalog, prelude::*};

const PRESETS: [&str; 3] = ["read-only", "all", "none"];

/// Models choose worse among more tools than this.
const MANY_TOOLS: usize = 40;

pub async fn page(visit: Visit) -> Answer {
    let (connector, all) = candidate::load(&visit, &visit.query).await?;
    show(move || {
        if all.is_empty() {
            let again = button_link(format!("{VERIFY}?connector={}", connector.slug), t!("back"));
            return sheet(TOOLS, Some(&connector), empty(t!("no-tools"), again));
        }
        let answers = if visit.outcome.is_some() { &visit.typed } else { &visit.query };
        let (form, ticked) = (Form::new(TOOLS), answers.all("tool"));
        let presets = PRESETS.map(|preset| {
            view! { <button name="intent" value=preset data-preset=preset>{t!(format!("preset-{preset}"))}</button> }
        });
        let rows = all.iter().map(|tool| entry(tool, ticked.contains(&&*tool.key())));
        let picker = view! {
            <div class="picker">
                <div class="pad inline">
                    <input type="search" class="scripted" data-filter="" aria-label=t!("filter-tools") placeholder=t!("filter-tools")/>
                    {end(presets)}
                </div>
                {form.field("tools").label("wizard-tools").holding(rows.collect_view())}
                <div class="pad" data-many=MANY_TOOLS role="status" hidden={ticked.len() <= MANY_TOOLS}>
                    {notice(Tone::Wait, t!("many-tools", count = MANY_TOOLS))}
                </div>
            </div>
        };
        let buttons = row((
            choice(Weight::Plain, "intent", "back", t!("back")),
            end(choice(Weight::Primary, "intent", "next", t!("continue"))),
        ));
        let carried = carry(&answers.without(&["tool", "intent", "lang", FORM_PAGE]));
        let title = (t!("wizard-tools"), subtitle(t!("wizard-tools-note")));
        sheet(
            TOOLS,
            Some(&connector),
            card(title, form.wrap((carried, no_default_button(), list((picker, pad(buttons)))))),
        )
    })
}

fn entry(tool: &Candidate, is_ticked: bool) -> Html {
    let presets: Vec<&str> = PRESETS.into_iter().filter(|preset| ticks(preset, tool)).collect();
    let is_destructive = tool.policy == ToolPolicy::Block && tool.warnings.is_empty();
    let caution = is_destructive.then_some("suggested-blocked");
    let note = tool.obstacle.or(caution).map(|key| badge(Tone::Bad, Icon::Alert, t!(key)));
    view! {
        <div class="item">
            <label class="option">
                <input
                    type="checkbox"
                    name="tool"
                    value=tool.key()
                    checked=is_ticked && tool.obstacle.is_none()
                    disabled=tool.obstacle.is_some()
                    data-presets=presets.join(" ")
                />
                <span class="row">{code(&tool.definition.name)}{nature(&tool.definition)}{note}</span>
            </label>
            {crate::pages::connectors::drift::warnings(&tool.warnings)}
            {definition(&tool.definition)}
            {catalog::reasons(tool.advice.as_ref())}
        </div>
    }
    .into_html()
}

fn ticks(preset: &str, tool: &Candidate) -> bool {
    let is_safe = tool.obstacle.is_none() && tool.policy != ToolPolicy::Block;
    is_safe && (preset == "all" || preset == "read-only" && tool.definition.only_reads())
}

pub async fn submit(visit: Visit) -> Answer {
    let answers = visit.typed.without(&["intent", FORM_PAGE, FORM_KEY]);
    match visit.typed.get("intent") {
        "back" => go(answers.at(VERIFY)),
        "next" if answers.has("tool") => go(answers.at(GRANT)),
        "next" => Err(Flaw::Required.at("tools").into()),
        preset => {
            let (_, all) = candidate::load(&visit, &answers).await?;
            let ticked = all.iter().filter(|tool| ticks(preset, tool));
            go(ticked
                .fold(answers.without(&["tool"]), |answers, tool| answers.and("tool", tool.key()))
                .at(TOOLS))
        }
    }
}
