//! Secrets as they are stored, and credentials on their way to a system.

use std::sync::{Arc, OnceLock};

use base64::{Engine, prelude::BASE64_STANDARD};
use bawwab_model::{
    Actor, Address, ConnectorId, Email, Flaw, Name, Password, SecretId, SecretName, SecretValue,
    TenantId, VaultReference, WebhookId, WorkflowId,
};
use bawwab_policy::{embedded::Embedded, workflow::credentials::Typed};
use chrono::{DateTime, Utc};
use secrecy::{ExposeSecret, SecretString};
use serde::Serialize;
use serde_json::json;

use crate::{
    Change, Error, Filter, Keyring, Part, Reader, Result, Sealed, State, Store, Table,
    keys::random::random, mapping::table::table,
};

/// A named secret, with its sealed value and the origins that it may be sent to.
#[derive(Debug, Clone, Serialize)]
pub struct StoredSecret {
    pub id: SecretId,
    pub name: SecretName,
    #[serde(skip)]
    value: Option<Sealed>,
    pub set_at: Option<DateTime<Utc>>,
    pub set_by: Option<Email>,
    /// Where it may be sent. Empty until a connector takes it.
    pub origins: Vec<String>,
    /// Set in place of `value`, if that stays in the operator's vault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vault: Option<VaultReference>,
}

table! {
    StoredSecret, "secrets", "secret", id: SecretId, name, value, set_at, set_by, origins, vault;
    |secret| Part::Secret(secret.name.clone())
}

impl StoredSecret {
    /// Makes a secret that has no value or origin yet.
    pub fn empty(name: SecretName) -> Self {
        let id = SecretId::generate();
        Self { id, name, value: None, set_at: None, set_by: None, origins: Vec::new(), vault: None }
    }

    /// Returns its value, wherever that may go.
    pub(crate) fn unbound(&self, reader: &Reader) -> Option<Credential> {
        let sealed = self.value.clone()?;
        Some(Credential::new(&reader.keyring, reader.tenant, self.id.to_string(), sealed))
    }

    /// Whether the secret may be sent to this origin.
    pub fn may_go_to(&self, origin: &str) -> bool {
        self.origins.iter().any(|bound| bound == origin)
    }
}

/// A webhook's full URL and the key that signs its deliveries.
#[derive(Debug, Clone)]
pub struct WebhookSecrets {
    id: WebhookId,
    url: Sealed,
    signing_key: Sealed,
}

table! { WebhookSecrets, "webhook_secrets", "webhook", id: WebhookId, url, signing_key }
impl State for WebhookSecrets {}

/// A secret that stays sealed until the first request that needs it.
#[derive(Clone)]
pub struct Credential {
    keyring: Arc<Keyring>,
    tenant: TenantId,
    source: Source,
    opened: Arc<OnceLock<SecretString>>,
}

#[derive(Clone)]
enum Source {
    Sealed { owner: String, sealed: Sealed },
    Vault(VaultReference),
}

/// What an admin gives for a secret.
pub enum SecretContent<'a> {
    Value(&'a SecretValue),
    InVault(VaultReference),
}

impl Credential {
    pub(crate) fn new(
        keyring: &Arc<Keyring>,
        tenant: TenantId,
        owner: String,
        sealed: Sealed,
    ) -> Self {
        let source = Source::Sealed { owner, sealed };
        Self { keyring: keyring.clone(), tenant, source, opened: Arc::default() }
    }

    /// Returns whose it is and where, if its value must be read from the vault.
    pub fn in_vault(&self) -> Option<(TenantId, &VaultReference)> {
        match &self.source {
            Source::Vault(reference) => Some((self.tenant, reference)),
            Source::Sealed { .. } => None,
        }
    }

    /// Returns the credential with the value that the vault gave for it.
    pub fn fetched(&self, value: SecretValue) -> Self {
        Self { opened: Arc::new(value.0.into()), ..self.clone() }
    }

    /// Decrypts the secret.
    pub fn open(&self) -> Result<SecretString> {
        if let Some(opened) = self.opened.get() {
            return Ok(opened.clone());
        }
        let Source::Sealed { owner, sealed } = &self.source else { return Err(Error::Unfetched) };
        let opened = self.keyring.open(self.tenant, owner, sealed)?;
        Ok(self.opened.get_or_init(|| opened).clone())
    }

    /// Reads a value that is itself an address.
    #[expect(clippy::disallowed_methods, reason = "callers keep only the origin")]
    pub fn address_in(value: &SecretValue) -> Result<Address, Flaw> {
        value.0.expose_secret().parse()
    }

