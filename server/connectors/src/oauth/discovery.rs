//! From a server's address to its provider: RFC 9728, then RFC 8414 or OpenID Connect Discovery.

use std::slice;

use bawwab_model::{Address, Code, Fault, Problem, System, rpc::Message};
use http::{Method, header::ACCEPT};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{
    Answer,
    metadata::{Metadata, path},
    unusable,
};
use crate::{Egress, Failure, challenge::Challenge};

/// Describes the authorization server of one MCP server, or of a tenant's people.
pub struct Provider {
    pub(super) metadata: Metadata,
    pub(super) server: Address,
    pub(super) resource: Option<String>,
    /// Those that the MCP server asks for.
    pub(super) scopes: Vec<String>,
}

#[derive(Deserialize)]
struct Resource {
    resource: OneOrMany,
    authorization_servers: Vec<Address>,
    #[serde(default)]
    scopes_supported: Vec<String>,
}

/// Some releases of GitLab give a list where RFC 9728 has one value.
#[derive(Deserialize)]
#[serde(untagged)]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl OneOrMany {
    fn all(&self) -> &[String] {
        match self {
            Self::One(one) => slice::from_ref(one),
            Self::Many(many) => many,
        }
    }
}

impl Egress {
    /// Finds the OAuth provider of an MCP server, and validates its endpoints.
    pub async fn discover(&self, server: &Address, typed: &System) -> Result<Provider, Problem> {
        // `server` has placeholders where `typed` has credentials.
        let challenge = self
            .challenge(typed.address().unwrap_or(server), typed)
            .await
            .map_err(|it| unusable(server, it))?;
        let (resource, Resource { authorization_servers, scopes_supported, .. }) =
            self.resource(server, &challenge).await?;
        let issuer = authorization_servers.first();
        let issuer = issuer.ok_or_else(|| unsupported("it names no authorization server"))?;
        let metadata = self.metadata(server, issuer).await?;
        let scopes = match challenge.parameter("scope") {
            Some(asked) => asked.split_whitespace().map(str::to_owned).collect(),
            None => scopes_supported,
        };
        // Entra takes the audience from the scopes, and refuses a `resource` that differs.
        let resource = Some(resource).filter(|_| !metadata.is_entra());
        Ok(Provider { metadata, server: server.clone(), resource, scopes })
    }

    /// What the server says to a request with no token.
    async fn challenge(&self, server: &Address, typed: &System) -> Result<Challenge, Failure> {
        let mut request = self.oauth_request(Method::POST, server).await?;
        for (name, value) in typed.mcp().into_iter().flat_map(|it| &it.headers) {
            request = request.header(name.as_str(), value.as_str());
        }
        let ping = Message::request(0, "ping", json!({}));
        let request = request.header(ACCEPT, "application/json, text/event-stream").json(&ping);
        let response = request.send().await.map_err(|error| Failure::from(&error))?;
        Ok(Challenge::of(response.headers()))
    }

    /// Returns what the server calls itself, and the document that says so.
    async fn resource(
        &self,
        server: &Address,
        challenge: &Challenge,
    ) -> Result<(String, Resource), Problem> {
        let root = server.link("/.well-known/oauth-protected-resource");
        let places = match challenge.parameter("resource_metadata") {
            Some(named) => vec![named.to_owned()],
            None => vec![format!("{root}{}", path(server)), root],
        };
        let found = self.first_document::<Resource>(server, places, "resource").await?;
        // Under MCP 2025-03-26, a server has no such document and is its own provider.
        let found = found.unwrap_or_else(|| Resource {
            resource: OneOrMany::One(server.to_string()),
            authorization_servers: vec![server.root()],
            scopes_supported: Vec::new(),
        });
        // Otherwise a server could collect the tokens that are meant for another.
        match found.resource.all().iter().find(|name| covers(name, server)) {
            Some(name) => Ok((name.clone(), found)),
            None => {
                let names = found.resource.all().join(" and ");
                Err(unsupported(&format!("its metadata is about {names:.200}")))
            }
        }
    }

    pub(super) async fn metadata(
        &self,
        server: &Address,
        issuer: &Address,
    ) -> Result<Metadata, Problem> {
        let tenant = path(issuer);
        let places = vec![
            issuer.link(&format!("/.well-known/oauth-authorization-server{tenant}")),
            issuer.link(&format!("/.well-known/openid-configuration{tenant}")),
            issuer.link(&format!("{tenant}/.well-known/openid-configuration")),
        ];
        let found = self.first_document::<Metadata>(server, places, "issuer").await?;
        let metadata =
            found.ok_or_else(|| unsupported(&format!("{issuer} publishes no OAuth metadata")))?;
        if !metadata.stands_for(issuer) {
            return Err(about_another(&metadata, issuer));
        } else if !metadata.takes_s256() {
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

pub(super) fn about_another(metadata: &Metadata, issuer: &Address) -> Problem {
    unsupported(&format!("the metadata of {issuer} is about {:.200}", metadata.issuer))
}

/// Whether `resource` is the server's address or a folder above it. Versions are left aside, since
/// Atlassian's `/v1/mcp` calls itself `/v2/mcp`.
fn covers(resource: &str, server: &Address) -> bool {
    resource.parse::<Address>().is_ok_and(|resource| {
        resource.origin() == server.origin()
            && unversioned(server).starts_with(&unversioned(&resource))
    })
}

fn unversioned(address: &Address) -> Vec<&str> {
    let is_version = |part: &str| part.strip_prefix('v').is_some_and(|it| it.parse::<u8>().is_ok());
    path(address).split('/').map(|part| if is_version(part) { "v" } else { part }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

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
    fn a_resource_covers_another_version_of_itself() {
        let server = "https://shop.example/v1/mcp".parse().unwrap();
        assert!(covers("https://shop.example/v2/mcp", &server));
        assert!(!covers("https://shop.example/v2/other", &server));
    }
}
