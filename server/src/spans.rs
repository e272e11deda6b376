//! A span for each call, exported over OTLP as the standard `OTEL_*` variables say. Spans are made
//! from the record as calls join the log, so they cost a call nothing.

use std::{env, sync::Arc};

use anyhow::{Context as _, Result, ensure};
use bawwab_model::{CallRecord, RecordedOutcome, TenantId, Trace};
use bawwab_store::Store;
use opentelemetry::{
    Context, InstrumentationScope, KeyValue,
    trace::{
        SpanContext, SpanId, SpanKind, Status, TraceContextExt, TraceFlags, TraceId, TraceState,
    },
};
use opentelemetry_sdk::{
    Resource,
    error::OTelSdkResult,
    trace::{
        BatchConfigBuilder, BatchSpanProcessor, Config, SamplingDecision, ShouldSample, SpanData,
        SpanExporter, SpanProcessor,
    },
};

const METHOD: &str = "tools/call";
/// Calls join the log in bursts, and the SDK's own queue of 2,048 would drop most of a large one.
const QUEUE: usize = 16_384;

/// Exports calls' spans in the background.
pub struct Spans {
    processor: BatchSpanProcessor,
    sampler: Box<dyn ShouldSample>,
    scope: InstrumentationScope,
}

/// Says in Bawwab's log when an export fails, which the SDK would not.
#[derive(Debug)]
struct Reported(opentelemetry_otlp::SpanExporter);

impl Spans {
    /// Sets up the exporter, if the variables ask for one.
    pub fn from_environment() -> Result<Option<Arc<Self>>> {
        let is = |name: &str, value: &str| {
            variable(name).is_some_and(|it| it.eq_ignore_ascii_case(value))
        };
        let own_or_shared = |name: &str| {
            variable(&format!("OTEL_EXPORTER_OTLP_TRACES_{name}"))
                .or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{name}")))
        };
        let is_asked_for =
            own_or_shared("ENDPOINT").is_some() || is("OTEL_TRACES_EXPORTER", "otlp");
        if !is_asked_for || is("OTEL_SDK_DISABLED", "true") || is("OTEL_TRACES_EXPORTER", "none") {
            return Ok(None);
        }
        ensure!(
            own_or_shared("PROTOCOL").is_none_or(|it| it == "http/protobuf"),
            "OTEL_EXPORTER_OTLP_PROTOCOL must be `http/protobuf`, which a collector takes on port 4318"
        );
        let exporter = opentelemetry_otlp::SpanExporter::builder().with_http().build();
        let exporter = Reported(exporter.context("cannot use the OTEL_EXPORTER_OTLP_* variables")?);
        let batches = match variable("OTEL_BSP_MAX_QUEUE_SIZE") {
            Some(_) => BatchConfigBuilder::default(),
            None => BatchConfigBuilder::default().with_max_queue_size(QUEUE),
        };
        let mut processor =
            BatchSpanProcessor::builder(exporter).with_batch_config(batches.build()).build();
        processor.set_resource(&resource());
        let scope =
            InstrumentationScope::builder("bawwab").with_version(env!("CARGO_PKG_VERSION")).build();
        Ok(Some(Arc::new(Self { processor, sampler: Config::default().sampler, scope })))
    }

    /// Has the store pass it each call that this instance logs.
    pub fn observe(self: &Arc<Self>, store: &Store) {
        let this = self.clone();
        store.observer.get_or_init(|| Box::new(move |tenant, call| this.export(tenant, call)));
    }

    /// Sends the spans that are left.
    pub async fn finish(self: Arc<Self>) {
        if let Ok(Err(error)) = tokio::task::spawn_blocking(move || self.processor.shutdown()).await
        {
            tracing::warn!(%error, "cannot export the last spans");
        }
    }

