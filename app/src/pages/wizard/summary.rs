//! What saving step 4 will change, from a dry run of it, and the consent that it needs.

use super::consent;
use crate::pages::prelude::*;

pub fn of(
    preview: Option<&Result<Attached, Problem>>,
    form: &Form,
    answers: &Params,
    connector: &ConnectorReport,
    directory: &Directory,
) -> Html {
    let attached = match preview {
        None => return soft(t!("summary-needs-recipients")),
        Some(Err(problem)) => {
            return (warning(t!("summary-refused")), technical(&problem.detail)).into_html();
        }
        Some(Ok(attached)) => attached,
    };
    let counted = |key: &str, count: usize| (count > 0).then(|| say!(key, count = count));
    let submitted =
        (attached.connector_status != connector.status).then(|| say!("summary-submitted"));
    let changes = [
        counted("summary-reviewed", attached.reviewed.len()),
        submitted,
        counted("summary-grants", attached.grants.len()),
        counted("summary-policies", attached.approval_policies.len()),
        attached.agents.is_empty().then(|| say!("summary-no-agents")),
    ];
    let drafts = attached.agents.iter().map(|agent| {
        let (who, version) = (name(&agent.name), agent.version);
        let listed = match (agent.published, agent.withheld_tools.is_empty()) {
            (true, _) => say!("summary-unchanged", agent = who),
            (false, true) => say!("summary-draft", agent = who, version = version),
            (false, false) => say!("summary-draft-lists", agent = who, version = version),
        };
        (listed, " ", waiting(agent), withheld(agent)).into_html()
    });

    let gains = &attached.immediate_gains;
    let at_once = (!gains.is_empty()).then(|| {
        let agents = listed(gains.iter().map(|gain| name(&gain.name)));
        let each = gains
            .iter()
            .map(|gain| dotted([name(&gain.name), listed(gain.tools.iter().map(code))]));
        notice(
            Tone::Wait,
            (
                paragraph(say!("summary-at-once", agents = agents)),
                bullets(each),
                consent::ask(consent::GAINS, form, answers, attached),
            ),
        )
    });
    let denies = attached.overridden_denies.iter().map(|deny| {
        dotted([code(&deny.tool_pattern), directory.subject(deny.agent_id, deny.node_id)])
    });
    let denied = (!attached.overridden_denies.is_empty()).then(|| {
        notice(
            Tone::Wait,
            (
                paragraph(t!("summary-denies")),
                bullets(denies),
                consent::ask(consent::DENIES, form, answers, attached),
            ),
        )
    });
    (bullets(changes.into_iter().flatten().chain(drafts)), at_once, denied).into_html()
}

/// "None will wait" is left unsaid beside a withheld tool, where it would read as "all will run".
pub fn waiting(agent: &AttachedAgent) -> Option<Html> {
    match agent.waiting_tools.as_slice() {
        [] => agent.withheld_tools.is_empty().then(|| say!("none-will-wait")),
        tools => Some(say!("these-will-wait", tools = listed(tools.iter().map(code)))),
    }
}

pub fn withheld(agent: &AttachedAgent) -> Option<Html> {
    let tools = agent
        .withheld_tools
        .iter()
        .map(|tool| dotted([code(&tool.name), refusing_rule(&tool.rule)]));
    (!agent.withheld_tools.is_empty())
        .then(|| notice(Tone::Bad, (paragraph(t!("these-are-withheld")), bullets(tools))))
}
