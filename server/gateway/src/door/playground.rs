//! The Playground: a person's call as an agent.

use std::sync::Arc;

use bawwab_connectors::Relay;
use bawwab_model::{
    Agent, AgentId, AgentStatus, Code, HoldSeconds, ManifestChoice, Project, ProjectId, Requester,
    Run, SecretValue, ToolCall, Trial, TrialCall,
};
use bawwab_policy::trial::{Findings, check_behind};
use serde_json::json;

use super::Door;
use crate::{
    config::references::referred,
    identity::{Caller, Identity, Person},
    result::Result,
};

impl Door {
    /// A held call answers at once, and runs like any other when it is approved.
    pub async fn try_call(
        self: &Arc<Self>,
        person: &Person,
        id: AgentId,
        asked: TrialCall,
    ) -> Result<Trial> {
        let agent = self.audit_trial(person, id, &asked).await?;
        if asked.version == ManifestChoice::Draft || agent.status == AgentStatus::Paused {
            let findings = self.rehearse(person, &agent, &asked).await?;
            let verdicts = findings.verdicts();
            return Ok(Trial { verdicts, result: None, problem: findings.refusal, run_id: None });
        }

        let (caller, run) = self.stand_in(person, id, asked.project_id).await?;
        let TrialCall { tool, arguments, reason, .. } = asked.clone();
        let call = ToolCall { tool, arguments, reason, repeats_a_key: false };
        let passage = self.enter(&caller, &run, call, Relay::default()).await;
        let refusal = passage.as_ref().err().cloned();
        if let Some(failure) = refusal.as_ref().filter(|it| check_behind(it.code).is_none()) {
            return Err(failure.clone());
        }
        // The door has the last word, since it also counts calls and asks the server.
        let mut findings = self.rehearse(person, &agent, &asked).await?;
        findings.refusal = refusal;

        let (result, problem) = match self.answer(&caller, passage, Some(HoldSeconds::NONE)).await {
            Ok(result) => (Some(result), None),
            Err(problem) => (None, Some(problem)),
        };
        Ok(Trial { verdicts: findings.verdicts(), result, problem, run_id: Some(run.id) })
    }

    /// Leaves out the arguments, since every member reads the audit log.
    async fn audit_trial(&self, person: &Person, id: AgentId, asked: &TrialCall) -> Result<Agent> {
        let mut change = self.config.change(person).await?;
        let agent: Agent = change.get(&id).await?;
        if !person.oversees(Some(&agent)) {
            let why = "Only an admin or the agent's supervisor calls as an agent.";
            return Err(Code::Forbidden.because(why));
        }
        referred::<Project>(&mut change, "project_id", asked.project_id).await?;
        let tool = format!("{:.300}", asked.tool);
        let after = json!({"tool": tool, "version": asked.version});
        change.audit("agent.playground", &id, None, Some(after)).await?;
        change.commit().await?;
        Ok(agent)
    }

    async fn rehearse(
        &self,
        person: &Person,
        agent: &Agent,
        asked: &TrialCall,
    ) -> Result<Findings> {
        Ok(self.config.latest_snapshot(person.tenant).await?.config.rehearse(agent, asked))
    }

    /// A run with a real token, which nobody is shown: an approved call runs only if it has one.
    async fn stand_in(
        &self,
        person: &Person,
        agent: AgentId,
        project: Option<ProjectId>,
    ) -> Result<(Caller, Run)> {
        let opened =
            self.record.start_run(person.tenant, person.actor(), agent, project, None).await?;
        let unusable = || Code::Internal.because("The run's own token cannot be used.");
        let token = SecretValue::try_from(opened.token).map_err(|_| unusable())?;
        match self.auth.identify(&token).await? {
            Identity::Agent(caller) => {
                let requester =
                    Requester { user_id: person.user.id, email: person.user.email.clone() };
                Ok((Caller { requested_by: Some(requester), ..caller }, opened.run))
            }
            Identity::Person(_) => Err(unusable()),
        }
    }
}
