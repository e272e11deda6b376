//! The collections that `apply` compares field by field, and so reads as plain JSON.

use std::{error::Error, str::FromStr};

use anyhow::{Context, Result};
use bawwab_client::{Body, Client, Request};
use bawwab_model::{JsonObject, Page};

/// A collection of the REST API.
#[derive(Clone, Copy)]
pub struct Kind {
    pub noun: &'static str,
    pub list: fn(&Client) -> Request<Page<JsonObject>>,
    pub create: fn(&Client, JsonObject) -> Request<JsonObject>,
    /// Takes the row, and the fields to change.
    pub update: fn(&Client, &JsonObject, JsonObject) -> Result<Request<JsonObject>>,
}

macro_rules! kind {
    ($noun:literal, $list:ident, $create:ident, $update:ident) => {
        Kind {
            noun: $noun,
            list: |client| client.$list().read_as(),
            create: |client, row| client.$create(Body::unchecked(row)).read_as(),
            update: |client, row, patch| {
                Ok(client.$update(id(row)?, Body::unchecked(patch)).read_as())
            },
        }
    };
}

pub const AGENTS: Kind = kind!("agent", list_agents, create_agent, update_agent);
pub const CONNECTORS: Kind =
    kind!("connector", list_mcp_servers, create_mcp_server, update_mcp_server);
pub const GRANTS: Kind = kind!("grant", list_grants, create_grant, update_grant);
pub const NODES: Kind = kind!("org node", list_org_nodes, create_org_node, update_org_node);
pub const POLICIES: Kind = kind!(
    "approval policy",
    list_approval_policies,
    create_approval_policy,
    update_approval_policy
);
pub const PROJECTS: Kind = kind!("project", list_projects, create_project, update_project);
pub const USERS: Kind = kind!("user", list_users, create_user, update_user);

/// Returns a row's id. It fails for a row that is only planned.
pub fn id<Id: FromStr<Err: Error + Send + Sync + 'static>>(row: &JsonObject) -> Result<Id> {
    Ok(row.get("id").and_then(|id| id.as_str()).context("it does not exist yet")?.parse()?)
}
