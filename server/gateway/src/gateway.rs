//! The wiring: every service, and what each is given.

use std::{ops::Deref, sync::Arc};

use bawwab_connectors::{Connectors, Egress, Mailer, StdioServers, Vault};
use bawwab_model::{Address, CapacityMib, HoldSeconds};
use bawwab_store::Store;
use chrono::TimeDelta;

use crate::{
    admin::{
        connectors::embedded::seal_exposed_credentials,
        workflows::credentials::seal_exposed_in_workflows,
    },
    admission::{Admission, capacity::ANSWERS_PART},
    approvals::Approvals,
    auth::Auth,
    authorization::AuthorizationServer,
    config::ConfigService,
    door::Door,
    outbox::Outbox,
    record::Record,
    result::Result,
    runtime::Runtime,
    sign_in::SignInService,
    simulations::Simulations,
    upstream::Upstream,
    workflows::Workflows,
};

/// What the operator has chosen for this instance.
#[derive(Debug, Clone)]
pub struct Options {
    /// Starts every link that Bawwab gives out.
    pub public_url: Address,
    /// How long a request waits for a held call, unless its agent or the request says otherwise.
    pub hold_seconds: HoldSeconds,
    /// How often each connection is inspected.
    pub sweep_interval: TimeDelta,
    /// The stdio servers that connectors may use.
    pub stdio_servers: StdioServers,
    /// The memory that the requests under way may use together.
    pub capacity: CapacityMib,
    /// The mail server, if there is one.
    pub mailer: Option<Mailer>,
    /// Where secrets may stay, in place of the store.
    pub vault: Vault,
}

/// A shared handle on the [`Services`].
#[derive(Clone)]
pub struct Gateway(Arc<Services>);

/// Every service. Each uses only those that come before it.
pub struct Services {
    pub options: Options,
    pub store: Store,
    pub egress: Egress,
    pub(crate) connectors: Arc<Connectors>,
    pub runtime: Arc<Runtime>,
    pub admission: Arc<Admission>,
    pub config: Arc<ConfigService>,
    pub auth: Arc<Auth>,
    pub outbox: Arc<Outbox>,
    pub record: Arc<Record>,
    pub upstream: Arc<Upstream>,
    pub approvals: Arc<Approvals>,
    pub door: Arc<Door>,
    pub workflows: Arc<Workflows>,
    pub simulations: Arc<Simulations>,
    pub sign_in: Arc<SignInService>,
    pub authorization: AuthorizationServer,
}

impl Deref for Gateway {
    type Target = Services;

    fn deref(&self) -> &Services {
        &self.0
    }
}

impl Gateway {
    /// Makes the services. It starts no task.
    pub fn new(store: Store, egress: Egress, options: Options) -> Self {
        let capacity = (options.capacity.get() as usize) << 20;
        let stdio_servers = options.stdio_servers.clone().hiding(store.location.private_paths());
        let (vault, budget) = (options.vault.clone(), capacity / ANSWERS_PART);
        let connectors = Arc::new(Connectors::new(egress.clone(), vault, stdio_servers, budget));
        let runtime = Arc::<Runtime>::default();
        let admission = Arc::new(Admission::new(capacity));
        let config = Arc::new(ConfigService {
            runtime: runtime.clone(),
            store: store.clone(),
            admission: admission.clone(),
            connectors: connectors.clone(),
            snapshots: Default::default(),
            following: Default::default(),
        });
        let auth = Arc::new(Auth {
            store: store.clone(),
            admission: admission.clone(),
            config: config.clone(),
        });
        let outbox = Arc::new(Outbox {
            runtime: runtime.clone(),
            store: store.clone(),
            egress: egress.clone(),
            mailer: options.mailer.clone(),
            sending_email: Default::default(),
            public_url: options.public_url.clone(),
        });
        let record = Arc::new(Record {
            runtime: runtime.clone(),
            store: store.clone(),
            admission: admission.clone(),
            config: config.clone(),
            runs: Default::default(),
            unrecorded: Default::default(),
            audited_readings: Default::default(),
        });
        let upstream = Arc::new(Upstream {
            runtime: runtime.clone(),
            store: store.clone(),
            connectors: connectors.clone(),
            config: config.clone(),
            outbox: outbox.clone(),
            record: record.clone(),
            public_url: options.public_url.clone(),
            sweep_interval: options.sweep_interval,
            schedule: Default::default(),
        });
        let approvals = Arc::new(Approvals {
            runtime: runtime.clone(),
            store: store.clone(),
            admission: admission.clone(),
            config: config.clone(),
            auth: auth.clone(),
            outbox: outbox.clone(),
            record: record.clone(),
            upstream: upstream.clone(),
            hold_seconds: options.hold_seconds,
            running: Default::default(),
            applying_deadlines: Default::default(),
        });
        let door = Arc::new(Door {
            subscribers: Default::default(),
            runtime: runtime.clone(),
            store: store.clone(),
            admission: admission.clone(),
            config: config.clone(),
            auth: auth.clone(),
            record: record.clone(),
            upstream: upstream.clone(),
            approvals: approvals.clone(),
        });
        let workflows = Arc::new(Workflows {
            runtime: runtime.clone(),
            store: store.clone(),
            egress: egress.clone(),
            config: config.clone(),
            record: record.clone(),
            upstream: upstream.clone(),
            approvals: approvals.clone(),
            door: door.clone(),
            running: Default::default(),
        });
        let simulations = Arc::new(Simulations::new(
            runtime.clone(),
            store.clone(),
            config.clone(),
            approvals.clone(),
        ));
        let sign_in = Arc::new(SignInService {
            runtime: runtime.clone(),
            store: store.clone(),
            egress: egress.clone(),
            vault: options.vault.clone(),
            config: config.clone(),
            outbox: outbox.clone(),
            approvals: approvals.clone(),
            public_url: options.public_url.clone(),
        });
        let authorization = AuthorizationServer {
            store: store.clone(),
            egress: egress.clone(),
            config: config.clone(),
            approvals: approvals.clone(),
            sign_in: sign_in.clone(),
            public_url: options.public_url.clone(),
        };
        Self(Arc::new(Services {
            options,
            store,
            egress,
            connectors,
            runtime,
            admission,
            config,
            auth,
            outbox,
            record,
            upstream,
            approvals,
            door,
            workflows,
            simulations,
            sign_in,
            authorization,
        }))
    }

    /// Loads every tenant's configuration, so that no call has to wait for it. It first seals any
    /// credential that a connector or a workflow still keeps in the clear.
    pub async fn load_snapshots(&self) -> Result<()> {
        seal_exposed_credentials(&self.config).await?;
        seal_exposed_in_workflows(&self.config).await?;
        self.config.follow_versions().await
    }
}
