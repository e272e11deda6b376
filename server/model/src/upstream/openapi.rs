//! Imported APIs: connectors whose tools are the operations of an OpenAPI document.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::{
    AccountKind, Address, AuthHeader, AuthKind, AuthPrefix, BaseUrl, ConcurrentCalls, Credentials,
    HttpCredentialId, Name, Slug, TimeoutSeconds, present,
};

/// Where an imported API and its OpenAPI document are. It has either `spec_url` or
/// `spec_fingerprint`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct OpenApiSystem {
    pub base_url: BaseUrl,
    pub spec_url: Option<Address>,
    /// The hash of the document that was pasted.
    pub spec_fingerprint: Option<String>,
    pub http_credential_id: Option<HttpCredentialId>,
    /// How Bawwab authenticates to the API. `password` is sent as HTTP Basic.
    pub auth_kind: AuthKind,
    /// The header that carries the token or key, in place of the usual one of its kind.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub auth_header: Option<AuthHeader>,
    /// What goes before the token or key, in place of `Bearer` or nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub auth_prefix: Option<AuthPrefix>,
    /// Whether calls use a connection's credential, or each person's own.
    #[serde(default)]
    pub account: AccountKind,
    /// The tool that each check calls, which is a `GET` with no required argument. Without one, only
    /// agents' calls show whether the API answers and takes the credential.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check_operation: Option<Name>,
}

/// A request to create a connector from an OpenAPI document.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewOpenApiConnector {
    /// The connector's slug, which never changes. Made from the host if left out.
    pub slug: Option<Slug>,
    /// The connector's name: the host if left out.
    pub name: Option<Name>,
    /// The URL under which every request goes. The document's `servers` are ignored.
    pub base_url: BaseUrl,
    /// The URL of the document, which is read again at each inspection.
    pub spec_url: Option<Address>,
    /// The document itself, in place of `spec_url`: an object, or its text in JSON or YAML.
    pub spec: Option<Value>,
    /// The HTTP credential to send. `base_url` must be at or under that credential's base URL.
    pub http_credential_id: Option<HttpCredentialId>,
    /// How to authenticate, in place of `http_credential_id`: `none` (the default), `api_key`,
    /// `bearer` or `password`.
    pub auth_kind: Option<AuthKind>,
    /// The header that carries the token or key, in place of the usual one of its kind.
    pub auth_header: Option<AuthHeader>,
    /// What goes before the token or key, in place of `Bearer` or nothing.
    pub auth_prefix: Option<AuthPrefix>,
    /// Whether calls use a connection's credential, or each person's own.
    #[serde(default)]
    pub account: AccountKind,
    /// The credentials of its tenant-wide connection, for use with `auth_kind`. They may be set
    /// later.
    pub credentials: Option<Credentials>,
    /// The tool that each check calls, which is a `GET` with no required argument. Without one, only
    /// agents' calls show whether the API answers and takes the credential.
    pub check_operation: Option<Name>,
    #[serde(default)]
    pub timeout_seconds: TimeoutSeconds,
    #[serde(default)]
    pub max_concurrent_calls: ConcurrentCalls,
}

/// Changes to an imported API's connector. Unless it is a `draft`, only `name`, `credentials`,
/// `check_operation`, `timeout_seconds` and `max_concurrent_calls` can change.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OpenApiConnectorPatch {
    pub name: Option<Name>,
    pub base_url: Option<BaseUrl>,
    /// A new URL for the document. It also replaces a pasted document.
    pub spec_url: Option<Address>,
    /// Replaces the document, wherever it came from.
    pub spec: Option<Value>,
    #[serde(default, deserialize_with = "present")]
    pub http_credential_id: Option<Option<HttpCredentialId>>,
    pub auth_kind: Option<AuthKind>,
    #[serde(default, deserialize_with = "present")]
    pub auth_header: Option<Option<AuthHeader>>,
    #[serde(default, deserialize_with = "present")]
    pub auth_prefix: Option<Option<AuthPrefix>>,
    pub account: Option<AccountKind>,
    #[serde(default, deserialize_with = "present")]
    pub check_operation: Option<Option<Name>>,
    /// Replaces the credentials of its tenant-wide connection. An HTTP credential is rotated at its
    /// own route.
    pub credentials: Option<Credentials>,
    pub timeout_seconds: Option<TimeoutSeconds>,
    pub max_concurrent_calls: Option<ConcurrentCalls>,
}

/// An OpenAPI document, as it was pasted.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct PastedSpec {
    pub spec: String,
}