    /// Joins a login into one value, `username:password`. A pasted line break is no part of it.
    #[expect(clippy::disallowed_methods, reason = "the password is opened to be sealed")]
    pub fn login(username: &Name, password: &Password) -> SecretValue {
        let password = password.0.expose_secret().trim_end_matches(['\r', '\n']);
        SecretValue(format!("{username}:{password}").into())
    }

    /// Opens a login as its username and password. Returns `None` if the value is no login.
    #[expect(clippy::disallowed_methods, reason = "the password stays a secret")]
    pub fn open_login(&self) -> Result<Option<(String, SecretString)>> {
        let value = self.open()?;
        let login = value.expose_secret().split_once(':');
        Ok(login.map(|(username, password)| (username.to_owned(), password.into())))
    }
}

impl PartialEq for Credential {
    /// A reference that has not been read stands for whatever the vault has, so that a change of
    /// other settings closes no session.
    #[expect(clippy::disallowed_methods, reason = "the values are only compared")]
    fn eq(&self, other: &Self) -> bool {
        match (&self.source, &other.source) {
            (Source::Sealed { sealed: one, .. }, Source::Sealed { sealed: other, .. }) => {
                self.keyring.is_same(one, other)
            }
            (Source::Vault(one), Source::Vault(another)) => {
                let values = self.opened.get().zip(other.opened.get());
                one == another && values.is_none_or(|(a, b)| a.expose_secret() == b.expose_secret())
            }
            _ => false,
        }
    }
}

impl Store {
    /// Returns a secret as a credential for `origin`. Returns `None` unless it has a value and is
    /// bound to that origin.
    pub fn credential(
        &self,
        tenant: TenantId,
        secret: &StoredSecret,
        origin: &str,
    ) -> Option<Credential> {
        let sealed = |sealed| Source::Sealed { owner: secret.id.to_string(), sealed };
        let source = secret.value.clone().map(sealed).or(secret.vault.clone().map(Source::Vault));
        let source = source.filter(|_| secret.may_go_to(origin))?;
        Some(Credential { keyring: self.keyring.clone(), tenant, source, opened: Arc::default() })
    }

    /// Returns a webhook's URL and its signing key, in that order.
    pub fn webhook_credentials(&self, tenant: TenantId, stored: WebhookSecrets) -> [Credential; 2] {
        let WebhookSecrets { id, url, signing_key } = stored;
        [url, signing_key].map(|sealed| self.sealed_for(tenant, id.to_string(), sealed))
    }

    pub(crate) fn sealed_for(&self, tenant: TenantId, owner: String, sealed: Sealed) -> Credential {
        Credential::new(&self.keyring, tenant, owner, sealed)
    }
}

impl Change {
    /// Seals a secret's new value or keeps where that is, notes who set it and when, and audits that.
    pub async fn set_secret(
        &mut self,
        secret: &mut StoredSecret,
        content: SecretContent<'_>,
    ) -> Result<()> {
        (secret.value, secret.vault) = match content {
            SecretContent::Value(it) => {
                (Some(self.keyring.seal(self.tenant, secret.id, &it.0)?), None)
            }
            SecretContent::InVault(reference) => (None, Some(reference)),
        };
        secret.set_at = Some(self.now);
        secret.set_by = match &self.actor {
            Actor::User { email, .. } => Some(email.clone()),
            _ => None,
        };
        self.update_unversioned("secret.set", secret).await
    }

    /// Replaces an access token with its successor. It is still the credential that was entered, so
    /// its origins and `set_at` stay, and no audit entry is written.
    pub async fn renew_secret(&mut self, name: &SecretName, value: &SecretValue) -> Result<()> {
        let tenant = self.tenant;
        let mut secret: StoredSecret = self.one(Filter::by("name", name)).await?;
        secret.value = Some(self.keyring.seal(tenant, secret.id, &value.0)?);
        self.touch(&secret);
        self.access.update(tenant, &secret).await
    }

    /// Seals a webhook's URL and a new signing secret, and returns that secret.
    pub async fn create_webhook_secrets(
        &mut self,
        id: WebhookId,
        url: &SecretValue,
    ) -> Result<String> {
        let url = self.keyring.seal(self.tenant, id, &url.0)?;
        let (signing_key, secret) = self.new_signing_key(id)?;
        self.put(&WebhookSecrets { id, url, signing_key }).await.and(Ok(secret))
    }

