//! Who a client is. An admin has registered it, it has registered itself, or its id is the URL of
//! its metadata document.

use bawwab_model::{
    Address, AgentId, ClientId, Code, JsonObject, Name, OauthCode, OauthError, RegisteredClient,
    SecretValue, Settings, TenantId,
};
use bawwab_policy::redirect;
use bawwab_store::{Filter, TokenHash};
use serde_json::{Value, json};

use super::{AuthorizationServer, OauthResult};
use crate::result::Result;

const LONGEST_URL: usize = 500;
const PUBLIC: &str = "none";
const WITH_SECRET: [&str; 2] = ["client_secret_basic", "client_secret_post"];

/// What a client presents at the token and revocation endpoints.
pub struct ClientLogin {
    pub id: Option<String>,
    pub secret: Option<SecretValue>,
}

/// A client of any of the three kinds.
pub(super) struct Client {
    pub id: String,
    pub name: Name,
    pub redirect_uris: Vec<String>,
    /// The tenant whose admin registered it, if one did.
    pub tenant: Option<TenantId>,
    pub agent_id: Option<AgentId>,
    secret: Secret,
}

enum Secret {
    None,
    Hash(TokenHash),
    /// Its hash is in the registered client's row.
    Registered(ClientId),
}

impl Client {
    /// Refuses a client that this tenant's people may not use.
    pub fn check_allowed(&self, settings: &Settings) -> Result<()> {
        let is_listed = settings
            .allowed_clients
            .as_ref()
            .is_none_or(|all| all.iter().any(|it| it.names(&self.id)));
        match is_listed && self.tenant.is_none_or(|own| own == settings.tenant_id) {
            true => Ok(()),
            false => {
                Err(Code::ClientNotAllowed.because("Your organisation does not allow this client."))
            }
        }
    }

    fn unverified(id: &str, name: Name, redirect_uris: Vec<String>, secret: Secret) -> Self {
        Self { id: id.to_owned(), name, redirect_uris, tenant: None, agent_id: None, secret }
    }
}

impl AuthorizationServer {
    /// Registers a client that describes itself, by RFC 7591, and returns what it is told.
    pub async fn register(&self, described: &JsonObject) -> OauthResult<Value> {
        let (name, redirect_uris) = read_description(described)?;
        let method = described.get("token_endpoint_auth_method").filter(|it| !it.is_null());
        let method = method.map_or(WITH_SECRET[0], |it| it.as_str().unwrap_or_default());
        if method != PUBLIC && !WITH_SECRET.contains(&method) {
            let why = "`token_endpoint_auth_method` must be `none`, `client_secret_basic` or `client_secret_post`.";
            return Err(OauthCode::InvalidClientMetadata.because(why));
        }
        let (id, secret) =
            self.store.register_client(&name, &redirect_uris, method != PUBLIC).await?;
        let mut registered = json!({
            "client_id": id,
            "client_id_issued_at": self.store.now().timestamp(),
            "client_name": name,
            "redirect_uris": redirect_uris,
            "token_endpoint_auth_method": method,
            "grant_types": ["authorization_code", "refresh_token"],
            "response_types": ["code"],
        });
        if let Some((fields, secret)) = registered.as_object_mut().zip(secret) {
            fields.extend([
                ("client_secret".to_owned(), json!(secret)),
                ("client_secret_expires_at".to_owned(), json!(0)),
            ]);
        }
        Ok(registered)
    }

    /// Finds a client without fetching anything, so one with a document has no redirect URIs yet.
    pub(super) async fn client(&self, id: &str) -> OauthResult<Client> {
        let unknown = || {
            OauthCode::InvalidClient
                .because("There is no such client, or its registration has lapsed. Register again.")
        };
        if let Some(url) = document_url(id) {
            let name = url.host_str().and_then(|host| host.parse().ok()).ok_or_else(unknown)?;
            return Ok(Client::unverified(id, name, Vec::new(), Secret::None));
        }
        // Only its one spelling, since the allowed clients are compared as text.
        let parsed =
            id.parse::<ClientId>().ok().filter(|it| it.to_string() == id).ok_or_else(unknown)?;
        if let Some((tenant, it)) =
            self.store.locate::<RegisteredClient>(Filter::by("id", &parsed)).await?.pop()
        {
            let secret = if it.confidential { Secret::Registered(parsed) } else { Secret::None };
            let client = Client::unverified(id, it.name, it.redirect_uris, secret);
            return Ok(Client { tenant: Some(tenant), agent_id: it.agent_id, ..client });
        }
        let it = self.store.dynamic_client(parsed).await?.ok_or_else(unknown)?;
        Ok(Client::unverified(
            id,
            it.name,
            it.redirect_uris,
            it.secret_hash.map_or(Secret::None, Secret::Hash),
        ))
    }

