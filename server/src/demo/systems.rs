//! The demo's connectors: a shop with one tool that has drifted, and a CRM that rejects its token.

use std::net::Ipv4Addr;

use anyhow::{Context, Result};
use axum::{http::StatusCode, routing::any, serve::ListenerExt};
use bawwab_client::body;
use bawwab_model::{
    ConnectorId, ConnectorReport, Lifecycle, NewMcpServer, Review, SetSecret, ToolReview,
};
use tokio::net::TcpListener;

use super::{
    client::{Caller, ensure},
    shop::Shop,
};

/// Serves both systems. Returns the shop's id if it had to be connected.
pub async fn open(admin: &Caller) -> Result<Option<ConnectorId>> {
    let known = admin.list_mcp_servers().param("slug", "shop").await?.data.pop();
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

    let id = connect_shop(admin, &origin).await?;
    shop.revise();
    admin.test_integration(id).await?;
    connect_crm(admin, &origin).await?;
    Ok(Some(id))
}

/// Listens on the port that the shop's connector already names, so that held calls stay what was
/// asked.
async fn listen(connector: Option<&ConnectorReport>) -> Result<TcpListener> {
    let known = connector.and_then(|it| it.system.address()?.port());
    let port = known.unwrap_or(0);
    TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.with_context(|| {
        format!("its shop needs port {port} again; free it, or start with another `--data`")
    })
}

async fn connect_shop(admin: &Caller, origin: &str) -> Result<ConnectorId> {
    let endpoint = format!("{origin}/mcp");
    let new = body!(NewMcpServer { slug: "shop", name: "Shop", endpoint, auth_kind: "none" });
    let shop = admin.create_mcp_server(new).await?.id;
    let as_suggested = admin.test_integration(shop).await?.tools.into_iter().map(|tool| {
        let (name, policy) = (tool.definition.name, tool.suggested_policy);
        body!(ToolReview { name, fingerprint: tool.fingerprint, policy })
    });
    admin
        .review_integration_tools(shop, body!(Review { tools: Vec::from_iter(as_suggested) }))
        .await?;
    for action in ["submit", "approve"] {
        admin.advance_integration(shop, body!(Lifecycle { action })).await?;
    }
    Ok(shop)
}

async fn connect_crm(admin: &Caller, origin: &str) -> Result<()> {
    let new = admin.create_mcp_server(body!(NewMcpServer {
        slug: "crm",
        name: "CRM",
        endpoint: format!("{origin}/crm"),
        auth_kind: "bearer",
        default_secret: "crm-token",
    }));
    let crm = ensure(admin.list_mcp_servers(), |it| &*it.slug == "crm", new).await?;
    admin.set_secret(&"crm-token".parse()?, body!(SetSecret { value: "an-expired-token" })).await?;
    admin.test_integration(crm.id).await?;
    Ok(())
}
