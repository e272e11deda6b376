//! Drift: how a server's tools differ from the ones that a person reviewed.

use std::collections::{HashMap, HashSet};

use bawwab_model::{
    ConnectionId, Drift, DriftedTool, Hold, Primitive, System, Tool, ToolDefinition,
};
use chrono::{DateTime, TimeDelta, Utc};

use crate::{ConnectionState, ConnectorState, LastInspection, catalog, review};

/// How long a comparison of the live tools with the reviewed ones is good for.
const COMPARISON_LIFE: TimeDelta = TimeDelta::minutes(15);

impl LastInspection {
    /// Adds to a newer list what this one had of the kinds that could not be listed, so that a
    /// moment's failure drops nothing.
    pub fn fill_gaps_in(&self, mut listed: Vec<ToolDefinition>) -> Vec<ToolDefinition> {
        let names: HashSet<&str> = listed.iter().map(|it| it.name.as_str()).collect();
        let is_unread = |it: &&ToolDefinition| {
            let list = it.primitive.as_ref().and_then(Primitive::unread_list);
            list.is_some_and(|list| names.contains(list)) && !names.contains(it.name.as_str())
        };
        let kept: Vec<ToolDefinition> = self.tools.iter().filter(is_unread).cloned().collect();
        listed.extend(kept);
        listed
    }
}

impl ConnectorState {
    /// Whether the connection's tools must be listed again, because they were never compared with
    /// the reviewed ones or that was too long ago.
    pub fn comparison_has_lapsed(&self, connection: ConnectionId, now: DateTime<Utc>) -> bool {
        let inspection =
            self.connection(connection).and_then(|state| state.last_inspection.as_ref());
        inspection
            .and_then(|inspection| inspection.compared_at)
            .is_none_or(|at| at + COMPARISON_LIFE <= now)
    }

    /// Lists each tool that some usable connection sees, once. Where connections disagree, the
    /// definition that differs from the reviewed one is given, since that is what a reviewer must
    /// look at.
    pub fn live_tools(&self) -> Vec<&ToolDefinition> {
        let reviewed: HashMap<&str, &ToolDefinition> =
            self.tools.iter().map(|tool| (&*tool.definition.name, &tool.definition)).collect();
        let (mut tools, mut places) = (Vec::<&ToolDefinition>::new(), HashMap::new());
        for live in self.views().flatten() {
            let place = *places.entry(&live.name).or_insert(tools.len());
            match tools.get_mut(place) {
                Some(seen) if reviewed.get(&*seen.name) == Some(seen) => *seen = live,
                Some(_) => {}
                None => tools.push(live),
            }
        }
        tools
    }

    /// Returns how a tool has drifted, going by what `connection` just listed. A tool that another
    /// credential may still see is not dropped; the door withholds it for this connection alone.
    pub fn drift_of(&self, tool: &Tool, connection: ConnectionId) -> Option<Hold> {
        let same_name = |live: &&ToolDefinition| live.name == tool.definition.name;
        match self.connection(connection)?.live_tools()?.iter().find(same_name) {
            Some(live) => (*live != tool.definition).then_some(Hold::Changed),
            None => self.is_gone(&tool.definition.name).then_some(Hold::Dropped),
        }
    }

    /// Lists the tools that were added, changed or dropped since the review. A drifted tool stays
    /// listed even if the server has changed it back, until a person reviews it.
    pub fn drift(&self) -> Drift {
        let system = &self.connector.system;
        let mut added = self.live_tools();
        let mut drift = Drift::default();
        for tool in &self.tools {
            let position = added.iter().position(|live| live.name == tool.definition.name);
            let live = position.map(|position| added.remove(position));
            let entry = || drifted(system, &tool.definition.name, Some(&tool.definition), live);
            match (tool.held, live) {
                (None, _) => {}
                (Some(_), Some(_)) => drift.changed.push(entry()),
                (Some(_), None) => drift.dropped.push(entry()),
            }
        }
        drift.added =
            added.into_iter().map(|live| drifted(system, &live.name, None, Some(live))).collect();
        drift
    }

    /// Whether no credential sees the tool. A credential that is switched off, or has no list yet,
    /// may be the only one that sees it.
    fn is_gone(&self, name: &str) -> bool {
        self.connections.iter().filter(|state| self.has_credential(state)).all(|state| {
            state.live_tools().is_some_and(|tools| tools.iter().all(|live| live.name != name))
        })
    }

    fn views(&self) -> impl Iterator<Item = &[ToolDefinition]> {
        self.usable().filter_map(ConnectionState::live_tools)
    }
}

fn drifted(
    system: &System,
    name: &str,
    reviewed: Option<&ToolDefinition>,
    live: Option<&ToolDefinition>,
) -> DriftedTool {
    DriftedTool {
        name: name.to_owned(),
        fingerprint: live.map(review::fingerprint),
        reviewed: reviewed.cloned(),
        live: live.cloned(),
        suggested_policy: live.map(|live| catalog::suggested_policy(system, live)),
        advice: live.and_then(|live| catalog::advice(system, live)),
        warnings: Vec::new(),
        given_to: Vec::new(),
        is_granted_by_name: false,
        error: live.and_then(review::defect),
    }
}
