//! Running recorded calls through two sets of rules. They go oldest first, as budgets need.

use std::{collections::HashMap, sync::Arc};

use bawwab_model::{
    CallId, Code, Differences, Principal, Ruling, SimulatedCall, Simulation, SimulationId,
    SimulationStatus, TenantId,
};
use bawwab_policy::{PastCall, Route};
use bawwab_store::{CallRequest, Cursor, Doc, Query, Span, Store};
use chrono::{DateTime, Utc};
use futures::{StreamExt, stream};

use super::{tally::Tally, trial::Trial};
use crate::{identity::Person, result::Result};

/// The index gives calls newest first, so they are taken in stretches, and each is turned round.
const STRETCH: usize = 20_000;
const READ_AT_ONCE: usize = 250;
const READS_AHEAD: usize = 3;
const MOST_ROUTES: usize = 20_000;

/// A simulation under way.
pub(super) struct Replay<'a> {
    store: &'a Store,
    tenant: TenantId,
    query: &'a Query<'a>,
    trial: Trial,
    /// Its answer, without the counts.
    simulation: Simulation,
    /// The stretches that are left, newest first. Each is where it starts and how many calls it has.
    stretches: Vec<(Option<Cursor>, usize)>,
    /// The last call of the stretch before, which is older than all that are left.
    done_until: Option<Cursor>,
    /// Whether there were more calls than it may try.
    is_cut: bool,
    routes: HashMap<Principal, HashMap<String, Option<Arc<Routes>>>>,
    route_count: usize,
    tally: Tally,
}

/// How one principal's calls to one tool go without the changes, and with them.
struct Routes {
    before: Route,
    after: Route,
    /// Whether the changes reach these calls. If not, they are replayed only for their budgets.
    differ: bool,
}

impl<'a> Replay<'a> {
    /// Finds the calls that fit `query`, up to the newest `most`.
    pub async fn start(
        store: &'a Store,
        person: &Person,
        query: &'a Query<'a>,
        trial: Trial,
        since: DateTime<Utc>,
        most: usize,
    ) -> Result<Self> {
        let mut simulation = Simulation {
            id: SimulationId::generate(),
            status: SimulationStatus::Running,
            since,
            until: store.now(),
            calls: 0,
            total: 0,
            differences: Differences::default(),
            examples: Vec::new(),
            agents: Vec::new(),
            unpublished: trial.unpublished.clone(),
            only_readable: !person.reads_record(),
        };
        let span = Span { since: Some(since), until: Some(simulation.until), cursor: None };
        let mut walk = store.search(person.tenant, query, span).await?;
        let (mut stretches, mut last, mut total) = (Vec::new(), None::<Doc>, 0);
        while let docs @ [.., oldest] = walk.take(STRETCH.min(most - total)).await?.as_slice() {
            stretches.push((last.replace(*oldest).map(|it| it.cursor()), docs.len()));
            total += docs.len();
        }
        let beyond = walk.take(1).await?.pop();
        if let Some(last) = last.filter(|_| beyond.is_some()) {
            simulation.since = last.started_at();
        }
        simulation.total = total as u64;
        Ok(Self {
            store,
            tenant: person.tenant,
            query,
            trial,
            simulation,
            stretches,
            done_until: beyond.map(|it| it.cursor()),
            is_cut: beyond.is_some(),
            routes: HashMap::new(),
            route_count: 0,
            tally: Tally::default(),
        })
    }

    /// Returns the answer so far.
    pub fn report(&self) -> Simulation {
        let status = match (self.stretches.is_empty(), self.is_cut) {
            (false, _) => SimulationStatus::Running,
            (true, false) => SimulationStatus::Done,
            (true, true) => SimulationStatus::Stopped,
        };
        Simulation { status, ..self.tally.report(&self.simulation, &self.trial.after.config) }
    }

