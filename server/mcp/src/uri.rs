//! Resources' URIs as each endpoint spells them. `/mcp/<slug>` has its server's own. `/mcp` puts
//! `bawwab://<slug>/` first, since two servers may use the same URI for different things.

use bawwab_gateway::Resource;
use bawwab_model::{Slug, ToolResult};
use serde_json::Value;

use crate::Inbound;

const SCHEME: &str = "bawwab://";

/// Spells a server's URI, or its URI template, for this endpoint.
pub fn served(endpoint: Option<&Slug>, connector: &str, uri: &str) -> String {
    match endpoint {
        Some(_) => uri.to_owned(),
        None => format!("{SCHEME}{connector}/{uri}"),
    }
}

/// Undoes [`served`].
pub fn resource(inbound: &Inbound, uri: &str) -> Option<Resource> {
    let (connector, uri) = match &inbound.connector {
        Some(slug) => (slug.clone(), uri),
        None => {
            let (slug, uri) = uri.strip_prefix(SCHEME)?.split_once('/')?;
            (slug.parse().ok()?, uri)
        }
    };
    Some(Resource { connector, uri: uri.to_owned() })
}

/// Spells the URIs of a result's links and embedded resources for this endpoint, so that each leads
/// to the server that gave it. A link to a web page stays as it is, for the client to open, and so does
/// the name that Bawwab gives an API's answer.
pub fn respell(inbound: &Inbound, result: &mut ToolResult) {
    let (None, Some(connector)) = (&inbound.connector, &result.connector) else { return };
    for block in &mut result.content {
        let place = match block.get("type").and_then(Value::as_str) {
            Some("resource_link") => "/uri",
            Some("resource") => "/resource/uri",
            _ => continue,
        };
        if let Some(Value::String(uri)) = block.pointer_mut(place)
            && !["http://", "https://", "bawwab:body"].iter().any(|scheme| uri.starts_with(scheme))
        {
            *uri = served(None, connector, uri);
        }
    }
}
