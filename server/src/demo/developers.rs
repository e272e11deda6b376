//! An agent for people, which any member signs in to from their own client.

use anyhow::Result;
use bawwab_client::{Body, body};
use bawwab_model::{Hitl, Manifest, NewAgent, People, Role, UseConnector};
use serde_json::json;

use super::client::Caller;

const AGENT: &str = "Your own assistant";

/// Adds the agent, unless it exists.
pub async fn staff(admin: &Caller) -> Result<()> {
    if admin.list_agents().all().await?.iter().any(|it| &*it.name == AGENT) {
        return Ok(());
    }
    let people = body!(People { roles: [Role::MEMBER] });
    let manifest = body!(Manifest { tools: json!({}), hitl: body!(Hitl { default: "auto" }) });
    let agent = admin.create_agent(body!(NewAgent { name: AGENT, people, manifest })).await?.id;
    admin.use_connector(agent, body!(UseConnector { connector: "shop" })).await?;
    admin.publish(agent, Body::default()).await?;
    Ok(())
}
