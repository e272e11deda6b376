//! Sends a batch of the record to a SIEM, as OTLP logs or as signed JSON.

use bawwab_model::{Fault, Stream, StreamEvent, StreamFormat, TenantId, Trace, trim};
use bawwab_store::{Credential, StreamCredentials};
use chrono::{DateTime, Utc};
use http::{HeaderName, HeaderValue, header};
use opentelemetry_proto::tonic::{
    collector::logs::v1::{ExportLogsServiceRequest, ExportLogsServiceResponse},
    common::v1::{AnyValue, InstrumentationScope, KeyValue, any_value},
    logs::v1::{LogRecord, ResourceLogs, ScopeLogs, SeverityNumber},
    resource::v1::Resource,
};
use prost::Message;
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{
    Egress, Failure,
    target::mask_for,
    webhook::{accepted, opened_url, signed},
};

/// The fields of a call or an audit entry that are also attributes of its log record.
const ATTRIBUTES: [(&str, &str); 7] = [
    ("tool", "gen_ai.tool.name"),
    ("agent_id", "gen_ai.agent.id"),
    ("user_id", "user.id"),
    ("code", "error.type"),
    ("outcome", "bawwab.call.outcome"),
    ("action", "bawwab.audit.action"),
    ("target", "bawwab.audit.target"),
];

/// Whether a header can carry a stream's credential.
pub fn is_auth_header(name: &str) -> bool {
    let framing = [
        header::HOST,
        header::CONTENT_LENGTH,
        header::CONTENT_TYPE,
        header::TRANSFER_ENCODING,
        header::CONNECTION,
    ];
    name.parse::<HeaderName>()
        .is_ok_and(|it| !framing.contains(&it) && !it.as_str().starts_with("webhook-"))
}

impl Egress {
    /// Posts one batch. If the receiver took it and says that it dropped some of it, this returns
    /// what it said. OTLP forbids sending those again.
    pub async fn send_events(
        &self,
        tenant: TenantId,
        stream: &Stream,
        credentials: &StreamCredentials,
        events: &[StreamEvent],
        now: DateTime<Utc>,
    ) -> Result<Option<String>, Failure> {
        let posting = async {
            let mut url = opened_url(&credentials.url)?;
            if stream.format == StreamFormat::Otlp && url.path() == "/" {
                url.set_path("/v1/logs");
            }
            let mut request = self.client_for(&url).await?.post(url);
            if let Some((name, value)) =
                stream.auth_header.as_deref().zip(credentials.auth_value.as_ref())
            {
                request = request.header(name, header_value(value)?);
            }
            if stream.format == StreamFormat::Signed {
                let body = json!({"tenant_id": tenant, "events": events}).to_string();
                let id = format!("msg_{:.32}", hex::encode(Sha256::digest(&body)));
                return accepted(signed(request, &credentials.signing_key, &id, body, now)?)
                    .await
                    .and(Ok(None));
            }
            let request = request.header(header::CONTENT_TYPE, "application/x-protobuf");
            let mut response =
                accepted(request.body(logs(tenant, events, now).encode_to_vec())).await?;
            let answer = response
                .chunk()
                .await
                .ok()
                .flatten()
                .and_then(|it| ExportLogsServiceResponse::decode(it).ok());
            let dropped =
                answer.and_then(|it| it.partial_success).map(|it| it.rejected_log_records);
            Ok(dropped
                .filter(|count| *count > 0)
                .map(|count| format!("it rejected {count} records of the last batch")))
        };
        let mask = mask_for(&credentials.url, true)?;
        posting.await.map_err(|failure: Failure| failure.masked(&mask))
    }
}

#[expect(clippy::disallowed_methods, reason = "the credential goes to its receiver")]
fn header_value(credential: &Credential) -> Result<HeaderValue, Failure> {
    let unusable =
        |_| Failure::new(Fault::CredentialUnusable, "its credential cannot be sent in a header");
    let mut value =
        HeaderValue::try_from(trim(credential.open()?.expose_secret())).map_err(unusable)?;
    value.set_sensitive(true);
    Ok(value)
}

fn logs(tenant: TenantId, events: &[StreamEvent], now: DateTime<Utc>) -> ExportLogsServiceRequest {
    let attributes = vec![
        attribute("service.name", "bawwab"),
        attribute("bawwab.tenant.id", &tenant.to_string()),
    ];
    let scope = InstrumentationScope {
        name: "bawwab".to_owned(),
        version: env!("CARGO_PKG_VERSION").to_owned(),
        ..Default::default()
    };
    let log_records = events.iter().map(|event| log_record(event, now)).collect();
    ExportLogsServiceRequest {
        resource_logs: vec![ResourceLogs {
            resource: Some(Resource { attributes, ..Default::default() }),
            scope_logs: vec![ScopeLogs { scope: Some(scope), log_records, ..Default::default() }],
            ..Default::default()
        }],
    }
}

/// The body is JSON text, since OTLP's own values cannot hold every number exactly.
fn log_record(StreamEvent { id, kind, at, data }: &StreamEvent, now: DateTime<Utc>) -> LogRecord {
    let field = |name: &str| data.get(name).and_then(Value::as_str);
    let nanos = |time: &DateTime<Utc>| time.timestamp_nanos_opt().unwrap_or(0).unsigned_abs();
    let own = ATTRIBUTES.iter().filter_map(|(name, key)| Some(attribute(key, field(name)?)));
    let trace = field("traceparent").and_then(|parent| Trace::parse(parent, ""));
    let bytes_of = |part: fn(&Trace) -> &str| {
        trace.as_ref().and_then(|it| hex::decode(part(it)).ok()).unwrap_or_default()
    };
    let is_amiss = field("code").is_some() || *kind == "call.missing";
    let (severity, severity_text) =
        if is_amiss { (SeverityNumber::Warn, "WARN") } else { (SeverityNumber::Info, "INFO") };
    LogRecord {
        time_unix_nano: nanos(at),
        observed_time_unix_nano: nanos(&now),
        severity_number: severity.into(),
        severity_text: severity_text.to_owned(),
        event_name: format!("bawwab.{kind}"),
        body: Some(text(&data.to_string())),
        attributes: [attribute("log.record.uid", id)].into_iter().chain(own).collect(),
        trace_id: bytes_of(Trace::id),
        span_id: bytes_of(Trace::span_id),
        ..Default::default()
    }
}

fn attribute(key: &str, value: &str) -> KeyValue {
    KeyValue { key: key.to_owned(), value: Some(text(value)), ..Default::default() }
}

fn text(value: &str) -> AnyValue {
    AnyValue { value: Some(any_value::Value::StringValue(value.to_owned())) }
}
