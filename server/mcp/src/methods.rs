//! The methods that each revision has, and what Bawwab says about itself.

use std::sync::Arc;

use bawwab_model::rpc::{Outcome, Request};
use futures::{FutureExt, StreamExt, stream};
use serde_json::{Value, json};

use crate::{
    Inbound, Messages, call, fields::Fields, listen, outlet, prompts, resources,
    revision::Revision, server_task, task, tools, uri,
};

pub async fn answer(inbound: Arc<Inbound>, revision: Revision, request: Request) -> Messages {
    macro_rules! streamed {
        ($respond:path) => {
            return outlet::stream(&inbound.clone(), revision, request, |request, outlet| {
                $respond(inbound, revision, request, outlet).boxed()
            })
        };
    }
    let outcome = match request.method.as_str() {
        "tools/call" => streamed!(call::call),
        "resources/read" => streamed!(resources::read),
        "prompts/get" => streamed!(prompts::get),
        "completion/complete" => streamed!(prompts::complete),
        "tasks/result" if revision == Revision::November2025 => streamed!(task::result),
        "subscriptions/listen" if !revision.has_handshake() => {
            match Box::pin(listen::subscribe(&inbound, &request)).await {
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
    let listed = |result| listed(result, revision);
    match (request.method.as_str(), revision) {
        ("initialize", _) if revision.has_handshake() => {
            let greeting = json!({"protocolVersion": revision.date(), "serverInfo": server_info()});
            introduce(inbound, revision, greeting).await
        }
        ("ping", _) if revision.has_handshake() => Ok(json!({})),
        ("server/discover", July2026) => {
            introduce(inbound, revision, json!({"supportedVersions": Revision::dates()}))
                .await
                .map(listed)
        }
        ("tools/list", _) => tools::list(inbound, revision, request).await.map(listed),
        ("prompts/list", _) => prompts::list(inbound).await.map(listed),
        ("resources/list", _) => resources::list(inbound, "resources").await.map(listed),
        ("resources/templates/list", _) => {
            resources::list(inbound, "resourceTemplates").await.map(listed)
        }
        ("resources/subscribe" | "resources/unsubscribe", _) if revision.has_handshake() => {
            resources::subscribe(inbound, revision, request).await
        }
        ("tasks/get" | "tasks/update" | "tasks/cancel", July2026)
            if server_task::is_named_in(request) =>
        {
            server_task::respond(inbound, request).await
        }
        ("tasks/get", November2025 | July2026) => task::get(inbound, revision, request).await,
        ("tasks/cancel", November2025 | July2026) => task::cancel(inbound, revision, request).await,
        ("tasks/update", July2026) => task::update(inbound, revision, request).await,
        _ => Err(request.unknown_method()),
    }
}

/// Adds the capabilities and the instructions to a greeting. On `/mcp`, each connector's
/// instructions are under its slug.
async fn introduce(inbound: &Inbound, revision: Revision, greeting: Value) -> Outcome {
    let all = inbound.gateway.door.instructions(&inbound.caller).await?.into_iter();
    let served = all.filter_map(|(slug, words)| match &inbound.connector {
        Some(own) => (*own == slug).then_some(words),
        None => Some(format!(
            "# {slug}\n\nThe names of its tools and prompts start with `{slug}__`, and its URIs with `{}`.\n\n{words}",
            uri::served(None, &slug, "")
        )),
    });
    let instructions = Some(served.collect::<Vec<_>>().join("\n\n")).filter(|it| !it.is_empty());
    Ok(greeting
        .with("capabilities", capabilities(revision))
        .with_some("instructions", instructions))
}

fn capabilities(revision: Revision) -> Value {
    let capabilities = json!({
        "tools": {"listChanged": true},
        "resources": {"listChanged": true, "subscribe": true},
        "prompts": {"listChanged": true},
        "completions": {},
    });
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

fn listed(result: Value, revision: Revision) -> Value {
    let meta = json!({"io.modelcontextprotocol/serverInfo": server_info()});
    revision.uncached(result).with_some("_meta", (!revision.has_handshake()).then_some(meta))
}
