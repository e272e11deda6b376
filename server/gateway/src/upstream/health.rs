//! Storing what an inspection or a call found: a connection's health, and the tools that have
//! drifted.

use std::{collections::HashSet, sync::Arc};

use bawwab_connectors::{Failure, Inspection, Target};
use bawwab_model::{Actor, Connector, Drift, Fault, Health, HealthBasis, Tool};
use bawwab_policy::{ConnectorState, LastInspection};
use bawwab_store::Change;

use super::Upstream;
use crate::{outbox::notice::Notice, result::Result};

impl Upstream {
    /// Updates the connection's health from what a real call met.
    pub(super) async fn observe(
        &self,
        target: &Target,
        known: Option<&LastInspection>,
        failure: Option<&Failure>,
    ) -> Result<()> {
        if let Some(failure) = failure.filter(|it| !it.missing_scopes.is_empty()) {
            Box::pin(self.note_missing_scopes(target, &failure.missing_scopes)).await?;
        }
        let fault = failure.and_then(|failure| failure.fault);
        let shown = failure.and_then(without_its_words);
        let has_new_status = shown.as_ref().is_some_and(|shown| {
            shown.status.is_some() && known.and_then(|it| it.error.as_ref()) != Some(&shown.detail)
        });
        let is_due = target.system.is_shown_only_by_calls()
            && known.is_none_or(|it| {
                it.basis != HealthBasis::Call
                    || it.checked_at + self.sweep_interval <= self.store.now()
            });
        let is_news = fault != known.and_then(|it| it.fault) || has_new_status || is_due;
        // One slow tool says little about its server, and a refused or cancelled call nothing.
        if !is_news || failure.is_some() && matches!(fault, None | Some(Fault::Timeout)) {
            return Ok(());
        }
        Box::pin(self.store_finding(target, HealthBasis::Call, shown.as_ref(), None)).await
    }

    /// Stores a connection's health and tools, withholds those that drifted, and tells webhooks.
    pub(super) async fn store_finding(
        &self,
        target: &Target,
        basis: HealthBasis,
        failure: Option<&Failure>,
        found: Option<Inspection>,
    ) -> Result<()> {
        let id = target.connection_id;
        let mut change = self.store.change(target.tenant, Actor::System).await?;
        let snapshot = self.config.snapshot_in(&mut change).await?;
        if snapshot.targets.get(&id).map(Arc::as_ref) != Some(target) {
            // It was rotated or rewired meanwhile, so this says nothing about it any more.
            return Ok(());
        }
        let (owner, state) = snapshot.connection(id)?;
        let last = state.last_inspection.as_ref();
        let (tools, flags) = found.map(|it| (it.tools, it.flags)).unzip();
        let tools = tools.map(|tools| last.iter().fold(tools, |tools, it| it.fill_gaps_in(tools)));
        let has_tools = tools.is_some();
        let mut inspection = LastInspection {
            id,
            basis,
            checked_at: change.now,
            fault: failure.map(|failure| failure.fault.unwrap_or(Fault::ServerError)),
            error: failure.map(ToString::to_string),
            compared_at: tools.as_ref().map(|_| change.now).or(last.and_then(|it| it.compared_at)),
            tools: tools.or_else(|| last.map(|it| it.tools.clone())).unwrap_or_default(),
            flags: flags.or_else(|| last.map(|it| it.flags.clone())).unwrap_or_default(),
        };
        // A document says nothing against what a call met, and must not hide it by failing.
        let seen =
            last.filter(|it| basis == HealthBasis::Document && it.basis == HealthBasis::Call);
        if let Some(seen) = seen.filter(|seen| failure.is_none() || seen.fault.is_some()) {
            (inspection.basis, inspection.fault) = (seen.basis, seen.fault);
            inspection.error.clone_from(&seen.error);
            if failure.is_none() {
                inspection.checked_at = seen.checked_at;
            }
        }
        change.put(&inspection).await?;

        let (from, to) =
            (last.map_or(Health::NeverChecked, LastInspection::health), inspection.health());
        if from != to && (from, to) != (Health::NeverChecked, Health::Connected) {
            log_health(target, &owner.connector, &inspection);
            self.outbox
                .announce(&mut change, Notice::health(&owner.connector, id, from, to))
                .await?;
        }
        if has_tools || failure.is_none() {
            self.withhold_drifted(&mut change, owner, inspection).await?;
        }
        self.config.apply(change).await.map(drop)
    }

    /// Withholds the reviewed tools that have drifted, and announces any new drift.
    async fn withhold_drifted(
        &self,
        change: &mut Change,
        before: &ConnectorState,
        inspection: LastInspection,
    ) -> Result<()> {
        let mut after = before.clone();
        let id = inspection.id;
        if let Some(state) = after.connections.iter_mut().find(|state| state.connection.id == id) {
            state.last_inspection = Some(inspection);
        }
        let mut tools = Vec::new();
        for tool in &before.tools {
            let held = tool.held.or(after.drift_of(tool, id));
            let judged = Tool { held, ..tool.clone() };
            if held != tool.held {
                change.update_unversioned("tool.hold", &judged).await?;
            }
            tools.push(judged);
        }
        if tools.is_empty() {
            return Ok(());
        }
        after.tools = tools;

        let (known, drift) = (before.drift(), after.drift());
        if !names(&drift).is_subset(&names(&known)) {
            self.outbox.announce(change, Notice::drift(&after.connector, &drift)).await?;
        }
        Ok(())
    }
}

fn log_health(target: &Target, connector: &Connector, inspection: &LastInspection) {
    let (tenant, connector, connection) = (target.tenant, &connector.slug, inspection.id);
    match inspection.fault.zip(inspection.error.as_deref()) {
        Some((fault, error)) => {
            tracing::warn!(%tenant, %connector, %connection, %fault, %error, "connection failed");
        }
        None => tracing::info!(%tenant, %connector, %connection, "connection recovered"),
    }
}

/// Returns a call's fault, if it has one, without the server's words. Every member reads health,
/// and the server may quote the call.
fn without_its_words(failure: &Failure) -> Option<Failure> {
    let detail = match (failure.fault?, failure.status) {
        (_, Some(status)) => format!("it answered a call with HTTP {status}"),
        // The call was never sent, so these words are not about it.
        (_, None) if !failure.may_have_run => failure.detail.clone(),
        (fault, None) => format!("a call failed as `{fault}`"),
    };
    Some(Failure { detail, ..failure.clone() })
}

fn names(drift: &Drift) -> HashSet<&str> {
    drift.reviewable().map(|tool| tool.name.as_str()).collect()
}
