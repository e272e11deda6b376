//! The egress guard: the only HTTP client. It judges the address that is actually dialled.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use bawwab_policy::egress::{Refused, Rules};
use reqwest::{
    Certificate, Client, Proxy, StatusCode,
    dns::{Addrs, Name, Resolve, Resolving},
    redirect,
};
use tokio::net::lookup_host;
use url::{Host, Url};

const MOST_REDIRECTS: usize = 5;

/// What the operator sets for outbound requests.
#[derive(Default)]
pub struct EgressOptions {
    pub rules: Rules,
    /// PEM certificates, trusted beside the system's.
    pub private_ca: Option<Vec<u8>>,
    pub proxy: Option<Url>,
}

/// Why the egress guard cannot be set up.
#[derive(Debug, thiserror::Error)]
pub enum EgressError {
    #[error("`--ca-file` holds no PEM certificate")]
    NoCertificate,
    #[error("`--proxy` must be an http or https address")]
    Proxy,
    #[error("cannot set up outbound TLS")]
    Client(#[from] reqwest::Error),
}

/// Makes Bawwab's outbound requests, and refuses private addresses that the operator has not
/// allowed.
#[derive(Clone)]
pub struct Egress {
    client: Client,
    unredirected: Client,
    rules: Arc<Rules>,
    proxied: bool,
    pub(crate) private_ca: Option<Arc<[u8]>>,
}

impl Egress {
    /// Builds the HTTP clients, with the operator's rules, private CA and proxy.
    #[expect(clippy::disallowed_methods, reason = "this is the guard")]
    pub fn new(options: EgressOptions) -> Result<Self, EgressError> {
        let (rules, proxied) = (Arc::new(options.rules), options.proxy.is_some());
        let build = |redirects: redirect::Policy| -> Result<Client, EgressError> {
            let mut builder = Client::builder()
                .user_agent(concat!("bawwab/", env!("CARGO_PKG_VERSION")))
                .redirect(redirects)
                .referer(false)
                .connect_timeout(Duration::from_secs(10))
                // Node.js closes an idle connection after 5 s, and a call sent just then has no
                // known outcome.
                .pool_idle_timeout(Duration::from_secs(4))
                .no_proxy();
            builder = match options.proxy.clone() {
                Some(proxy) if matches!(proxy.scheme(), "http" | "https") => {
                    builder.proxy(Proxy::all(proxy).map_err(|_| EgressError::Proxy)?)
                }
                Some(_) => return Err(EgressError::Proxy),
                None => builder.dns_resolver(Resolver(rules.clone())),
            };
            if let Some(pem) = &options.private_ca {
                let found =
                    Certificate::from_pem_bundle(pem).ok().filter(|found| !found.is_empty());
                builder = builder.tls_certs_merge(found.ok_or(EgressError::NoCertificate)?);
            }
            Ok(builder.build()?)
        };
        let client = build(redirect::Policy::custom(within_origin))?;
        let unredirected = build(redirect::Policy::none())?;
        let private_ca = options.private_ca.map(Arc::from);
        Ok(Self { client, unredirected, rules, proxied, private_ca })
    }

    /// Judges an address for a protocol other than HTTP, whose caller resolves and dials it.
    pub(crate) fn judge(&self, host: &str, address: SocketAddr) -> Result<(), Refused> {
        self.rules.judge(host, address.ip())
    }

    /// Judges a host for a driver that dials for itself, where the guard cannot follow.
    pub(crate) fn judge_trusted(&self, host: &str) -> Result<(), Refused> {
        self.rules.judge_trusted(host)
    }

    /// Returns the client, for a request to `url` and nowhere else. Names are judged as they are
    /// dialled, so this judges only the cases that never reach our resolver.
    pub(crate) async fn client_for(&self, url: &Url) -> Result<&Client, Refused> {
        let host = url.host_str().unwrap_or_default();
        match url.host() {
            Some(Host::Ipv4(address)) => self.rules.judge(host, address.into())?,
            Some(Host::Ipv6(address)) => self.rules.judge(host, address.into())?,
            _ if self.proxied => match lookup_host((host, 0)).await {
                Ok(mut found) => found.try_for_each(|found| self.rules.judge(host, found.ip()))?,
                Err(_) => self.rules.judge_unresolved(host)?,
            },
            _ => {}
        }
        Ok(&self.client)
    }

    /// Returns a client that follows no redirect, even within the origin.
    pub(crate) async fn unredirected_client_for(&self, url: &Url) -> Result<&Client, Refused> {
        self.client_for(url).await?;
        Ok(&self.unredirected)
    }

    /// Judges an address that will be dialled later, or by a browser, as its name resolves now.
    pub(crate) async fn judge_ahead(&self, url: &Url) -> Result<(), Refused> {
        self.client_for(url).await?;
        let Some(host) = url.domain() else { return Ok(()) };
        let found = lookup_host((host, 0)).await.into_iter().flatten();
        let verdicts: Vec<_> = found.map(|found| self.rules.judge(host, found.ip())).collect();
        if verdicts.iter().any(Result::is_ok) { Ok(()) } else { verdicts.into_iter().collect() }
    }
}

/// Follows only redirects that keep the method, the body and the origin, so that a credential
/// never leaves its origin.
fn within_origin(attempt: redirect::Attempt<'_>) -> redirect::Action {
    let keeps_body =
        matches!(attempt.status(), StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT);
    let origin = attempt.previous().first().map(Url::origin);
    if !keeps_body {
        attempt.stop()
    } else if origin != Some(attempt.url().origin()) {
        attempt.error("it redirects to another origin, which Bawwab does not follow")
    } else if attempt.previous().len() > MOST_REDIRECTS {
        attempt.error("it redirects without end")
    } else {
        attempt.follow()
    }
}

struct Resolver(Arc<Rules>);

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let rules = self.0.clone();
        Box::pin(async move {
            let found = lookup_host((name.as_str(), 0)).await?;
            let judge = |found: &SocketAddr| rules.judge(name.as_str(), found.ip());
            let (allowed, refused): (Vec<_>, Vec<_>) = found.partition(|it| judge(it).is_ok());
            if allowed.is_empty() {
                refused.iter().try_for_each(judge)?;
            }
            Ok(Box::new(allowed.into_iter()) as Addrs)
        })
    }
}
