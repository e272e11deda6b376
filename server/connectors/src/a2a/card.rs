//! An agent's card: what it says that it does, and where it takes requests.

use bawwab_model::{Address, Fault};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::{Failure, Target};

const WELL_KNOWN: &str = "/.well-known/agent-card.json";
const BINDING: &str = "JSONRPC";

/// A version of A2A. The preferred one sorts first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Version {
    #[serde(rename = "1.0")]
    Current,
    #[serde(rename = "0.3")]
    Earlier,
}

/// Where an agent takes requests, and in which version.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Interface {
    pub url: Address,
    pub version: Version,
    /// Tells apart the agents that share one URL.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tenant: Option<String>,
}

/// The parts of an agent's card that Bawwab uses.
pub struct Card<'a> {
    pub name: &'a str,
    pub description: &'a str,
    pub skills: &'a [Value],
    pub interface: Interface,
}

/// Returns the card's URL. An address with no path gets the well-known one.
pub fn location(card_url: &Address) -> Url {
    let mut url = Url::clone(card_url);
    if url.path() == "/" {
        url.set_path(WELL_KNOWN);
    }
    url
}

impl<'a> Card<'a> {
    pub fn read(card: &'a Value) -> Result<Self, Failure> {
        let name = text(card, "name").ok_or_else(|| malformed("it is not an agent card"))?;
        let (version, offer) = offers(card)
            .min_by_key(|(version, _)| *version)
            .ok_or_else(|| malformed("its card offers no JSON-RPC interface of A2A 1.0 or 0.3"))?;
        let url = text(offer, "url").and_then(|url| url.parse().ok());
        let url = url.ok_or_else(|| malformed("its interface has no http or https address"))?;
        Ok(Self {
            name,
            description: text(card, "description").unwrap_or_default(),
            skills: list(card, "skills"),
            interface: Interface { url, version, tenant: text(offer, "tenant").map(str::to_owned) },
        })
    }
}

impl Interface {
    /// Refuses an interface on another origin if there is a credential, so that a card cannot draw
    /// the credential away.
    pub fn may_serve(&self, target: &Target) -> Result<(), Failure> {
        let (bound, named) = (target.system.origin(), self.url.origin());
        if target.credential.is_none() || bound == named {
            return Ok(());
        }
        Err(malformed(format!(
            "its card names an interface at {named}, and its credential goes only to {bound}"
        )))
    }
}

/// The interfaces that Bawwab can use: first as 1.0 lists them, then as 0.3 does.
fn offers(card: &Value) -> impl Iterator<Item = (Version, &Value)> {
    let listed = list(card, "supportedInterfaces").iter();
    let listed = listed.filter(|offer| text(offer, "protocolBinding") == Some(BINDING));
    let listed = listed.filter_map(|offer| {
        let numbers: Vec<&str> = text(offer, "protocolVersion").unwrap_or("1").split('.').collect();
        match numbers.as_slice() {
            ["1", ..] => Some((Version::Current, offer)),
            ["0", "3", ..] => Some((Version::Earlier, offer)),
            _ => None,
        }
    });
    let is_preferred = text(card, "preferredTransport").is_none_or(|it| it == BINDING);
    let preferred = (is_preferred && text(card, "url").is_some()).then_some(card);
    let others = list(card, "additionalInterfaces").iter();
    let others = others.filter(|offer| text(offer, "transport") == Some(BINDING));
    listed.chain(preferred.into_iter().chain(others).map(|offer| (Version::Earlier, offer)))
}

/// Returns a text field. An empty one counts as absent, which is how 1.0 may write that.
pub fn text<'a>(object: &'a Value, key: &str) -> Option<&'a str> {
    object.get(key)?.as_str().filter(|text| !text.is_empty())
}

pub fn list<'a>(object: &'a Value, key: &str) -> &'a [Value] {
    object.get(key).and_then(Value::as_array).map(Vec::as_slice).unwrap_or_default()
}

pub fn malformed(why: impl Into<String>) -> Failure {
    Failure::new(Fault::Malformed, why)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn chosen(mut card: Value) -> Option<(Version, String)> {
        card["name"] = json!("Clerk");
        let Interface { url, version, .. } = Card::read(&card).ok()?.interface;
        Some((version, url.path().to_owned()))
    }

    fn offer(path: &str, binding: &str, version: &str) -> Value {
        let url = format!("https://example.com{path}");
        json!({"url": url, "protocolBinding": binding, "protocolVersion": version})
    }

    #[test]
    fn the_newest_json_rpc_interface_is_chosen() {
        let offers = [
            offer("/grpc", "GRPC", "1.0"),
            offer("/future", "JSONRPC", "2.0"),
            offer("/old", "JSONRPC", "0.3.0"),
            offer("/new", "JSONRPC", "1.0"),
        ];
        let among = |count: usize| chosen(json!({"supportedInterfaces": offers[..count]}));
        assert_eq!(among(4), Some((Version::Current, "/new".to_owned())));
        assert_eq!(among(3), Some((Version::Earlier, "/old".to_owned())));
        assert_eq!(among(2), None);
    }

    #[test]
    fn an_earlier_card_may_prefer_another_transport() {
        let mut card = json!({"url": "https://example.com/main"});
        assert_eq!(chosen(card.clone()), Some((Version::Earlier, "/main".to_owned())));
        card["preferredTransport"] = json!("GRPC");
        assert_eq!(chosen(card.clone()), None);
        card["additionalInterfaces"] =
            json!([{"url": "https://example.com/rpc", "transport": "JSONRPC"}]);
        assert_eq!(chosen(card), Some((Version::Earlier, "/rpc".to_owned())));
    }

    #[test]
    fn an_interface_must_be_an_http_address_with_no_login() {
        for url in ["file:///card", "/rpc", "https://user:pass@example.com"] {
            assert_eq!(chosen(json!({"url": url})), None, "{url}");
        }
    }

    #[test]
    fn a_fuzzed_card_leads_only_to_an_http_address_that_can_be_stored() {
        let current = json!({"name": "a", "supportedInterfaces": [offer("/", "JSONRPC", "1.0")]});
        let earlier = json!({"name": "a", "url": "https://example.com/rpc", "skills": [{}]});
        bawwab_fuzz::documents(&[current, earlier], |card| {
            if let Ok(Card { interface, .. }) = Card::read(card) {
                assert!(interface.url.scheme().starts_with("http"));
                assert_eq!(interface.url.username(), "");
                let stored = serde_json::from_value::<Interface>(json!(interface)).unwrap();
                assert_eq!(stored, interface);
            }
        });
    }
}
