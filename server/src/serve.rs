//! `bawwab serve`: one port, from the start to a clean stop.

use std::{
    env, fs,
    net::{Ipv4Addr, SocketAddr},
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use anstream::println;
use anyhow::{Context, Result, ensure};
use axum::Router;
use bawwab_app::{Console, Islands};
use bawwab_connectors::{Egress, EgressOptions, Mailer, StdioServers};
use bawwab_gateway::{Gateway, Options};
use bawwab_http::{listen, monitor::monitored};
use bawwab_model::{Address, CapacityMib, HoldSeconds, SecretValue, SweepSeconds, trim};
use bawwab_policy::egress::{Allowance, Rules};
use bawwab_store::Purpose;
use chrono::TimeDelta;
use clap::{Args, builder::FalseyValueParser};
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
    time::timeout,
};
use tokio_util::sync::CancellationToken;

use crate::{data::Data, demo, forms::StoredForms, spans::Spans, vault::VaultFlags};

const LAST_REQUESTS: Duration = Duration::from_secs(25);
const SHORTEST_METRICS_TOKEN: usize = 16;

const ISLANDS: Islands = Islands {
    script: include_bytes!(concat!(env!("OUT_DIR"), "/islands.js")),
    wasm: include_bytes!(concat!(env!("OUT_DIR"), "/islands_bg.wasm")),
};

/// Builds all of Bawwab's routes but `/metrics`: the API's, with the console beside them.
pub fn router(gateway: Gateway) -> Router {
    let (public_url, clock) = (gateway.options.public_url.clone(), gateway.store.clock.clone());
    let mcp = bawwab_mcp::router(gateway.clone());
    let (api, forms) = (bawwab_api::router(gateway.clone()), Arc::new(StoredForms(gateway)));
    let now = Box::new(move || clock.now());
    let console = Console { api: api.clone(), forms, public_url, now };
    api.merge(mcp).merge(console.router(ISLANDS))
}

#[derive(Args)]
pub struct Serve {
    /// The address and port to listen on.
    #[arg(long, env = "BAWWAB_LISTEN", default_value = "127.0.0.1:8080", value_name = "ADDRESS")]
    listen: String,

    #[command(flatten)]
    data: Data,

    /// Where people and agents reach Bawwab, if not at `--listen`. It starts every link.
    #[arg(long, env = "BAWWAB_PUBLIC_URL", value_name = "URL")]
    public_url: Option<Address>,

    /// A private range, address or host that connectors may reach. Repeat it, or use commas.
    #[arg(long, env = "BAWWAB_ALLOW_EGRESS", value_delimiter = ',', value_name = "CIDR|HOST")]
    allow_egress: Vec<Allowance>,

    /// PEM certificates of a private CA, to trust beside the system's.
    #[arg(long, env = "BAWWAB_CA_FILE", value_name = "FILE")]
    ca_file: Option<PathBuf>,

    /// An HTTP proxy for outbound requests. Databases are dialled directly.
    #[arg(long, env = "BAWWAB_PROXY", hide_env_values = true, value_name = "URL")]
    proxy: Option<String>,

    /// The mail server, such as `smtps://user:password@host`. Without one, no email is sent.
    #[arg(long, env = "BAWWAB_SMTP_URL", hide_env_values = true, value_name = "URL")]
    smtp_url: Option<String>,

    /// The address that email comes from, if not `bawwab@` and the host of `--public-url`.
    #[arg(long, env = "BAWWAB_MAIL_FROM", requires = "smtp_url", value_name = "ADDRESS")]
    mail_from: Option<String>,

    /// A JSON file of the stdio servers that connectors may start.
    #[arg(long, env = "BAWWAB_STDIO_SERVERS", value_name = "FILE")]
    stdio_servers: Option<PathBuf>,

    #[command(flatten)]
    vault: VaultFlags,

    /// How long an agent's request stays open for a held call.
    #[arg(long, env = "BAWWAB_HOLD_SECONDS", default_value_t, value_name = "SECONDS")]
    hold_seconds: HoldSeconds,

    /// How often each connection is checked.
    #[arg(long, env = "BAWWAB_SWEEP_SECONDS", default_value_t, value_name = "SECONDS")]
    sweep_seconds: SweepSeconds,

    /// The memory that requests under way may hold. Past it, Bawwab answers that it is busy.
    #[arg(long, env = "BAWWAB_CAPACITY_MIB", default_value_t, value_name = "MIB")]
    capacity_mib: CapacityMib,

    /// Start with a sample shop, agents and calls that wait. Only on a demo's data.
    #[arg(long, env = "BAWWAB_DEMO", value_parser = FalseyValueParser::new())]
    demo: bool,
}

