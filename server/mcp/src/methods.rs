//! The methods that each revision has, and what Bawwab says about itself.

use std::sync::Arc;

use bawwab_model::rpc::{Outcome, Request};
use futures::{StreamExt, stream};
use serde_json::{Value, json};

use crate::{Inbound, Messages, call, fields::Fields, listen, revision::Revision, task, tools};

pub async fn answer(inbound: Arc<Inbound>, revision: Revision, request: Request) -> Messages {
    let outcome = match request.method.as_str() {
        "tools/call" => return call::with_progress(inbound, revision, request),
        "subscriptions/listen" if !revision.has_handshake() => {
            match listen::subscribe(&inbound, &request).await {
                Ok(messages) => return messages,
                Err(error) => Err(error),
            }
        }
        _ => Box::pin(respond(&inbound, revision, &request)).await,
    };
    stream::iter([revision.response(request.id, outcome)]).boxed()
}

async fn respond(inbound: &Inbound, revision: Revision, request: &Request) -> Outcome {
    use Revision::{July2026, November2025};
    match (request.method.as_str(), revision) {
        ("initialize", _) if revision.has_handshake() => Ok(json!({
            "protocolVersion": revision.date(),
            "capabilities": capabilities(revision),
            "serverInfo": server_info(),
        })),
        ("ping", _) if revision.has_handshake() => Ok(json!({})),
        ("server/discover", July2026) => Ok(with_cache_hints(json!({
            "supportedVersions": Revision::dates(),
            "capabilities": capabilities(revision),
        }))),
        ("tools/list", July2026) => {
            tools::list(inbound, revision, request).await.map(with_cache_hints)
        }
        ("tools/list", _) => tools::list(inbound, revision, request).await,
        ("tasks/get", November2025 | July2026) => task::get(inbound, revision, request).await,
        ("tasks/cancel", November2025 | July2026) => task::cancel(inbound, revision, request).await,
        ("tasks/result", November2025) => task::result(inbound, revision, request).await,
        ("tasks/update", July2026) => task::update(inbound, revision, request).await,
        _ => Err(request.unknown_method()),
    }
}

fn capabilities(revision: Revision) -> Value {
    let capabilities = json!({"tools": {"listChanged": true}});
    match revision {
        Revision::March2025 | Revision::June2025 => capabilities,
        Revision::November2025 => {
            capabilities.with("tasks", json!({"cancel": {}, "requests": {"tools": {"call": {}}}}))
        }
        Revision::July2026 => capabilities.with("extensions", task::extension()),
    }
}

fn server_info() -> Value {
    json!({"name": "bawwab", "version": env!("CARGO_PKG_VERSION")})
}

/// An answer is one agent's own, and a change applies from the next request.
fn with_cache_hints(result: Value) -> Value {
    let meta = json!({"io.modelcontextprotocol/serverInfo": server_info()});
    result.with("ttlMs", 0).with("cacheScope", "private").with("_meta", meta)
}
