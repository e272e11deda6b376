//! One Bawwab on data of its own, with a clock that the test moves. No timer runs.

use std::{env, fs, io::Write, path::Path};

use bawwab_connectors::{Egress, EgressOptions, Mailer, StdioServers};
use bawwab_gateway::{Gateway, Options, admin::found_tenant};
use bawwab_model::{CallRecord, HoldSeconds, Run, SecretValue, StepType, TenantId};
use bawwab_policy::egress::Rules;
use bawwab_store::{Clock, Durability, Purpose, Store};
use chrono::TimeDelta;
use futures::future::try_join_all;
use sqlx::{AnyConnection, AssertSqlSafe, Connection, migrate::Migrator};
use tempfile::{NamedTempFile, TempDir};
use tokio::{net::TcpListener, sync::OnceCell};

use super::{Agent, Client, MailServer, Read, json};

pub const PASSWORD: &str = "open sesame, doorkeeper";
pub const METRICS_TOKEN: &str = "the-operators-own-token";

/// An empty store: a folder, and a database too when the suite runs on PostgreSQL.
pub struct Data {
    pub folder: TempDir,
    pub database_url: Option<String>,
}

impl Data {
    pub async fn empty() -> Self {
        Self::copy_of("template0").await
    }

    /// It has the tables and nothing else. Copying them is much quicker than migrating.
    async fn migrated() -> Self {
        static FIRST: OnceCell<(String, Vec<u8>)> = OnceCell::const_new();
        let (database, file) = FIRST.get_or_init(Self::migrate_first).await;
        let data = Self::copy_of(database).await;
        if data.database_url.is_none() {
            let mut copy = NamedTempFile::new_in(data.folder.path()).unwrap();
            copy.write_all(file).unwrap();
            copy.persist(data.folder.path().join("bawwab.db")).unwrap();
        }
        data
    }

    /// Gives the name of its database on PostgreSQL, and its file on SQLite.
    async fn migrate_first() -> (String, Vec<u8>) {
        let data = Self::empty().await;
        let file = data.folder.path().join("bawwab.db");
        fs::write(&file, "").unwrap();
        let mut connection = data.connect().await;
        let migrations = Migrator::new(Path::new("../migrations")).await.unwrap();
        migrations.run(&mut connection).await.unwrap();
        connection.close().await.unwrap();
        let url = data.database_url.unwrap_or_default();
        (url.rsplit('/').next().unwrap().to_owned(), fs::read(file).unwrap())
    }

    async fn copy_of(template: &str) -> Self {
        sqlx::any::install_default_drivers();
        let mut database_url = None;
        if let Ok(server) = env::var("BAWWAB_TEST_POSTGRES_URL") {
            let name = TenantId::generate().to_string();
            let mut connection = AnyConnection::connect(&server).await.unwrap();
            let create = format!("CREATE DATABASE {name} TEMPLATE {template}");
            sqlx::raw_sql(AssertSqlSafe(create)).execute(&mut connection).await.unwrap();
            database_url = Some(url::Url::parse(&server).unwrap().join(&name).unwrap().into());
        }
        Self { folder: TempDir::new().unwrap(), database_url }
    }

    pub async fn open_to_serve(&self, clock: Clock) -> Store {
        Store::open(&self.location(), Purpose::Work, clock).await.unwrap()
    }

    /// `which` is a table, with or without a condition.
    pub async fn rows(&self, which: &str) -> i64 {
        let count = sqlx::query_scalar(AssertSqlSafe(format!("SELECT COUNT(*) FROM {which}")));
        count.fetch_one(&mut self.connect().await).await.unwrap()
    }

    /// Goes around Bawwab, as someone with the database's password could.
    pub async fn connect(&self) -> AnyConnection {
        let sqlite = format!("sqlite://{}/bawwab.db", self.folder.path().display());
        AnyConnection::connect(self.database_url.as_ref().unwrap_or(&sqlite)).await.unwrap()
    }
}

pub struct World {
    pub url: String,
    pub data: Data,
    pub gateway: Gateway,
    pub tenant_id: String,
    /// `admin@example.com` of the tenant Acme, through an API key.
    pub admin: Client,
}

impl World {
    /// It may dial loopback. A held call answers at once, unless its agent has `hold_seconds`.
    pub async fn start() -> Self {
        Self::with_egress(loopback_only()).await
    }

    pub async fn with_egress(egress: EgressOptions) -> Self {
        Self::reaching(egress, StdioServers::default()).await
    }

    pub async fn reaching(egress: EgressOptions, stdio_servers: StdioServers) -> Self {
        Self::on(Data::migrated().await, egress, stdio_servers).await
    }

    pub async fn on(data: Data, egress: EgressOptions, stdio_servers: StdioServers) -> Self {
        let started = instance(&data, Clock::default(), egress, stdio_servers).await;
        Self::founded_at(data, started).await
    }

