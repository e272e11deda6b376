//! The door, and the operations that change what it allows.
//!
//! An operation's first argument says who may ask for it: an [`Admin`], any [`Person`], or an
//! agent's [`Caller`]. It answers with a REST body or a [`Problem`].

mod activity;
mod agent;
mod allowance;
mod api_key;
mod approval;
mod approval_policy;
mod attach;
mod capacity;
mod catalog;
mod check;
mod connection;
mod connector;
mod database;
mod door;
mod embedded;
mod engagement;
mod follow;
mod git;
mod grant;
mod http_credential;
mod identity;
mod jobs;
mod login;
mod lookups;
mod mcp_server;
mod mentions;
mod monitor;
mod oauth;
mod openapi;
mod org;
mod playground;
mod project;
mod question;
mod recovery;
mod remote_agent;
mod restore;
mod review;
mod run;
mod secret;
mod sign_on;
mod snapshot;
mod stdio;
mod stop;
mod tenant;
mod upkeep;
mod user;
mod webhook;
mod workflow;

use std::{ops::Deref, sync::Arc};

pub use bawwab_connectors::{ByteStream, GitRequest, Progress, Relay, SignedEvent};
use bawwab_connectors::{Connectors, Egress, StdioServers};
use bawwab_model::{Address, CapacityMib, Code, Flaw, HoldSeconds, Problem};
use bawwab_store::{Change, Filter, Reader, Store, Table};
use chrono::{DateTime, TimeDelta, Utc};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

pub use self::{
    approval::HeldCall,
    capacity::Share,
    door::{AdmittedGit, Passage},
    identity::{Admin, Caller, Identity, Person},
    login::SignedIn,
    monitor::milliseconds,
    recovery::{Recovered, recover_access},
    sign_on::TIME_TO_SIGN_ON,
    tenant::{Founded, found_tenant},
};
pub use bawwab_policy::builtin::is_repeatable;

pub type Result<T, E = Problem> = std::result::Result<T, E>;

#[derive(Debug, Clone)]
pub struct Options {
    /// Starts every link that Bawwab gives out.
    pub public_url: Address,
    pub hold_seconds: HoldSeconds,
    pub sweep_interval: TimeDelta,
    pub stdio_servers: StdioServers,
    pub capacity: CapacityMib,
}

#[derive(Clone)]
pub struct Gateway(Arc<Shared>);

pub struct Shared {
    pub store: Store,
    pub options: Options,
    pub lookups: lookups::Lookups,
    connectors: Connectors,
    ledger: Arc<capacity::Ledger>,
    snapshots: snapshot::Snapshots,
    following: follow::Following,
    runs: run::OpenRuns,
    rates: door::Rates,
    allowances: allowance::Allowances,
    watches: door::PerToken,
    waits: door::PerToken,
    checks: check::Checks,
    approvals_in_hand: approval::InHand,
    applying_deadlines: tokio::sync::Mutex<()>,
    nodes_in_hand: workflow::NodesInHand,
    metrics: monitor::Metrics,
    tasks: TaskTracker,
    stopping: CancellationToken,
}

impl Deref for Gateway {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl Gateway {
    pub fn new(store: Store, egress: Egress, options: Options) -> Self {
        let bytes = (options.capacity.get() as usize) << 20;
        let for_answers = bytes / capacity::ANSWERS_PART;
        let stdio_servers = options.stdio_servers.clone().hiding(store.location.private_paths());
        Self(Arc::new(Shared {
            store,
            connectors: Connectors::new(egress, stdio_servers, for_answers),
            ledger: capacity::Ledger::of(bytes),
            options,
            lookups: Default::default(),
            snapshots: Default::default(),
            following: Default::default(),
            runs: Default::default(),
            rates: Default::default(),
            allowances: Default::default(),
            watches: Default::default(),
            waits: Default::default(),
            checks: Default::default(),
            approvals_in_hand: Default::default(),
            applying_deadlines: Default::default(),
            nodes_in_hand: Default::default(),
            metrics: Default::default(),
            tasks: TaskTracker::new(),
            stopping: CancellationToken::new(),
        }))
    }

    /// What every member may read, as it is stored.
    pub fn read(&self, person: &Person) -> Reader {
        self.store.read(person.tenant)
    }

    /// Whatever took the person's access away had its turn before this one, or has it afterwards.
    async fn change(&self, person: &Person) -> Result<Change> {
        let mut change = self.store.change(person.tenant, person.actor()).await?;
        person.confirm(&mut change).await?;
        if let Some(key) = &person.idempotency_key {
            change.note_acted(key, None).await?;
        }
        Ok(change)
    }

    fn now(&self) -> DateTime<Utc> {
        self.store.clock.now()
    }

    /// Runs `work` to its end even if whoever asked for it goes away, and before Bawwab stops.
    pub async fn see_through<T, F>(&self, work: impl FnOnce(Self) -> F) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        // Boxed, since spawning copies a future several times.
        let done = self.tasks.spawn(Box::pin(work(self.clone()))).await;
        done.map_err(|_| Code::Internal.because("Bawwab failed in the middle of this request."))?
    }
}

/// Applies one field of a `PATCH`.
fn set<T>(field: &mut T, patch: Option<T>) {
    if let Some(value) = patch {
        *field = value;
    }
}

/// The row that a request's `field` refers to, if the field was given.
async fn referred<T: Table>(
    reader: &mut Reader,
    field: &str,
    id: Option<T::Id>,
) -> Result<Option<T>> {
    let Some(id) = id else { return Ok(None) };
    Ok(Some(reader.find(&id).await?.ok_or(Flaw::NotFound.at(field))?))
}

/// Refuses a deletion while any row that fits `filter` depends on what would be deleted.
async fn refuse_if_used_by<T: Table>(reader: &mut Reader, filter: Filter) -> Result<()> {
    match reader.first::<T>(filter).await? {
        Some(row) => Err(in_use(&format!("{} {}", T::NOUN.replace('_', " "), row.id()))),
        None => Ok(()),
    }
}

fn in_use(by: &str) -> Problem {
    Code::InUse.because(format!("It is in use by {by}. Change or delete that first."))
}
