//! Turning a reviewer's choices into stored tools, each pinned to the definition that they saw.

use bawwab_model::{
    Code, Connector, FieldError, Flaw, Problem, Review, Tool, ToolDefinition, ToolId, ToolPolicy,
    ToolReview,
};
use bawwab_policy::{
    ConnectorState, Schema,
    arguments::{self, GivenRules},
    catalog, review,
};
use bawwab_store::Change;
use chrono::{DateTime, Utc};

use crate::result::Result;

/// Stores the tools that a review adopts and deletes those that it removes, as part of `change`.
pub(crate) async fn write_review(
    change: &mut Change,
    state: &ConnectorState,
    review: Review,
) -> Result<()> {
    let is_named = |tool: &Tool| {
        let name = &tool.definition.name;
        review.remove.contains(name) || review.tools.iter().any(|asked| asked.name == *name)
    };
    let before: Vec<Tool> = state.tools.iter().filter(|tool| is_named(tool)).cloned().collect();
    let is_known = |name: &String| before.iter().any(|tool| tool.definition.name == *name);
    if let Some(place) = review.remove.iter().position(|name| !is_known(name)) {
        return Err(Flaw::NotFound.at(format!("remove[{place}]")).into());
    }

    // Names that are safe as they are go first, so that `a_b` keeps its own beside `a.b`.
    let mut asked: Vec<(usize, ToolReview)> = review.tools.into_iter().enumerate().collect();
    asked.sort_by_key(|(_, tool)| !tool.name.chars().all(review::is_safe));
    let (live, mut after) = (state.live_tools(), Vec::<Tool>::new());
    for (place, asked) in asked {
        after.push(adopt(state, &live, &after, asked, &format!("tools[{place}]"), change.now)?);
    }
    change.raise_version_of::<Connector>(&state.connector.id).await?;
    change.comment = review.comment;
    Ok(change.replace("tool_policy.review", &state.connector.id, &before, &after).await?)
}

/// Builds the tool as it will be stored. `adopted` are those that this review has taken before it.
fn adopt(
    state: &ConnectorState,
    live: &[&ToolDefinition],
    adopted: &[Tool],
    asked: ToolReview,
    field: &str,
    now: DateTime<Utc>,
) -> Result<Tool> {
    let ToolReview {
        name,
        fingerprint,
        policy,
        unscoped,
        limits,
        redact,
        allow_credentials,
        mask_credentials,
    } = asked;
    let earlier = state.tools.iter().find(|tool| tool.definition.name == name);
    let was_never_listed = state.usable().all(|it| it.live_tools().is_none());
    let unverified = earlier.filter(|_| was_never_listed);
    let live = live.iter().copied().find(|live| live.name == name);
    let definition = live.or(unverified.map(|tool| &tool.definition));
    let definition =
        definition.ok_or_else(|| outdated(&name, "is not among the server's tools"))?;
    if review::fingerprint(definition) != fingerprint {
        return Err(outdated(&name, "has changed on the server since you saw it"));
    }
    if let Some(defect) = review::defect(definition) {
        let detail = format!("cannot be adopted: {defect}");
        return Err(FieldError::invalid(format!("{field}.name"), detail).into());
    }
    let system = &state.connector.system;
    let advice = catalog::advice(system, definition);
    if policy == ToolPolicy::Read && advice.as_ref().is_some_and(|it| it.always_waits()) {
        let detail = "cannot be `read`, since a merge always waits";
        return Err(FieldError::invalid(format!("{field}.policy"), detail).into());
    }
    // Limits that are the catalog's follow the definition, and a reviewer's own stay.
    let kept = match earlier {
        Some(it) if it.limits != catalog::limits(system, &it.definition) => it.limits.clone(),
        _ => catalog::limits(system, definition),
    };
    let was_unscoped = earlier.map(|tool| tool.unscoped).or(advice.map(|it| it.unscoped));
    let restated = GivenRules {
        limits: limits.is_some(),
        redact: redact.is_some(),
        unscoped: unscoped.is_some(),
    };
    let has_own_limits = match &limits {
        // An edit of an earlier entry's limits is no choice against what the entry has gained
        // since.
        _ if earlier.is_some_and(|it| catalog::newer_limits(system, it).is_some()) => false,
        Some(given) if *given != kept => *given != catalog::limits(system, definition),
        _ => earlier.is_some_and(|tool| tool.has_own_limits),
    };
    let limits = limits.unwrap_or_else(|| kept.clone());
    // Limits that stay as they were must not stand in the way of blocking a tool that has changed.
    if let Some(new) = limits.as_ref().filter(|_| limits != kept) {
        let invalid = |detail: String| FieldError::invalid(format!("{field}.limits"), detail);
        Schema::compile(new).map_err(|error| invalid(format!("is not a JSON Schema: {error}")))?;
        bawwab_policy::limits::check(new, &definition.input_schema).map_err(invalid)?;
    }

    let is_taken =
        |wire_name: &str| state.tools.iter().chain(adopted).any(|it| it.wire_name == wire_name);
    let new_name = || review::wire_name(&state.connector.slug, &name, is_taken);
    let mut tool = Tool {
        id: earlier.map_or_else(ToolId::generate, |tool| tool.id),
        connector_id: state.connector.id,
        wire_name: earlier.map_or_else(new_name, |tool| tool.wire_name.clone()),
        definition: definition.clone(),
        fingerprint,
        policy,
        unscoped: unscoped.or(was_unscoped).unwrap_or_default(),
        limits,
        redact: redact.or_else(|| earlier.map(|tool| tool.redact.clone())).unwrap_or_default(),
        allow_credentials: allow_credentials
            .or(earlier.map(|it| it.allow_credentials))
            .unwrap_or_default(),
        mask_credentials: mask_credentials
            .or(earlier.map(|it| it.mask_credentials))
            .unwrap_or_default(),
        held: unverified.and_then(|tool| tool.held),
        missing_arguments: Vec::new(),
        has_own_limits,
        reviewed_at: now,
    };
    if let Some(earlier) = earlier {
        tool.missing_arguments = arguments::carried_over(earlier, &tool, system.scope(), &restated);
    }
    // Another connection may see yet another definition, which nobody has reviewed.
    tool.held = tool.held.or(state.usable().find_map(|it| state.drift_of(&tool, it.connection.id)));
    Ok(tool)
}

/// Makes the refusal for a review of a definition that is no longer current.
pub(crate) fn outdated(name: &str, what: &str) -> Problem {
    Code::FingerprintOutdated
        .because(format!("`{name:.256}` {what}. Check the server and review again."))
}