    pub async fn with_mail() -> (Self, MailServer) {
        let mail = MailServer::start().await;
        let world = Self::with_options(|options, egress| {
            options.mailer =
                Some(Mailer::new(&mail.url, None, &options.public_url, egress).unwrap());
        });
        (world.await, mail)
    }

    pub async fn with_options(adjust: impl FnOnce(&mut Options, &Egress)) -> Self {
        let data = Data::migrated().await;
        let started = adjusted_instance(&data, Clock::default(), loopback_only(), adjust).await;
        Self::founded_at(data, started).await
    }

    async fn founded_at(data: Data, (url, gateway): (String, Gateway)) -> Self {
        let (tenant_id, admin) = found(&gateway, &url, "Acme").await;
        Self { url, data, gateway, tenant_id, admin }
    }

    /// A second process on the same data and clock, as after a restart.
    pub async fn another_instance(&self) -> (String, Gateway) {
        let stdio_servers = self.gateway.options.stdio_servers.clone();
        instance(&self.data, self.gateway.store.clock.clone(), loopback_only(), stdio_servers).await
    }

    /// The admin of a new tenant.
    pub async fn another_tenant(&self, name: &str) -> Client {
        found(&self.gateway, &self.url, name).await.1
    }

    pub fn stranger(&self) -> Client {
        Client::stranger(&self.url)
    }

    /// A new user of Acme, signed in with a cookie.
    pub async fn person(&self, email: &str, roles: &[&str]) -> Client {
        let user = self.admin.post("/v1/users", json!({"email": email, "roles": roles})).await.ok();
        let link = user.text("invite_url");
        let accepted = json!({"token": link.rsplit('/').next(), "password": PASSWORD});
        let reply = self.stranger().post("/v1/invitations/accept", accepted).await;
        self.stranger().with("cookie", reply.header("set-cookie").split(';').next().unwrap())
    }

    /// Opens a run and gives it so many notes, faster than requests would.
    pub async fn record_notes(&self, agent: &Agent, count: usize) -> Run {
        let opened = agent.post("/v1/runs", json!({})).await.ok().id();
        let (store, tenant) = (&self.gateway.store, self.tenant_id.parse().unwrap());
        let run: Run = store.read(tenant).get::<Run>(&opened.parse().unwrap()).await.unwrap();
        let note = || CallRecord::new(&run, "run.note", store.clock.now()).served();
        let record =
            || store.record_call(tenant, &run, StepType::Note, note(), Durability::Committed);
        try_join_all((0..count).map(|_| record())).await.unwrap();
        run
    }

    /// Moves the clock, and does nothing else.
    pub fn skip(&self, seconds: i64) {
        self.gateway.store.clock.advance(TimeDelta::seconds(seconds));
    }

    /// Moves the clock, then does what is due: deadlines, the sweep and webhook deliveries.
    pub async fn pass(&self, seconds: i64) {
        self.skip(seconds);
        self.gateway.do_due_work().await.unwrap();
    }
}

/// Runs `sql` behind Bawwab's back.
pub async fn tamper(world: &World, sql: &str) {
    let mut database = world.data.connect().await;
    sqlx::raw_sql(AssertSqlSafe(sql.to_owned())).execute(&mut database).await.unwrap();
}

pub fn loopback_only() -> EgressOptions {
    EgressOptions { rules: Rules(vec!["127.0.0.1".parse().unwrap()]), ..EgressOptions::default() }
}

pub async fn instance(
    data: &Data,
    clock: Clock,
    egress: EgressOptions,
    stdio_servers: StdioServers,
) -> (String, Gateway) {
    adjusted_instance(data, clock, egress, |options, _| options.stdio_servers = stdio_servers).await
}

async fn adjusted_instance(
    data: &Data,
    clock: Clock,
    egress: EgressOptions,
    adjust: impl FnOnce(&mut Options, &Egress),
) -> (String, Gateway) {
    let egress = Egress::new(egress).unwrap();
    let store = data.open_to_serve(clock).await;
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let mut options = Options {
        public_url: url.parse().unwrap(),
        hold_seconds: HoldSeconds::NONE,
        sweep_interval: TimeDelta::minutes(15),
        stdio_servers: Default::default(),
        capacity: Default::default(),
        vault: Default::default(),
        mailer: None,
    };
    adjust(&mut options, &egress);
    let gateway = Gateway::new(store, egress, options);
    gateway.upstream.start_listening();
    let token = SecretValue(METRICS_TOKEN.into());
    let app = bawwab_http::monitor::monitored(
        bawwab::router(gateway.clone()),
        gateway.clone(),
        Some(&token),
    );
    tokio::spawn(axum::serve(listener, app).into_future());
    (url, gateway)
}

async fn found(gateway: &Gateway, url: &str, name: &str) -> (String, Client) {
    let email = "admin@example.com".parse().unwrap();
    let founded = found_tenant(&gateway.store, &name.parse().unwrap(), email).await.unwrap();
    let tenant_id = founded.tenant_id.to_string();
    let admin = Client::stranger(url).bearing(&founded.api_key).with("x-tenant-id", &tenant_id);
    (tenant_id, admin)
}
