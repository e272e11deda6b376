//! Review, which is the same for every kind of connector: discovery, the tool policy, drift and the
//! lifecycle.

use std::sync::Arc;

use bawwab_model::{
    Code, Connector, ConnectorId, ConnectorReport, Discovery, Drift, FieldError, Lifecycle,
    LifecycleAction, Page, Review, ReviewedTool, ReviewedTools, ToolSummary,
};
use bawwab_policy::{LastInspection, catalog, review, uses};
use bawwab_store::Change;

use super::{adopt::write_review, definition::connector_report};
use crate::{
    config::ConfigService,
    identity::{Admin, Person},
    result::Result,
    upstream::Upstream,
};

/// Inspects a connector now, and returns its health and the tools that it offers.
pub async fn test_connector(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    admin: &Admin,
    id: ConnectorId,
) -> Result<Discovery> {
    let mut change = config.change(admin).await?;
    change.get::<Connector>(&id).await?;
    change.audit("connector.test", &id, None, None).await?;
    change.commit().await?;
    upstream.inspect_connector(admin, id).await?;

    let snapshot = config.latest_snapshot(admin.tenant).await?;
    let state = snapshot.connector(id)?;
    let has_list =
        |it: &LastInspection| it.fault.is_none() || it.compared_at >= Some(it.checked_at);
    let answered = state.usable().filter_map(|it| it.last_inspection.as_ref()).any(has_list);
    let tools = state.live_tools().into_iter().filter(|_| answered);
    let screen = snapshot.config.screen(state);
    let tools = tools.map(|tool| review::discovered(&state.connector.system, &screen, tool));
    Ok(Discovery {
        health: state.health(upstream.stale_before()),
        flags: review::flags(state),
        tools: tools.collect(),
    })
}

/// Returns a connector's reviewed tools, with the catalog's advice on each.
pub async fn get_tool_policy(
    config: &Arc<ConfigService>,
    person: &Person,
    id: ConnectorId,
) -> Result<ReviewedTools> {
    let snapshot = config.latest_snapshot(person.tenant).await?;
    let state = snapshot.connector(id)?;
    let tools = state.tools.iter().map(|tool| ReviewedTool {
        advice: catalog::advice(&state.connector.system, &tool.definition),
        missing_arguments: bawwab_policy::arguments::missing(tool),
        ..tool.clone().into()
    });
    Ok(ReviewedTools { tools: tools.collect() })
}

/// Lists every reviewed tool, connector by connector, oldest first.
pub async fn list_tool_summaries(
    config: &Arc<ConfigService>,
    person: &Person,
) -> Result<Page<ToolSummary>> {
    let snapshot = config.latest_snapshot(person.tenant).await?;
    let mut connectors = Vec::from_iter(snapshot.config.connectors());
    connectors.sort_unstable_by_key(|state| state.connector.id);
    let summaries = connectors.into_iter().flat_map(|state| {
        state.tools.iter().map(|tool| ToolSummary {
            name: format!("{}.{}", state.connector.slug, tool.definition.name),
            connector_id: state.connector.id,
            policy: tool.policy,
        })
    });
    Ok(Page { data: summaries.collect(), next_cursor: None })
}

/// Returns how a connector's tools have drifted from the reviewed ones.
pub async fn get_drift(
    config: &Arc<ConfigService>,
    person: &Person,
    id: ConnectorId,
) -> Result<Drift> {
    let snapshot = config.latest_snapshot(person.tenant).await?;
    let state = snapshot.connector(id)?;
    let mut drift = snapshot.config.screen(state).drift();
    uses::note_receivers(&snapshot.config, &state.connector, &mut drift);
    Ok(drift)
}

/// Saves a review of a connector's tools, if they are still as the reviewer saw them. If the server
/// cannot be asked now, its last list counts, so that a tool can be blocked while its server is
/// down.
pub async fn review_tools(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    admin: &Admin,
    id: ConnectorId,
    review: Review,
) -> Result<ReviewedTools> {
    upstream.inspect_connector(admin, id).await?;
    let mut change = config.change(admin).await?;
    add_review(config, &mut change, id, review).await?;
    config.apply(change).await?;
    get_tool_policy(config, admin, id).await
}

/// Checks a review against the tools that the server last listed, and adds it to a change.
pub(crate) async fn add_review(
    config: &ConfigService,
    change: &mut Change,
    id: ConnectorId,
    review: Review,
) -> Result<()> {
    check_names(&review)?;
    let snapshot = config.snapshot_in(change).await?;
    write_review(change, snapshot.connector(id)?, review).await
}

/// Moves a connector to another status, such as by submitting or approving it.
pub async fn advance_lifecycle(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    admin: &Admin,
    id: ConnectorId,
    asked: Lifecycle,
) -> Result<ConnectorReport> {
    let Lifecycle { action, comment } = asked;
    let mut change = config.change(admin).await?;
    change.comment = comment;
    advance(&mut change, admin, id, action).await?;
    connector_report(upstream, &*config.apply(change).await?, id)
}

/// Applies a lifecycle action to a connector, as part of `change`. A refusal has written nothing.
pub(crate) async fn advance(
    change: &mut Change,
    admin: &Admin,
    id: ConnectorId,
    action: LifecycleAction,
) -> Result<()> {
    let mut connector: Connector = change.get(&id).await?;
    let from = connector.status;
    let refusal = format!("A connector in `{from}` does not take the action `{action}`.");
    connector.status =
        review::next_status(from, action).ok_or(Code::WrongStatus.because(refusal))?;
    match action {
        LifecycleAction::Submit => connector.submitted_by = Some(admin.user.id),
        LifecycleAction::Approve
            if connector.submitted_by == Some(admin.user.id)
                && change.settings().await?.two_person_review =>
        {
            let why = "You submitted this connector, so another admin must approve it.";
            return Err(Code::SecondReviewerNeeded.because(why));
        }
        _ => {}
    }
    Ok(change.update_as(&format!("connector.{action}"), &mut connector).await?)
}

fn check_names(review: &Review) -> Result<(), FieldError> {
    let mut seen: Vec<&String> = review.remove.iter().collect();
    for (place, tool) in review.tools.iter().enumerate() {
        if seen.contains(&&tool.name) {
            return Err(FieldError::invalid(format!("tools[{place}].name"), "is named twice"));
        }
        seen.push(&tool.name);
    }
    Ok(())
}