    /// Makes a signing key. Returns it sealed, and as the secret of Standard Webhooks.
    pub(crate) fn new_signing_key(
        &self,
        owner: impl std::fmt::Display,
    ) -> Result<(Sealed, String)> {
        let key = BASE64_STANDARD.encode(random::<32>()?);
        Ok((self.keyring.seal(self.tenant, owner, &key.as_str().into())?, format!("whsec_{key}")))
    }

    /// Replaces a webhook's signing secret, and returns the new one.
    pub async fn renew_webhook_key(&mut self, id: WebhookId) -> Result<String> {
        let (signing_key, secret) = self.new_signing_key(id)?;
        let secrets = WebhookSecrets { signing_key, ..self.get(&id).await? };
        self.put(&secrets).await.and(Ok(secret))
    }

    /// Replaces a webhook's URL, and keeps its signing secret.
    pub async fn set_webhook_url(&mut self, id: WebhookId, url: &SecretValue) -> Result<()> {
        let url = self.keyring.seal(self.tenant, id, &url.0)?;
        let secrets = WebhookSecrets { url, ..self.get(&id).await? };
        self.put(&secrets).await
    }
}

/// The credentials that were typed into a connector's headers or addresses.
pub struct EmbeddedCredentials {
    id: ConnectorId,
    value: Sealed,
    /// The places of those that members could once read.
    pub exposed: Vec<String>,
}

table! {
    EmbeddedCredentials, "embedded_credentials", "connector",
    id: ConnectorId, value, exposed; |embedded| Part::Connector(embedded.id)
}

impl State for EmbeddedCredentials {}

impl Store {
    /// Wraps a connector's embedded credentials, for [`Credential::open_embedded`].
    pub fn embedded(&self, tenant: TenantId, stored: &EmbeddedCredentials) -> Credential {
        self.sealed_for(tenant, stored.id.to_string(), stored.value.clone())
    }
}

impl Credential {
    /// Decrypts a connector's embedded credentials, each under the name of its place.
    #[expect(clippy::disallowed_methods, reason = "they are opened to be sent, hidden or sealed")]
    pub fn open_embedded(&self) -> Result<Embedded> {
        serde_json::from_str(self.open()?.expose_secret()).map_err(|_| Error::Undecryptable)
    }
}

impl Change {
    /// Seals a connector's embedded credentials in place of any earlier ones. The audit entry names
    /// only their places.
    pub async fn set_embedded(
        &mut self,
        id: ConnectorId,
        embedded: &Embedded,
        exposed: Vec<String>,
    ) -> Result<()> {
        let details = json!({"places": embedded.keys().collect::<Vec<_>>(), "to_rotate": exposed});
        self.audit("connector.seal_credentials", &id, None, Some(details)).await?;
        if embedded.is_empty() {
            return self.forget::<EmbeddedCredentials>(Filter::by("id", &id)).await;
        }
        let value = self.keyring.seal(self.tenant, id, &json!(embedded).to_string().into())?;
        self.put(&EmbeddedCredentials { id, value, exposed }).await
    }

    /// Replaces a definition whose credentials have just been sealed. An audit entry of its own
    /// would hold them once more.
    pub async fn replace_exposing(&mut self, row: &impl Table) -> Result<()> {
        self.upsert(row).await
    }
}

/// The credentials that were typed into a workflow's steps.
struct WorkflowCredentials {
    id: WorkflowId,
    value: Sealed,
}

table! { WorkflowCredentials, "workflow_credentials", "workflow", id: WorkflowId, value }

impl State for WorkflowCredentials {}

impl Store {
    /// Reads and decrypts the credentials that were typed into a workflow's steps.
    pub async fn workflow_credentials(&self, reader: &mut Reader, id: WorkflowId) -> Result<Typed> {
        let Some(WorkflowCredentials { value, .. }) = reader.find(&id).await? else {
            return Ok(Typed::new());
        };
        self.keyring.open_json(reader.tenant(), id, &value)
    }
}

impl Change {
    /// Seals a workflow's credentials in place of any earlier ones. The audit entry names only
    /// their places.
    pub async fn set_workflow_credentials(&mut self, id: WorkflowId, typed: &Typed) -> Result<()> {
        let details = json!({"places": typed.keys().collect::<Vec<_>>()});
        self.audit("workflow.seal_credentials", &id, None, Some(details)).await?;
        let value = self.keyring.seal_json(self.tenant, id, typed)?;
        self.put(&WorkflowCredentials { id, value }).await
    }
}
