//! One call: its whole story, its receipt, and marking it as checked.

use bawwab_model::{
    Agent, AuditEntry, CallCheck, CallGrant, CallId, CallReceipt, CallRecord, CallStory, Code,
    GrantId, NewCallCheck, Problem, Project, RecordedOutcome, Run, Token, User,
};
use bawwab_policy::Config;
use bawwab_store::{Reader, StoredApproval, StoredCall, Table};
use chrono::{DateTime, Utc};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{Record, sight::Sight};
use crate::{identity::Person, result::Result};

const CHECK: &str = "call.check";
const EVER: DateTime<Utc> = DateTime::<Utc>::MAX_UTC;

impl Record {
    /// Returns a call as this person may see it, with the people and the rules behind it.
    pub async fn call(&self, person: &Person, id: CallId) -> Result<CallStory> {
        let snapshot = self.config.latest_snapshot(person.tenant).await?;
        let (mut reader, sight) = (self.config.read(person), Sight::of(person, &snapshot.config));
        let stored = reader.call(id).await?;
        let (is_readable, decisions) = (sight.values.fits(&stored), stored.decisions.clone());
        let call = self.read_call(&sight, stored).await?;

        let approval = match call.approval_id.filter(|_| is_readable) {
            Some(id) => reader.find::<StoredApproval>(&id).await?,
            None => None,
        };
        let run = reader.find::<Run>(&call.run_id).await?;
        let token = call.token_id.or(run.map(|run| run.token_id));
        let is_private =
            call.user_id.is_some() && !person.reads_record() && !person.is(call.user_id);
        let token = token.filter(|_| !is_private);
        let checked = reader.last_entry(id.to_string(), CHECK, EVER).await?;
        Ok(CallStory {
            agent_name: field(row::<Agent>(&mut reader, Some(call.agent_id)).await?, "name"),
            user_email: field(row::<User>(&mut reader, call.user_id).await?, "email"),
            project_name: field(row::<Project>(&mut reader, call.project_id).await?, "name"),
            token: serde_json::from_value(row::<Token>(&mut reader, token).await?).ok(),
            grant: match call.grant_id {
                Some(grant) => {
                    grant_at(&mut reader, grant, call.ended_at.unwrap_or(call.started_at)).await?
                }
                None => None,
            },
            reason: approval.map(|it| it.reason(&reader)).transpose()?.flatten(),
            decisions,
            questions: match is_readable && (call.account_id.is_none() || call.result.is_some()) {
                true => reader.questions_of(&call).await?,
                false => Vec::new(),
            },
            can_check: checked.is_none() && check_may_mark(person, &snapshot.config, &call).is_ok(),
            checked: checked.map(|it| CallCheck { by: it.actor, at: it.at, comment: it.comment }),
            call,
        })
    }

    /// Returns a call's receipt, with those of its values that this person may read.
    pub async fn receipt(&self, person: &Person, id: CallId) -> Result<CallReceipt> {
        let snapshot = self.config.latest_snapshot(person.tenant).await?;
        let stored = self.config.read(person).call(id).await?;
        let call = self.read_call(&Sight::of(person, &snapshot.config), stored.clone()).await?;
        let receipt = self.store.receipt(person.tenant, &stored).await?;
        Ok(CallReceipt {
            arguments: receipt.arguments.filter(|_| call.arguments.is_some()),
            result: receipt.result.filter(|_| call.result.is_some()),
            detail: receipt.detail.filter(|_| call.detail.is_some()),
            ..receipt
        })
    }

    /// Notes that someone has looked up what came of a call whose outcome is unknown. The outcome
    /// stays as it was recorded.
    pub async fn check_call(
        &self,
        person: &Person,
        id: CallId,
        new: NewCallCheck,
    ) -> Result<CallStory> {
        let mut change = self.config.change(person).await?;
        let snapshot = self.config.snapshot_in(&mut change).await?;
        let call = Sight::of(person, &snapshot.config)
            .shown(change.call(id).await?)
            .ok_or_else(no_such_call)?;
        check_may_mark(person, &snapshot.config, &call)?;
        if change.last_entry(id.to_string(), CHECK, EVER).await?.is_some() {
            return Err(Code::WrongStatus.because("Someone has checked this call already."));
        }
        change.comment = new.comment.filter(|it| !it.is_empty());
        let details =
            json!({"agent_id": call.agent_id, "user_id": call.user_id, "tool": call.tool});
        change.audit(CHECK, &id, None, Some(details)).await?;
        change.commit().await?;
        self.call(person, id).await
    }

    /// Returns a call as its reader may see it, once any reading of a personal result is audited.
    async fn read_call(&self, sight: &Sight<'_>, stored: StoredCall) -> Result<CallRecord> {
        let call = sight.shown(stored).ok_or_else(no_such_call)?;
        if sight.is_of_anothers_account(&call) {
            self.may_read_personal(sight.person, call.user_id, call.run_id, vec![call.id]).await?;
        }
        Ok(call)
    }
}

fn no_such_call() -> Problem {
    Code::NotFound.because("There is no such call.")
}

fn check_may_mark(person: &Person, config: &Config, call: &CallRecord) -> Result<()> {
    if !person.oversees(config.agent(call.agent_id)) && !person.is(call.user_id) {
        Err(Code::Forbidden
            .because("Only an admin, the agent's supervisor or its own person checks a call."))
    } else if call.outcome != RecordedOutcome::Unknown {
        Err(Code::WrongStatus.because("Only a call whose outcome is unknown needs checking."))
    } else {
        Ok(())
    }
}

/// Returns a row as JSON. One that is gone is as the audit log has it from its deletion, or else
/// from its creation, since some rows go with others and have no entry of their own for that.
async fn row<T: Table + Serialize>(reader: &mut Reader, id: Option<T::Id>) -> Result<Value> {
    let Some(id) = id else { return Ok(Value::Null) };
    if let Some(row) = reader.find::<T>(&id).await? {
        return Ok(json!(row));
    }
    for verb in ["delete", "create"] {
        if let Some(entry) =
            reader.last_entry(id.to_string(), &format!("{}.{verb}", T::NOUN), EVER).await?
        {
            return Ok(entry.after.or(entry.before).unwrap_or_default());
        }
    }
    Ok(Value::Null)
}

fn field<T: DeserializeOwned>(mut row: Value, name: &str) -> Option<T> {
    serde_json::from_value(row.get_mut(name)?.take()).ok()
}

async fn grant_at(
    reader: &mut Reader,
    id: GrantId,
    time: DateTime<Utc>,
) -> Result<Option<CallGrant>> {
    let created = reader.last_entry(id.to_string(), "grant.create", EVER).await?;
    let changed = reader.last_entry(id.to_string(), "grant.update", time).await?;
    let described = |created: AuditEntry| {
        let then = changed.as_ref().unwrap_or(&created).after.clone()?;
        Some(CallGrant {
            id,
            tool_pattern: field(then.clone(), "tool_pattern")?,
            effect: field(then, "effect")?,
            created_by: created.actor,
            created_at: created.at,
            changed_by: changed.as_ref().map(|it| it.actor.clone()),
        })
    };
    Ok(created.and_then(described))
}
