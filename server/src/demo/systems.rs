//! The demo's connectors: a shop with one tool that has drifted, and a CRM that rejects its token.

use std::net::Ipv4Addr;

use anyhow::{Context, Result};
use axum::{http::StatusCode, routing::any, serve::ListenerExt};
use bawwab_model::Address;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::{
    client::{Client, list, text},
    shop::Shop,
};

/// Serves both systems. Returns the shop's path if it had to be connected.
pub async fn open(admin: &Client) -> Result<Option<String>> {
    let known = admin.find("/v1/mcp-servers", "slug", "shop").await?;
    let listener = listen(known.as_ref()).await?;
    let origin = format!("http://{}", listener.local_addr()?);
    let shop = Shop::stocked();
    if known.is_some() {
        shop.revise();
    }
    let router = shop.clone().router().route("/crm", any(|| async { StatusCode::UNAUTHORIZED }));
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    tokio::spawn(axum::serve(listener, router).into_future());
    if known.is_some() {
        return Ok(None);
    }

    let path = connect_shop(admin, &origin).await?;
    shop.revise();
    admin.post(&format!("{path}/test"), json!({})).await?;
    connect_crm(admin, &origin).await?;
    Ok(Some(path))
}

/// Listens on the port that the shop's connector already names, so that held calls stay what was
/// asked.
async fn listen(connector: Option<&Value>) -> Result<TcpListener> {
    let known = connector.and_then(|it| text(it, "endpoint").ok()?.parse::<Address>().ok()?.port());
    let port = known.unwrap_or(0);
    TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.with_context(|| {
        format!("its shop needs port {port} again; free it, or start with another `--data`")
    })
}

async fn connect_shop(admin: &Client, origin: &str) -> Result<String> {
    let endpoint = format!("{origin}/mcp");
    let new = json!({"slug": "shop", "name": "Shop", "endpoint": endpoint, "auth_kind": "none"});
    let shop =
        format!("/v1/mcp-servers/{}", text(&admin.post("/v1/mcp-servers", new).await?, "id")?);
    let discovery = admin.post(&format!("{shop}/test"), json!({})).await?;
    let as_suggested = list(&discovery, "tools").iter().map(|tool| {
        json!({
            "name": tool.get("name"),
            "fingerprint": tool.get("fingerprint"),
            "policy": tool.get("suggested_policy"),
        })
    });
    let review = json!({"tools": as_suggested.collect::<Vec<_>>()});
    admin.put(&format!("{shop}/tool-policy"), review).await?;
    for action in ["submit", "approve"] {
        admin.post(&format!("{shop}/lifecycle"), json!({"action": action})).await?;
    }
    Ok(shop)
}

async fn connect_crm(admin: &Client, origin: &str) -> Result<()> {
    let new = json!({
        "slug": "crm", "name": "CRM", "endpoint": format!("{origin}/crm"),
        "auth_kind": "bearer", "default_secret": "crm-token",
    });
    let crm = admin.ensure("/v1/mcp-servers", "slug", new).await?;
    admin.put("/v1/secrets/crm-token", json!({"value": "an-expired-token"})).await?;
    admin.post(&format!("/v1/mcp-servers/{}/test", text(&crm, "id")?), json!({})).await.map(drop)
}
