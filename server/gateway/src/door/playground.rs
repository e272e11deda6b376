//! The Playground: a person's call as an agent.

use std::sync::Arc;

use bawwab_connectors::CallContext;
use bawwab_model::{
    Agent, AgentId, AgentStatus, Code, HoldSeconds, ManifestChoice, Principal, Project, ProjectId,
    Requester, Run, SecretValue, ToolCall, Trial, TrialCall,
};
use bawwab_policy::{Authorized, Findings, Request, check_behind};
use serde_json::json;

use super::Door;
use crate::{
    config::references::referred,
    identity::{Caller, Identity, Person},
    result::Result,
};

impl Door {
    /// Makes a call as an agent, and reports each check's verdict.
    ///
    /// A draft manifest or a paused agent gets only the verdicts, and nothing is sent. A held call
    /// returns at once, and runs like any other when it is approved.
    pub async fn try_call(
        self: &Arc<Self>,
        person: &Person,
        id: AgentId,
        asked: TrialCall,
    ) -> Result<Trial> {
        let agent = self.audit_trial(person, id, &asked).await?;
        if asked.version == ManifestChoice::Draft || agent.status == AgentStatus::Paused {
            return self.dry_run(person, id, asked).await;
        }

        let (caller, run) = self.open_trial_run(person, id, asked.project_id).await?;
        let TrialCall { tool, arguments, reason, .. } = asked;
        let call = ToolCall { tool, arguments, reason, repeats_a_key: false };
        let (this, agent, run_id) = (self.clone(), caller.clone(), Some(run.id));
        let deciding = async move {
            let mut findings = Findings::default();
            let outcome =
                this.decide(&agent, &run, &call, CallContext::default(), Some(&mut findings)).await;
            Ok((outcome, findings))
        };
        let (outcome, findings) = self.runtime.run_to_completion(deciding).await?;
        let refusal = outcome.as_ref().err();
        if let Some(failure) = refusal.filter(|it| check_behind(it.code).is_none()) {
            return Err(failure.clone());
        }
        let verdicts = findings.verdicts(refusal);

        let (result, problem) = match self.answer(&caller, outcome, Some(HoldSeconds::NONE)).await {
            Ok(result) => (Some(result), None),
            Err(problem) => (None, Some(problem)),
        };
        Ok(Trial { verdicts, result, problem, run_id })
    }

    /// Audits the trial, if the person oversees the agent. It leaves out the arguments, since every
    /// member reads the audit log.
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

    /// Runs the checks, and sends, holds, records and counts nothing.
    async fn dry_run(&self, person: &Person, agent_id: AgentId, asked: TrialCall) -> Result<Trial> {
        let TrialCall { tool, mut arguments, project_id, version, .. } = asked;
        let request = Request {
            principal: Principal { tenant: person.tenant, agent_id, project_id },
            tool: &tool,
            manifest: version,
        };
        let snapshot = self.config.latest_snapshot(person.tenant).await?;
        let mut findings = Findings::default();
        let problem = match snapshot.config.authorize(request, Some(&mut findings)) {
            Ok(Authorized::Builtin(tool)) => tool.argument(&arguments).err(),
            Ok(Authorized::Tool(tool)) => {
                tool.take_controls(&mut arguments);
                tool.clear(arguments, || true).err()
            }
            Err(refusal) => Some(refusal),
        };
        Ok(Trial {
            verdicts: findings.verdicts(problem.as_ref()),
            result: None,
            problem,
            run_id: None,
        })
    }

    /// Opens a run to call in. Its token is real though nobody is shown it, since an approved call
    /// runs only if it has one.
    async fn open_trial_run(
        &self,
        person: &Person,
        agent_id: AgentId,
        project_id: Option<ProjectId>,
    ) -> Result<(Caller, Run)> {
        let principal = Principal { tenant: person.tenant, agent_id, project_id };
        let opened = self.record.start_run(principal, person.actor(), None).await?;
        let unusable = || Code::Internal.because("The run's own token cannot be used.");
        let token =
            SecretValue::try_from(opened.token).map_err(|flaw| unusable().caused_by(flaw))?;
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
