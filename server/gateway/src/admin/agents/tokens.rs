//! Agents' tokens.

use std::sync::Arc;

use bawwab_model::{
    Agent, AgentId, FieldError, IssuedToken, NewToken, Page, Paging, RunId, Token, TokenId,
};
use bawwab_store::{BearerKind, Filter};

use crate::{
    config::{ConfigService, references::check_hired},
    identity::{Admin, Person},
    result::Result,
};

/// Lists an agent's tokens. It leaves out those of single runs, of which there may be very many.
pub async fn list_tokens(
    config: &Arc<ConfigService>,
    person: &Person,
    id: AgentId,
    paging: &Paging,
) -> Result<Page<Token>> {
    let mut reader = config.read(person);
    reader.get::<Agent>(&id).await?;
    reader.page(Filter::by("agent_id", &id).and("run_id", &None::<RunId>), paging).await
}

/// Issues a token for an agent. Only this response has its value.
pub async fn create_token(
    config: &Arc<ConfigService>,
    admin: &Admin,
    agent_id: AgentId,
    new: NewToken,
) -> Result<IssuedToken> {
    let mut change = config.change_tokens(admin).await?;
    change.get::<Agent>(&agent_id).await?;
    check_hired(&mut change, agent_id, new.project_id).await?;
    let (expires_at, created_at) = (new.expires_at, change.now);
    if expires_at.is_some_and(|at| at <= created_at) {
        return Err(FieldError::invalid("expires_at", "must be in the future").into());
    }
    let details = Token {
        id: TokenId::generate(),
        agent_id,
        project_id: new.project_id,
        run_id: None,
        parent_id: None,
        expires_at,
        created_at,
    };
    let token = change.issue(&details, BearerKind::AgentToken).await?;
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