    /// Tries the next stretch of calls, and returns whether any are left.
    pub async fn advance(&mut self) -> Result<bool> {
        let docs = self.next_stretch().await?;
        let (store, tenant) = (self.store.clone(), self.tenant);
        let read = |docs: Vec<Doc>| {
            let (store, ids) =
                (store.clone(), Vec::<CallId>::from_iter(docs.iter().map(|it| it.id)));
            // In a task of its own, so that reading has one core and deciding another.
            tokio::spawn(async move {
                store.read(tenant).call_requests(&ids).await.map(|calls| (docs, calls))
            })
        };
        let batches: Vec<Vec<Doc>> = docs.chunks(READ_AT_ONCE).map(<[Doc]>::to_vec).collect();
        let mut batches = stream::iter(batches).map(read).buffered(READS_AHEAD);
        while let Some(batch) = batches.next().await {
            let (docs, calls) = batch.map_err(|panic| {
                Code::Internal.because("The calls cannot be read.").caused_by(panic)
            })??;
            for doc in docs {
                let found = calls.binary_search_by_key(&doc.id, |call| call.id).ok();
                if let Some(call) = found.and_then(|place| calls.get(place)) {
                    self.try_call(call, doc.started_at()).await?;
                }
            }
            tokio::task::yield_now().await;
        }
        Ok(!self.stretches.is_empty())
    }

    /// Lists the next stretch's calls, oldest first.
    async fn next_stretch(&mut self) -> Result<Vec<Doc>> {
        let Some((cursor, length)) = self.stretches.pop() else { return Ok(Vec::new()) };
        let Simulation { since, until, .. } = self.simulation;
        let span = Span { since: Some(since), until: Some(until), cursor };
        let mut walk = self.store.search(self.tenant, self.query, span).await?;
        // It may have gained a call that was being recorded, or lost some to a purge.
        let mut docs = walk.take(length + READ_AT_ONCE).await?;
        docs.retain(|doc| Some(doc.cursor()) > self.done_until);
        self.done_until = docs.first().map(Doc::cursor).or(self.done_until);
        docs.reverse();
        Ok(docs)
    }

    async fn try_call(&mut self, request: &CallRequest, started_at: DateTime<Utc>) -> Result<()> {
        let CallRequest { id, agent_id, project_id, user_id, ref tool, .. } = *request;
        let principal = Principal { tenant: self.tenant, agent_id, project_id, user_id };
        self.tally.calls += 1;
        let Some(routes) = self.routes_of(principal, tool) else { return Ok(()) };

        let (arguments, was_cut) = request.arguments(&self.store.keyring, self.tenant)?;
        let mut call = PastCall { arguments: arguments.as_ref(), was_cut, record: None };
        let is_git = matches!(routes.before, Route::Git) || matches!(routes.after, Route::Git);
        let stored = match is_git || !call.is_whole() {
            true => Box::pin(self.store.read(self.tenant).calls(&[id]).next()).await.transpose()?,
            false => None,
        };
        call.record = stored.as_ref().map(|it| (&it.record, it.requirements.as_slice()));

        let Trial { before, after, .. } = &mut self.trial;
        let (before, _) = before.decide(
            routes.before.replay(call, &routes.before),
            principal,
            tool,
            call,
            started_at,
        );
        let (after, rule) = after.decide(
            routes.after.replay(call, &routes.before),
            principal,
            tool,
            call,
            started_at,
        );
        if before != after || before == Ruling::Undecidable && routes.differ {
            let tool = tool.clone();
            self.tally.add(SimulatedCall {
                call_id: id,
                agent_id,
                user_id,
                tool,
                started_at,
                before,
                after,
                rule,
            });
        }
        Ok(())
    }

    /// Returns `None` if such calls fare the same whatever their arguments, and spend no budget.
    fn routes_of(&mut self, principal: Principal, tool: &str) -> Option<Arc<Routes>> {
        if let Some(known) = self.routes.get(&principal).and_then(|tools| tools.get(tool)) {
            return known.clone();
        }
        let Trial { before, after, .. } = &self.trial;
        let standing = (before.standing_for(tool), after.standing_for(tool));
        let (before, after) =
            (before.config.route(principal, tool), after.config.route(principal, tool));
        let differ =
            !before.is_like(&after) || standing.0 != standing.1 && matches!(after, Route::Tool(_));
        let routes =
            (differ || !standing.0.is_empty()).then(|| Arc::new(Routes { before, after, differ }));

        self.route_count += 1;
        if self.route_count.is_multiple_of(MOST_ROUTES) {
            self.routes.clear();
        }
        self.routes.entry(principal).or_default().insert(tool.to_owned(), routes.clone());
        routes
    }
}
