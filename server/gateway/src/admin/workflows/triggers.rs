//! Triggers: the addresses at which signed events start a workflow.

use std::sync::Arc;

use bawwab_connectors::can_sign;
use bawwab_model::{
    Address, Flaw, Health, IssuedTrigger, NewTrigger, Page, Paging, Trigger, TriggerId,
    TriggerPatch, Workflow,
};
use bawwab_store::{Filter, StoredTrigger, new_signing_secret};

use crate::{
    admin::edit::set,
    config::{ConfigService, references::referred},
    identity::{Admin, Person},
    result::Result,
};

/// Lists the triggers, with their URLs and health.
pub async fn list_triggers(
    config: &Arc<ConfigService>,
    public_url: &Address,
    person: &Person,
    paging: &Paging,
) -> Result<Page<Trigger>> {
    let page = config.read(person).page::<StoredTrigger>(Filter::all(), paging).await?;
    Ok(page.map(|trigger| report_trigger(public_url, trigger)))
}

/// Returns a trigger, with its URL and health.
pub async fn get_trigger(
    config: &Arc<ConfigService>,
    public_url: &Address,
    person: &Person,
    id: TriggerId,
) -> Result<Trigger> {
    Ok(report_trigger(public_url, config.read(person).get(&id).await?))
}

/// Creates a trigger for a workflow. Only this response has its signing secret.
pub async fn create_trigger(
    config: &Arc<ConfigService>,
    public_url: &Address,
    admin: &Admin,
    new: NewTrigger,
) -> Result<IssuedTrigger> {
    let mut change = config.change(admin).await?;
    referred::<Workflow>(&mut change, "workflow_id", Some(new.workflow_id)).await?;
    let (id, signing_secret) = (TriggerId::generate(), new_signing_secret()?);
    let trigger = StoredTrigger {
        id,
        name: new.name,
        workflow_id: new.workflow_id,
        scheme: new.scheme,
        enabled: new.enabled.unwrap_or(true),
        secret: config.store.keyring.seal(admin.tenant, id, &signing_secret.as_str().into())?,
        last_event_at: None,
        created_at: change.now,
        version: 1,
    };
    change.create(&trigger).await?;
    change.commit().await?;
    Ok(IssuedTrigger { trigger: report_trigger(public_url, trigger), signing_secret })
}

/// Renames a trigger, switches it on or off, or replaces its signing secret.
pub async fn update_trigger(
    config: &Arc<ConfigService>,
    public_url: &Address,
    admin: &Admin,
    id: TriggerId,
    patch: TriggerPatch,
) -> Result<Trigger> {
    let mut change = config.change(admin).await?;
    let mut trigger: StoredTrigger = change.get(&id).await?;
    set(&mut trigger.name, patch.name);
    set(&mut trigger.enabled, patch.enabled);
    if let Some(secret) = &patch.signing_secret {
        if !can_sign(trigger.scheme, secret) {
            return Err(Flaw::WeakSigningSecret.at("signing_secret").into());
        }
        trigger.secret = config.store.keyring.seal(admin.tenant, id, &secret.0)?;
    }
    let action = if patch.signing_secret.is_some() { "trigger.rotate" } else { "trigger.update" };
    change.update_as(action, &mut trigger).await?;
    change.commit().await?;
    Ok(report_trigger(public_url, trigger))
}

/// Deletes a trigger, so that its URL takes no more events.
pub async fn delete_trigger(
    config: &Arc<ConfigService>,
    admin: &Admin,
    id: TriggerId,
) -> Result<()> {
    let mut change = config.change(admin).await?;
    let trigger: StoredTrigger = change.get(&id).await?;
    change.delete(&trigger).await?;
    Ok(change.commit().await?)
}

/// Describes a trigger for REST, with its URL and health and without its secret.
pub(crate) fn report_trigger(public_url: &Address, stored: StoredTrigger) -> Trigger {
    let StoredTrigger {
        id,
        name,
        workflow_id,
        scheme,
        enabled,
        last_event_at,
        created_at,
        version,
        ..
    } = stored;
    let health = match last_event_at {
        _ if !enabled => Health::Disabled,
        None => Health::AwaitingFirstEvent,
        Some(_) => Health::Connected,
    };
    let url = public_url.link(&format!("/hooks/{id}"));
    Trigger {
        id,
        name,
        workflow_id,
        scheme,
        enabled,
        url,
        health,
        last_event_at,
        created_at,
        version,
    }
}
