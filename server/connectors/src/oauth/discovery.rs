//! From a server's address to its provider: RFC 9728, then RFC 8414 or OpenID Connect Discovery.

use bawwab_model::{Address, Code, Fault, Problem, System, rpc::Message};
use http::{
    Method,
    header::{ACCEPT, WWW_AUTHENTICATE},
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{Answer, unusable};
use crate::{Egress, Failure};

/// Describes the authorization server of one MCP server, or of a tenant's people.
pub struct Provider {
    pub(super) metadata: Metadata,
    pub(super) server: Address,
    pub(super) resource: Option<String>,
    /// Those that the MCP server asks for.
    pub(super) scopes: Vec<String>,
}

/// The fields of a provider's metadata document that Bawwab uses.
#[derive(Deserialize)]
pub(super) struct Metadata {
    pub issuer: String,
    pub authorization_endpoint: Address,
    pub token_endpoint: Address,
    pub registration_endpoint: Option<Address>,
    #[serde(default)]
    pub scopes_supported: Vec<String>,
    #[serde(default)]
    pub token_endpoint_auth_methods_supported: Vec<String>,
    #[serde(default)]
    code_challenge_methods_supported: Vec<String>,
    #[serde(default)]
    pub authorization_response_iss_parameter_supported: bool,
}

impl Metadata {
    pub(super) fn check_issuer(&self, issuer: &Address) -> Result<(), Problem> {
        let named = self.issuer.parse::<Address>();
        if named.is_ok_and(|it| it.origin() == issuer.origin() && path(&it) == path(issuer)) {
            return Ok(());
        }
        Err(unsupported(&format!("the metadata of {issuer} is about {:.200}", self.issuer)))
    }
}

#[derive(Deserialize)]
struct Resource {
    resource: String,
    authorization_servers: Vec<Address>,
    #[serde(default)]
    scopes_supported: Vec<String>,
}

impl Egress {
    /// Finds the OAuth provider of an MCP server, and validates its endpoints.
    pub async fn discover(&self, server: &Address, typed: &System) -> Result<Provider, Problem> {
        // `server` has placeholders where `typed` has credentials.
        let challenge = self
            .challenge(typed.address().unwrap_or(server), typed)
            .await
            .map_err(|it| unusable(server, it))?;
        let Resource { resource, authorization_servers, scopes_supported } =
            self.resource(server, &challenge).await?;
        let issuer = authorization_servers.first();
        let issuer = issuer.ok_or_else(|| unsupported("it names no authorization server"))?;
        let metadata = self.metadata(server, issuer).await?;
        let scopes = match parameter(&challenge, "scope") {
            Some(asked) => asked.split_whitespace().map(str::to_owned).collect(),
            None => scopes_supported,
        };
        Ok(Provider { metadata, server: server.clone(), resource: Some(resource), scopes })
    }

    /// What the server says to a request with no token. Empty if it asks for none.
    async fn challenge(&self, server: &Address, typed: &System) -> Result<String, Failure> {
        let mut request = self.oauth_request(Method::POST, server).await?;
        for (name, value) in typed.mcp().into_iter().flat_map(|it| &it.headers) {
            request = request.header(name.as_str(), value.as_str());
        }
        let ping = Message::request(0, "ping", json!({}));
        let request = request.header(ACCEPT, "application/json, text/event-stream").json(&ping);
        let response = request.send().await.map_err(|error| Failure::from(&error))?;
        let lines = response.headers().get_all(WWW_AUTHENTICATE).into_iter();
        Ok(lines.filter_map(|line| line.to_str().ok()).collect::<Vec<_>>().join(","))
    }

    async fn resource(&self, server: &Address, challenge: &str) -> Result<Resource, Problem> {
        let root = server.link("/.well-known/oauth-protected-resource");
        let places = match parameter(challenge, "resource_metadata") {
            Some(named) => vec![named.to_owned()],
            None => vec![format!("{root}{}", path(server)), root],
        };
        match self.first_document::<Resource>(server, places, "resource").await? {
            // Otherwise a server could collect the tokens that are meant for another.
            Some(found) if !covers(&found.resource, server) => {
                Err(unsupported(&format!("its metadata is about {:.200}", found.resource)))
            }
            Some(found) => Ok(found),
            // Under MCP 2025-03-26, a server has no such document and is its own provider.
            None => Ok(Resource {
                resource: server.to_string(),
                authorization_servers: vec![server.root()],
                scopes_supported: Vec::new(),
            }),
        }
    }

    async fn metadata(&self, server: &Address, issuer: &Address) -> Result<Metadata, Problem> {
        let tenant = path(issuer);
        let places = vec![
            issuer.link(&format!("/.well-known/oauth-authorization-server{tenant}")),
            issuer.link(&format!("/.well-known/openid-configuration{tenant}")),
            issuer.link(&format!("{tenant}/.well-known/openid-configuration")),
        ];
        let found = self.first_document::<Metadata>(server, places, "issuer").await?;
        let metadata =
            found.ok_or_else(|| unsupported(&format!("{issuer} publishes no OAuth metadata")))?;
        metadata.check_issuer(issuer)?;
        if !metadata.code_challenge_methods_supported.iter().any(|method| method == "S256") {
            return Err(unsupported("its provider does not offer PKCE with S256"));
        }
        self.vet(server, &metadata.authorization_endpoint).await?;
        self.vet(server, &metadata.token_endpoint).await?;
        if let Some(endpoint) = &metadata.registration_endpoint {
            self.vet(server, endpoint).await?;
        }
        Ok(metadata)
    }

    /// Fetches the first of `places` that has a document. Many servers answer 200 on every path, so
    /// only an object with the field `mark` counts.
    pub(super) async fn first_document<T: DeserializeOwned>(
        &self,
        server: &Address,
        mut places: Vec<String>,
        mark: &str,
    ) -> Result<Option<T>, Problem> {
        places.dedup();
        for place in places {
            let url: Address =
                place.parse().map_err(|flaw| unsupported(&format!("`{place:.200}` {flaw}")))?;
            self.vet(server, &url).await?;
            let answer = self.well_known(&url).await.map_err(|it| unusable(&url, it))?;
            if answer.status.is_success() && answer.body.contains_key(mark) {
                let read = serde_json::from_value(Value::Object(answer.body));
                return read.map(Some).map_err(|error| {
                    unsupported(&format!("{url} cannot be read: {:.200}", error.to_string()))
                });
            }
        }
        Ok(None)
    }

    async fn well_known(&self, url: &Address) -> Result<Answer, Failure> {
        let answer = Answer::to(self.oauth_request(Method::GET, url).await?).await?;
        if answer.status.is_server_error() {
            let why = format!("it answered HTTP {}", answer.status);
            return Err(Failure::new(Fault::ServerError, why));
        }
        Ok(answer)
    }

    pub(super) async fn vet(&self, server: &Address, url: &Address) -> Result<(), Problem> {
        if server.scheme() == "https" && url.scheme() != "https" {
            return Err(unsupported(&format!("it leads from HTTPS to {url}")));
        }
        self.judge_ahead(url).await.map_err(|refused| unusable(url, refused))
    }
}

pub(super) fn unsupported(why: &str) -> Problem {
    Code::OauthUnsupported.because(format!("Bawwab cannot sign in to this server: {why}."))
}

fn path(address: &Address) -> &str {
    address.path().trim_end_matches('/')
}

/// Whether `resource` is the server's address, or a folder above it.
fn covers(resource: &str, server: &Address) -> bool {
    resource.parse::<Address>().is_ok_and(|resource| resource.holds(server))
}

/// One parameter of `WWW-Authenticate`.
fn parameter<'a>(challenge: &'a str, name: &str) -> Option<&'a str> {
    let mut is_quoted = false;
    let mut words = challenge.split(|c: char| {
        is_quoted ^= c == '"';
        !is_quoted && matches!(c, ',' | ' ')
    });
    words.find_map(|word| {
        let (key, value) = word.split_once('=')?;
        Some(value.trim_matches('"')).filter(|it| key.eq_ignore_ascii_case(name) && !it.is_empty())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parameter_is_found_quoted_or_bare_and_never_inside_another() {
        let challenge = r#"Bearer error_description="no, scope=admin", Scope="a b",realm=shop"#;
        assert_eq!(parameter(challenge, "scope"), Some("a b"));
        assert_eq!(parameter(challenge, "realm"), Some("shop"));
        assert_eq!(parameter(challenge, "error"), None);
    }

    #[test]
    fn a_resource_covers_only_itself_and_what_is_below_it() {
        let server = "https://shop.example/api/mcp".parse().unwrap();
        for path in ["", "/", "/api", "/api/mcp", "/api/mcp/"] {
            assert!(covers(&format!("https://shop.example{path}"), &server), "{path}");
        }
        for other in ["https://shop.example/ap", "http://shop.example", "https://bank.example", ""]
        {
            assert!(!covers(other, &server), "{other}");
        }
    }

    #[test]
    fn a_fuzzed_description_neither_hides_a_parameter_nor_makes_one() {
        bawwab_fuzz::texts(&[r#"no, scope=admin realm="shop""#], |text| {
            assert_ne!(parameter(text, "realm"), Some(""));
            let challenge = format!(r#"Bearer error="{}", scope=read"#, text.replace('"', ""));
            assert_eq!(parameter(&challenge, "scope"), Some("read"));
        });
    }
}
