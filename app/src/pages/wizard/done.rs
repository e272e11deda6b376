//! Step 5: where each agent stands, and what to do next.

use super::{DONE, candidate, consent, sheet, summary};
use crate::pages::{
    agents::draft,
    connectors::{self, is_own_submission},
    directory::whole_agents,
    prelude::*,
};

pub async fn page(visit: Visit) -> Answer {
    let (connector, all) = candidate::load(&visit, &visit.query).await?;
    // Attaching again would change nothing, so its dry run tells how things stand now.
    let answers = visit.query.without(&[consent::DENIES]);
    let reached = candidate::preview(&visit, &all, &answers).await?.agents;
    let agents = whole_agents(&visit, reached.iter().map(|it| it.id).collect()).await?;
    // Again, so that Publish never sends a draft newer than the one that the dry run judged.
    let attached = candidate::preview(&visit, &all, &answers).await?;
    let needs_another = connectors::needs_another_reviewer(&visit, &connector).await?;
    show(move || {
        let mut chosen = candidate::chosen(&all, &answers);
        chosen.sort_by_key(|tool| candidate::waits(tool, &answers));
        let tools: Vec<&str> = chosen.iter().map(|tool| tool.definition.name.as_str()).collect();
        let rows = attached.agents.iter().filter_map(|report| {
            let agent = agents.iter().find(|agent| agent.id == report.id)?;
            Some(entry(agent, report, &connector, needs_another, &tools))
        });
        let none = attached
            .agents
            .is_empty()
            .then(|| empty(t!("summary-no-agents"), button_link("/agents", t!("agents"))));
        let away =
            pad(row(button_link(format!("/tools/{}", connector.slug), t!("view-connector"))));
        sheet(DONE, Some(&connector), card(t!("wizard-saved"), (rows.collect_view(), none, away)))
    })
}

fn entry(
    agent: &Agent,
    report: &AttachedAgent,
    connector: &ConnectorReport,
    needs_another: bool,
    tools: &[&str],
) -> Html {
    let in_review = connector.status == ConnectorStatus::Review;
    let obstacle = match connector.status {
        _ if agent.status == AgentStatus::Paused => Some(t!("stands-paused")),
        ConnectorStatus::Review if needs_another => Some(word(Code::SecondReviewerNeeded)),
        ConnectorStatus::Review if !is_own_submission(&visit(), connector) => {
            Some(t!("stands-submitted-by-another"))
        }
        ConnectorStatus::Draft | ConnectorStatus::Disabled => Some(word(Code::ConnectorInactive)),
        ConnectorStatus::Review | ConnectorStatus::Active => None,
    };
    let version = agent.manifest(ManifestChoice::Draft).map_or(0, |it| it.version);
    let standing = match agent.draft {
        Some(_) => badge(Tone::Wait, Icon::Ring, t!("stands-draft", version = version)),
        None => badge(Tone::Ok, Icon::Check, t!("stands-published", version = version)),
    };
    let path = format!("/agents/{}", agent.id);
    let publish = (obstacle.is_none() && (agent.draft.is_some() || in_review)).then(|| {
        if report.has_other_changes {
            return primary_link(format!("{path}?tab=manifest"), t!("agent-review-draft"));
        }
        Form::new(format!("/tools/connect/publish/{}", agent.id)).wrap((
            hidden("connector", &connector.slug),
            agent.draft.as_ref().map(draft::seen),
            button(Weight::Primary, t!("wizard-publish")),
        ))
    });
    let is_given = |tool: &&str| report.withheld_tools.iter().all(|it| it.name != *tool);
    let tool = tools.iter().copied().find(is_given);
    let tool = tool.map(|tool| format!("{}.{tool}", connector.slug)).unwrap_or_default();
    let choice =
        if agent.draft.is_some() { ManifestChoice::Draft } else { ManifestChoice::Published };
    let mut trial = visit().query.only(&["project_id"]).and("tool", tool).and("version", choice);
    if in_review {
        trial = trial.and("approving", &connector.slug);
    }
    let trial = trial.at(&format!("{path}/playground"));
    pad((
        row((strong(name(&agent.name)), standing, end(publish))),
        obstacle.map(|it| notice(Tone::Wait, it)),
        report.has_other_changes.then(|| notice(Tone::Wait, t!("stands-other-changes"))),
        summary::waiting(report).map(paragraph),
        summary::withheld(report),
        row((
            button_link(trial, t!("test-in-playground")),
            button_link(
                format!("/workflows?tab=triggers&agent_id={}", agent.id),
                t!("trigger-new"),
            ),
            button_link(format!("{path}?tab=systems"), t!("view-systems")),
        )),
    ))
}

/// Publishing also activates a connector that this admin submitted.
pub async fn publish(visit: Visit, Path(id): Path<AgentId>) -> Answer {
    let connector = connectors::by_slug(&visit, visit.typed.get("connector")).await?;
    if visit.typed.has("manifest") {
        draft::publish_seen(&visit, id).await?;
    }
    if is_own_submission(&visit, &connector) {
        let approve = body!(Lifecycle { action: LifecycleAction::Approve });
        visit.advance_integration(connector.id, approve).await?;
    }
    done("done-published")
}
