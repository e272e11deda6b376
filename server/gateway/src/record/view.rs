//! Runs, calls and steps as people see them.
//!
//! A person's runs are shown to them, to admins and to the agent's supervisor. What their own
//! account returned is shown only to them and, with an audit entry, to admins.

use bawwab_model::{
    Agent, AgentId, ApprovalId, AuditEntry, AuditFilter, CallId, CallRecord, Code, Page, Paging,
    Run, RunFilter, RunId, Step, UserId,
};
use bawwab_policy::approval::is_approver;
use bawwab_store::{Filter, Reader, StoredApproval};
use serde_json::json;

use super::Record;
use crate::{
    identity::{InPerson, Person},
    result::Result,
};

impl Record {
    /// Lists the runs that this person may see, newest first.
    pub async fn list_runs(
        &self,
        person: &Person,
        asked: RunFilter,
        paging: &Paging,
    ) -> Result<Page<Run>> {
        let filter = visible_to(person)
            .maybe("agent_id", asked.agent_id)
            .maybe("project_id", asked.project_id)
            .maybe("user_id", asked.user_id);
        self.config.read(person).page(filter.newest_first(), paging).await
    }

    /// Returns a run, if this person may see it.
    pub async fn run(&self, person: &Person, id: RunId) -> Result<Run> {
        Ok(self.config.read(person).one(visible_to(person).and("id", &id)).await?)
    }

    /// Returns a call's record. Its values are concealed unless it was made for this person, or
    /// they oversee the agent, or are an approver of the call.
    pub async fn call(&self, person: &Person, id: CallId) -> Result<CallRecord> {
        let mut reader = self.config.read(person);
        let mut call = reader.call(id).await?;
        if !sees_values(&mut reader, person, call.agent_id, call.user_id).await?
            && !approves(&mut reader, person, call.approval_id).await?
        {
            if call.user_id.is_some_and(|user| user != person.user.id) {
                return Err(Code::NotFound.because("There is no such call."));
            }
            call.conceal();
        }
        let is_personal =
            call.account_id.is_some() && (call.result.is_some() || call.detail.is_some());
        if is_personal
            && !self.may_read_personal(person, call.user_id, call.run_id, vec![id]).await?
        {
            (call.result, call.detail) = (None, None);
        }
        Ok(call)
    }

    /// Lists a run's steps, oldest first. Their values are concealed as their calls' are.
    pub async fn steps(&self, person: &Person, id: RunId, paging: &Paging) -> Result<Page<Step>> {
        let (run, mut reader) = (self.run(person, id).await?, self.config.read(person));
        let mut page = reader.steps(id, paging).await?;
        let sees_all = sees_values(&mut reader, person, run.agent_id, run.user_id).await?;
        for step in &mut page.data {
            step.user_id = run.user_id;
            if !sees_all && !approves(&mut reader, person, step.approval_id).await? {
                step.conceal();
            }
        }
        let is_personal = |step: &Step| {
            step.account_id.is_some() && (step.result.is_some() || step.detail.is_some())
        };
        let calls =
            page.data.iter().filter(|it| is_personal(it)).filter_map(|it| it.call_id).collect();
        if !self.may_read_personal(person, run.user_id, id, calls).await? {
            for step in page.data.iter_mut().filter(|it| it.account_id.is_some()) {
                (step.result, step.detail) = (None, None);
            }
        }
        Ok(page)
    }

    /// Lists the newest calls that were made for this person, without their values.
    pub async fn own_calls(&self, me: &InPerson, paging: &Paging) -> Result<Page<CallRecord>> {
        let mut data = self.config.read(me).recent_calls(me.user.id, paging.limit.get()).await?;
        data.iter_mut().for_each(CallRecord::conceal);
        Ok(Page { data, next_cursor: None })
    }

    /// Reads a page of the audit log. Only admins read what is about another person's calls,
    /// clients or accounts.
    pub async fn audit_log(
        &self,
        person: &Person,
        asked: AuditFilter,
        paging: &Paging,
    ) -> Result<Page<AuditEntry>> {
        let only_own = (!person.roles.is_admin()).then_some(person.user.id);
        self.store.audit_log(person.tenant, asked, only_own, paging).await
    }

    /// Says whether a person may read what `owner`'s account returned to these calls. An admin's
    /// reading is audited first, once for a page that stays open.
    pub(crate) async fn may_read_personal(
        &self,
        person: &Person,
        owner: Option<UserId>,
        run: RunId,
        mut calls: Vec<CallId>,
    ) -> Result<bool> {
        if person.is(owner) || !person.roles.is_admin() {
            return Ok(person.is(owner));
        }
        calls.retain(|call| !self.audited_readings.lock().contains(&(person.user.id, *call)));
        if !calls.is_empty() {
            let mut change = self.config.change(person).await?;
            let details = json!({"user_id": owner, "call_ids": calls});
            change.audit("account.read_results", &run, None, Some(details)).await?;
            change.commit().await?;
            self.audited_readings
                .lock()
                .extend(calls.into_iter().map(|call| (person.user.id, call)));
        }
        Ok(true)
    }
}

/// Selects the runs or held calls that a person may see without being an approver of them.
pub(crate) fn visible_to(person: &Person) -> Filter {
    match person.roles.is_admin() {
        true => Filter::all(),
        false => Filter::all().not_for_others(person.user.id, person.api_key.is_none()),
    }
}

async fn sees_values(
    reader: &mut Reader,
    person: &Person,
    agent: AgentId,
    user: Option<UserId>,
) -> Result<bool> {
    Ok(person.is(user) || person.oversees(reader.find::<Agent>(&agent).await?.as_ref()))
}

async fn approves(reader: &mut Reader, person: &Person, id: Option<ApprovalId>) -> Result<bool> {
    let Some(id) = id else { return Ok(false) };
    let approval = reader.find::<StoredApproval>(&id).await?;
    Ok(approval.is_some_and(|it| is_approver(&person.roles, &it.requirements)))
}
