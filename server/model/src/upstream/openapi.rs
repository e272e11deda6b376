//! Imported APIs: connectors whose tools are the operations of an OpenAPI document.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::{
    Address, AuthKind, BaseUrl, ConcurrentCalls, Credentials, HttpCredentialId, Name, Slug,
    TimeoutSeconds, present,
};

/// It has either `spec_url` or `spec_fingerprint`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct OpenApiSystem {
    pub base_url: BaseUrl,
    pub spec_url: Option<Address>,
    /// The hash of the document that was pasted.
    pub spec_fingerprint: Option<String>,
    pub http_credential_id: Option<HttpCredentialId>,
    /// `password` is sent as HTTP Basic.
    pub auth_kind: AuthKind,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewOpenApiConnector {
    /// Made from the host if left out. It never changes.
    pub slug: Option<Slug>,
    /// The host if left out.
    pub name: Option<Name>,
    /// Every request goes under it. The document's `servers` play no part.
    pub base_url: BaseUrl,
    /// Where the document is read at each check.
    pub spec_url: Option<Address>,
    /// In place of `spec_url`, the document itself: an object, or its text in JSON or YAML.
    pub spec: Option<Value>,
    /// `base_url` must be under that credential's.
    pub http_credential_id: Option<HttpCredentialId>,
    /// In place of `http_credential_id`: `none` (the default), `api_key`, `bearer` or `password`.
    pub auth_kind: Option<AuthKind>,
    /// With `auth_kind`, those of its tenant-wide connection. They may be set later.
    pub credentials: Option<Credentials>,
    #[serde(default)]
    pub timeout_seconds: TimeoutSeconds,
    #[serde(default)]
    pub max_concurrent_calls: ConcurrentCalls,
}

/// Only `name`, `credentials`, `timeout_seconds` and `max_concurrent_calls` change outside `draft`.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OpenApiConnectorPatch {
    pub name: Option<Name>,
    pub base_url: Option<BaseUrl>,
    /// Replaces a pasted document.
    pub spec_url: Option<Address>,
    /// Replaces the document, wherever it came from.
    pub spec: Option<Value>,
    #[serde(default, deserialize_with = "present")]
    pub http_credential_id: Option<Option<HttpCredentialId>>,
    pub auth_kind: Option<AuthKind>,
    /// Rotates those of its tenant-wide connection. An HTTP credential is rotated at its own route.
    pub credentials: Option<Credentials>,
    pub timeout_seconds: Option<TimeoutSeconds>,
    pub max_concurrent_calls: Option<ConcurrentCalls>,
}
