//! Streams: how every call and audit entry reaches a SIEM.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::{Name, Password, SecretValue, StreamId, present, words};

words!(
    /// `otlp` is OpenTelemetry's logs, as protobuf over HTTP. `signed` is batches of JSON, signed as
    /// Standard Webhooks describes.
    #[derive(Default)]
    StreamFormat {
        #[default]
        Otlp,
        Signed
    }
);

/// An address that is sent every call and every audit entry, at least once and in order.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Stream {
    pub id: StreamId,
    pub name: Option<Name>,
    /// The origin of its URL. The rest may be a credential, so it is stored as a secret.
    pub origin: String,
    pub format: StreamFormat,
    /// The header that carries its credential, if it has one.
    pub auth_header: Option<Name>,
    /// Whether it is sent calls' arguments, results and details, redacted.
    pub include_payloads: bool,
    /// One that is switched off goes on from where it was, once it is switched on.
    pub enabled: bool,
    pub created_at: DateTime<Utc>,
    /// Rises with each change. In `If-Match`, it has a request refused if there has been another.
    pub version: u32,
}

/// A stream, with how far it has come.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct StreamReport {
    #[serde(flatten)]
    pub stream: Stream,
    /// How many entries of the log of calls and the audit log it has yet to send.
    pub behind: u64,
    /// When its receiver last took a batch.
    pub last_sent_at: Option<DateTime<Utc>>,
    /// What went wrong with the last batch, if anything did.
    pub last_error: Option<String>,
}

/// A request to create a stream.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewStream {
    pub name: Option<Name>,
    /// For `otlp`, an address with no path gets `/v1/logs`.
    pub url: SecretValue,
    #[serde(default)]
    pub format: StreamFormat,
    /// The header for `auth_value`. `Authorization` if left out.
    pub auth_header: Option<Name>,
    /// The whole value of that header, such as `Bearer` and a token.
    pub auth_value: Option<Password>,
    /// Has it sent calls' arguments, results and details, with what personal accounts returned.
    #[serde(default)]
    pub include_payloads: bool,
    /// Has it start with the oldest call and entry on the record. Otherwise it starts now.
    #[serde(default)]
    pub from_start: bool,
}

/// Changes to a stream. A field that is left out stays as it is.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct StreamPatch {
    #[serde(default, deserialize_with = "present")]
    pub name: Option<Option<Name>>,
    /// One with another origin needs `auth_value` again, or `null` for it.
    pub url: Option<SecretValue>,
    pub auth_header: Option<Name>,
    #[serde(default, deserialize_with = "present")]
    pub auth_value: Option<Option<Password>>,
    pub include_payloads: Option<bool>,
    pub enabled: Option<bool>,
}

/// A new stream, with its signing secret.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct IssuedStream {
    #[serde(flatten)]
    pub report: StreamReport,
    /// For the format `signed`, the secret that verifies each batch. It is shown only once.
    pub signing_secret: Option<String>,
}

/// One call or audit entry, as a stream sends it.
#[derive(Debug, Clone, Serialize)]
pub struct StreamEvent {
    /// It is the same each time that the event is sent.
    pub id: String,
    /// `call`, `call.missing` or `audit`.
    #[serde(rename = "type")]
    pub kind: &'static str,
    pub at: DateTime<Utc>,
    pub data: Value,
}
