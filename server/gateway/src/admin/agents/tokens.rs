//! Agents' tokens.

use std::sync::Arc;

use bawwab_model::{
    Agent, AgentId, IssuedToken, NewToken, Page, Paging, Principal, RunId, Token, TokenId,
};
use bawwab_store::{BearerKind, Filter};

use crate::{
    admin::edit::check_is_ahead,
    config::{
        ConfigService,
        references::{check_hired, check_is_service_agent},
    },
    identity::{Admin, Person},
    result::Result,
};

/// Lists an agent's tokens. It leaves out those of single runs, of which there may be very many.
/// Only admins see other people's.
pub async fn list_tokens(
    config: &Arc<ConfigService>,
    person: &Person,
    id: AgentId,
    paging: &Paging,
) -> Result<Page<Token>> {
    let mut reader = config.read(person);
    reader.get::<Agent>(&id).await?;
    let tokens = Filter::by("agent_id", &id).and("run_id", &None::<RunId>);
    let is_admin = person.roles.is_admin();
    reader
        .page(if is_admin { tokens } else { tokens.not_for_others(person.user.id, false) }, paging)
        .await
}

/// Issues a token for a service agent. Only this response has its value.
pub async fn create_token(
    config: &Arc<ConfigService>,
    admin: &Admin,
    agent_id: AgentId,
    new: NewToken,
) -> Result<IssuedToken> {
    let mut change = config.change_tokens(admin).await?;
    check_is_service_agent(&change.get(&agent_id).await?)?;
    let NewToken { name, project_id, expires_at } = new;
    check_hired(&mut change, agent_id, project_id).await?;
    check_is_ahead(expires_at, change.now)?;
    let principal = Principal { tenant: admin.tenant, agent_id, project_id, user_id: None };
    let mut details = Token { name, expires_at, ..Token::new(principal, change.now) };
    let token = change.issue(&mut details, BearerKind::AgentToken).await?;
    change.commit().await?;
    Ok(IssuedToken { details, token })
}

/// Revokes a token, and with it the tokens of the runs that it opened.
pub async fn revoke_token(
    config: &Arc<ConfigService>,
    admin: &Admin,
    agent: AgentId,
    id: TokenId,
) -> Result<()> {
    let mut change = config.change_tokens(admin).await?;
    let token: Token = change.one(Filter::by("id", &id).and("agent_id", &agent)).await?;
    change.delete(&token).await?;
    change.signal().await?;
    Ok(change.commit().await?)
}
