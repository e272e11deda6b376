//! What some changes would have done to past calls.

use bawwab_model::{
    AffectedAgent, Differences, Ruling, SimulatedCall, Simulation, SimulationStatus,
};

use super::{
    Icon, State, Tone, Weight, bullets, button, choice, clock, code, disclosure, dotted, icon,
    link, name, paragraph, part, row, rule, soft, state, warning,
};
use crate::{
    html::*,
    translate::{say, t},
    visit::TRY_FIRST,
};

/// A form's second button, which shows what saving it would have done.
pub fn try_button() -> Html {
    choice(Weight::Plain, TRY_FIRST, true, t!("simulate"))
}

/// A form's main button, and then [`try_button`].
pub fn save_or_try(label: String) -> Html {
    row((button(Weight::Primary, label), try_button()))
}

pub fn simulation(simulation: &Simulation) -> Html {
    let Simulation { status, calls, total, since, differences, examples, agents, .. } = simulation;
    let (count, all) = (*calls as usize, *total as usize);
    let heading = match status {
        SimulationStatus::Done => {
            paragraph(say!("simulation-done", count = count, since = code(since.format("%F"))))
        }
        SimulationStatus::Stopped => paragraph((
            icon(Icon::Alert),
            " ",
            say!("simulation-stopped", count = count, since = clock(*since)),
        )),
        SimulationStatus::Running => {
            let words = t!("simulation-running", count = count, all = all);
            view! { <p>{words.clone()}</p><progress max=all value=count aria-label=words></progress> }.into_html()
        }
        SimulationStatus::Cancelled | SimulationStatus::Failed => {
            warning(t!(format!("simulation-{status}"), count = count, all = all))
        }
    };
    let totals = kinds(differences)
        .map(|(label, count)| view! { <div><dt>{label}</dt><dd>{count}</dd></div> });
    let totals = match (status, differences.total()) {
        (SimulationStatus::Done, 0) => paragraph(t!("simulation-no-difference")),
        _ => view! { <dl>{totals}</dl> }.into_html(),
    };
    let notes = [
        (differences.undecidable > 0).then(|| soft(t!("simulation-undecidable-note"))),
        (!simulation.unpublished.is_empty()).then(|| soft(t!("simulation-unpublished"))),
        simulation.only_readable.then(|| soft(t!("simulation-only-readable"))),
        (!agents.is_empty())
            .then(|| part(t!("simulation-agents"), bullets(agents.iter().map(agent)))),
        (!examples.is_empty())
            .then(|| disclosure(t!("simulation-examples"), bullets(examples.iter().map(example)))),
    ];
    view! { <div class="simulation">{heading}{totals}{notes}</div> }.into_html()
}

fn kinds(it: &Differences) -> [(String, u64); 4] {
    [
        (t!("simulation-refused"), it.newly_refused),
        (t!("simulation-held"), it.newly_held),
        (t!("simulation-allowed"), it.newly_allowed),
        (t!("ruling-undecidable"), it.undecidable),
    ]
}

fn agent(agent: &AffectedAgent) -> Html {
    let counts = kinds(&agent.differences).into_iter().filter(|(_, count)| *count > 0);
    let counts = counts.map(|(label, count)| format!("{label}: {count}").into_html());
    dotted([link(format!("/agents/{}", agent.id), name(&agent.name))].into_iter().chain(counts))
}

fn example(call: &SimulatedCall) -> Html {
    let tool = link(format!("/calls/{}", call.call_id), code(&call.tool));
    let change = (state(call.before), icon(Icon::Next), state(call.after));
    (row((tool, change, soft(clock(call.started_at)))), call.rule.as_ref().map(|it| soft(rule(it))))
        .into_html()
}

impl State for Ruling {
    fn look(self) -> (Tone, Icon) {
        match self {
            Self::Allowed => (Tone::Ok, Icon::Check),
            Self::Held => (Tone::Wait, Icon::Clock),
            Self::Refused => (Tone::Bad, Icon::Off),
            Self::Undecidable => (Tone::Plain, Icon::Ring),
        }
    }
}
