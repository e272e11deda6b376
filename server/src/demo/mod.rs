//! `serve --demo`: a sample shop, connected and in use, all made through the REST API.
//!
//! A later start keeps what people changed, and does not make the sample data again.

mod claims;
mod client;
mod developers;
mod finance;
mod shop;
mod support;
mod systems;

use anyhow::{Context, Result};
use axum::Router;
use bawwab_gateway::{
    Gateway,
    admin::{self, found_tenant},
};
use bawwab_model::{NewApiKey, User};
use bawwab_store::Filter;
use serde_json::json;

use self::client::Caller;

/// Sets up the demo, and returns what to print: the sign-in link and a client's configuration.
pub async fn start(gateway: &Gateway, app: &Router) -> Result<String> {
    let (admin, user) = act_as_admin(gateway, app).await?;
    let new_shop = systems::open(&admin).await?;
    let token = support::staff(&admin).await?;
    developers::staff(&admin).await?;
    if let Some(shop) = new_shop {
        finance::staff(&admin, user.id, shop).await?;
        claims::staff(&admin, shop).await?;
    }

    let invited = admin.invite_again(user.id).await?;
    let url = gateway.options.public_url.link("/mcp");
    let configuration = json!({"mcpServers": {"bawwab": {
        "type": "http",
        "url": url,
        "headers": {"Authorization": format!("Bearer {token}")},
    }}});
    Ok(format!(
        "Sign in: {}\n\nThen add {url} to an MCP client, and it signs you in as yourself.\n\n\
         Or give it this configuration, to call as a service agent:\n{configuration:#}\n\n\
         Call REST with these headers:\nAuthorization: Bearer {}\nX-Tenant-Id: {}",
        invited.invite_url, admin.bearer, admin.tenant,
    ))
}

/// A key is shown only when it is made, so each start makes one.
async fn act_as_admin(gateway: &Gateway, app: &Router) -> Result<(Caller, User)> {
    let store = &gateway.store;
    if store.tenants().await?.is_empty() {
        found_tenant(store, &"Demo".parse()?, "admin@example.com".parse()?).await?;
    }
    let mut users = store.locate::<User>(Filter::all()).await?.into_iter();
    let (tenant, user) =
        users.find(|(_, user)| user.roles.is_admin()).context("it has no admin")?;
    let admin = gateway.auth.signed_in(tenant, user.id).await?.into_admin()?;
    let new = NewApiKey {
        name: "Demo".parse()?,
        roles: None,
        may_act_for_users: false,
        expires_at: None,
    };
    let bearer = admin::create_api_key(&gateway.config, &admin, new).await?.key;
    Ok((Caller::new(app, tenant, bearer)?, user))
}
