//! The Playground: a person's call as an agent.

use std::sync::Arc;

use bawwab_connectors::CallContext;
use bawwab_model::{
    Agent, AgentId, AgentStatus, Code, ConnectorStatus, HoldSeconds, ManifestChoice, Principal,
    Project, Requester, Run, SecretValue, Slug, ToolCall, Trial, TrialCall,
};
use bawwab_policy::{Authorized, Config, ConnectorState, Findings, Request, check_behind};
use serde_json::json;

use super::Door;
use crate::{
    config::references::{check_chosen_person, referred},
    identity::{Caller, Identity, Person},
    result::Result,
};

impl Door {
    /// Makes a call as an agent, and reports each check's verdict.
    ///
    /// There are only verdicts, and nothing is sent, for a draft manifest, a paused agent, or any
    /// person but oneself. A held call returns at once, and runs like any other when it is approved.
    pub async fn try_call(
        self: &Arc<Self>,
        person: &Person,
        id: AgentId,
        asked: TrialCall,
    ) -> Result<Trial> {
        let agent = self.audit_trial(person, id, &asked).await?;
        let user_id = agent.people.as_ref().map(|_| asked.user_id.unwrap_or(person.user.id));
        let principal = Principal {
            tenant: person.tenant,
            agent_id: id,
            project_id: asked.project_id,
            user_id,
        };
        let snapshot = self.config.latest_snapshot(person.tenant).await?;
        if let Some(slug) = &asked.approving {
            return Ok(dry_run(&with_approved(&snapshot.config, slug), principal, asked));
        } else if asked.version == ManifestChoice::Draft
            || agent.status == AgentStatus::Paused
            || user_id.is_some() && !person.is(user_id)
            || snapshot.config.check_person(principal).is_err()
        {
            return Ok(dry_run(&snapshot.config, principal, asked));
        }

        let (caller, run) = self.open_trial_run(person, principal).await?;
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
        check_chosen_person(&mut change, &agent, asked.user_id).await?;
        let tool = format!("{:.300}", asked.tool);
        let after = json!({"tool": tool, "version": asked.version});
        change.audit("agent.playground", &id, None, Some(after)).await?;
        change.commit().await?;
        Ok(agent)
    }

    /// Opens a run to call in. Its token is real though nobody is shown it, since an approved call
    /// runs only if it has one.
    async fn open_trial_run(&self, person: &Person, principal: Principal) -> Result<(Caller, Run)> {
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

/// Runs the checks, and sends, holds, records and counts nothing.
fn dry_run(config: &Config, principal: Principal, asked: TrialCall) -> Trial {
    let TrialCall { tool, arguments, version, .. } = asked;
    let call = ToolCall::new(tool, arguments);
    let wrapper = Request { principal, tool: &call.tool, manifest: version };
    let ToolCall { tool, arguments, .. } = config.unwrapped(wrapper, &call).unwrap_or(call);
    let mut arguments = config.real_arguments(&tool, &arguments).unwrap_or(arguments);
    let request = Request { principal, tool: &tool, manifest: version };
    let mut findings = Findings::default();
    let problem = match config.authorize(request, Some(&mut findings)) {
        Ok(Authorized::Builtin(tool)) => tool.argument(&arguments).err(),
        Ok(Authorized::Tool(tool)) => {
            tool.take_controls(&mut arguments);
            tool.clear(arguments, || true).inspect(|gated| findings.note(gated)).err()
        }
        Err(refusal) => Some(refusal),
    };
    Trial { verdicts: findings.verdicts(problem.as_ref()), result: None, problem, run_id: None }
}

/// Returns the configuration as it would be with a connector's review approved.
fn with_approved(config: &Config, slug: &Slug) -> Config {
    let mut approved = config.clone();
    let in_review = config.connectors().filter(|it| it.connector.status == ConnectorStatus::Review);
    for state in in_review.filter(|it| it.connector.slug == *slug) {
        let mut state = ConnectorState::clone(state);
        state.connector.status = ConnectorStatus::Active;
        approved.put_connector(state);
    }
    approved
}
