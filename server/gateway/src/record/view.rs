//! Runs, their steps and the audit log, as people see them. A step shows what its call would.

use std::collections::BTreeMap;

use bawwab_model::{
    Agent, ApprovalId, AuditEntry, AuditFilter, CallId, Page, Paging, Run, RunFilter, RunId,
    RunReport, Step, StepType, UserId, Verdict,
};
use bawwab_policy::approval::is_approver;
use bawwab_store::{Filter, StoredApproval};
use serde_json::json;

use super::Record;
use crate::{identity::Person, result::Result};

/// The personal results that someone else has read, by their owner, with the run of the first.
#[derive(Default)]
pub(super) struct Readings(pub BTreeMap<Option<UserId>, (RunId, Vec<CallId>)>);

impl Record {
    /// Lists the runs that this person may see, newest first.
    pub async fn list_runs(
        &self,
        person: &Person,
        asked: RunFilter,
        paging: &Paging,
    ) -> Result<Page<RunReport>> {
        let filter = visible_to(person)
            .maybe("agent_id", asked.agent_id)
            .maybe("project_id", asked.project_id)
            .maybe("user_id", asked.user_id);
        let mut reader = self.config.read(person);
        let Page { data, next_cursor } = reader.page(filter.newest_first(), paging).await?;
        Ok(Page { data: reader.report_runs(data).await?, next_cursor })
    }

    /// Returns a run, if this person may see it.
    pub async fn run(&self, person: &Person, id: RunId) -> Result<Run> {
        Ok(self.config.read(person).one(visible_to(person).and("id", &id)).await?)
    }

    /// Lists a run's steps, oldest first. Their values are concealed as their calls' are.
    pub async fn steps(&self, person: &Person, id: RunId, paging: &Paging) -> Result<Page<Step>> {
        let (run, mut reader) = (self.run(person, id).await?, self.config.read(person));
        let mut page = reader.steps(id, paging).await?;
        let agent = reader.find::<Agent>(&run.agent_id).await?;
        let sees_all =
            person.reads_record() || person.is(run.user_id) || person.oversees(agent.as_ref());
        let held: Vec<ApprovalId> = page.data.iter().filter_map(|it| it.approval_id).collect();
        let approvals: Vec<StoredApproval> = reader.all(Filter::with_ids(&held)).await?;
        for step in &mut page.data {
            let approval = approvals.iter().find(|it| Some(it.id) == step.approval_id);
            let who = |verdict: Verdict| {
                let decisions = approval.iter().flat_map(|it| &it.decisions);
                let is_own = |at| step.kind != StepType::ApprovalDecided || step.at == at;
                decisions
                    .filter(|it| it.decision == verdict && is_own(it.at))
                    .map(|it| it.email.clone())
                    .collect()
            };
            (step.approved_by, step.rejected_by) = (who(Verdict::Approve), who(Verdict::Reject));
            step.user_id = run.user_id;
            if !sees_all && !approval.is_some_and(|it| is_approver(&person.roles, &it.requirements))
            {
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

    /// Reads a page of the audit log. Only admins and auditors read what is about another person's calls,
    /// clients or accounts.
    pub async fn audit_log(
        &self,
        person: &Person,
        asked: AuditFilter,
        paging: &Paging,
    ) -> Result<Page<AuditEntry>> {
        let only_own = (!person.reads_record()).then_some(person.user.id);
        self.store.audit_log(person.tenant, asked, only_own, paging).await
    }

    /// Says whether a person may read what `owner`'s account returned to these calls. An admin's or
    /// an auditor's reading is audited first, once for a page that stays open.
    pub(crate) async fn may_read_personal(
        &self,
        person: &Person,
        owner: Option<UserId>,
        run: RunId,
        calls: Vec<CallId>,
    ) -> Result<bool> {
        if person.is(owner) || !person.reads_record() {
            return Ok(person.is(owner));
        }
        self.audit_readings(person, Readings([(owner, (run, calls))].into())).await?;
        Ok(true)
    }

    pub(super) async fn audit_readings(&self, person: &Person, mut all: Readings) -> Result<()> {
        let reader = person.user.id;
        all.0.retain(|_, (_, calls)| {
            calls.retain(|call| !self.audited_readings.lock().contains(&(reader, *call)));
            !calls.is_empty()
        });
        if !all.0.is_empty() {
            let mut change = self.config.change(person).await?;
            for (owner, (run, calls)) in &all.0 {
                let details = json!({"user_id": owner, "call_ids": calls});
                change.audit("account.read_results", run, None, Some(details)).await?;
            }
            change.commit().await?;
            let calls = all.0.into_values().flat_map(|(_, calls)| calls);
            self.audited_readings.lock().extend(calls.map(|call| (reader, call)));
        }
        Ok(())
    }
}

/// Selects the runs or held calls that a person may see without being an approver of them.
pub(crate) fn visible_to(person: &Person) -> Filter {
    match person.reads_record() {
        true => Filter::all(),
        false => Filter::all().not_for_others(person.user.id, person.api_key.is_none()),
    }
}