    /// Fetches the client's document, if it has one. That is only for a person who has signed in,
    /// so that no stranger can have Bawwab fetch a URL.
    pub(super) async fn with_document(&self, client: Client) -> OauthResult<Client> {
        let Some(url) = document_url(&client.id) else { return Ok(client) };
        let unusable = |why: &str| {
            OauthCode::InvalidClient.because(&format!("The client's metadata document {why}."))
        };
        let document = self
            .egress
            .client_document(&url)
            .await
            .map_err(|it| unusable(&format!("cannot be fetched: {it}")))?;
        let text = |name: &str| document.get(name).and_then(Value::as_str);
        let others =
            document.get("token_endpoint_auth_methods_supported").and_then(Value::as_array);
        if text("client_id") != Some(&client.id) {
            return Err(unusable("is about another `client_id`"));
        } else if document.contains_key("client_secret")
            || text("token_endpoint_auth_method").is_some_and(|it| it != PUBLIC)
                && !others.is_some_and(|all| all.contains(&json!(PUBLIC)))
        {
            return Err(unusable("must be that of a public client"));
        }
        let (name, redirect_uris) = read_description(&document)?;
        Ok(Client { name, redirect_uris, ..client })
    }

    /// Finds the client that is calling, and checks its secret if it has one.
    pub(super) async fn authenticate(&self, login: ClientLogin) -> OauthResult<Client> {
        let id =
            login.id.ok_or_else(|| OauthCode::InvalidClient.because("`client_id` is required."))?;
        let (client, presented) =
            (self.client(&id).await?, login.secret.as_ref().map(TokenHash::of_secret));
        let fits = match (&client.secret, presented) {
            (Secret::None, _) => true,
            (_, None) => false,
            (Secret::Hash(own), Some(presented)) => *own == presented,
            (Secret::Registered(id), Some(presented)) => !self
                .store
                .locate::<RegisteredClient>(Filter::by("id", id).and("hash", &presented))
                .await?
                .is_empty(),
        };
        if fits {
            Ok(client)
        } else {
            Err(OauthCode::InvalidClient.because("The client's secret is missing or wrong."))
        }
    }
}

/// Reads a `client_id` as its document's URL. That must be HTTPS with a path, and spelt as it is
/// fetched, or it could look like another's.
pub(super) fn document_url(id: &str) -> Option<Address> {
    let url =
        id.parse::<Address>().ok().filter(|url| url.as_str() == id && id.len() <= LONGEST_URL)?;
    (url.scheme() == "https"
        && url.path() != "/"
        && url.username().is_empty()
        && url.password().is_none())
    .then_some(url)
}

fn read_description(described: &JsonObject) -> Result<(Name, Vec<String>), OauthError> {
    let bad_uris =
        |why: &str| OauthCode::InvalidRedirectUri.because(&format!("`redirect_uris` {why}."));
    let uris = described.get("redirect_uris").and_then(Value::as_array).filter(|it| !it.is_empty());
    let uris = uris.and_then(|all| {
        all.iter().map(|it| it.as_str().map(str::to_owned)).collect::<Option<Vec<_>>>()
    });
    let uris = uris.ok_or_else(|| bad_uris("must list one or more"))?;
    redirect::check_all(&uris).map_err(bad_uris)?;
    let name =
        described.get("client_name").and_then(Value::as_str).filter(|it| !it.trim().is_empty());
    let name = name.unwrap_or("MCP client").parse::<Name>();
    Ok((
        name.map_err(|flaw| {
            OauthCode::InvalidClientMetadata.because(&format!("`client_name` {flaw}."))
        })?,
        uris,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fuzzed_id_names_a_document_only_as_it_is_fetched() {
        bawwab_fuzz::texts(&["https://editor.example/oauth/client.json"], |id| {
            if let Some(url) = document_url(id) {
                assert!(id.starts_with("https://") && url.as_str() == id);
                assert!(url.path().split('/').all(|part| part != ".."));
            }
        });
    }

    #[test]
    fn a_fuzzed_description_gives_only_redirect_uris_that_can_be_chosen() {
        let uris = ["http://127.0.0.1:33418/cb", "cursor://editor/oauth"];
        let sample = json!({"client_name": "Editor", "redirect_uris": uris});
        bawwab_fuzz::documents(&[sample], |described| {
            let Some(Ok((_, uris))) = described.as_object().map(read_description) else { return };
            assert!(!uris.is_empty());
            assert!(uris.iter().all(|uri| redirect::choose(&uris, Some(uri.as_str())).is_some()));
        });
    }
}
