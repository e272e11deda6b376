//! `/metrics`, and a count of each request. Neither that count nor its log line has the request's
//! path, which may hold an invitation's token: they have the pattern of its route.

use std::{
    fmt::{self, Write},
    hash::{Hash, Hasher},
    sync::Arc,
    time::Instant,
};

use axum::{
    Router,
    extract::{MatchedPath, Request, State},
    http::{HeaderMap, header},
    middleware::{Next, from_fn_with_state},
    response::{IntoResponse, Response},
    routing::get,
};
use bawwab_gateway::{Gateway, milliseconds};
use bawwab_model::{Code, SecretValue, Trace};
use bawwab_store::TokenHash;
use memory_stats::memory_stats;
use prometheus_client::{
    encoding::{EncodeLabelSet, EncodeLabelValue, LabelValueEncoder, prometheus_text},
    metrics::{counter::Counter, family::Family, gauge::ConstGauge, info::Info},
    registry::Registry,
};
use tracing::{Level, field};

use crate::reply::Done;

struct Monitor {
    gateway: Gateway,
    token: Option<TokenHash>,
    started_at: i64,
    requests: Family<ByRoute, Counter>,
}

/// Adds `/metrics` to `app`, and counts its requests. The metrics span every tenant, so only the
/// operator's `token` reads them. Without one, nobody does.
pub fn monitored(app: Router, gateway: Gateway, token: Option<&SecretValue>) -> Router {
    let (token, started_at) =
        (token.map(TokenHash::of_secret), gateway.store.clock.now().timestamp());
    let monitor = Arc::new(Monitor { gateway, token, started_at, requests: Family::default() });
    let metrics: Router = Router::new().route("/metrics", get(scrape)).with_state(monitor.clone());
    app.merge(metrics).layer(from_fn_with_state(monitor, count))
}

async fn scrape(State(monitor): State<Arc<Monitor>>, headers: HeaderMap) -> Done<Response> {
    if monitor.token.is_none() {
        return Err(Code::NotFound.because("Metrics are off. Set BAWWAB_METRICS_TOKEN.").into());
    } else if monitor.token != presented(&headers) {
        let why = "Send `Authorization: Bearer` with the value of BAWWAB_METRICS_TOKEN.";
        return Err(Code::Unauthenticated.because(why).into());
    }
    let mut all = monitor.gateway.gather_metrics().await;
    monitor.register(&mut all);
    let mut text = String::new();
    prometheus_text::encode(&mut text, &all).map_err(|error| {
        Code::Internal.because("The metrics cannot be written.").caused_by(error)
    })?;
    let kind = (header::CONTENT_TYPE, prometheus_text::CONTENT_TYPE);
    Ok(([kind, (header::CACHE_CONTROL, "no-store")], text).into_response())
}

fn presented(headers: &HeaderMap) -> Option<TokenHash> {
    let text = String::from_utf8_lossy(headers.get(header::AUTHORIZATION)?.as_bytes());
    Some(TokenHash::of_secret(&SecretValue::try_from(text.into_owned()).ok()?))
}

impl Monitor {
    fn register(&self, all: &mut Registry) {
        all.register("bawwab_http_requests", "HTTP requests answered", self.requests.clone());
        let build = Info::new([("version", env!("CARGO_PKG_VERSION"))]);
        all.register("bawwab_build", "The version that is running", build);
        let started_at = ConstGauge::new(self.started_at);
        all.register("process_start_time_seconds", "When it started, in Unix time", started_at);
        if let Some(memory) = memory_stats() {
            let resident = ConstGauge::new(memory.physical_mem);
            all.register("process_resident_memory_bytes", "The memory that it holds", resident);
        }
    }
}

async fn count(State(monitor): State<Arc<Monitor>>, request: Request, next: Next) -> Response {
    let route = Route(request.extensions().get::<MatchedPath>().cloned());
    let for_the_log = tracing::enabled!(Level::DEBUG)
        .then(|| (request.method().clone(), Trace::in_headers(request.headers()), Instant::now()));
    let response = next.run(request).await;
    let labels = ByRoute { route, status: response.status().as_u16() };
    monitor.requests.get_or_create(&labels).inc();
    if let Some((method, trace, began)) = for_the_log {
        tracing::debug!(
            %method,
            route = %labels.route.pattern(),
            status = labels.status,
            duration_ms = milliseconds(began.elapsed()),
            trace_id = trace.as_ref().map(|trace| field::display(trace.id())),
            "request"
        );
    }
    response
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
struct ByRoute {
    route: Route,
    status: u16,
}

/// The router's own copy of a pattern, so that counting copies no text.
#[derive(Debug, Clone)]
struct Route(Option<MatchedPath>);

impl Route {
    /// The console answers every path that has no route.
    fn pattern(&self) -> &str {
        self.0.as_ref().map_or("console", MatchedPath::as_str)
    }
}

impl PartialEq for Route {
    fn eq(&self, other: &Self) -> bool {
        self.pattern() == other.pattern()
    }
}

impl Eq for Route {}

impl Hash for Route {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.pattern().hash(state);
    }
}

impl EncodeLabelValue for Route {
    fn encode(&self, encoder: &mut LabelValueEncoder) -> fmt::Result {
        encoder.write_str(self.pattern())
    }
}
