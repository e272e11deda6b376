//! The connector's part of an attachment. A draft is reviewed, and no earlier review is loosened.

use bawwab_model::{
    Attachment, Code, ConnectorStatus, FieldError, LifecycleAction, Review, Tool, ToolChoice,
    ToolPolicy, ToolReview,
};
use bawwab_policy::{Config, ConnectorState, catalog, review};
use bawwab_store::Change;

use crate::{
    admin::connectors::{
        adopt::{outdated, write_review},
        review::advance,
    },
    identity::Admin,
    result::Result,
};

/// Reviews and submits a draft connector, or validates the choices against an existing review.
/// Returns the tools whose policy it wrote.
pub(super) async fn settle(
    change: &mut Change,
    admin: &Admin,
    config: &Config,
    state: &ConnectorState,
    asked: &Attachment,
) -> Result<Vec<String>> {
    let (id, status) = (state.connector.id, state.connector.status);
    let mut written = Vec::new();
    if status == ConnectorStatus::Draft {
        // Other agents may have these tools, so a choice never loosens their review.
        for choice in &asked.tools {
            reviewed(state, &choice.name).map_or(Ok(()), |tool| check_floor(tool, choice))?;
        }
        let tools = reviews(config, state, &asked.tools);
        written.extend(tools.iter().map(|tool| tool.name.clone()));
        write_review(change, state, Review { tools, remove: Vec::new(), comment: None }).await?;
        advance(change, admin, id, LifecycleAction::Submit).await?;
    } else {
        asked.tools.iter().try_for_each(|choice| check_reviewed(state, choice))?;
    }
    if asked.publish && matches!(status, ConnectorStatus::Draft | ConnectorStatus::Review) {
        match advance(change, admin, id, LifecycleAction::Approve).await {
            Err(problem) if problem.code == Code::SecondReviewerNeeded => {}
            approved => approved?,
        }
    }
    Ok(written)
}

/// Makes reviews for the chosen tools, then for the rest as suggested. An earlier review counts
/// before a suggestion.
fn reviews(config: &Config, state: &ConnectorState, choices: &[ToolChoice]) -> Vec<ToolReview> {
    let (system, live) = (&state.connector.system, state.live_tools());
    let screen = config.screen(state);
    let suggest = |tool| screen.suggested_policy(tool, &screen.warnings(tool));
    let review_of = |name: &str, fingerprint: String, policy: ToolPolicy| ToolReview {
        name: name.to_owned(),
        fingerprint,
        policy,
        unscoped: None,
        limits: None,
        redact: None,
        allow_credentials: None,
        mask_credentials: None,
    };
    let mut tools = Vec::new();
    for choice in choices {
        let offered = live.iter().copied().find(|it| it.name == choice.name);
        let earlier = reviewed(state, &choice.name).map(|tool| tool.policy);
        let suggested = offered.map_or(ToolPolicy::Block, suggest);
        let is_forced = system.source().always_holds(&choice.name);
        let chosen = if is_forced { ToolPolicy::Approve } else { strictest(choice) };
        let policy = earlier.unwrap_or(suggested.min(chosen));
        let advice =
            offered.filter(|_| earlier.is_none()).and_then(|it| catalog::advice(system, it));
        let policy = advice.map_or(policy, |advice| policy.max(advice.floor()));
        tools.push(review_of(&choice.name, choice.fingerprint.clone(), policy));
    }
    for definition in live {
        let name = &definition.name;
        let is_settled =
            reviewed(state, name).is_some() || choices.iter().any(|choice| choice.name == *name);
        if !is_settled && review::defect(definition).is_none() {
            // A resource is data, so one that was passed over is given to nobody, even by a template.
            let policy = if definition.primitive.is_some() {
                ToolPolicy::Block
            } else {
                suggest(definition)
            };
            tools.push(review_of(name, review::fingerprint(definition), policy));
        }
    }
    tools
}

fn check_reviewed(state: &ConnectorState, choice: &ToolChoice) -> Result<()> {
    match reviewed(state, &choice.name) {
        None => refuse(choice, "has not been reviewed"),
        Some(tool) if tool.held.is_some() => refuse(choice, "is held for review"),
        Some(tool) if tool.fingerprint != choice.fingerprint => {
            Err(outdated(&choice.name, "has changed since you saw it"))
        }
        Some(tool) => check_floor(tool, choice),
    }
}

fn check_floor(tool: &Tool, choice: &ToolChoice) -> Result<()> {
    match tool.policy {
        policy if policy <= strictest(choice) => Ok(()),
        ToolPolicy::Block => refuse(choice, "the reviewed policy blocks"),
        _ => refuse(choice, "must wait under the reviewed policy"),
    }
}

fn refuse(choice: &ToolChoice, why: &str) -> Result<()> {
    Err(FieldError::invalid("tools", format!("names `{}`, which {why}", choice.name)).into())
}

/// The strictest reviewed policy under which the tool does what was chosen.
fn strictest(choice: &ToolChoice) -> ToolPolicy {
    if choice.requires_approval { ToolPolicy::Approve } else { ToolPolicy::Read }
}

fn reviewed<'a>(state: &'a ConnectorState, name: &str) -> Option<&'a Tool> {
    state.tools.iter().find(|tool| tool.definition.name == name)
}
