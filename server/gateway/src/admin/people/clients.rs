//! The MCP clients that an admin registers.

use std::sync::Arc;

use bawwab_model::{
    Agent, ClientId, ClientPatch, FieldError, IssuedClient, NewClient, RegisteredClient, Token,
    trim,
};
use bawwab_policy::redirect;
use bawwab_store::{BearerKind, Change, Filter};

use crate::{
    admin::edit::set,
    config::{ConfigService, references::referred},
    identity::Admin,
    result::Result,
};

/// Registers a client. Only this response has its secret.
pub async fn create_client(
    config: &Arc<ConfigService>,
    admin: &Admin,
    new: NewClient,
) -> Result<IssuedClient> {
    let NewClient { name, redirect_uris, confidential, agent_id } = new;
    let mut change = config.change(admin).await?;
    let (id, created_at) = (ClientId::generate(), change.now);
    let mut client = RegisteredClient {
        id,
        name,
        redirect_uris,
        confidential,
        agent_id,
        created_at,
        version: 1,
    };
    clean(&mut change, &mut client).await?;
    let secret = change.issue(&mut client, BearerKind::ClientSecret).await?;
    change.commit().await?;
    Ok(IssuedClient { client, client_secret: confidential.then_some(secret) })
}

/// Changes a registered client. Its sign-ins to any agent but its own end.
pub async fn update_client(
    config: &Arc<ConfigService>,
    admin: &Admin,
    id: ClientId,
    patch: ClientPatch,
) -> Result<RegisteredClient> {
    let mut change = config.change(admin).await?;
    let mut client: RegisteredClient = change.get(&id).await?;
    set(&mut client.name, patch.name);
    set(&mut client.redirect_uris, patch.redirect_uris);
    set(&mut client.agent_id, patch.agent_id);
    clean(&mut change, &mut client).await?;
    change.update(&mut client).await?;
    if let Some(agent) = client.agent_id {
        end_sign_ins(&mut change, id, Filter::all().not("agent_id", &agent)).await?;
    }
    change.commit().await?;
    Ok(client)
}

/// Deletes a registered client, and ends everyone's sign-ins with it.
pub async fn delete_client(config: &Arc<ConfigService>, admin: &Admin, id: ClientId) -> Result<()> {
    let mut change = config.change(admin).await?;
    let client: RegisteredClient = change.get(&id).await?;
    end_sign_ins(&mut change, id, Filter::all()).await?;
    change.delete(&client).await?;
    Ok(change.commit().await?)
}

async fn clean(change: &mut Change, client: &mut RegisteredClient) -> Result<()> {
    client.redirect_uris = client.redirect_uris.iter().map(|uri| trim(uri).to_owned()).collect();
    redirect::check_all(&client.redirect_uris)
        .map_err(|why| FieldError::invalid("redirect_uris", why))?;
    match referred::<Agent>(change, "agent_id", client.agent_id).await? {
        Some(Agent { people: None, .. }) => {
            Err(FieldError::invalid("agent_id", "must be an agent for people").into())
        }
        _ => Ok(()),
    }
}

async fn end_sign_ins(change: &mut Change, id: ClientId, among: Filter) -> Result<()> {
    change.delete_all::<Token>(among.of_client(&id.to_string())).await?;
    Ok(change.signal().await?)
}