    fn export(&self, tenant: TenantId, call: &CallRecord) {
        let parent = call.traceparent.as_deref().and_then(parent_of);
        let trace_id =
            parent.as_ref().map_or(TraceId::from_bytes(call.id.to_bytes()), SpanContext::trace_id);
        let name = known_tool(call).map_or(METHOD.to_owned(), |tool| format!("{METHOD} {tool}"));
        let context = parent.clone().map(|it| Context::new().with_remote_span_context(it));
        let sampled = self.sampler.should_sample(
            context.as_ref(),
            trace_id,
            &name,
            &SpanKind::Server,
            &[],
            &[],
        );
        if sampled.decision != SamplingDecision::RecordAndSample {
            return;
        }
        let span_id = SpanId::from(call.id.span_id());
        self.processor.on_end(SpanData {
            span_context: SpanContext::new(
                trace_id,
                span_id,
                TraceFlags::SAMPLED,
                false,
                TraceState::NONE,
            ),
            parent_span_id: parent.as_ref().map_or(SpanId::INVALID, SpanContext::span_id),
            parent_span_is_remote: parent.is_some(),
            span_kind: SpanKind::Server,
            name: name.into(),
            start_time: call.started_at.into(),
            end_time: call.ended_at.unwrap_or(call.started_at).into(),
            attributes: attributes(tenant, call),
            dropped_attributes_count: 0,
            events: Default::default(),
            links: Default::default(),
            status: error_type(call).map_or(Status::Unset, Status::error),
            instrumentation_scope: self.scope.clone(),
        });
    }
}

impl SpanExporter for Reported {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        let spans = batch.len();
        // Not the error's own words, which may quote the endpoint and a credential in it.
        self.0
            .export(batch)
            .await
            .inspect_err(|_| tracing::warn!(spans, "cannot export spans over OTLP"))
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.0.set_resource(resource);
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty())
}

fn resource() -> Resource {
    let version = KeyValue::new("service.version", env!("CARGO_PKG_VERSION"));
    let is_named = variable("OTEL_SERVICE_NAME").is_some()
        || variable("OTEL_RESOURCE_ATTRIBUTES").is_some_and(|it| it.contains("service.name"));
    let resource = Resource::builder().with_attribute(version);
    if is_named { resource.build() } else { resource.with_service_name("bawwab").build() }
}

fn parent_of(traceparent: &str) -> Option<SpanContext> {
    let trace = Trace::parse(traceparent, "")?;
    let (trace_id, span_id) =
        (TraceId::from_hex(trace.id()).ok()?, SpanId::from_hex(trace.span_id()).ok()?);
    Some(SpanContext::new(
        trace_id,
        span_id,
        TraceFlags::new(trace.flags()),
        true,
        TraceState::NONE,
    ))
}

fn known_tool(call: &CallRecord) -> Option<&str> {
    Some(call.tool.as_str()).filter(|name| !name.is_empty())
}

fn error_type(call: &CallRecord) -> Option<String> {
    let of_tool = (call.outcome == RecordedOutcome::Failed).then(|| "tool_error".to_owned());
    call.code.map(|code| code.to_string()).or(of_tool)
}

fn attributes(tenant: TenantId, call: &CallRecord) -> Vec<KeyValue> {
    let all = [
        ("mcp.method.name", Some(METHOD.to_owned())),
        ("gen_ai.operation.name", Some("execute_tool".to_owned())),
        ("gen_ai.tool.name", known_tool(call).map(str::to_owned)),
        ("gen_ai.agent.id", Some(call.agent_id.into())),
        ("user.id", call.user_id.map(String::from)),
        ("error.type", error_type(call)),
        ("bawwab.tenant.id", Some(tenant.into())),
        ("bawwab.call.id", Some(call.id.into())),
        ("bawwab.call.outcome", Some(call.outcome.to_string())),
        ("bawwab.run.id", Some(call.run_id.into())),
        ("bawwab.project.id", call.project_id.map(String::from)),
        ("bawwab.grant.id", call.grant_id.map(String::from)),
        ("bawwab.approval.id", call.approval_id.map(String::from)),
    ];
    all.into_iter().filter_map(|(key, value)| Some(KeyValue::new(key, value?))).collect()
}
