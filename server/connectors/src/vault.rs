//! Reading secrets from the operator's Vault or OpenBao. A value is kept only in memory, and briefly.

use std::{
    borrow::Cow,
    collections::HashMap,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use bawwab_model::{
    Address, Fault, Name, Password, SecretValue, TenantId, VaultCacheSeconds, VaultReference, trim,
};
use bawwab_policy::{
    egress::{Rules, is_loopback},
    vault::VaultPath,
};
use bawwab_store::Credential;
use http::HeaderValue;
use parking_lot::Mutex;
use secrecy::ExposeSecret;
use serde_json::Value;

use crate::{Egress, EgressError, EgressOptions, Failure, Target, bounded};

const PATIENCE: Duration = Duration::from_secs(5);
/// How long a failure stands, so that an outage does not have every call wait for its own.
const REST: Duration = Duration::from_secs(1);
const LONGEST_ANSWER: usize = 1 << 20;

/// What the operator sets for the vault.
#[derive(Debug, Clone)]
pub struct VaultOptions {
    pub url: Address,
    pub token: VaultToken,
    pub namespace: Option<Name>,
    pub paths: Vec<VaultPath>,
    pub cache_seconds: VaultCacheSeconds,
}

/// Bawwab's token for the vault.
#[derive(Debug, Clone)]
pub enum VaultToken {
    Given(SecretValue),
    /// Read for each request, since Vault Agent replaces it.
    InFile(PathBuf),
}

/// Why the vault cannot be set up.
#[derive(Debug, thiserror::Error)]
pub enum VaultError {
    #[error("`--vault-url` must be an https address, unless the vault is on this machine")]
    Url,
    #[error(transparent)]
    Client(#[from] EgressError),
}

/// The operator's vault. The default is none, from which nothing can be read.
#[derive(Clone, Default)]
pub struct Vault(Option<Arc<Client>>);

struct Client {
    options: VaultOptions,
    egress: Egress,
    readings: Mutex<HashMap<(TenantId, VaultReference), Turn>>,
}

/// Lets one request read a value while the others wait, and keeps what it found.
type Turn = Arc<tokio::sync::Mutex<Option<Reading>>>;

struct Reading {
    at: Instant,
    value: Result<SecretValue, Failure>,
}

impl std::fmt::Debug for Vault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.as_ref().map(|client| &client.options).fmt(f)
    }
}

impl Vault {
    /// Makes a client that can dial the vault and nothing else. Connectors gain no way to it.
    pub fn new(options: VaultOptions, egress: &Egress) -> Result<Self, VaultError> {
        let url = &options.url;
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']).parse().ok();
        let host = host.filter(|_| url.scheme() == "https" || is_loopback(url));
        let rules = Rules(vec![host.ok_or(VaultError::Url)?]);
        let private_ca = egress.private_ca.as_deref().map(<[u8]>::to_vec);
        let egress = Egress::new(EgressOptions { rules, private_ca, proxy: None })?;
        Ok(Self(Some(Arc::new(Client { options, egress, readings: Mutex::default() }))))
    }

    /// Lists the paths that a tenant may read under.
    pub fn paths_of(&self, tenant: TenantId) -> Vec<String> {
        let paths = self.0.iter().flat_map(|client| &client.options.paths);
        paths.filter_map(|path| path.shown_to(tenant)).collect()
    }

    /// Reads a value from the vault itself, and not from memory.
    pub async fn read_now(
        &self,
        tenant: TenantId,
        reference: &VaultReference,
    ) -> Result<SecretValue, Failure> {
        self.read(tenant, reference, true).await
    }

    /// Returns a credential that can be opened, having read its value if that is in the vault.
    pub async fn fetch(&self, credential: Credential) -> Result<Credential, Failure> {
        self.fetch_one(credential, false).await
    }

    /// Does the same for a target's credential. With `is_due`, it asks the vault again.
    pub(crate) async fn fetch_for<'a>(
        &self,
        target: &'a Target,
        is_due: bool,
    ) -> Result<Cow<'a, Target>, Failure> {
        let Some(kept) = target.credential.as_ref().filter(|it| it.in_vault().is_some()) else {
            return Ok(Cow::Borrowed(target));
        };
        let credential = Some(Box::pin(self.fetch_one(kept.clone(), is_due)).await?);
        Ok(Cow::Owned(Target { credential, ..target.clone() }))
    }

    /// Does the same for the credential of a target's git remote.
    pub(crate) async fn fetch_for_git(&self, target: &Target) -> Result<Target, Failure> {
        let mut target = target.clone();
        if let Some(kept) = target.git_credential.take() {
            target.git_credential = Some(self.fetch(kept).await?);
        }
        Ok(target)
    }

    async fn fetch_one(&self, credential: Credential, is_due: bool) -> Result<Credential, Failure> {
        match credential.in_vault() {
            Some((tenant, at)) => Ok(credential.fetched(self.read(tenant, at, is_due).await?)),
            None => Ok(credential),
        }
    }

    async fn read(
        &self,
        tenant: TenantId,
        reference: &VaultReference,
        is_due: bool,
    ) -> Result<SecretValue, Failure> {
        let client = self.0.as_ref().ok_or_else(|| failure("the operator has set up no vault"))?;
        let asked = Instant::now();
        let turn = client.readings.lock().entry((tenant, reference.clone())).or_default().clone();
        let mut last = turn.lock().await;
        let will_do = |it: &&Reading| it.at >= asked || !is_due && client.is_fresh(it);
        if let Some(reading) = last.as_ref().filter(will_do) {
            return reading.value.clone();
        }
        let value = client.request(tenant, reference).await;
        *last = Some(Reading { at: Instant::now(), value: value.clone() });
        value
    }

    /// Drops the values that would be read again anyway.
    pub fn forget_old(&self) {
        let Some(client) = &self.0 else { return };
        client.readings.lock().retain(|_, turn| {
            turn.try_lock()
                .ok()
                .is_none_or(|last| last.as_ref().is_some_and(|it| client.is_fresh(it)))
        });
    }
}

