//! Calls and steps as people see them.

use bawwab_model::{
    Agent, AgentId, ApprovalId, CallId, CallRecord, Page, Paging, Run, RunId, Step,
};
use bawwab_policy::approval::is_approver;
use bawwab_store::{Reader, StoredApproval};

use super::Record;
use crate::{identity::Person, result::Result};

impl Record {
    /// Returns a call's record. Its values are concealed unless the person oversees the agent, or
    /// is an approver of the call.
    pub async fn call(&self, person: &Person, id: CallId) -> Result<CallRecord> {
        let mut reader = self.config.read(person);
        let mut call = reader.call(id).await?;
        if !oversees(&mut reader, person, call.agent_id).await?
            && !approves(&mut reader, person, call.approval_id).await?
        {
            call.conceal();
        }
        Ok(call)
    }

    /// Lists a run's steps, oldest first. Their values are concealed as their calls' are.
    pub async fn steps(&self, person: &Person, id: RunId, paging: &Paging) -> Result<Page<Step>> {
        let mut reader = self.config.read(person);
        let run: Run = reader.get(&id).await?;
        let mut page = reader.steps(id, paging).await?;
        if !oversees(&mut reader, person, run.agent_id).await? {
            for step in &mut page.data {
                if !approves(&mut reader, person, step.approval_id).await? {
                    step.conceal();
                }
            }
        }
        Ok(page)
    }
}

async fn oversees(reader: &mut Reader, person: &Person, agent: AgentId) -> Result<bool> {
    Ok(person.oversees(reader.find::<Agent>(&agent).await?.as_ref()))
}

async fn approves(reader: &mut Reader, person: &Person, id: Option<ApprovalId>) -> Result<bool> {
    let Some(id) = id else { return Ok(false) };
    let approval = reader.find::<StoredApproval>(&id).await?;
    Ok(approval.is_some_and(|it| is_approver(&person.roles, &it.requirements)))
}