impl Serve {
    pub async fn run(self) -> Result<()> {
        // The store opens last, so that a wrong flag or a port in use leaves nothing behind.
        let egress = self.egress()?;
        let (metrics_token, spans) = (metrics_token()?, Spans::from_environment()?);
        let listener = TcpListener::bind(self.listen.trim()).await;
        let listener = listener.with_context(|| format!("cannot listen on {}", self.listen))?;
        let address = listener.local_addr()?;
        let mut options = self.options(address, &egress)?;
        let stop_asked = stop_asked()?;
        let store = self.data.open(if self.demo { Purpose::Demo } else { Purpose::Work }).await?;

        spans.iter().for_each(|spans| spans.observe(&store));
        options.stdio_servers = options.stdio_servers.beside(&store.location).await;
        let gateway = Gateway::new(store, egress, options);
        gateway.load_snapshots().await.context("cannot load the configuration")?;
        let app = router(gateway.clone());
        gateway.config.start_following().await;
        gateway.upstream.start_listening();
        let welcome = match self.demo {
            true => Some(demo::start(&gateway, &app).await.context("cannot start the demo")?),
            false => gateway
                .sign_in
                .setup_link()
                .await?
                .map(|link| format!("Make the first admin: {link}")),
        };
        gateway.start_timers();
        tracing::info!(version = %env!("CARGO_PKG_VERSION"), %address, "started");
        println!("Bawwab is listening on http://{address}");
        welcome.inspect(|welcome| println!("{welcome}"));

        let closing = CancellationToken::new();
        let app = monitored(app, gateway.clone(), metrics_token.as_ref());
        let server = listen::start(listener, app, closing.clone());

        stop_asked.await;
        tracing::info!("stopping");
        gateway.begin_stopping();
        closing.cancel();
        // A call that outlasts this still has its time in `stop`.
        let _ = timeout(LAST_REQUESTS, server).await;
        gateway.stop().await;
        if let Some(spans) = spans {
            spans.finish().await;
        }
        tracing::info!("stopped");
        Ok(())
    }

    fn egress(&self) -> Result<Egress> {
        let mut allowed = self.allow_egress.clone();
        if self.demo {
            allowed.push(Allowance::Range(std::net::IpAddr::from(Ipv4Addr::LOCALHOST).into()));
        }
        let read = |file: &PathBuf| {
            fs::read(file).with_context(|| format!("cannot read `--ca-file` {}", file.display()))
        };
        // Parsed here and not by clap, whose error would quote a password in it.
        let proxy = self.proxy.iter().find(|it| !it.is_empty()).map(|it| it.parse());
        Ok(Egress::new(EgressOptions {
            rules: Rules(allowed),
            private_ca: self.ca_file.as_ref().map(read).transpose()?,
            proxy: proxy.transpose().context("`--proxy` is not an address")?,
        })?)
    }

    fn options(&self, address: SocketAddr, egress: &Egress) -> Result<Options> {
        let own = match address.ip().is_unspecified() {
            true => format!("http://localhost:{}", address.port()),
            false => format!("http://{address}"),
        };
        let public_url = self.public_url.clone().map_or_else(|| own.parse(), Ok)?;
        ensure!(public_url == public_url.root(), "`--public-url` must have no path or query");
        let sweep_interval = TimeDelta::seconds(self.sweep_seconds.get().into());
        // Whoever can change either of these has everything at the next start.
        let own_files = self.stdio_servers.clone().into_iter().chain(std::env::current_exe().ok());
        let stdio_servers =
            self.stdio_servers()?.hiding(own_files.chain(self.vault.vault_token_file.clone()));
        let mailer =
            |url: &String| Mailer::new(url, self.mail_from.as_deref(), &public_url, egress);
        Ok(Options {
            mailer: self.smtp_url.as_ref().map(mailer).transpose()?,
            vault: self.vault.client(egress)?,
            public_url,
            hold_seconds: self.hold_seconds,
            sweep_interval,
            stdio_servers,
            capacity: self.capacity_mib,
        })
    }

    fn stdio_servers(&self) -> Result<StdioServers> {
        let Some(file) = &self.stdio_servers else { return Ok(StdioServers::default()) };
        let unread = || format!("cannot read `--stdio-servers` {}", file.display());
        let text = fs::read_to_string(file).with_context(unread)?;
        text.parse::<StdioServers>().with_context(unread)
    }
}

/// Not a flag, since other users can read a process's arguments.
fn metrics_token() -> Result<Option<SecretValue>> {
    let Some(given) = env::var("BAWWAB_METRICS_TOKEN").ok().filter(|it| !it.is_empty()) else {
        return Ok(None);
    };
    ensure!(
        trim(&given).len() >= SHORTEST_METRICS_TOKEN,
        "BAWWAB_METRICS_TOKEN needs {SHORTEST_METRICS_TOKEN} characters or more, as from `openssl rand -hex 16`"
    );
    Ok(Some(SecretValue::try_from(given).context("BAWWAB_METRICS_TOKEN is not a token")?))
}

fn stop_asked() -> Result<impl Future<Output = ()>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