impl Client {
    fn is_fresh(&self, reading: &Reading) -> bool {
        let kept = Duration::from_secs(self.options.cache_seconds.get().into());
        reading.at.elapsed() < if reading.value.is_ok() { kept } else { kept.min(REST) }
    }

    async fn request(&self, tenant: TenantId, at: &VaultReference) -> Result<SecretValue, Failure> {
        let path = &at.path;
        let segments = self.options.paths.iter().find_map(|it| it.resolve(tenant, path));
        let outside = || failure(format!("the operator does not let this tenant read `{path}`"));
        let segments = segments.ok_or_else(outside)?;
        let mut url = url::Url::clone(&self.options.url);
        if let Ok(mut whole) = url.path_segments_mut() {
            whole.pop_if_empty().push("v1").extend(segments);
        }
        let unreached = |why: Failure| failure(format!("the vault cannot be reached: {why}"));
        let client = self.egress.unredirected_client_for(&url).await;
        let mut request = client.map_err(|it| unreached(it.into()))?.get(url).timeout(PATIENCE);
        if let Some(namespace) = &self.options.namespace {
            request = request.header("X-Vault-Namespace", &**namespace);
        }
        let sent = request.header("X-Vault-Token", self.token().await?).send().await;
        let response = sent.map_err(|error| unreached(Failure::from(&error)))?;
        match response.status().as_u16() {
            200 => {}
            403 => return Err(failure(format!("the vault refuses Bawwab's token for `{path}`"))),
            404 => {
                return Err(failure(format!("the vault has no KV version 2 secret at `{path}`")));
            }
            503 => return Err(failure("the vault is sealed, or is not ready")),
            status => return Err(failure(format!("the vault answered HTTP {status}"))),
        }
        let body = bounded::read(response, LONGEST_ANSWER).await.map_err(unreached)?;
        let body = body.and_then(|body| serde_json::from_slice(&body).ok());
        value_in(&body.ok_or_else(|| failure("the vault's answer cannot be read"))?, at)
    }

    #[expect(clippy::disallowed_methods, reason = "the token is opened to be sent to the vault")]
    async fn token(&self) -> Result<HeaderValue, Failure> {
        let token = match &self.options.token {
            VaultToken::Given(token) => Some(token.0.expose_secret().to_owned()),
            VaultToken::InFile(file) => tokio::fs::read_to_string(file).await.ok(),
        };
        let token = token.and_then(|token| HeaderValue::try_from(trim(&token)).ok());
        let mut token =
            token.ok_or_else(|| failure("Bawwab cannot read its token for the vault"))?;
        token.set_sensitive(true);
        Ok(token)
    }
}

fn value_in(answer: &Value, at: &VaultReference) -> Result<SecretValue, Failure> {
    let unusable =
        |field: &Name, why| failure(format!("the field `{field}` of `{}` {why}", at.path));
    let text = |field: &Name| {
        let found = answer.pointer("/data/data").and_then(|data| data.get(&**field)?.as_str());
        found.map(str::to_owned).ok_or_else(|| unusable(field, "is missing, or is not text".into()))
    };
    let value = text(&at.field)?;
    let Some(field) = &at.username_field else {
        return SecretValue::try_from(value).map_err(|flaw| unusable(&at.field, flaw.to_string()));
    };
    let username = text(field)?.parse::<Name>().ok().filter(|name| !name.contains(':'));
    let username = username.ok_or_else(|| unusable(field, "is not a user's name".into()))?;
    Ok(Credential::login(&username, &Password(value.into())))
}

fn failure(detail: impl Into<String>) -> Failure {
    Failure::new(Fault::Vault, detail)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_fuzzed_answer_gives_a_value_only_from_its_field_and_no_failure_quotes_it() {
        let token = json!({"path": "secret/acme/git", "field": "key"});
        let login = json!({"path": "secret/acme/git", "field": "key", "username_field": "user"});
        let references: Vec<VaultReference> =
            serde_json::from_value(json!([token, login])).unwrap();
        let sample = json!({"data": {"data": {"user": "app", "key": "hunter22"}}});
        bawwab_fuzz::documents(&[sample], |answer| {
            for reference in &references {
                match value_in(answer, reference) {
                    Ok(_) => assert!(answer["data"]["data"]["key"].is_string()),
                    Err(failure) => assert!(!failure.detail.contains("hunter")),
                }
            }
        });
    }
}
