//! A person's pasted tokens and signed-in clients.

use std::sync::Arc;

use bawwab_model::{
    Agent, Code, FieldError, Flaw, IssuedToken, NewOwnToken, Page, Paging, Principal, RunId, Token,
    TokenId, UserId,
};
use bawwab_store::{BearerKind, Change, Filter};
use chrono::TimeDelta;

use crate::{
    admin::edit::check_is_ahead,
    config::{ConfigService, references::check_hired},
    identity::InPerson,
    result::Result,
    sign_in::SignInService,
};

const USUAL_LIFE: TimeDelta = TimeDelta::days(30);
const LONGEST_LIFE: TimeDelta = TimeDelta::days(366);
/// For one person, of each kind.
const MOST: usize = 100;

/// The two kinds of token that a person has.
#[derive(Clone, Copy)]
pub enum OwnTokens {
    Pasted,
    Clients,
}

impl OwnTokens {
    pub(crate) fn of(self, user: UserId) -> Filter {
        let theirs = Filter::by("user_id", &user).and("run_id", &None::<RunId>);
        match self {
            Self::Pasted => theirs.and("client", &None::<String>),
            Self::Clients => theirs.not("client", &None::<String>),
        }
    }
}

/// Lists a person's tokens of one kind that have not expired.
pub async fn list_tokens(
    config: &Arc<ConfigService>,
    me: &InPerson,
    kind: OwnTokens,
    paging: &Paging,
) -> Result<Page<Token>> {
    config
        .read(me)
        .page(kind.of(me.user.id).at_least("expires_at", &config.store.now()), paging)
        .await
}

/// Issues a token with which an agent acts for this person. Only this response has its value.
pub async fn create_token(
    config: &Arc<ConfigService>,
    sign_in: &Arc<SignInService>,
    me: &InPerson,
    new: NewOwnToken,
) -> Result<IssuedToken> {
    let NewOwnToken { agent_id, name, project_id, expires_at } = new;
    sign_in.confirm(me.tenant, me.user.id).await?;
    let mut change = config.change(me).await?;
    let agent = change.find::<Agent>(&agent_id).await?.ok_or(Flaw::NotFound.at("agent_id"))?;
    if !agent.admits(&me.user.roles) {
        return Err(Code::Forbidden.because("This agent is not for people with any of your roles."));
    }
    check_hired(&mut change, agent_id, project_id).await?;
    check_is_ahead(expires_at, change.now)?;
    if expires_at.is_some_and(|at| at > change.now + LONGEST_LIFE) {
        return Err(FieldError::invalid("expires_at", "must be within a year").into());
    }
    make_room(&mut change, OwnTokens::Pasted, me.user.id).await?;
    let principal =
        Principal { tenant: me.tenant, agent_id, project_id, user_id: Some(me.user.id) };
    let expires_at = expires_at.or(Some(change.now + USUAL_LIFE));
    let mut details = Token { name, expires_at, ..Token::new(principal, change.now) };
    let token = change.issue(&mut details, BearerKind::AgentToken).await?;
    change.commit().await?;
    Ok(IssuedToken { details, token })
}

/// Revokes one of a person's tokens, or signs one of their clients out.
pub async fn revoke_token(
    config: &Arc<ConfigService>,
    me: &InPerson,
    kind: OwnTokens,
    id: TokenId,
) -> Result<()> {
    let mut change = config.change_tokens(me).await?;
    let token: Token = change.one(kind.of(me.user.id).and("id", &id)).await?;
    change.delete(&token).await?;
    change.signal().await?;
    Ok(change.commit().await?)
}

/// Makes room for another token, at the limit, by deleting the one that expires first. A pasted
/// one must have expired, since nothing would sign in again in its place.
pub(crate) async fn make_room(change: &mut Change, kind: OwnTokens, user: UserId) -> Result<()> {
    let tokens: Vec<Token> = change.all(kind.of(user)).await?;
    match tokens.iter().min_by_key(|token| token.expires_at).filter(|_| tokens.len() >= MOST) {
        None => Ok(()),
        Some(first) if matches!(kind, OwnTokens::Clients) || first.has_expired(change.now) => {
            Ok(change.delete(first).await?)
        }
        Some(_) => Err(Code::InUse.because(format!("You have {MOST} tokens. Revoke one first."))),
    }
}
