//! After a restore, a tenant is locked until someone has reviewed what the backup brought back.

use std::sync::Arc;

use bawwab_model::{
    Actor, Address, Agent, ApiKey, Code, Flaw, NamedAgent, Problem, RestoreLink, RestoreReview,
    Resumption, RunId, Stop, StopId, Stream, Token, User, UserStatus, Webhook,
};
use bawwab_store::{Bearer, Change, Filter, Reader, Restore, StoredApproval, StoredTrigger, Table};
use serde::Serialize;
use serde_json::json;

use super::users::save_user;
use crate::{
    admin::workflows::triggers::report_trigger, approvals::Approvals, config::ConfigService,
    result::Result,
};

/// Lists the access that a restored backup brought back, for whoever has the restore's link.
pub async fn review_restore(
    config: &Arc<ConfigService>,
    public_url: &Address,
    link: RestoreLink,
) -> Result<RestoreReview> {
    let bearer = Bearer::parse(&link.token).ok_or_else(link_invalid)?;
    let mut reader = config.store.read(bearer.tenant);
    let restore = opened_by(&mut reader, &bearer).await?;
    let agents: Vec<Agent> = reader.all(Filter::all()).await?;
    // The restore has ended the tokens of single runs.
    let mut tokens: Vec<Token> = reader.all(Filter::by("run_id", &None::<RunId>)).await?;
    tokens.retain(|token| !token.has_expired(config.store.now()));
    let triggers: Vec<StoredTrigger> = reader.all(Filter::all()).await?;
    Ok(RestoreReview {
        tenant_name: reader.settings().await?.name,
        backup_made_at: restore.backup_made_at,
        users: reader.all(Filter::by("status", &UserStatus::Active)).await?,
        api_keys: reader.all(Filter::all()).await?,
        agents: agents.into_iter().map(|it| NamedAgent { id: it.id, name: it.name }).collect(),
        tokens,
        webhooks: reader.all(Filter::all()).await?,
        streams: reader.all(Filter::all()).await?,
        triggers: triggers.into_iter().map(|it| report_trigger(public_url, it)).collect(),
        open_approvals: reader.count::<StoredApproval>(Filter::all().unstarted()).await?,
    })
}

/// Ends the access that the reviewer names and unlocks the tenant, as one change.
pub async fn resume_after_restore(
    config: &Arc<ConfigService>,
    approvals: &Arc<Approvals>,
    asked: Resumption,
) -> Result<()> {
    let bearer = Bearer::parse(&asked.token).ok_or_else(link_invalid)?;
    // Verified before taking the tenant's lock, which a stranger must not be able to tie up.
    opened_by(&mut config.store.read(bearer.tenant), &bearer).await?;
    let mut change = config.store.change(bearer.tenant, Actor::Operator).await?;
    let restore = opened_by(&mut change, &bearer).await?;
    delete_each::<Token>(&mut change, &asked.revoke_tokens, "revoke_tokens").await?;
    delete_each::<ApiKey>(&mut change, &asked.revoke_api_keys, "revoke_api_keys").await?;
    delete_each::<Webhook>(&mut change, &asked.delete_webhooks, "delete_webhooks").await?;
    delete_each::<Stream>(&mut change, &asked.delete_streams, "delete_streams").await?;
    delete_each::<StoredTrigger>(&mut change, &asked.delete_triggers, "delete_triggers").await?;
    for id in &asked.suspend_users {
        let user: User = change.find(id).await?.ok_or(Flaw::NotFound.at("suspend_users"))?;
        save_user(
            approvals,
            &mut change,
            "user.update",
            User { status: UserStatus::Suspended, ..user },
        )
        .await?;
    }
    if let Some(reason) = asked.stop_reason {
        let (id, created_at) = (StopId::generate(), change.now);
        change
            .create(&Stop {
                id,
                agent_id: None,
                connector_id: None,
                user_id: None,
                reason,
                created_by: None,
                created_at,
            })
            .await?;
    }
    change.forget::<Restore>(Filter::all()).await?;
    let details = json!({"backup_made_at": restore.backup_made_at});
    change.audit("tenant.resume", &bearer.tenant, None, Some(details)).await?;
    let snapshot = config.preview(&mut change).await?;
    approvals.reopen_after_restore(&mut change, &snapshot.config).await?;
    config.apply_previewed(change, snapshot).await.map(drop)
}

async fn delete_each<T: Table + Serialize>(
    change: &mut Change,
    ids: &[T::Id],
    field: &str,
) -> Result<()> {
    for id in ids {
        let row: T = change.find(id).await?.ok_or(Flaw::NotFound.at(field))?;
        change.delete(&row).await?;
    }
    Ok(())
}

async fn opened_by(reader: &mut Reader, bearer: &Bearer) -> Result<Restore> {
    reader.first(Filter::by("link_hash", &bearer.hash)).await?.ok_or_else(link_invalid)
}

fn link_invalid() -> Problem {
    Code::LinkInvalid.because("This link has been used, or `bawwab recover` has replaced it.")
}
