//! Ending what a person has set up for agents to act as them.

use std::collections::BTreeSet;

use bawwab_model::{Agent, Token, TokenId, User, UserId};
use bawwab_store::{AuthorizationCode, Change, Filter, OauthAttempt};

use crate::{approvals::Approvals, result::Result};

/// Ends a person's clients, tokens, unstarted calls and accounts. It is for when they leave, and for
/// when someone else may have become able to sign in as them.
pub(crate) async fn end_personal_access(
    approvals: &Approvals,
    change: &mut Change,
    user: UserId,
) -> Result<()> {
    let theirs = Filter::by("user_id", &user);
    end_use(approvals, change, theirs.clone()).await?;
    change.forget::<OauthAttempt>(theirs.clone()).await?;
    Ok(change.remove_accounts(theirs).await?)
}

/// Ends a person's use of the agents for which they no longer have a role.
pub(super) async fn end_access_without_role(
    approvals: &Approvals,
    change: &mut Change,
    user: &User,
) -> Result<()> {
    let for_people: Vec<Agent> = change.all(Filter::all().not("people", &None::<String>)).await?;
    for agent in for_people.iter().filter(|agent| !agent.admits(&user.roles)) {
        end_use(approvals, change, Filter::by("user_id", &user.id).and("agent_id", &agent.id))
            .await?;
    }
    Ok(())
}

/// Ends the use of an agent by those whom it no longer admits.
pub(crate) async fn end_access_to_agent(
    approvals: &Approvals,
    change: &mut Change,
    agent: &Agent,
) -> Result<()> {
    let of_agent = Filter::by("agent_id", &agent.id);
    let tokens: Vec<Token> = change.all(of_agent.clone().not("user_id", &None::<UserId>)).await?;
    for id in tokens.iter().filter_map(|token| token.user_id).collect::<BTreeSet<_>>() {
        if !agent.admits(&change.get::<User>(&id).await?.roles) {
            end_use(approvals, change, of_agent.clone().and("user_id", &id)).await?;
        }
    }
    Ok(())
}

/// Ends the tokens, clients and unstarted calls that match. The tokens of their runs go with them.
pub(crate) async fn end_use(
    approvals: &Approvals,
    change: &mut Change,
    which: Filter,
) -> Result<()> {
    change.delete_all::<Token>(which.clone().and("parent_id", &None::<TokenId>)).await?;
    change.forget::<AuthorizationCode>(which.clone()).await?;
    approvals.cancel_calls(change, which, "Its person's access has ended").await?;
    Ok(change.signal().await?)
}
